// Turns a table's cells into values. A blank cell becomes an absent field, never a zero.
import { readBarcode, readCode, readSku } from "./codes";
import type { Column } from "./column-names";
import type { Currency } from "./currency";
import { unescapeText } from "./formula-escape";
import type { Header } from "./header";
import { readPriceMinor, readQuantity, type DecimalMark } from "./numbers";
import { quote, type LineProblem, type Reading } from "./problems";
import { FORMULA_FAULT, textOf, type NumberCell, type Table, type TableRow } from "./table";

// The catalog's own bounds, checked here so that a file is refused before its first write.
const MAX_TEXT_CHARACTERS = 32_767;
const MAX_DESCRIPTION_CHARACTERS = 100_000;
/** What a CSV file keeps of a formula's error. It would go on sale as a SKU or a title. */
const FORMULA_ERROR =
  /^#(?:N\/A|N\/B|Н\/Д|NAME\?|NAAM\?|ИМЯ\?|(?:REF|VALUE|DIV\/0|VERW|WAARDE|ССЫЛКА|ЗНАЧ)!)$/;

export const COLUMN_OF_FIELD = {
  title: "title",
  priceMinor: "price",
  costMinor: "cost",
  barcode: "barcode",
  brand: "brand",
  description: "description",
  weightGrams: "weight_grams",
  lengthMm: "length_mm",
  widthMm: "width_mm",
  heightMm: "height_mm",
} as const satisfies Record<string, Column>;

type TextField = "title" | "barcode" | "brand" | "description";
export type ProductFields = {
  readonly [Field in keyof typeof COLUMN_OF_FIELD]?: Field extends TextField ? string : number;
};

export const PRODUCT_FIELDS = Object.keys(COLUMN_OF_FIELD) as (keyof ProductFields)[];

export interface CatalogRow extends ProductFields {
  readonly line: number;
  readonly sku: string;
  readonly onHand?: number;
  readonly warehouse: string;
}

export interface RowSettings {
  readonly currency: Currency;
  /** For rows that name none. */
  readonly warehouse: string;
  readonly decimalMark?: DecimalMark;
  readonly firstLine?: number;
}

type Filled = string | NumberCell;

export function readCatalogRows(
  table: Table,
  settings: RowSettings,
): { rows: CatalogRow[]; problems: LineProblem[] } {
  const { header } = table;
  const rows: CatalogRow[] = [];
  const problems: LineProblem[] = [];
  for (const source of table.rows) {
    if (source.line < (settings.firstLine ?? 0)) continue;
    // Pasted-together exports repeat their header.
    if (header.names.every((name, index) => name === textOf(source.cells[index]))) continue;
    const refuse = (cause: string): void => void problems.push({ line: source.line, cause });
    if (source.fault) refuse(source.fault);
    const row = source.fault ? undefined : readRow(source, header, settings, refuse);
    if (row) rows.push(row);
  }
  return { rows, problems };
}

function readRow(
  { line, cells }: TableRow,
  { columns }: Header,
  { currency, warehouse: defaultWarehouse, decimalMark }: RowSettings,
  refuse: (cause: string) => void,
): CatalogRow | undefined {
  const isBlank = (column: Column): boolean => !cells[columns.indexOf(column)];
  function read<T>(column: Column, reader: (cell: Filled) => Reading<T>): T | undefined {
    const index = columns.indexOf(column);
    const cell = index < 0 ? undefined : cells[index];
    if (!cell) return undefined;
    const isError = typeof cell === "string" && FORMULA_ERROR.test(cell);
    const reading = isError
      ? FORMULA_FAULT
      : typeof cell === "object" && "refusal" in cell
        ? cell
        : reader(cell);
    if ("value" in reading) return reading.value;
    refuse(`${column} ${quote(textOf(cell))} ${reading.refusal}`);
    return undefined;
  }
  const markOf = (cell: Filled): DecimalMark | undefined =>
    typeof cell === "string" ? decimalMark : "point";
  const money = (cell: Filled): Reading<number> => readPriceMinor(textOf(cell), currency, markOf(cell));
  const whole = (cell: Filled): Reading<number> => readQuantity(textOf(cell), markOf(cell));
  function measure(column: Column): number | undefined {
    const size = read(column, whole);
    // ERPs write 0 for what was never measured.
    return size === 0 ? undefined : size;
  }

  if (isBlank("sku")) refuse("the sku is blank. Fill it in or remove the row.");
  const sku = read("sku", readSku);
  const fields = {
    title: read("title", readText),
    priceMinor: read("price", money),
    costMinor: read("cost", money),
    barcode: read("barcode", readBarcode),
    brand: read("brand", readText),
    description: read("description", (cell) => readText(cell, MAX_DESCRIPTION_CHARACTERS)),
    weightGrams: measure("weight_grams"),
    lengthMm: measure("length_mm"),
    widthMm: measure("width_mm"),
    heightMm: measure("height_mm"),
    onHand: read("on_hand", whole),
  };
  read("currency", (cell) =>
    currency.signs.includes(textOf(cell).toLowerCase())
      ? { value: currency }
      : { refusal: `is not the seller's ${currency.code}. An import converts nothing.` },
  );
  const warehouse = isBlank("warehouse") ? defaultWarehouse : read("warehouse", readCode);
  if (sku === undefined || warehouse === undefined) return undefined;
  return { line, sku, ...fields, warehouse };
}

function readText(cell: Filled, maxCharacters = MAX_TEXT_CHARACTERS): Reading<string> {
  const text = typeof cell === "string" ? unescapeText(cell) : (cell.padded ?? cell.text);
  if (text.includes("\0")) return { refusal: "has a NUL character. Remove it." };
  if (text.length > maxCharacters) return { refusal: `has more than ${maxCharacters} characters.` };
  return { value: text };
}

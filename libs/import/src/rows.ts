// Turns a table's cells into values. A blank cell becomes an absent field, never a zero.
import { once } from "es-toolkit";

import { readBarcode, readCode, readSku } from "./codes";
import type { Column, Role } from "./column-names";
import type { Currency } from "./currency";
import { isNoFigure, isSoldOut, readFigure, readStock, type Figure, type Marks } from "./figures";
import { unescapeText } from "./formula-escape";
import type { Header } from "./header/columns";
import type { Table } from "./header/find";
import {
  lessDiscount,
  markShownBy,
  readDiscount,
  readPriceMinor,
  readQuantity,
  type DecimalMark,
} from "./numbers";
import { quote, type LineProblem, type Reading, type Remark } from "./problems";
import {
  cellIn,
  checkRowCount,
  FORMULA_FAULT,
  textOf,
  type Cell,
  type NumberCell,
  type TableRow,
} from "./table";
import { readTags, UNREADABLE_TAGS } from "./tags";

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
  tags: "tags",
} as const satisfies Record<string, Column>;

type TextField = "title" | "barcode" | "brand" | "description" | "tags";
export type ProductFields = {
  readonly [Field in keyof typeof COLUMN_OF_FIELD]?: Field extends TextField ? string : number;
};

export const PRODUCT_FIELDS = Object.keys(COLUMN_OF_FIELD) as (keyof ProductFields)[];

export interface CatalogRow extends ProductFields {
  readonly line: number;
  /** Empty where the product is known only by its barcode. */
  readonly sku: string;
  /** ARTICLE/SIZE, where the row has a size. The catalog may know the product by that, or by its barcode. */
  readonly sizedSku?: string;
  readonly onHand?: number;
  readonly warehouse: string;
}

export interface RowSettings {
  readonly currency: Currency;
  /** For rows that name none. */
  readonly warehouse: string;
  readonly decimalMark?: DecimalMark;
}

type Filled = string | NumberCell;

export type SizedRow = CatalogRow & { readonly size?: string };

interface Findings {
  readonly problems: LineProblem[];
  readonly remarks: Remark[];
}

export function readCatalogRows(
  { header, rows: given }: Pick<Table, "header" | "rows">,
  settings: RowSettings,
): Findings & { rows: SizedRow[] } {
  const { price = [], cost = [], on_hand: stock = [] } = header.sources;
  const amounts = given
    .values()
    .flatMap(({ cells }) => [...price, ...cost, ...stock].map((index) => cells[index]))
    .filter((cell) => typeof cell === "string");
  const marks = { given: settings.decimalMark, shown: once(() => markShownBy(amounts)) };
  const rows: SizedRow[] = [];
  const findings: Findings = { problems: [], remarks: [] };
  for (const row of given) {
    if (row.fault) findings.problems.push({ line: row.line, cause: row.fault });
    else rows.push(...readRow(row, header, settings, marks, findings));
    checkRowCount(rows.length);
  }
  return { rows, ...findings };
}

/** Gives a row for each warehouse that has a column. */
function readRow(
  row: TableRow,
  { sources, stockColumns }: Header,
  { currency, warehouse: defaultWarehouse }: RowSettings,
  marks: Marks,
  { problems, remarks }: Findings,
): SizedRow[] {
  const { line } = row;
  const cellOf = (role: Role): Cell => cellIn(row, sources[role]);
  function read<T>(
    role: Role,
    reader: (cell: Filled) => Reading<T> & { remark?: string },
    cell = cellOf(role),
  ): T | undefined {
    if (!cell) return undefined;
    const isError = typeof cell === "string" && FORMULA_ERROR.test(cell);
    const reading: ReturnType<typeof reader> = isError
      ? FORMULA_FAULT
      : typeof cell === "object" && "refusal" in cell
        ? cell
        : reader(cell);
    if (reading.remark) remarks.push({ line, cell: textOf(cell), about: reading.remark });
    if ("value" in reading) return reading.value;
    problems.push({ line, cause: `${role} ${quote(textOf(cell))} ${reading.refusal}` });
    return undefined;
  }
  function amount(role: Role, reader: (cell: Filled) => Figure, cell = cellOf(role)): number | undefined {
    if (!isNoFigure(textOf(cell))) return read(role, reader, cell);
    if (role === "on_hand" && isSoldOut(textOf(cell))) {
      remarks.push({
        line,
        cell: textOf(cell),
        about: "Read stock as 0 where the cell says that there is none",
      });
      return 0;
    }
    remarks.push({
      line,
      cell: textOf(cell),
      about: `Kept the stored ${role} where the cell is a word or a bound, not a figure`,
    });
    return undefined;
  }
  const money = (cell: Filled): Figure =>
    readFigure(cell, (text, mark) => readPriceMinor(text, currency, mark), marks);
  const stock = (cell: Filled): Figure => readStock(cell, readQuantity, marks);
  function measure(column: Column): number | undefined {
    const size = read(column, (cell) => readFigure(cell, readQuantity, marks));
    // ERPs write 0 for what was never measured.
    return size === 0 ? undefined : size;
  }
  function price(): number | undefined {
    const [gross, cell] = [amount("price", money), cellOf("discount")];
    const percent = typeof cell === "object" && "percent" in cell ? `${cell.percent ?? ""}%` : cell;
    const discount =
      textOf(cell) === "-" ? undefined : read("discount", (each) => readDiscount(textOf(each)), percent);
    if (gross === undefined || discount === undefined) return gross;
    const { priceMinor, isRounded } = lessDiscount(gross, discount);
    if (isRounded)
      remarks.push({
        line,
        cell: "",
        about: "Rounded the price after its discount to the nearest minor unit",
      });
    return priceMinor;
  }
  function tags(): string | undefined {
    const cell = cellOf("tags");
    if (!cell) return undefined;
    const isError = typeof cell === "string" ? FORMULA_ERROR.test(cell) : "refusal" in cell;
    const listed = isError ? undefined : readTags(textOf(cell));
    if (listed === undefined) remarks.push({ line, cell: textOf(cell), about: UNREADABLE_TAGS });
    return listed;
  }

  if (!cellOf("sku") && !cellOf("barcode"))
    problems.push({
      line,
      cause: `the ${sources.sku ? "sku" : "barcode"} is blank. Fill it in or remove the row.`,
    });
  const sku = cellOf("sku") ? read("sku", readSku) : "";
  const fields = {
    title: read("title", readText),
    priceMinor: price(),
    costMinor: amount("cost", money),
    barcode: read("barcode", readBarcode),
    brand: read("brand", readText),
    description: read("description", (cell) => readText(cell, MAX_DESCRIPTION_CHARACTERS)),
    weightGrams: measure("weight_grams"),
    lengthMm: measure("length_mm"),
    widthMm: measure("width_mm"),
    heightMm: measure("height_mm"),
    tags: tags(),
    size: textOf(cellOf("size")) || undefined,
  };
  read("currency", (cell) =>
    currency.signs.includes(textOf(cell).toLowerCase())
      ? { value: currency }
      : { refusal: `is not the seller's ${currency.code}. An import converts nothing.` },
  );
  const levels =
    stockColumns.length > 0
      ? stockColumns.map(({ index, warehouse }) => ({
          onHand: amount("on_hand", stock, row.cells[index] ?? ""),
          warehouse,
        }))
      : [{ onHand: amount("on_hand", stock), warehouse: read("warehouse", readCode) ?? defaultWarehouse }];
  if (sku === undefined || (sku === "" && fields.barcode === undefined)) return [];
  return levels.map((level) => ({ line, sku, ...fields, ...level }));
}

function readText(cell: Filled, maxCharacters = MAX_TEXT_CHARACTERS): Reading<string> {
  const text = typeof cell === "string" ? unescapeText(cell) : (cell.padded ?? cell.text);
  if (text.includes("\0")) return { refusal: "has a NUL character. Remove it." };
  if (text.length > maxCharacters) return { refusal: `has more than ${maxCharacters} characters.` };
  return { value: text };
}

// A file gives all of its rows, or an InputError that names the cause. Nothing is guessed or rounded.
import { InputError } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";

import { mayLackZeros } from "./codes";
import type { Column, ColumnChoices } from "./column-names";
import { readCsv } from "./csv";
import { currencyOf, type Currency } from "./currency";
import type { DecimalMark } from "./numbers";
import { mergeRows, type Entry } from "./plan";
import { quote, quoteList, refuseIfAny, type LineProblem } from "./problems";
import { readCatalogRows, type CatalogRow } from "./rows";
import type { Table } from "./table";
import { readXlsx } from "./xlsx/read";
import { isXml } from "./xml/elements";
import { readXml } from "./xml/read";

export const MAX_FILE_BYTES = 50e6;
const MAX_WAREHOUSES = 1000;

const ZIP = "504b0304";
/** The container of an old .xls, and of any workbook with a password. */
const COMPOUND_FILE = "d0cf11e0";

export interface FileSettings {
  /** An ISO 4217 code. */
  readonly currency: string;
  readonly encoding?: string;
  readonly sheet?: string;
  readonly columns?: ColumnChoices;
  readonly firstLine?: number;
  readonly warehouse?: string;
  readonly decimalMark?: DecimalMark;
}

type Choices = Omit<FileSettings, "currency">;

/** What is given for one file overrides its saved profile, column by column. */
export function overProfile(
  given: Choices,
  saved: { readonly [Name in keyof Choices]: Choices[Name] | null } = {},
): Choices {
  return {
    encoding: given.encoding ?? saved.encoding ?? undefined,
    sheet: given.sheet ?? saved.sheet ?? undefined,
    columns: { ...saved.columns, ...given.columns },
    firstLine: given.firstLine ?? saved.firstLine ?? undefined,
    warehouse: given.warehouse ?? saved.warehouse ?? undefined,
    decimalMark: given.decimalMark ?? saved.decimalMark ?? undefined,
  };
}

export interface CatalogFile {
  readonly columns: readonly { readonly header: string; readonly field: Column | null }[];
  readonly rows: readonly CatalogRow[];
  readonly entries: readonly Entry[];
  readonly figures: number;
  /** Those with a figure, and the line of the first. */
  readonly warehouses: ReadonlyMap<string, number>;
  readonly notices: readonly string[];
  readonly endsWithLineBreak?: boolean;
  /** The file's own date, where it has a time and a zone. */
  readonly generatedAt?: Date;
}

/** It keeps the thread busy for seconds on a large file. */
export async function readCatalogFile(bytes: Buffer, given: FileSettings): Promise<CatalogFile> {
  if (bytes.length > MAX_FILE_BYTES)
    throw new InputError(
      `The file is larger than ${MAX_FILE_BYTES / 1e6} MB. Split it and import each part.`,
    );
  const signature = bytes.toString("hex", 0, 4);
  if (signature === COMPOUND_FILE)
    throw new InputError(
      "The file is an old .xls workbook, or has a password. Save it as .xlsx or CSV, with no password.",
    );
  const settings = { ...given, currency: currencyOf(given.currency), warehouse: given.warehouse ?? "main" };
  if (isXml(bytes)) {
    const xml = await readXml(bytes, settings);
    return { ...xml, ...foldRows(xml.rows, [], settings.currency) };
  }
  const table =
    signature === ZIP
      ? await readXlsx(bytes, given.sheet, settings)
      : readCsv(bytes, given.encoding ?? "utf-8", settings);

  const { rows, problems } = readCatalogRows(table, settings);
  const { names, columns } = table.header;
  return {
    columns: names.flatMap((header, index) => (header ? [{ header, field: columns[index] ?? null }] : [])),
    rows,
    ...foldRows(rows, problems, settings.currency),
    notices: [...table.notices, ...ignoredColumns(table), ...shortBarcodes(rows)],
    endsWithLineBreak: table.endsWithLineBreak,
  };
}

function foldRows(
  rows: readonly CatalogRow[],
  problems: readonly LineProblem[],
  currency: Currency,
): Pick<CatalogFile, "entries" | "figures" | "warehouses"> {
  const { entries, problems: conflicts } = mergeRows(rows, currency);
  refuseIfAny([...problems, ...conflicts]);
  if (rows.length === 0) throw new InputError("The file has a header but no rows. Nothing was imported.");

  const warehouses = new Map<string, number>();
  for (const { warehouse, line, onHand } of rows)
    if (onHand !== undefined && !warehouses.has(warehouse)) warehouses.set(warehouse, line);
  if (warehouses.size > MAX_WAREHOUSES)
    throw new InputError(
      `The file names more than ${MAX_WAREHOUSES} warehouses. Check which column is read as the warehouse.`,
    );
  return {
    entries,
    figures: sumBy(entries, ({ levels }) => levels.filter(({ onHand }) => onHand !== undefined).length),
    warehouses,
  };
}

function ignoredColumns({ header: { names, columns }, rows }: Table): string[] {
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), names.length);
  const ignored = Array.from({ length: width }, (_, index) => names[index] ?? "").flatMap((name, index) => {
    const isUnused = name === "" && !rows.some(({ cells }) => cells[index]);
    return columns[index] || isUnused ? [] : [name || `column ${index + 1}`];
  });
  return ignored.length === 0
    ? []
    : [`Ignored columns: ${quoteList(ignored)}. To read one, name it with \`columns\`.`];
}

/** In text it can be the seller's own code, so it is no error. */
function shortBarcodes(rows: readonly CatalogRow[]): string[] {
  const row = rows.find(({ barcode }) => barcode && mayLackZeros(barcode));
  return row?.barcode
    ? [`Barcodes such as ${quote(row.barcode)} on line ${row.line} may have lost leading zeros.`]
    : [];
}

// A file gives all of its products, or an InputError that names the cause. What is skipped or changed is in its notices.
// The steps: the format gives a table and its header, `tidy` takes out the rows that are no products, `readCatalogRows`
// turns cells into values, `nameSizes` gives each size a SKU, and `mergeRows` makes one entry of each product's rows.
import { InputError } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";

import { mayLackZeros, readCode } from "./codes";
import type { Column, ColumnChoices } from "./column-names";
import { columnNotices, fieldsOf } from "./column-notices";
import { readCsv } from "./csv";
import { currencyOf, type Currency } from "./currency";
import type { Header, HeaderSettings } from "./header/columns";
import type { Table } from "./header/find";
import type { DecimalMark } from "./numbers";
import { mergeRows, type Entry } from "./plan";
import { noticesOf, quote, refuseIfAny, type LineProblem } from "./problems";
import { readCatalogRows, type CatalogRow } from "./rows";
import { readSheets } from "./sheets";
import { nameSizes } from "./sizes";
import { cellIn, type TableRow } from "./table";
import { tidy } from "./tidy";
import { openXls } from "./xls";
import { openXlsx } from "./xlsx/read";
import { isXml } from "./xml/elements";
import { readXml } from "./xml/read";

export const PREVIEW_ROWS = 100;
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
  /** Some rows have a size, or only a barcode, so that the catalog must say which products they are. */
  readonly needsMatching: boolean;
  /** SKUs that a skipped row may stand for. They are not missing from the file. */
  readonly spared: ReadonlySet<string>;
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
  const settings = { ...given, currency: currencyOf(given.currency), warehouse: given.warehouse ?? "main" };
  if (isXml(bytes)) {
    const xml = await readXml(bytes, settings);
    return { ...xml, ...foldRows(xml.rows, [], settings.currency) };
  }
  const table = await readTable(bytes, settings);
  const tidied = tidy(table, settings);
  const read = readCatalogRows(tidied, settings);
  const { rows, ...sized } = nameSizes(read.rows);
  const { header, skipped } = tidied;
  const remarks = noticesOf([...tidied.remarks, ...read.remarks, ...sized.remarks]);
  if (tidied.rows.length === 0 && skipped.length > 0)
    throw new InputError(`The file has no products. Nothing was imported. ${remarks.join(" ")}`);
  return {
    columns: fieldsOf(header),
    rows,
    ...foldRows(rows, [...read.problems, ...sized.problems], settings.currency),
    spared: new Set([...skipped.flatMap((row) => skuIn(row, header)), ...sized.parents]),
    notices: [
      ...table.notices,
      ...columnNotices(header, tidied.rows),
      ...remarks,
      ...shortBarcodes(rows),
      ...keptApostrophes(rows),
    ],
    endsWithLineBreak: table.endsWithLineBreak,
  };
}

async function readTable(bytes: Buffer, settings: Choices & HeaderSettings): Promise<Table> {
  const signature = bytes.toString("hex", 0, 4);
  if (signature === ZIP) return readSheets(await openXlsx(bytes), settings.sheet, settings);
  if (signature === COMPOUND_FILE) return readSheets(await openXls(bytes), settings.sheet, settings);
  return readCsv(bytes, settings.encoding ?? "utf-8", settings);
}

/** As it would be stored: '007 is 007. */
function skuIn(row: TableRow, { sources }: Header): string[] {
  const cell = cellIn(row, sources.sku);
  const reading = cell ? readCode(cell) : undefined;
  return reading && "value" in reading ? [reading.value] : [];
}

function foldRows(
  rows: readonly CatalogRow[],
  problems: readonly LineProblem[],
  currency: Currency,
): Pick<CatalogFile, "entries" | "figures" | "warehouses" | "needsMatching"> {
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
    needsMatching: entries.some(({ sku, sizedSku }) => !sku || sizedSku),
  };
}

/** In text it can be the seller's own code, so it is no error. */
function shortBarcodes(rows: readonly CatalogRow[]): string[] {
  const row = rows.find(({ barcode }) => barcode && mayLackZeros(barcode));
  return row?.barcode
    ? [`Barcodes such as ${quote(row.barcode)} on line ${row.line} may have lost leading zeros.`]
    : [];
}

/** Only a known export's are taken off: the stored SKUs may really have them. */
function keptApostrophes(rows: readonly CatalogRow[]): string[] {
  const row = rows.find(({ sku }) => sku.startsWith("'"));
  return row
    ? [
        `SKUs such as ${quote(row.sku)} on line ${row.line} keep their apostrophe. If it is no part of them, remove it.`,
      ]
    : [];
}

// Writes rows as CSV or XLSX, a page at a time. No text in either can run as a formula.
import { PassThrough, Readable } from "node:stream";

import { formatAmount, minorDigits, type Money } from "@shelfsync/domain";
import { ZipFile } from "yazl";

import { COLUMNS, type Column } from "./column-names";
import { escapeCode, escapeText, unescapeCode, unescapeText } from "./formula-escape";
import { COLUMN_OF_FIELD, PRODUCT_FIELDS, type CatalogRow } from "./rows";
import { isTotalWord } from "./total-words";

/** A code is text that must not become a number. */
export type OutputCell = string | number | Money | { readonly code: string | null } | null;
export type Pages = AsyncIterable<readonly (readonly OutputCell[])[]>;

type StoredRow = { readonly [Field in keyof CatalogRow]?: CatalogRow[Field] | null };

/** In the order of COLUMNS. */
export function productCells(row: StoredRow, currency: string): OutputCell[] {
  const money = (amountMinor?: number | null): OutputCell =>
    typeof amountMinor === "number" ? { amountMinor, currency } : null;
  const cells: Partial<Record<Column, OutputCell>> = {
    ...Object.fromEntries(PRODUCT_FIELDS.map((field) => [COLUMN_OF_FIELD[field], row[field]])),
    sku: { code: row.sku ?? null },
    price: money(row.priceMinor),
    cost: money(row.costMinor),
    currency,
    on_hand: row.onHand,
    warehouse: { code: row.warehouse ?? null },
    barcode: { code: row.barcode ?? null },
  };
  return COLUMNS.map((column) => cells[column] ?? null);
}

export function writeCsv(header: readonly string[], pages: Pages): Readable {
  async function* parts(): AsyncIterable<string> {
    // Without the BOM, Excel reads the system's code page.
    yield `\ufeff${header.join()}\r\n`;
    for await (const rows of pages) yield rows.map((cells) => `${cells.map(csvCell).join()}\r\n`).join("");
  }
  return Readable.from(parts(), { objectMode: false });
}

function csvCell(cell: OutputCell): string {
  const quoted = (text: string): string =>
    /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  if (cell === null || typeof cell === "number") return String(cell ?? "");
  if (typeof cell === "string") return quoted(escapeText(cell.trim()));
  if ("code" in cell) return quoted(escapeCode(cell.code ?? ""));
  // With three decimals, 1.299 would be ambiguous.
  return formatAmount(cell.amountMinor, cell.currency) + (minorDigits(cell.currency) === 3 ? "0" : "");
}

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const relationships = (targets: Record<string, string>): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATIONS}/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;

/** Style 1 is the text format, under which a code that is edited keeps its zeros. */
const FIXED_PARTS = {
  "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
    <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
    <Override PartName="/xl/workbook.xml" ContentType="${TYPE}.sheet.main+xml"/>
    <Override PartName="/xl/styles.xml" ContentType="${TYPE}.styles+xml"/>
    <Override PartName="/xl/worksheets/sheet1.xml" ContentType="${TYPE}.worksheet+xml"/></Types>`,
  "_rels/.rels": relationships({ officeDocument: "xl/workbook.xml" }),
  "xl/_rels/workbook.xml.rels": relationships({ worksheet: "worksheets/sheet1.xml", styles: "styles.xml" }),
  "xl/workbook.xml": `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
  "xl/styles.xml": `<styleSheet xmlns="${MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
    <fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
    <borders><border/></borders><cellStyleXfs><xf numFmtId="0"/></cellStyleXfs>
    <cellXfs><xf numFmtId="0" xfId="0"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/></cellXfs>
    <cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
};

/** At most 26 columns. */
export function writeXlsx(header: readonly string[], pages: Pages): Readable {
  let line = 0;
  function xmlRow(cells: readonly OutputCell[]): string {
    line++;
    return `<row r="${line}">${cells.map((cell, index) => xmlCell(cell, String.fromCharCode(65 + index) + String(line))).join("")}</row>`;
  }
  async function* parts(): AsyncIterable<string> {
    yield `${XML}<worksheet xmlns="${MAIN}"><sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/><sheetData>${xmlRow(header)}`;
    for await (const rows of pages) yield rows.map(xmlRow).join("");
    yield "</sheetData></worksheet>";
  }
  const zip = new ZipFile();
  const output = zip.outputStream.pipe(new PassThrough());
  const sheet = Readable.from(parts(), { objectMode: false }).on("error", (error) => output.destroy(error));
  for (const [path, xml] of Object.entries(FIXED_PARTS)) zip.addBuffer(Buffer.from(XML + xml), path);
  zip.addReadStream(sheet, "xl/worksheets/sheet1.xml");
  zip.end();
  return output.on("close", () => sheet.destroy());
}

function xmlCell(cell: OutputCell, address: string): string {
  if (cell === null) return "";
  if (typeof cell === "number") return `<c r="${address}"><v>${cell}</v></c>`;
  if (typeof cell === "object" && "amountMinor" in cell)
    return `<c r="${address}"><v>${formatAmount(cell.amountMinor, cell.currency)}</v></c>`;
  // A text cell is no formula. It is escaped only where an import would take part of it for an escape.
  const [text, escape, unescape] =
    typeof cell === "string"
      ? [cell.trim(), escapeText, unescapeText]
      : [cell.code ?? "", escapeCode, unescapeCode];
  if (text === "") return "";
  const escaped = (unescape(text) === text && !isTotalWord(text) ? text : escape(text)).replaceAll(
    /[&<>]|_(?=x[\da-f]{4}_)|(?![\t\n])[\p{Cc}\ufffe\uffff]/giu,
    (char) =>
      "&<>".includes(char)
        ? `&#${char.charCodeAt(0)};`
        : `_x${char.charCodeAt(0).toString(16).padStart(4, "0")}_`,
  );
  return `<c r="${address}" t="inlineStr"${typeof cell === "string" ? "" : ' s="1"'}><is><t>${escaped}</t></is></c>`;
}

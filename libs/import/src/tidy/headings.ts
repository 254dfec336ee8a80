// Rows that name a group of products, or the warehouse of those below.
import { COLUMN_NAMES, namesIn, squash } from "../column-names";
import type { Header } from "../header/columns";
import { textOf, type TableRow } from "../table";
import { TOTAL } from "../total-words";
import { dropRows, productColumns, textIn, type Step, type Tidied } from "./step";

const WAREHOUSE_NAMES = namesIn(COLUMN_NAMES.warehouse.sure);

const NUMBERED_WORD = /^\d+[.)]\p{Lu}\p{Ll}{3,}$/u;

const looksLikeCode = (text: string): boolean =>
  /\d/.test(text) && !/\s/.test(text) && !NUMBERED_WORD.test(text);

export const dropHeadings: Step = (table, { columns = {} }) => {
  const { header, rows } = table;
  const { sources, grouping = "", stockColumns } = header;
  const isByWarehouse =
    WAREHOUSE_NAMES.includes(squash(grouping)) &&
    !sources.warehouse &&
    !("warehouse" in columns) &&
    stockColumns.length === 0;
  const read = productColumns(header);
  const isAlone = ({ cells }: TableRow): boolean =>
    cells.filter(Boolean).length === 1 || read.filter((index) => cells[index]).length === 1;
  // A word alone in the SKU's column is a heading only above products, and only where SKUs look different.
  const products = rows.filter((row) => !isAlone(row) && textIn(row, header, "sku"));
  const lastProductLine = products.at(-1)?.line ?? 0;
  const areSkusCodes =
    products.filter((row) => /\d/.test(textIn(row, header, "sku"))).length > products.length / 2;

  function isHeading(row: TableRow, index: number): boolean {
    const text = textIn(row, header, "sku") || textOf(row.cells.find(Boolean));
    if (TOTAL.test(text)) return false;
    if (row.isSpanned) return isAlone(row) || !textIn(row, header, "price");
    // A short last row may be what is left of a product's.
    if (
      row.fault &&
      (index === rows.length - 1 || text.includes("\n") || row.cells.filter(Boolean).length > 1)
    )
      return false;
    if (
      isByWarehouse &&
      sources.title &&
      text === textIn(row, header, "sku") &&
      !textIn(row, header, "title")
    )
      return !looksLikeCode(text);
    if (!isAlone(row) || hasFigure(row, header)) return false;
    if (!textIn(row, header, "sku")) return row.line < lastProductLine;
    // A phrase below the products is a report's footer.
    return areSkusCodes && !looksLikeCode(text) && (row.line < lastProductLine || /\s/.test(text));
  }
  const rest = dropRows(table, (row, index) => (isHeading(row, index) ? "headings" : undefined));
  return isByWarehouse ? underWarehouses(rest, rest.skipped.slice(table.skipped.length)) : rest;
};

/** What is left may be a heading or a product, and is imported. */
export const noteUntitled: Step = (table) => {
  const { header, rows } = table;
  const titled = rows.filter((row) => textIn(row, header, "title"));
  if (titled.length === 0) return table;
  const titledSkus = new Set(titled.map((row) => textIn(row, header, "sku")));
  const about = "Read rows with no title and no price as products, though they may be headings or subtotals";
  const remarks = rows.flatMap((row) => {
    const sku = textIn(row, header, "sku");
    const isBare =
      !titledSkus.has(sku) &&
      /^[0.,]*$/.test(textIn(row, header, "price")) &&
      !textIn(row, header, "currency") &&
      !textIn(row, header, "barcode");
    const mayBeName = !looksLikeCode(sku) || !hasFigure(row, header);
    return sku && isBare && mayBeName ? [{ line: row.line, cell: sku, about }] : [];
  });
  return { ...table, remarks: [...table.remarks, ...remarks] };
};

const hasFigure = (row: TableRow, header: Header): boolean =>
  Boolean(textIn(row, header, "price") || textIn(row, header, "on_hand") || textIn(row, header, "barcode"));

/** Adds a column with the heading that each row is under. */
function underWarehouses(table: Tidied, headings: readonly TableRow[]): Tidied {
  const { header } = table;
  const column = header.names.length;
  let next = 0;
  const rows = table.rows.map((row) => {
    while ((headings[next]?.line ?? Infinity) < row.line) next++;
    const cells = row.cells.slice(0, column);
    cells[column] = headings[next - 1]?.cells.find(Boolean);
    return { ...row, cells };
  });
  const named = headings.map(({ line, cells }) => ({
    line,
    cell: textOf(cells.find(Boolean)),
    about: "Took headings for the warehouses of the rows below",
  }));
  return {
    ...table,
    header: { ...header, sources: { ...header.sources, warehouse: [column] } },
    rows,
    remarks: [...table.remarks.slice(0, table.remarks.length - headings.length), ...named],
  };
}

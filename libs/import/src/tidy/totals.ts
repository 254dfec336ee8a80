// Totals are known by their word, and subtotals by their sum. Any other row with figures and no SKU stays, to be refused.
import type { Header } from "../header/columns";
import { quote } from "../problems";
import { textOf, type TableRow } from "../table";
import { MENTIONS_TOTAL, TOTAL } from "../total-words";
import { dropRows, productColumns, textIn, type Step, type Tidied } from "./step";

export const dropTotals: Step = (table) => {
  const { header } = table;
  const read = productColumns(header);
  const above = { all: 0, sinceTotal: 0 };
  const rest = dropRows(table, (row) => {
    const stock = stockOf(row, header);
    const isSum = stock > 0 && (stock === above.all || stock === above.sinceTotal);
    if (isTotal(row, header) || (isSum && mentionsTotal(row, header))) {
      above.sinceTotal = 0;
      return "totals";
    }
    if (textIn(row, header, "sku") || textIn(row, header, "barcode")) {
      above.all += stock;
      above.sinceTotal += stock;
    }
    return row.fault || read.some((index) => row.cells[index]) ? undefined : "rows with nothing to import";
  });
  const subtotals = findSubtotals(rest);
  return doubtUntitledSums(dropRows(rest, (row) => (subtotals.has(row) ? "subtotals" : undefined)));
};

function isTotal(row: TableRow, header: Header): boolean {
  const sku = textIn(row, header, "sku");
  if (sku) return TOTAL.test(sku) && !textIn(row, header, "title") && !textIn(row, header, "currency");
  // A product that is known by its barcode may be of the brand Total.
  const isProduct = /^\d+$/.test(textIn(row, header, "barcode")) && textIn(row, header, "title");
  return !isProduct && TOTAL.test(textOf(row.cells.find(Boolean)));
}

function mentionsTotal(row: TableRow, header: Header): boolean {
  const sku = textIn(row, header, "sku");
  const isBare = (["title", "currency", "barcode"] as const).every((role) => !textIn(row, header, role));
  return isBare && MENTIONS_TOTAL.test(sku) && /^\D+(?::\s?\d+)?$/.test(sku);
}

/** Only to compare sums, in which even a misread 1,200 agrees with itself. */
const stockOf = (row: TableRow, { sources }: Header): number =>
  (sources.on_hand ?? []).reduce(
    (sum, index) =>
      sum +
      (Math.round(1000 * Number(textOf(row.cells[index]).replaceAll(/\s/g, "").replace(",", "."))) || 0),
    0,
  );

/** Rows with no key and no price, whose stock is that of the products from there to another such row, or to either end. */
function findSubtotals({ header, rows, skipped }: Tidied): Set<TableRow> {
  const isKeyed = (row: TableRow): boolean =>
    Boolean(textIn(row, header, "sku") || textIn(row, header, "barcode"));
  const breakLines = new Set(skipped.map(({ line }) => line));
  const candidates: { row: TableRow; sumBefore: number; productsBefore: number }[] = [];
  // For each running sum at a break, how many products are above the last such break.
  const breaks = new Map([[0, 0]]);
  let [sum, products] = [0, 0];
  for (const row of rows) {
    if (!isKeyed(row) || breakLines.has(row.line - 1)) breaks.set(sum, products);
    if (isKeyed(row)) [sum, products] = [sum + stockOf(row, header), products + 1];
    else if (!row.fault && !textIn(row, header, "price"))
      candidates.push({ row, sumBefore: sum, productsBefore: products });
  }
  breaks.set(sum, products);
  const subtotals = candidates.filter(({ row, sumBefore, productsBefore }) => {
    const stock = stockOf(row, header);
    const isSumOfBelow = (breaks.get(sumBefore + stock) ?? 0) > productsBefore;
    if (stock !== 0) return isSumOfBelow || breaks.has(sumBefore - stock);
    // Zero is the sum of no rows at all, and so proves less.
    return /^[0.,]*$/.test(textIn(row, header, "on_hand")) && (isSumOfBelow || !textIn(row, header, "title"));
  });
  return new Set(subtotals.map(({ row }) => row));
}

/** A group's name in the SKU's column, beside its sum, cannot be told from a product that has no title. */
function doubtUntitledSums(table: Tidied): Tidied {
  const { header } = table;
  const rows = [...table.rows];
  let below = { rows: 0, stock: 0 };
  for (let index = rows.length - 1; header.sources.title && index >= 0; index--) {
    const row = rows[index];
    if (!row) continue;
    if (textIn(row, header, "title")) {
      below = { rows: below.rows + 1, stock: below.stock + stockOf(row, header) };
      continue;
    }
    const sku = textIn(row, header, "sku");
    const isBare = (["price", "currency", "barcode"] as const).every((role) => !textIn(row, header, role));
    if (
      isBare &&
      /^\D+$/.test(sku) &&
      below.rows > 1 &&
      below.stock > 0 &&
      below.stock === stockOf(row, header)
    )
      rows[index] = {
        ...row,
        fault: `${quote(sku)} has no title, and its stock is the sum of the ${below.rows} rows below. If it is a subtotal, remove it. If it is a product, give it a title.`,
      };
    below = { rows: 0, stock: 0 };
  }
  return { ...table, rows };
}

// Folds rows into one entry for each SKU, and entries into transactions.
import { formatAmount } from "@shelfsync/domain";

import type { Currency } from "./currency";
import { quote, type LineProblem } from "./problems";
import { COLUMN_OF_FIELD, PRODUCT_FIELDS, type CatalogRow, type ProductFields } from "./rows";
import { uniteTags } from "./tags";

/** A chunk goes to the ledger in one burst, and other sellers' changes wait behind it (G8). */
export const CHUNK_ROWS = 200;

export interface Entry {
  /** Empty until the catalog has said whose the barcode is. */
  readonly sku: string;
  /** As in CatalogRow. */
  readonly sizedSku?: string;
  readonly fields: ProductFields;
  /** One for each warehouse that the SKU has a row for. Where its stock is blank, so is `onHand`. */
  readonly levels: readonly { readonly line: number; readonly warehouse: string; readonly onHand?: number }[];
}

/** Rows of one SKU may repeat or complete each other. Where they disagree, neither is believed, but their tags add up. */
export function mergeRows(
  rows: readonly CatalogRow[],
  currency: Currency,
): { entries: Entry[]; problems: LineProblem[] } {
  const problems: LineProblem[] = [];
  function describe(row: CatalogRow, field: keyof ProductFields | "onHand"): string {
    const value = row[field] ?? "";
    if (field === "onHand") return `on_hand ${value} in ${quote(row.warehouse)}`;
    if (typeof value === "string") return `${COLUMN_OF_FIELD[field]} ${quote(value)}`;
    return `${COLUMN_OF_FIELD[field]} ${field.endsWith("Minor") ? formatAmount(value, currency.code) : value}`;
  }
  /** The first row that has the field. */
  function agreed(
    group: readonly CatalogRow[],
    field: keyof ProductFields | "onHand",
  ): CatalogRow | undefined {
    let first: CatalogRow | undefined;
    for (const row of group) {
      if (row[field] === undefined) continue;
      first ??= row;
      if (row[field] !== first[field])
        problems.push({
          line: row.line,
          cause: `${row.sku ? "sku" : "barcode"} ${quote(row.sku || (row.barcode ?? ""))} has ${describe(row, field)} here and ${describe(first, field)} on line ${first.line}. Keep one.`,
        });
    }
    return first;
  }

  const entries = Array.from(
    // No code has a line break.
    Map.groupBy(rows, (row) => row.sku || `\n${row.barcode ?? ""}`).values(),
    (ofSku): Entry => {
      const { sku = "", sizedSku } = ofSku[0] ?? {};
      const fields: Record<string, unknown> = {};
      for (const field of PRODUCT_FIELDS) {
        const row = field !== "tags" && agreed(ofSku, field);
        if (row) fields[field] = row[field];
      }
      const lists = ofSku.flatMap((row) => row.tags ?? []);
      const tags = lists.length > 1 ? uniteTags(lists) : lists[0];
      if (tags !== undefined) fields.tags = tags;
      const levels = Array.from(
        Map.groupBy(ofSku, (row) => row.warehouse),
        ([warehouse, ofWarehouse]) => {
          const { line = 0, onHand } = agreed(ofWarehouse, "onHand") ?? ofWarehouse[0] ?? {};
          return { line, warehouse, onHand };
        },
      );
      return { sku, sizedSku, fields, levels };
    },
  );
  return { entries, problems };
}

/** A SKU is never split: stock moved between two warehouses would for a moment be on sale in both. */
export function intoChunks(entries: readonly Entry[], chunkRows = CHUNK_ROWS): Entry[][] {
  const chunks: Entry[][] = [];
  let rowsInLast = chunkRows;
  for (const entry of entries) {
    if (rowsInLast >= chunkRows) {
      chunks.push([]);
      rowsInLast = 0;
    }
    chunks.at(-1)?.push(entry);
    rowsInLast += entry.levels.length;
  }
  return chunks;
}

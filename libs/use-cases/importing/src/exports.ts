// Exports are read a page at a time, as fast as the caller takes them, so none holds a transaction open.

import type { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";

import {
  columnOf,
  instant,
  listingExport,
  orderLineExport,
  productExport,
  readPage,
  readTenant,
  type Listing,
  type Sql,
} from "@shelfsync/catalog";
import { seesCosts, type Permitted } from "@shelfsync/context";
import {
  COLUMNS,
  joinTags,
  productCells,
  writeCsv,
  writeXlsx,
  type OutputCell,
  type Pages,
} from "@shelfsync/import";
import { chunk } from "es-toolkit";
import { z } from "zod";

const PAGE_ROWS = 1000;
const CODE_FIELDS = ["sku", "offerId", "orderId", "lineId"];

export const period = z.strictObject({ since: instant, until: instant }).partial();

/** A row for each product and warehouse, in the columns that an import reads. */
export async function exportProducts(
  sql: Sql,
  caller: Permitted,
  tenant: string,
  format: "csv" | "xlsx",
): Promise<Readable> {
  const { currency } = await readTenant(sql, tenant);
  const pages = pagesOf(sql, { ...productExport, match: { tenant } }, (item) =>
    (item.stock.length > 0 ? item.stock : [{}]).map((figure) =>
      productCells(
        {
          ...item,
          ...figure,
          costMinor: seesCosts(caller) ? item.costMinor : null,
          tags: joinTags(item.tags),
        },
        currency,
      ),
    ),
  );
  return (format === "csv" ? writeCsv : writeXlsx)(COLUMNS, pages);
}

export function exportListings(sql: Sql, tenant: string): Readable {
  return csvOf(sql, { ...listingExport, match: { tenant } });
}

export function exportOrderLines(
  sql: Sql,
  tenant: string,
  { since, until }: z.infer<typeof period>,
): Readable {
  const where = [
    ["placed_at >= ?", since],
    ["placed_at < ?", until],
  ] as const;
  return csvOf(sql, { ...orderLineExport, match: { tenant }, where });
}

type Row = Readonly<Record<string, unknown>>;

function csvOf(sql: Sql, list: Listing<z.ZodObject>): Readable {
  const fields = Object.keys(list.schema.shape);
  return writeCsv(
    headerOf(fields),
    pagesOf(sql, list, (row) => [cellsOf(fields, row)]),
  );
}

/** For rows that are all at hand. */
export function csvOfRows(fields: readonly string[], rows: readonly Row[]): Readable {
  async function* pages(): Pages {
    for (const page of chunk(rows, PAGE_ROWS))
      yield await setImmediate(page.map((row) => cellsOf(fields, row)));
  }
  return writeCsv(headerOf(fields), pages());
}

/** A column for each field. One that ends in Minor becomes an amount in the row's `currency`. */
const headerOf = (fields: readonly string[]): string[] =>
  fields.map((field) => columnOf(field.replace(/Minor$/, "")));
const cellsOf = (fields: readonly string[], row: Row): OutputCell[] =>
  fields.map((field) => cellOf(field, row[field], row.currency));

function cellOf(field: string, value: unknown, currency: unknown): OutputCell {
  if (value instanceof Date) return value.toISOString();
  if (typeof value === "string") return CODE_FIELDS.includes(field) ? { code: value } : value;
  if (typeof value !== "number") return null;
  if (!field.endsWith("Minor")) return value;
  return typeof currency === "string" ? { amountMinor: value, currency } : null;
}

async function* pagesOf<Schema extends z.ZodObject>(
  sql: Sql,
  list: Listing<Schema>,
  rowsOf: (item: z.output<Schema>) => OutputCell[][],
): Pages {
  let cursor: string | undefined;
  do {
    const { items, next } = await readPage(sql, list, { limit: PAGE_ROWS, cursor });
    yield items.flatMap(rowsOf);
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

// What is asked of MoySklad, and the fields of its replies that are used.

import { z } from "zod";

import type { Client } from "./client";
import type { MoyskladSettings } from "./settings";

/** A request's headers, with its URL, may have 8 KB. */
export const IDS_PER_CALL = 150;
const MOSCOW_MS = 3 * 3_600_000;

const moscowTime = (timeMs: number): string =>
  new Date(timeMs + MOSCOW_MS).toISOString().slice(0, 19).replace("T", " ");

export const rowsOf = <Row>(row: z.ZodType<Row>): z.ZodType<Row[]> =>
  z.object({ rows: z.array(row) }).transform(({ rows }) => rows);

const named = z.object({ id: z.string(), name: z.string() });
export type Named = z.infer<typeof named>;

const linkedId = z
  .object({ meta: z.object({ href: z.string() }) })
  .transform(({ meta }) => meta.href.replace(/\?.*/s, "").replace(/.*\//s, ""))
  .pipe(z.guid());

export const readStores = (client: Client): Promise<Named[]> =>
  client({ path: "/entity/store" }, rowsOf(named));

export const readPriceTypes = (client: Client): Promise<Named[]> =>
  client({ path: "/context/companysettings/pricetype" }, z.array(named));

export const readCurrencies = (client: Client): Promise<{ id: string; isoCode?: string }[]> =>
  client({ path: "/entity/currency" }, rowsOf(z.object({ id: z.string(), isoCode: z.string().optional() })));

const card = z.object({
  id: z.guid(),
  name: z.string(),
  article: z.string().nullish(),
  code: z.string().nullish(),
  externalCode: z.string().nullish(),
  archived: z.boolean().default(false),
  variantsCount: z.number().default(0),
  /** Of a variant. */
  product: linkedId.optional(),
  salePrices: z
    .array(
      z.object({ value: z.number(), currency: linkedId.optional(), priceType: z.object({ id: z.string() }) }),
    )
    .default([]),
});
export type Card = z.infer<typeof card>;

const cardPage = z.object({ meta: z.object({ size: z.int() }), rows: z.array(card) });

/** All that are not archived, or else all that were updated since. */
export function readCardPage(
  client: Client,
  offset: number,
  sinceMs: number | null,
  limit = 1000,
): Promise<z.infer<typeof cardPage>> {
  const updated = sinceMs === null ? "" : `;archived=false;archived=true;updated>=${moscowTime(sinceMs)}`;
  const filter = `type=product;type=variant;type=bundle${updated}`;
  return client({ path: "/entity/assortment", query: { filter, limit, offset } }, cardPage);
}

/** Those that are archived or deleted are left out. */
export const readCards = (client: Client, ids: readonly string[]): Promise<Card[]> =>
  client(
    { path: "/entity/assortment", query: { filter: ids.map((id) => `id=${id}`).join(";") } },
    rowsOf(card),
  );

export interface StockRow {
  readonly assortmentId: string;
  /** Null for a reserve that names no store. */
  readonly storeId: string | null;
  /** Null while MoySklad recalculates it. */
  readonly amount: number | null;
}

const place = z.object({ assortmentId: z.guid(), storeId: z.string().nullable().default(null) });
const amount = z.number().nullable().default(null);
const REPORTS = {
  stock: z.array(
    place.extend({ stock: amount }).transform(({ stock, ...row }) => ({ ...row, amount: stock })),
  ),
  freeStock: z.array(
    place.extend({ freeStock: amount }).transform(({ freeStock, ...row }) => ({ ...row, amount: freeStock })),
  ),
};

export function readStock(
  client: Client,
  { figures }: MoyskladSettings,
  of: { ids: readonly string[] } | { changedSinceMs: number },
): Promise<StockRow[]> {
  const stockType = figures === "net" ? "freeStock" : "stock";
  const scope: Record<string, string> =
    "ids" in of
      ? { include: "zeroLines", filter: `assortmentId=${of.ids.join(",")}` }
      : { changedSince: moscowTime(of.changedSinceMs) };
  return client(
    { path: "/report/stock/bystore/current", query: { stockType, withRecalculate: "true", ...scope } },
    REPORTS[stockType],
  );
}

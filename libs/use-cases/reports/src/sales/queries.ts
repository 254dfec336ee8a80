import type { Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { bulkRows } from "../bulk";
import type { SellerPeriod } from "../period";
import { amountMinor } from "../report";

export const figures = z.object({
  currency: z.string(),
  units: z.int().describe("Sold and not cancelled. Returns are not taken off"),
  revenueMinor: amountMinor,
  unpricedUnits: z.int().describe("Those of `units` that came with no price, and so add no money"),
  cancelledUnits: z.int(),
  returnedUnits: z.int().describe("Those of `units` that have come back since"),
  returnedMinor: amountMinor,
});
export type Figures = z.infer<typeof figures>;

/** Only the fields that `grouping` names are set. */
export interface SalesGroup extends Figures {
  readonly grouping: "day" | "account" | "sku";
  readonly day: string;
  readonly account: string;
  readonly marketplace: string | null;
  readonly sku: string | null;
}

/** All three groupings, from one pass over the period's lines. */
export function readSalesGroups(
  sql: Sql,
  { tenant, startsAt, endsAt, timeZone }: SellerPeriod,
  only: { readonly account?: string; readonly sku?: string },
): Promise<SalesGroup[]> {
  return bulkRows<SalesGroup>(
    sql,
    `WITH split_off AS (
       -- What an order lost to its parts was not cancelled.
       SELECT o.account, o.parent_order_id AS order_id, l.offer_id, sum(l.ordered_quantity) AS units
       FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id)
       WHERE o.tenant_id = $1 AND o.placed_at >= $2 AND o.placed_at < $3::timestamptz + interval '30 days' AND o.parent_order_id IS NOT NULL
       GROUP BY 1, 2, 3),
     returned AS (
       SELECT account, order_id, line_id, sum(quantity) AS units FROM catalog.returns WHERE tenant_id = $1 AND received_at >= $2 GROUP BY 1, 2, 3),
     lines AS (
       SELECT (o.placed_at AT TIME ZONE $4)::date AS day, l.account, l.sku, l.currency, l.unit_price_minor::float8 AS price,
         l.open_quantity + l.shipped_quantity AS units,
         greatest(0, l.ordered_quantity - l.open_quantity - l.shipped_quantity - coalesce(s.units, 0))::int AS cancelled,
         least(coalesce(r.units, 0), l.open_quantity + l.shipped_quantity)::int AS returned
       FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id)
       LEFT JOIN split_off s ON (s.account, s.order_id, s.offer_id) = (l.account, l.order_id, l.offer_id)
       LEFT JOIN returned r ON (r.account, r.order_id, r.line_id) = (l.account, l.order_id, l.line_id)
       WHERE o.tenant_id = $1 AND o.placed_at >= $2 AND o.placed_at < $3
         AND ($5::text IS NULL OR o.account = $5) AND ($6::text IS NULL OR l.sku = (SELECT catalog.present_sku($1, $6)))),
     groups AS (
       SELECT CASE WHEN grouping(day) = 0 THEN 'day' WHEN grouping(account) = 0 THEN 'account' ELSE 'sku' END AS grouping,
         day, account, sku, paid_in AS currency, sum(units) AS units, coalesce(sum(units * price), 0) AS "revenueMinor",
         coalesce(sum(units) FILTER (WHERE price IS NULL), 0) AS "unpricedUnits", sum(cancelled) AS "cancelledUnits",
         sum(returned) AS "returnedUnits", coalesce(sum(returned * price), 0) AS "returnedMinor"
       FROM (
         SELECT l.*, coalesce(l.currency, (SELECT a.currency FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($1, l.account)),
           (SELECT t.currency FROM catalog.tenants t WHERE t.id = $1)) AS paid_in FROM lines l) priced
       GROUP BY paid_in, GROUPING SETS (day, account, sku))
     SELECT g.grouping, to_char(g.day, 'YYYY-MM-DD') AS day, g.account, a.marketplace, g.sku, ${Object.keys(
       figures.shape,
     )
       .map((field) => `g."${field}"`)
       .join()}
     FROM groups g LEFT JOIN catalog.accounts a ON (a.tenant_id, a.id) = ($1, g.account)
     ORDER BY g.account, g.sku COLLATE "C", g.currency`,
    [tenant, startsAt, endsAt, timeZone, only.account, only.sku],
  );
}

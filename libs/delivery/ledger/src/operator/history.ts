// What was sent in the past, from delivery.audit.

import { code, logQuery, newestFirst, pagedList, slug, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

export const auditList = pagedList(
  logQuery.extend({ account: slug.optional(), action: code.optional(), status: code.optional() }),
  z.object({
    id: z.int(),
    at: z.date(),
    marketplace: z.string(),
    account: z.string(),
    target: z.string(),
    sku: z.string(),
    action: z.string(),
    value: z.int(),
    cause: z.string(),
    status: z.string(),
    vendorCode: z.string().nullable(),
    message: z.string().nullable(),
    latencyMs: z.int().nullable(),
  }),
  newestFirst("delivery.audit"),
);

export const MAX_TIMELINE_POINTS = 5000;

export const timelinePoint = z.object({
  series: z
    .enum(["on-hand", "list-price", "stock", "price"])
    .describe("The last two are what a marketplace confirmed"),
  name: z.string().describe("The warehouse, or the account"),
  target: z.string(),
  at: z.date(),
  value: z.int(),
});

/** Also gives each series' last point before the period, so that a chart's lines start at its left edge. */
export function readTimeline(
  sql: Sql,
  tenantId: string,
  { sku, from }: { sku: string; from: string },
): Promise<z.infer<typeof timelinePoint>[]> {
  return sql.rows(
    `WITH steps AS MATERIALIZED (
       SELECT 'on-hand' AS series, coalesce(new_row, old_row) ->> 'warehouse' AS name, '' AS target, at, coalesce(new_row ->> 'on_hand', '0')::bigint AS value
       FROM catalog.history WHERE (tenant_id, sku, table_name) = ($1, $2, 'stock_levels')
       UNION ALL
       SELECT 'list-price', '', '', at, (new_row ->> 'list_price_minor')::bigint FROM catalog.history
       WHERE (tenant_id, sku, table_name) = ($1, $2, 'products') AND new_row ->> 'list_price_minor' <> coalesce(old_row ->> 'list_price_minor', '')
       UNION ALL
       SELECT substr(action, 5), account, target, at, value FROM delivery.audit
       WHERE (tenant_id, sku, status) = ($1, $2, 'confirmed') AND action IN ('set-stock', 'set-price')),
     recent AS MATERIALIZED (SELECT * FROM steps WHERE at >= $3 ORDER BY at DESC LIMIT ${MAX_TIMELINE_POINTS})
     (SELECT DISTINCT ON (series, name, target) * FROM steps WHERE at < coalesce((SELECT min(at) FROM recent), $3) ORDER BY series, name, target, at DESC)
     UNION ALL TABLE recent ORDER BY at`,
    [tenantId, sku, from],
  );
}

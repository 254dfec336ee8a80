import { code, instant, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";

const MAX_POINTS = 5000;

const point = z.object({
  series: z
    .enum(["on-hand", "list-price", "stock", "price"])
    .describe("The last two are what a marketplace confirmed"),
  name: z.string().describe("The warehouse, or the account"),
  target: z.string(),
  at: z.date(),
  value: z.int(),
});
type Point = z.infer<typeof point>;

export const timelineRoute = route("GET /tenants/:tenant/timeline", {
  summary: `Show how a SKU's stock and prices moved: up to the latest ${MAX_POINTS} steps, and each series' step before them`,
  query: z.strictObject({ sku: code, from: instant }),
  reply: z.object({ items: z.array(point) }),
  handle: async ({ database, params, query }) => ({
    items: await readPoints(database, params.tenant, query.sku, query.from),
  }),
});

function readPoints(sql: Sql, tenantId: string, sku: string, from: string): Promise<Point[]> {
  return sql.rows<Point>(
    `WITH steps AS MATERIALIZED (
       SELECT 'on-hand' AS series, coalesce(new_row, old_row) ->> 'warehouse' AS name, '' AS target, at, coalesce(new_row ->> 'on_hand', '0')::bigint AS value
       FROM catalog.history WHERE (tenant_id, sku, table_name) = ($1, $2, 'stock_levels')
       UNION ALL
       SELECT 'list-price', '', '', at, (new_row ->> 'list_price_minor')::bigint FROM catalog.history
       WHERE (tenant_id, sku, table_name) = ($1, $2, 'products') AND new_row ->> 'list_price_minor' <> coalesce(old_row ->> 'list_price_minor', '')
       UNION ALL
       SELECT substr(action, 5), account, target, at, value FROM delivery.audit
       WHERE (tenant_id, sku, status) = ($1, $2, 'confirmed') AND action IN ('set-stock', 'set-price')),
     recent AS MATERIALIZED (SELECT * FROM steps WHERE at >= $3 ORDER BY at DESC LIMIT ${MAX_POINTS})
     (SELECT DISTINCT ON (series, name, target) * FROM steps WHERE at < coalesce((SELECT min(at) FROM recent), $3) ORDER BY series, name, target, at DESC)
     UNION ALL TABLE recent ORDER BY at`,
    [tenantId, sku, from],
  );
}

import { epochMs, only, type Sql } from "@shelfsync/catalog";

import { bulkRows } from "../bulk";
import type { Availability, Demand } from "./rates";

/** When the seller's history and its orders begin. Without any, that is now. */
export async function readRecordStarts(
  sql: Sql,
  tenant: string,
): Promise<{ historyFromMs: number; ordersFromMs: number }> {
  return only(
    await sql.rows(
      `SELECT ${epochMs("coalesce((SELECT min(at) FROM catalog.history WHERE tenant_id = $1), now())")} AS "historyFromMs",
         ${epochMs("coalesce((SELECT min(placed_at) FROM catalog.orders WHERE tenant_id = $1), now())")} AS "ordersFromMs"`,
      [tenant],
    ),
  );
}

const ASKED = (column: string): string => `($3::text[] IS NULL OR ${column} = ANY($3))`;
const ON_SALE = (warehouse: string): string => `(cardinality($4::text[]) = 0 OR ${warehouse} <> ALL($4))`;

/** What one side of a history row adds to the available stock. */
const unitsOf = (row: string): string => `coalesce(CASE WHEN ${ON_SALE(`${row} ->> 'warehouse'`)} THEN
  CASE table_name WHEN 'stock_levels' THEN (${row} -> 'on_hand')::bigint ELSE -(${row} -> 'quantity')::bigint END END, 0)`;

/**
 * When each SKU could not be sold since `sinceMs`. Without `skus`, it gives all for which there is such a time.
 * It starts from the present stock and undoes the history, a transaction at a time, so it needs nothing older.
 * A SKU that has never had a figure is left out, and so is a bundle with such a part.
 */
export async function readAvailability(
  sql: Sql,
  tenant: string,
  sinceMs: number,
  skus: readonly string[] | null,
): Promise<Availability[]> {
  const { offSale, parts } = only(
    await sql.rows<{ offSale: string[]; parts: string[] }>(
      `SELECT ARRAY(SELECT id FROM catalog.warehouses WHERE tenant_id = $1 AND kept_off_sale) AS "offSale",
         ARRAY(SELECT part_sku FROM catalog.bundle_parts WHERE tenant_id = $1 AND bundle_sku = ANY($2)) AS parts`,
      [tenant, skus],
    ),
  );
  // Each stage is a union that is grouped, and not a join, as the planner cannot know the stages' sizes.
  return bulkRows<Availability>(
    sql,
    `WITH moves AS (
       SELECT sku COLLATE "C", at, ${unitsOf("new_row")} - ${unitsOf("old_row")} AS units,
         CASE WHEN table_name = 'stock_levels' AND ${ON_SALE("coalesce(new_row, old_row) ->> 'warehouse'")}
           THEN (old_row IS NULL)::int - (new_row IS NULL)::int ELSE 0 END AS figures
       FROM catalog.history WHERE tenant_id = $1 AND at >= $2 AND table_name IN ('stock_levels', 'reservations') AND ${ASKED("sku")}),
     -- The present stock is a last step that takes it all away, so the stock before a step is minus the sum from there on.
     steps AS (
       SELECT sku, at, sum(units)::float8 AS units, sum(figures) AS figures FROM (
         TABLE moves
         UNION ALL SELECT sku, 'infinity', -on_hand, -1 FROM catalog.stock_levels WHERE tenant_id = $1 AND ${ASKED("sku")} AND ${ON_SALE("warehouse")}
         UNION ALL SELECT sku, 'infinity', quantity, 0 FROM catalog.reservations
           WHERE tenant_id = $1 AND quantity > 0 AND ${ASKED("sku")} AND ${ON_SALE("warehouse")}
         UNION ALL SELECT sku, 'infinity', 0, 0 FROM catalog.assumed_zeros WHERE tenant_id = $1 AND ${ASKED("sku")} AND ${ON_SALE("warehouse")}) every
       GROUP BY sku, at HAVING sum(units) <> 0 OR sum(figures) <> 0 OR at = 'infinity'),
     spans AS (
       SELECT sku, lead(at) OVER back AS since, at AS until, -sum(units) OVER back AS available, figures
       FROM steps WINDOW back AS (PARTITION BY sku ORDER BY at DESC ROWS UNBOUNDED PRECEDING)),
     shelves AS MATERIALIZED (
       SELECT sku COLLATE "default", max(available) FILTER (WHERE until = 'infinity') AS available,
         sum(figures) < 0 AS had_figure, min(until) FILTER (WHERE figures > 0) AS first_figure_at,
         array_agg((tstzrange(since, nullif(until, 'infinity')), available)) FILTER (WHERE available < (
           SELECT coalesce(max(quantity), 1) FROM catalog.bundle_parts WHERE tenant_id = $1)) AS lows
       FROM spans GROUP BY spans.sku),
     needs AS (
       SELECT s.sku AS item, 1 AS units, s.* FROM shelves s
       UNION ALL
       SELECT b.bundle_sku, b.quantity, s.* FROM catalog.bundle_parts b LEFT JOIN shelves s ON s.sku = b.part_sku
       WHERE b.tenant_id = $1 AND ${ASKED("b.bundle_sku")}),
     items AS (
       SELECT item, min(floor(available / units)) AS available, max(known.since) AS known_from, range_agg(short.times) AS outs
       FROM needs n,
         LATERAL (SELECT CASE WHEN had_figure THEN '-infinity' ELSE least(first_figure_at, (
           SELECT min(set_at) FROM catalog.assumed_zeros z WHERE (z.tenant_id, z.sku) = ($1, n.sku) AND ${ON_SALE("warehouse")})) END AS since OFFSET 0) known,
         LATERAL (SELECT range_agg(times) AS times FROM unnest(lows) low(times tstzrange, available float8) WHERE low.available < units) short
       GROUP BY item HAVING every(known.since IS NOT NULL))
     SELECT item AS sku, greatest(0, available) AS available, ${epochMs("nullif(known_from, '-infinity')")} AS "knownFromMs", outs.list AS outs
     FROM items i, LATERAL (
       SELECT coalesce(json_agg(json_build_object('startMs', ${epochMs("lower(times)")}, 'endMs', ${epochMs("upper(times)")})), '[]') AS list, count(*)
       FROM unnest(i.outs * tstzmultirange(tstzrange(nullif(known_from, '-infinity'), NULL))) times) outs
     WHERE ($3 IS NOT NULL OR outs.count > 0) AND (SELECT true FROM catalog.products p WHERE (p.tenant_id, p.sku) = ($1, i.item))
     ORDER BY item COLLATE "C"`,
    [tenant, new Date(Math.floor(sinceMs)), skus && [...skus, ...parts], offSale],
  );
}

export interface BundlePart {
  readonly bundle: string;
  readonly part: string;
  readonly units: number;
}

export function readBundleParts(sql: Sql, tenant: string): Promise<BundlePart[]> {
  return sql.rows(
    "SELECT bundle_sku AS bundle, part_sku AS part, quantity AS units FROM catalog.bundle_parts WHERE tenant_id = $1",
    [tenant],
  );
}

/** What is counted for `sku`: the sales of `soldAs` from `fromMs` on, each as this many `units`. */
export interface DemandSource {
  readonly sku: string;
  readonly soldAs: string;
  readonly units: number;
  readonly fromMs: number;
}

/** By SKU. Oversold units are left out, as they were not sold from stock. */
export async function readDemand(
  sql: Sql,
  tenant: string,
  sources: readonly DemandSource[],
  untilMs: number,
): Promise<Map<string, Demand[]>> {
  if (sources.length === 0) return new Map();
  const startsMs = sources.map(({ fromMs }) => Math.floor(fromMs));
  const rows = await bulkRows<Demand & { sku: string }>(
    sql,
    `SELECT g.sku, l.currency, sum(sold::float8 * g.units) AS units, sum(sold * l.unit_price_minor::float8) AS "revenueMinor"
     FROM unnest($2::text[], $3::text[], $4::int[], $5::timestamptz[]) g(sku, sold_as, units, since)
     JOIN (SELECT *, greatest(0, open_quantity + shipped_quantity - oversold_quantity) AS sold FROM catalog.order_lines
           WHERE tenant_id = $1 AND sku = ANY($3)) l ON l.sku = g.sold_as
     JOIN catalog.orders o USING (tenant_id, account, order_id)
     WHERE o.placed_at >= $6 AND o.placed_at < $7 AND o.placed_at >= g.since GROUP BY 1, 2 ORDER BY 2`,
    [
      tenant,
      sources.map(({ sku }) => sku),
      sources.map(({ soldAs }) => soldAs),
      sources.map(({ units }) => units),
      startsMs.map((ms) => new Date(ms)),
      new Date(startsMs.reduce((a, b) => Math.min(a, b))),
      new Date(untilMs),
    ],
  );
  return Map.groupBy(rows, ({ sku }) => sku);
}

export async function readPresentSku(sql: Sql, tenant: string, anySku: string): Promise<string> {
  return only(await sql.rows<{ sku: string }>("SELECT catalog.present_sku($1, $2) AS sku", [tenant, anySku]))
    .sku;
}

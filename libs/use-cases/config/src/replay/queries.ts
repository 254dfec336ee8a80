// The history has every change to a figure and to a reservation. It follows renames, and outlives `catalog.sales`.

import { epochMs, only, type Sql } from "@shelfsync/catalog";
import { SALES_MEMORY_MS, type ShelfUnits } from "@shelfsync/domain";

export interface Period {
  readonly fromMs: number;
  readonly untilMs: number;
}

/** What one transaction did to one shelf, either by its figure or for one order line. */
export interface ShelfChange {
  readonly atMs: number;
  readonly sku: string;
  readonly warehouse: string;
  /** The change in on hand less reserved. */
  readonly freeUnits: number;
  /** 1 where the shelf got a figure that it lacked, and -1 where that was deleted. */
  readonly figures: number;
  /** The change in the line's open and shipped units. */
  readonly soldUnits: number;
  readonly line: RecordedLine | null;
}

export interface RecordedLine {
  readonly account: string;
  /** Its parent's, if it was split from another order. */
  readonly orderId: string;
  readonly offerId: string;
  readonly location: string;
  /** As ordered, so a bundle's and not its parts'. */
  readonly sku: string;
  readonly unitsPerItem: number;
  readonly placedAtMs: number;
  readonly paidMinor: number | null;
  readonly currency: string | null;
}

export interface ShelfRecord {
  /** The free units now. */
  readonly levels: readonly (ShelfUnits & { readonly hasFigure: boolean })[];
  /** In time order. */
  readonly changes: readonly ShelfChange[];
}

interface Extent {
  readonly products: number;
  /** Of the history that the retention has left. */
  readonly oldestMs: number | null;
  readonly nowMs: number;
}

export async function readExtent(sql: Sql, tenantId: string): Promise<Extent> {
  return only(
    await sql.rows<Extent>(
      `SELECT (SELECT count(*) FROM catalog.products WHERE tenant_id = $1) AS products, ${epochMs("now()")} AS "nowMs",
         (SELECT ${epochMs("min(at)")} FROM catalog.history WHERE tenant_id = $1) AS "oldestMs"`,
      [tenantId],
    ),
  );
}

const instant = (ms: string): string => `to_timestamp(${ms}::float8 / 1000)`;

/** A split goes by the sales before the period too. */
const lookBackMs = ({ fromMs }: Period): number => fromMs - SALES_MEMORY_MS;

/** The next SKUs, each with how many rows of history there are to read for it. */
export function readSkusAfter(
  sql: Sql,
  tenantId: string,
  period: Period,
  after: string,
  most: number,
): Promise<{ sku: string; rows: number }[]> {
  return sql.rows(
    `SELECT sku, (SELECT count(*) FROM catalog.history h WHERE (h.tenant_id, h.sku) = ($1, p.sku) AND h.at >= ${instant("$4")}) AS rows
     FROM catalog.products p WHERE tenant_id = $1 AND sku > $2 ORDER BY sku LIMIT $3`,
    [tenantId, after, most, lookBackMs(period)],
  );
}

export interface HourOfOrders {
  readonly endMs: number;
  readonly account: string;
  readonly orders: number;
}

/** In time order. */
export function readOrdersByHour(sql: Sql, tenantId: string, period: Period): Promise<HourOfOrders[]> {
  return sql.rows<HourOfOrders>(
    `SELECT ${epochMs("date_trunc('hour', placed_at, 'UTC') + interval '1 hour'")} AS "endMs", account, count(*) AS orders
     FROM catalog.orders WHERE tenant_id = $1 AND placed_at BETWEEN ${instant("$2")} AND ${instant("$3")}
     GROUP BY 1, 2 ORDER BY 1`,
    [tenantId, lookBackMs(period), period.untilMs],
  );
}

const growth = (field: string): string =>
  `(coalesce((h.new_row ->> '${field}')::bigint, 0) - coalesce((h.old_row ->> '${field}')::bigint, 0))`;

/** One statement, so that the levels less the changes are exactly the levels as they were. */
export async function readShelfRecord(
  sql: Sql,
  tenantId: string,
  skus: readonly string[],
  period: Period,
): Promise<ShelfRecord> {
  return only(
    await sql.rows<ShelfRecord>(
      `SELECT
         (SELECT coalesce(json_agg(json_build_object(
            'sku', sku, 'warehouse', warehouse, 'units', on_hand - reserved, 'hasFigure', counted_at IS NOT NULL)), '[]')
          FROM unnest($2::text[]) sku, catalog.levels_of($1, sku)) AS levels,
         (SELECT coalesce(json_agg(json_build_object(
            'atMs', ${epochMs("c.at")}, 'sku', asked.sku, 'warehouse', c.either ->> 'warehouse', 'freeUnits', c.free_units,
            'figures', c.figures, 'soldUnits', c.sold_units, 'line', (
              SELECT json_build_object(
                'account', o.account, 'orderId', coalesce(o.parent_order_id, o.order_id), 'offerId', l.offer_id,
                'location', o.location, 'sku', l.sku, 'unitsPerItem', c.either -> 'units_per_item',
                'placedAtMs', ${epochMs("o.placed_at")}, 'paidMinor', l.unit_price_minor, 'currency', l.currency)
              FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id)
              WHERE c.sold_units <> 0 AND (l.tenant_id, l.account, l.order_id, l.line_id)
                = ($1, c.either ->> 'account', c.either ->> 'order_id', c.either ->> 'line_id'))) ORDER BY c.at, c.id), '[]')
          FROM unnest($2::text[]) asked(sku), LATERAL (
            SELECT h.id, h.at, coalesce(h.new_row, h.old_row) AS either,
              ${growth("on_hand")} - ${growth("quantity")} AS free_units,
              ${growth("open_quantity")} + ${growth("shipped_quantity")} AS sold_units,
              (h.new_row ? 'on_hand' IS TRUE)::int - (h.old_row ? 'on_hand' IS TRUE)::int AS figures
            FROM catalog.history h
            WHERE (h.tenant_id, h.sku) = ($1, asked.sku) AND h.at >= ${instant("$3")}
              AND h.table_name IN ('stock_levels', 'reservations')
            -- Keeps the planner to one index probe for each SKU.
            OFFSET 0) c
          WHERE c.sold_units <> 0 OR c.at >= ${instant("$4")}) AS changes`,
      [tenantId, skus, lookBackMs(period), period.fromMs],
    ),
  );
}

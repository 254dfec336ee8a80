// From an ERP's sums to stock_levels. The caller holds the source's lock.

import type { Sql } from "../database";
import { scopeOf } from "./rows";
import type { ErpSource } from "./sources";

const COUNTED_AT = "(SELECT counted_at FROM catalog.erp_sources WHERE stream = $3)";

const IS_CURRENT = "(SELECT catalog.erp_is_current(progress) FROM catalog.erp_sources WHERE stream = $3)";

/** An SQL condition on the level `l`. */
const IS_BUNDLE =
  "EXISTS (SELECT FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (l.tenant_id, l.sku))";
const IS_PRODUCT =
  "EXISTS (SELECT FROM catalog.products p WHERE (p.tenant_id, p.sku) = (l.tenant_id, l.sku))";

/**
 * Writes the owed levels of some SKUs, falls first, and returns how many it settled. A SKU's warehouses go
 * together, so that units on their way between two are never in both. A level with a later count waits (G5).
 * Sums that are old or damaged only lower a level, and leave its time all but unchanged, so that no reservation ends.
 */
export async function writeErpLevels(sql: Sql, source: ErpSource, limit: number): Promise<number> {
  // Lookups by whole keys, fenced by OFFSET 0: just after a snapshot the planner takes these tables for empty.
  const isDue = `coalesce((
    SELECT s.counted_at < ${COUNTED_AT} AND (${IS_CURRENT} OR l.on_hand < s.on_hand) FROM catalog.stock_levels s
    WHERE (s.tenant_id, s.sku, s.warehouse) = (l.tenant_id, l.sku, l.warehouse)), ${IS_CURRENT})`;
  const settled = await sql.rows(
    `WITH next AS (
       SELECT DISTINCT sku FROM (
         SELECT sku FROM (
           SELECT tenant_id, warehouse, sku, on_hand FROM catalog.erp_levels
           WHERE tenant_id = $1 AND warehouse = ANY($2) AND owed IS NOT NULL ORDER BY owed, sku OFFSET 0) l
         WHERE ${isDue} LIMIT $4) first),
     chosen AS MATERIALIZED (
       SELECT l.ctid, l.warehouse, l.sku, l.on_hand,
         CASE WHEN NOT ${IS_PRODUCT} THEN 'unknown-sku' WHEN ${IS_BUNDLE} THEN 'bundle' END AS refusal
       FROM next, unnest($2::text[]) w, LATERAL (
         SELECT ctid, * FROM catalog.erp_levels WHERE (tenant_id, warehouse, sku) = ($1, w, next.sku) OFFSET 0) l
       WHERE l.owed IS NOT NULL AND ${isDue}),
     written AS (
       INSERT INTO catalog.stock_levels AS s (tenant_id, sku, warehouse, on_hand, counted_at)
       SELECT $1, sku, warehouse, on_hand, ${COUNTED_AT} FROM chosen WHERE refusal IS NULL ORDER BY sku, warehouse
       ON CONFLICT (tenant_id, sku, warehouse) DO UPDATE SET on_hand = excluded.on_hand,
         counted_at = CASE WHEN ${IS_CURRENT} THEN excluded.counted_at ELSE s.counted_at + interval '1 microsecond' END)
     UPDATE catalog.erp_levels l
     SET owed = NULL, refusal = c.refusal, refused_at = CASE WHEN c.refusal IS NOT NULL THEN coalesce(l.refused_at, now()) END
     FROM chosen c WHERE l.ctid = c.ctid RETURNING 1`,
    [...scopeOf(source), source.stream, limit],
  );
  return settled.length;
}

/** A level that the ERP has not changed is counted all the same, and that count may end a reservation (G5). */
export async function oweBookedErpLevels(sql: Sql, source: ErpSource): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.erp_levels AS l (tenant_id, warehouse, sku, on_hand, owed)
     SELECT DISTINCT $1, r.warehouse, r.sku, 0, 2
     FROM catalog.reservations r
     JOIN catalog.orders o USING (tenant_id, account, order_id)
     JOIN catalog.warehouses w ON (w.tenant_id, w.id) = (r.tenant_id, r.warehouse)
     JOIN catalog.erp_warehouses e ON (e.tenant_id, e.warehouse) = (r.tenant_id, r.warehouse) AND e.adopted
     WHERE r.tenant_id = $1 AND r.warehouse = ANY($2) AND r.quantity > 0 AND r.quantity > r.missing_quantity AND ${COUNTED_AT} > CASE
       WHEN w.count_kept_by = 'erp-net' THEN coalesce(o.booked_at, o.received_at + w.assume_booked_after)
       WHEN w.count_kept_by = 'erp-gross' AND r.quantity - r.missing_quantity > r.open_quantity
         THEN coalesce(o.shipment_booked_at, o.shipped_at + w.assume_booked_after) END
     ON CONFLICT (tenant_id, warehouse, sku) DO UPDATE SET owed = 2 WHERE l.owed IS NULL`,
    [...scopeOf(source), source.stream],
  );
}

export async function oweAcceptableErpLevels(sql: Sql, source: ErpSource): Promise<void> {
  await sql.rows(
    `UPDATE catalog.erp_levels l SET owed = 2
     WHERE tenant_id = $1 AND warehouse = ANY($2) AND refusal IS NOT NULL AND owed IS NULL AND ${IS_PRODUCT} AND NOT ${IS_BUNDLE}`,
    scopeOf(source),
  );
}

/** Levels that someone else has written or deleted since, as by deleting the product. */
export async function oweDriftedErpLevels(sql: Sql, source: ErpSource): Promise<void> {
  await sql.rows(
    `UPDATE catalog.erp_levels l SET owed = 1
     WHERE tenant_id = $1 AND warehouse = ANY($2) AND refusal IS NULL AND owed IS NULL AND NOT EXISTS (
       SELECT FROM catalog.stock_levels s WHERE (s.tenant_id, s.sku, s.warehouse, s.on_hand) = (l.tenant_id, l.sku, l.warehouse, l.on_hand))`,
    scopeOf(source),
  );
}

/** A wrong column or code looks like an ERP with no stock, so a warehouse is adopted only once a row names a product. */
export async function adoptErpWarehouses(sql: Sql, source: ErpSource): Promise<boolean> {
  const adopted = await sql.rows(
    `UPDATE catalog.erp_warehouses w SET adopted = true
     WHERE tenant_id = $1 AND warehouse = ANY($2) AND NOT adopted AND EXISTS (
       SELECT FROM catalog.erp_rows l WHERE (l.tenant_id, l.warehouse) = (w.tenant_id, w.warehouse)
         AND (${IS_PRODUCT} OR catalog.present_sku($1, l.sku) <> l.sku))
     RETURNING 1`,
    scopeOf(source),
  );
  return adopted.length > 0;
}

/** Many ERPs keep no row for what has run out. */
export async function oweMissingErpLevels(sql: Sql, source: ErpSource): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.erp_levels (tenant_id, warehouse, sku, on_hand, owed)
     SELECT tenant_id, warehouse, s.sku, 0, 1 FROM catalog.stock_levels s JOIN catalog.erp_warehouses w USING (tenant_id, warehouse)
     WHERE tenant_id = $1 AND warehouse = ANY($2) AND w.adopted AND s.on_hand > 0 AND NOT EXISTS (
       SELECT FROM catalog.erp_levels l WHERE (l.tenant_id, l.warehouse, l.sku) = (s.tenant_id, s.warehouse, s.sku))`,
    scopeOf(source),
  );
}

// api.moysklad_items. Lists are matched with ANY, as a join is planned badly for a source that has no statistics yet.

import type { Sql } from "@shelfsync/catalog";

import type { SourceKey } from "../kind";
import type { Item } from "./rules";

const OURS = "(i.tenant_id, i.source) = ($1, $2)";
const [CHANGED, IN_FULL_READ, RECALCULATING] = [1, 2, 3];

/** Gives whether any was new or changed. Those are due, and in a full read all are. */
export async function saveItems(
  transaction: Sql,
  key: SourceKey,
  items: readonly Item[],
  seenAt: Date,
  isFullRead: boolean,
): Promise<boolean> {
  const changed = await transaction.rows<{ id: string; skus: (string | null)[] }>(
    `WITH given AS (
       SELECT DISTINCT ON (n.id) n.*, o.sku AS former_sku,
         (o.role, o.sku_field, o.sku, o.price_minor, o.problem) IS DISTINCT FROM (n.role, "skuField", n.sku, "priceMinor", n.problem) AS differs
       FROM jsonb_to_recordset($3) AS n(id uuid, role text, "parentId" uuid, name text, "skuField" text, sku text, "priceMinor" bigint, problem text)
       LEFT JOIN LATERAL (SELECT * FROM api.moysklad_items i WHERE ${OURS} AND i.id = n.id LIMIT 1) o ON true),
     saved AS (
       INSERT INTO api.moysklad_items AS i (tenant_id, source, id, role, parent_id, name, sku_field, sku, price_minor, problem, seen_at, due)
       SELECT $1, $2, id, role, "parentId", name, "skuField", sku, "priceMinor", problem, $4,
         CASE WHEN $5 THEN ${IN_FULL_READ} WHEN differs THEN ${CHANGED} END FROM given
       ON CONFLICT (tenant_id, source, id) DO UPDATE SET (role, name, sku_field, sku, price_minor, problem, seen_at, doubted, due, linked_sku)
         = (excluded.role, excluded.name, excluded.sku_field, excluded.sku, excluded.price_minor, excluded.problem, excluded.seen_at,
            false, least(i.due, excluded.due), CASE WHEN i.sku_field = excluded.sku_field THEN i.linked_sku END))
     SELECT id, ARRAY[sku, former_sku] AS skus FROM given WHERE differs`,
    [key.tenantId, key.id, JSON.stringify(items), seenAt, isFullRead],
  );
  await stirRelatives(transaction, key, changed, seenAt);
  return changed.length > 0;
}

export async function saveGone(
  transaction: Sql,
  key: SourceKey,
  ids: readonly string[],
  seenAt: Date,
): Promise<void> {
  const gone = await transaction.rows<{ id: string; skus: (string | null)[] }>(
    `UPDATE api.moysklad_items i SET (role, sku, price_minor, problem, doubted, seen_at) = ('gone', NULL, NULL, NULL, false, $4)
     WHERE ${OURS} AND id = ANY($3)
     RETURNING id, ARRAY(SELECT sku FROM api.moysklad_items o WHERE (o.id, o.tenant_id, o.source) = (i.id, $1, $2)) AS skus`,
    [key.tenantId, key.id, ids, seenAt],
  );
  await stirRelatives(transaction, key, gone, seenAt);
}

/** A variant may show its product's price, and an item that shares a SKU may have been deleted to make way. */
async function stirRelatives(
  sql: Sql,
  { tenantId, id }: SourceKey,
  changed: readonly { id: string; skus: (string | null)[] }[],
  seenAt: Date,
): Promise<void> {
  if (changed.length === 0) return;
  await sql.rows(
    `UPDATE api.moysklad_items i SET due = least(due, ${IN_FULL_READ}), doubted = doubted OR (role <> 'gone' AND seen_at < $5)
     WHERE ${OURS} AND (parent_id = ANY($3) OR sku = ANY($4) OR linked_sku = ANY($4))`,
    [tenantId, id, changed.map((item) => item.id), changed.flatMap(({ skus }) => skus), seenAt],
  );
}

/** A list that changes while it is paged can skip an item, so each that a full read lacked is asked for. */
export async function doubtUnseen(sql: Sql, { tenantId, id }: SourceKey, since: Date): Promise<void> {
  await sql.rows(
    `WITH forgotten AS (DELETE FROM api.moysklad_items i WHERE ${OURS} AND role = 'gone' AND linked_sku IS NULL)
     UPDATE api.moysklad_items i SET doubted = true WHERE ${OURS} AND role <> 'gone' AND seen_at < $3`,
    [tenantId, id, since],
  );
}

export async function readDoubtedIds(
  sql: Sql,
  { tenantId, id }: SourceKey,
  limit: number,
): Promise<string[]> {
  const text = `SELECT id FROM api.moysklad_items i WHERE ${OURS} AND doubted LIMIT $3`;
  return (await sql.rows<{ id: string }>(text, [tenantId, id, limit])).map((row) => row.id);
}

export async function markChanged(
  sql: Sql,
  { tenantId, id }: SourceKey,
  changes: readonly { id: string; emptied: string[] }[],
): Promise<void> {
  await sql.rows(
    `UPDATE api.moysklad_items i SET due = ${CHANGED}, emptied_stores = ARRAY(SELECT jsonb_array_elements_text($4::jsonb -> id::text))
     WHERE ${OURS} AND id = ANY($3)`,
    [
      tenantId,
      id,
      changes.map((item) => item.id),
      JSON.stringify(Object.fromEntries(changes.map((item) => [item.id, item.emptied]))),
    ],
  );
}

export async function markAll(sql: Sql, { tenantId, id }: SourceKey): Promise<void> {
  await sql.rows(`UPDATE api.moysklad_items i SET due = ${IN_FULL_READ} WHERE ${OURS} AND due IS NULL`, [
    tenantId,
    id,
  ]);
}

/** Those with a reservation that a figure counted at this time would end (G5). Bookings move no stock that MoySklad reports. */
export async function markAwaited(
  sql: Sql,
  { tenantId, id }: SourceKey,
  warehouses: readonly string[],
  countedAt: Date,
): Promise<void> {
  await sql.rows(
    `WITH awaited AS (
       SELECT r.sku FROM catalog.reservations r
       JOIN catalog.warehouses w ON (w.tenant_id, w.id) = (r.tenant_id, r.warehouse)
       JOIN catalog.stock_levels s ON (s.tenant_id, s.sku, s.warehouse) = (r.tenant_id, r.sku, r.warehouse)
       JOIN catalog.orders o ON (o.tenant_id, o.account, o.order_id) = (r.tenant_id, r.account, r.order_id)
       WHERE r.tenant_id = $1 AND r.warehouse = ANY($3) AND r.quantity > 0 AND w.count_kept_by <> 'shelfsync' AND s.counted_at < $4
         AND (r.missing_since BETWEEN s.counted_at AND $4 OR CASE w.count_kept_by
           WHEN 'erp-net' THEN coalesce(o.booked_at, o.received_at + w.assume_booked_after)
           ELSE coalesce(o.shipment_booked_at, o.shipped_at + w.assume_booked_after) END BETWEEN s.counted_at AND $4))
     UPDATE api.moysklad_items i SET due = ${CHANGED} WHERE ${OURS} AND linked_sku = ANY(ARRAY(
       SELECT sku FROM awaited UNION SELECT former_sku FROM catalog.former_skus JOIN awaited USING (sku) WHERE tenant_id = $1))`,
    [tenantId, id, warehouses, countedAt],
  );
}

export interface DueItem {
  readonly id: string;
  readonly isGone: boolean;
  /** Null if it is not to be written. */
  readonly sku: string | null;
  /** Null if the catalog has the product, whose title is the seller's. */
  readonly title: string | null;
  readonly priceMinor: number | null;
  readonly emptiedStores: string[];
}

export function readDueItems(sql: Sql, { tenantId, id }: SourceKey, limit: number): Promise<DueItem[]> {
  return sql.rows(
    `SELECT id, role = 'gone' AS "isGone", target_sku AS sku, price_minor AS "priceMinor", emptied_stores AS "emptiedStores",
       CASE WHEN NOT EXISTS (SELECT FROM catalog.products p WHERE (p.tenant_id, p.sku) = ($1, target_sku))
         AND NOT EXISTS (SELECT FROM catalog.former_skus f WHERE (f.tenant_id, f.former_sku) = ($1, target_sku)) THEN name END AS title
     FROM api.moysklad_targets i WHERE ${OURS} AND due IS NOT NULL ORDER BY due, counted_at NULLS FIRST LIMIT $3`,
    [tenantId, id, limit],
  );
}

export interface Counted {
  readonly id: string;
  readonly sku: string | null;
  readonly isRecalculating: boolean;
  readonly unknownIn: readonly string[];
}

export async function saveCounted(
  sql: Sql,
  { tenantId, id }: SourceKey,
  counted: readonly Counted[],
  countedAt: Date,
): Promise<void> {
  await sql.rows(
    `UPDATE api.moysklad_items i SET linked_sku = NULL WHERE ${OURS} AND linked_sku = ANY($3) AND id <> ALL($4)`,
    [
      tenantId,
      id,
      counted.flatMap(({ sku }) => sku ?? []),
      counted.flatMap((item) => (item.sku === null ? [] : item.id)),
    ],
  );
  await sql.rows(
    `UPDATE api.moysklad_items i SET linked_sku = coalesce($4::jsonb ->> id::text, linked_sku), counted_at = $6, emptied_stores = '{}',
       due = CASE WHEN id = ANY($5) THEN ${RECALCULATING} END, unknown_in = ARRAY(SELECT jsonb_array_elements_text($7::jsonb -> id::text))
     WHERE ${OURS} AND id = ANY($3)`,
    [
      ...[tenantId, id, counted.map((item) => item.id)],
      JSON.stringify(Object.fromEntries(counted.map((item) => [item.id, item.sku]))),
      counted.flatMap((item) => (item.isRecalculating ? item.id : [])),
      countedAt,
      JSON.stringify(Object.fromEntries(counted.map((item) => [item.id, item.unknownIn]))),
    ],
  );
}

export async function hasWorkLeft(sql: Sql, { tenantId, id }: SourceKey): Promise<boolean> {
  const text = `SELECT FROM api.moysklad_items i WHERE ${OURS} AND (due < ${RECALCULATING} OR doubted) LIMIT 1`;
  return (await sql.rows(text, [tenantId, id])).length > 0;
}

export interface Trouble {
  readonly name: string;
  readonly skuField: string;
  readonly sku: string | null;
  readonly targetSku: string | null;
  readonly problem: string | null;
  readonly isGone: boolean;
}

export function readTroubles(
  sql: Sql,
  { tenantId, id }: SourceKey,
  warehouses: readonly string[],
): Promise<Trouble[]> {
  const stockedIn = (list: string): string => `EXISTS (
    SELECT FROM catalog.stock_levels s WHERE s.tenant_id = $1 AND warehouse = ANY(${list}) AND on_hand > 0
      AND s.sku = coalesce((SELECT f.sku FROM catalog.former_skus f WHERE (f.tenant_id, f.former_sku) = ($1, target_sku)), target_sku))`;
  return sql.rows(
    `SELECT name, sku_field AS "skuField", sku, target_sku AS "targetSku", problem, role = 'gone' AS "isGone"
     FROM api.moysklad_targets i WHERE ${OURS} AND role <> 'parent' AND CASE role
       WHEN 'goods' THEN problem IS NOT NULL OR target_sku IS DISTINCT FROM sku OR (due IS NULL AND ${stockedIn("i.unknown_in")})
       WHEN 'gone' THEN ${stockedIn("$3")} END
     ORDER BY role, name`,
    [tenantId, id, warehouses],
  );
}

export async function countUnpriced(sql: Sql, { tenantId, id }: SourceKey): Promise<number> {
  const text = `SELECT count(*)::int FROM api.moysklad_items i WHERE ${OURS} AND role = 'goods' AND price_minor IS NULL AND problem IS NULL`;
  return (await sql.rows<{ count: number }>(text, [tenantId, id]))[0]?.count ?? 0;
}

import type { CountedLevel, CountKeeper, OrderBook, OrderSnapshot, Part } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";
import { readOrders } from "./read-orders";

/** Reads what planning these orders needs, and keeps others from changing it until the transaction ends. */
export async function lockOrderBook(
  transaction: Sql,
  key: AccountKey,
  page: readonly OrderSnapshot[],
  connectedAt: Date,
): Promise<OrderBook> {
  const orderIds = page.flatMap(({ orderId, parentOrderId }) =>
    parentOrderId ? [orderId, parentOrderId] : [orderId],
  );
  await lockTenantOrders(transaction, key, orderIds);
  const orders = await readOrders(transaction, key, orderIds);
  const lines = [...page, ...orders].flatMap((order) => order.lines);
  const listings = await readListings(transaction, key, [...new Set(lines.map((line) => line.offerId))]);
  const warehouses = await readWarehouses(transaction, key);
  const skus = [
    ...listings.flatMap((listing) => listing.parts),
    ...orders.flatMap((order) => order.lines.flatMap((line) => line.reservations)),
  ].map((part) => part.sku);
  const byLocation = Map.groupBy(warehouses, (row) => row.location);
  return {
    connectedAt,
    orders: new Map(orders.map((order) => [order.orderId, order])),
    listings: new Map(listings.map((listing) => [listing.offerId, listing])),
    warehouses: new Map(
      [...byLocation].flatMap(([location, rows]) =>
        location === null ? [] : [[location, rows.map((row) => row.id)]],
      ),
    ),
    keepers: new Map(warehouses.map((row) => [row.id, row.keeper])),
    levels: await readLevels(transaction, key.tenantId, [...new Set(skus)]),
  };
}

/** Until the transaction ends, no poll changes this tenant's orders. */
export async function takeOrderTurn(transaction: Sql, tenantId: string): Promise<void> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.orders/' || $1, 0))", [
    tenantId,
  ]);
}

async function lockTenantOrders(
  sql: Sql,
  { tenantId, account }: AccountKey,
  orderIds: readonly string[],
): Promise<void> {
  // Two accounts of one tenant must wait for each other, or both could be given the last unit.
  await takeOrderTurn(sql, tenantId);
  // Shorter than deadlock_timeout: in a clash with a seller's own SQL, we give way and try again.
  await sql.rows("SET LOCAL lock_timeout = '500ms'");
  // An ERP's figure may end these at any moment.
  await sql.rows(
    `SELECT count(*) FROM (
       SELECT FROM catalog.reservations WHERE (tenant_id, account) = ($1, $2) AND order_id = ANY($3) FOR UPDATE) locked`,
    [tenantId, account, orderIds],
  );
}

function readListings(
  sql: Sql,
  key: AccountKey,
  offerIds: readonly string[],
): Promise<{ offerId: string; sku: string; parts: Part[] }[]> {
  return sql.rows(
    `SELECT l.offer_id AS "offerId", l.sku, coalesce(
       (SELECT json_agg(json_build_object('sku', b.part_sku, 'unitsPerItem', b.quantity))
        FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (l.tenant_id, l.sku)),
       json_build_array(json_build_object('sku', l.sku, 'unitsPerItem', 1))) AS parts
     FROM catalog.listings l WHERE (l.tenant_id, l.account) = ($1, $2) AND l.offer_id = ANY($3)`,
    [key.tenantId, key.account, offerIds],
  );
}

function readWarehouses(
  sql: Sql,
  key: AccountKey,
): Promise<{ id: string; keeper: CountKeeper; location: string | null }[]> {
  return sql.rows(
    `SELECT w.id, w.count_kept_by AS keeper, m.location
     FROM catalog.warehouses w LEFT JOIN catalog.warehouse_mappings m ON (m.tenant_id, m.account, m.warehouse) = (w.tenant_id, $2, w.id)
     WHERE w.tenant_id = $1 ORDER BY m.priority, w.id`,
    [key.tenantId, key.account],
  );
}

function readLevels(sql: Sql, tenantId: string, skus: readonly string[]): Promise<CountedLevel[]> {
  return sql.rows<CountedLevel>(
    `SELECT sku, l.warehouse, l.on_hand AS "onHand", l.reserved, l.counted_at AS "countedAt", l.missing
     FROM unnest($2::text[]) sku, catalog.shelves_of($1, sku) l`,
    [tenantId, skus],
  );
}

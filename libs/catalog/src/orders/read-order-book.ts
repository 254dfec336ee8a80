import type { CountedLevel, CountKeeper, OrderBook, OrderSnapshot, Part } from "@shelfsync/domain";
import { memoize, Mutex } from "es-toolkit";

import type { AccountKey, Sql } from "../database";
import { readOrders } from "./read-orders";

/** The location of a sale from elsewhere that names no warehouse. */
export const ANY_WAREHOUSE = "";

/**
 * Reads what planning these orders needs, and keeps others from changing it until the transaction ends.
 * On a channel of the seller's own, an offer is a SKU and a location is a warehouse.
 */
export async function lockOrderBook(
  transaction: Sql,
  key: AccountKey,
  page: readonly OrderSnapshot[],
  connectedAt: Date,
  isAccount = true,
): Promise<OrderBook> {
  const orderIds = page.flatMap(({ orderId, parentOrderId }) =>
    parentOrderId ? [orderId, parentOrderId] : [orderId],
  );
  await lockTenantOrders(transaction, key, orderIds);
  const orders = await readOrders(transaction, key, orderIds);
  const lines = [...page, ...orders].flatMap((order) => order.lines);
  const offerIds = [...new Set(lines.map((line) => line.offerId))];
  const listings = await readListings(transaction, key, offerIds, isAccount);
  const warehouses = await (isAccount
    ? readWarehouses(transaction, key)
    : readOwnWarehouses(transaction, key.tenantId));
  const skus = [
    ...listings.flatMap((listing) => listing.parts),
    ...orders.flatMap((order) => order.lines.flatMap((line) => line.reservations)),
  ].map((part) => part.sku);
  const byLocation = Map.groupBy(warehouses, (row) => row.location);
  return {
    connectedAt,
    outOfStockIds: new Set(orders.length > 0 ? await readOutOfStockIds(transaction, key, orderIds) : []),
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

const lineOf = memoize<(tenantId: string) => Mutex>(() => new Mutex());

/**
 * For a transaction that takes the order turn. A seller's transactions wait here, and not each on a connection that
 * the other sellers need (G8).
 */
export async function inOrderLine<T>(tenantId: string, transact: () => Promise<T>): Promise<T> {
  const line = lineOf(tenantId);
  await line.acquire();
  try {
    return await transact();
  } finally {
    line.release();
  }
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
  isAccount: boolean,
): Promise<{ offerId: string; sku: string; parts: Part[] }[]> {
  const from = isAccount
    ? "catalog.listings"
    : "(SELECT tenant_id, $2 AS account, sku AS offer_id, sku FROM catalog.products)";
  return sql.rows(
    `SELECT l.offer_id AS "offerId", l.sku, coalesce(
       (SELECT json_agg(json_build_object('sku', b.part_sku, 'unitsPerItem', b.quantity))
        FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (l.tenant_id, l.sku)),
       json_build_array(json_build_object('sku', l.sku, 'unitsPerItem', 1))) AS parts
     FROM ${from} l WHERE (l.tenant_id, l.account) = ($1, $2) AND l.offer_id = ANY($3)`,
    [key.tenantId, key.account, offerIds],
  );
}

interface Feeder {
  readonly id: string;
  readonly keeper: CountKeeper;
  readonly location: string | null;
}

function readWarehouses(sql: Sql, key: AccountKey): Promise<Feeder[]> {
  return sql.rows(
    `SELECT w.id, w.count_kept_by AS keeper, m.location
     FROM catalog.warehouses w LEFT JOIN catalog.warehouse_mappings m ON (m.tenant_id, m.account, m.warehouse) = (w.tenant_id, $2, w.id)
     WHERE w.tenant_id = $1 ORDER BY m.priority, w.id`,
    [key.tenantId, key.account],
  );
}

/** Each under its own id, and those that are not kept off sale also under ANY_WAREHOUSE, as the accounts prefer them. */
export function readOwnWarehouses(sql: Sql, tenantId: string): Promise<Feeder[]> {
  return sql.rows(
    `SELECT w.id, w.count_kept_by AS keeper, location
     FROM catalog.warehouses w, LATERAL (SELECT w.id AS location UNION ALL SELECT $2 WHERE NOT w.kept_off_sale) l
     WHERE w.tenant_id = $1
     ORDER BY (SELECT min(priority) FROM catalog.warehouse_mappings m WHERE (m.tenant_id, m.warehouse) = ($1, w.id)), w.id`,
    [tenantId, ANY_WAREHOUSE],
  );
}

async function readOutOfStockIds(sql: Sql, key: AccountKey, orderIds: readonly string[]): Promise<string[]> {
  const rows = await sql.rows<{ orderId: string }>(
    `SELECT order_id AS "orderId" FROM catalog.order_requests
     WHERE (tenant_id, account) = ($1, $2) AND order_id = ANY($3) AND terms ->> 'reason' = 'out-of-stock' AND code IS DISTINCT FROM 'withdrawn'`,
    [key.tenantId, key.account, orderIds],
  );
  return rows.map(({ orderId }) => orderId);
}

function readLevels(sql: Sql, tenantId: string, skus: readonly string[]): Promise<CountedLevel[]> {
  return sql.rows<CountedLevel>(
    `SELECT sku, l.warehouse, l.on_hand AS "onHand", l.reserved, l.counted_at AS "countedAt", l.missing
     FROM unnest($2::text[]) sku, catalog.shelves_of($1, sku) l`,
    [tenantId, skus],
  );
}

// A seller's past, made through the real tables and triggers, and then moved back in time.

import { database, emptyShop } from "./shop";

const DAY_MS = 86_400_000;
const startMs = Date.now();

export const daysAgo = (days, plusSeconds = 0) => new Date(startMs - days * DAY_MS + plusSeconds * 1000);

const tenants = [];

// A dirty row with no lane would stay in the figures of the whole fleet.
afterEach(async () => {
  const ended = tenants.splice(0);
  await database.rows("DELETE FROM delivery.ledger WHERE tenant_id = ANY($1)", [ended]);
});

export async function shopWithPast(foundedAt) {
  const shop = await emptyShop();
  tenants.push(shop.id);
  let lastId = 0;

  /** Dates all history that the seller has made since the last call. */
  async function date(at) {
    const dated = await shop.sql(
      "UPDATE catalog.history SET at = $2 WHERE tenant_id = $1 AND id > $3 RETURNING id",
      at,
      lastId,
    );
    lastId = Math.max(lastId, ...dated.map(({ id }) => id));
  }

  async function count(at, stock, warehouse = "main") {
    await shop.sql(
      "INSERT INTO catalog.products (tenant_id, sku) SELECT $1, jsonb_object_keys($2) ON CONFLICT DO NOTHING",
      stock,
    );
    await shop.sql(
      `INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand) SELECT $1, key, $3, value::int FROM jsonb_each_text($2) WHERE value IS NOT NULL
       ON CONFLICT (tenant_id, sku, warehouse) DO UPDATE SET on_hand = excluded.on_hand, counted_at = now()`,
      stock,
      warehouse,
    );
    await date(at);
  }

  /** With no credentials, so that nothing works on it. */
  async function account(id, marketplace, currency = null) {
    await shop.sql(
      "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, currency, stock_mode) VALUES ($1, $2, $3, $1 || $2, $4, 'live')",
      ...[id, marketplace, currency],
    );
    await shop.sql("INSERT INTO catalog.warehouse_mappings VALUES ($1, $2, 'main', 'L')", id);
  }

  /** An order of one line. Only one that `reserves` moves stock. */
  async function order(orderId, placedAt, sku, units, more = {}) {
    const {
      account: via = "oz",
      price = 1000,
      currency = "RUB",
      ordered = units,
      oversold = 0,
      parent = null,
      readAt = placedAt,
      reserves,
    } = more;
    await shop.sql(
      `WITH o AS (
         INSERT INTO catalog.orders (tenant_id, account, order_id, parent_order_id, location, status, vendor_status, has_open_units, placed_at, received_at)
         VALUES ($1, $2, $3, $4, 'L', 'active', '', true, $5, $6))
       INSERT INTO catalog.order_lines VALUES ($1, $2, $3, '1', coalesce($7, '?'), $7, $8, $9, 0, 0, $10, $11, $12)`,
      ...[
        via,
        orderId,
        parent,
        placedAt,
        readAt,
        sku,
        ordered,
        units,
        oversold,
        price,
        price === null ? null : currency,
      ],
    );
    if (!reserves) return;
    await shop.sql(
      "INSERT INTO catalog.reservations VALUES ($1, $2, $3, '1', $4, 'main', 0, 1, $5, $5, 0)",
      via,
      orderId,
      sku,
      units,
    );
    await date(readAt);
  }

  await account("oz", "ozon");
  await date(foundedAt);
  return Object.assign(shop, { date, count, account, order });
}

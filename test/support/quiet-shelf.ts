import { lockOrderBook, readStockState, saveOrderPlan, saveReturns } from "@shelfsync/catalog";
import { planOrders } from "@shelfsync/domain";
import { foldDesired, skuRecords, stockValue } from "@shelfsync/ledger";

import { api } from "./api";
import { database, emptyShop } from "./shop";

/** The database's clock, later than anything stored so far and earlier than anything stored next. */
export async function moment(): Promise<Date> {
  const [{ now }] = await database.rows(
    "SELECT pg_sleep(0.002), date_trunc('milliseconds', clock_timestamp()) AS now, pg_sleep(0.002)",
  );
  return now;
}

/** A seller with the live account `shop`, which no service works on: the test stands in for the poll and the bridge. */
export async function quietShelf(stock) {
  const shop = await emptyShop();
  await shop.addProducts(stock, 500);
  await shop.sql(
    `WITH account AS (
       INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, stock_mode) VALUES ($1, 'shop', 'ozon', $1, 'live')),
     mapping AS (INSERT INTO catalog.warehouse_mappings VALUES ($1, 'shop', 'main', 'here'))
     INSERT INTO catalog.listings (tenant_id, account, offer_id, sku) SELECT $1, 'shop', sku, sku FROM catalog.products WHERE tenant_id = $1`,
  );
  const key = { tenantId: shop.id, account: "shop" };
  const call = (method, path, body?) => api(method, `/tenants/${shop.id}/${path}`, body);
  let version = 0;
  return Object.assign(shop, {
    call,
    /** `openAt` is when the order was last known not to have shipped. */
    async see(orderId, open, shipped, { sku = "MUG", openAt = undefined, ...rest } = {}) {
      const now = await moment();
      const lines = [{ lineId: "1", offerId: sku, openQuantity: open, shippedQuantity: shipped }];
      const status = open + shipped > 0 ? "active" : "cancelled";
      const page = [{ orderId, location: "here", status, vendorStatus: "", placedAt: now, lines, ...rest }];
      await database.transaction(async (sql) =>
        saveOrderPlan(
          sql,
          key,
          planOrders(await lockOrderBook(sql, key, page, new Date(0)), page, now, openAt),
        ),
      );
    },
    takeBack: (orderId, quantity = 1) =>
      saveReturns(database, key, [{ returnId: orderId, orderId, lineId: "1", quantity }]),
    restock: async (returnId) =>
      (await call("POST", "returns/inspect", { items: [{ account: "shop", returnId, sellable: true }] }))
        .verdicts[0],
    patch: async (item) => (await call("PATCH", "stock", { items: [{ sku: "MUG", ...item }] })).verdicts[0],
    load: (rows, query = {}) =>
      call(
        "POST",
        `imports?${new URLSearchParams({ wait: "true", ...query })}`,
        Buffer.from(`sku,on_hand\n${rows}\n`),
      ),
    onHand: async (sku = "MUG") => (await shop.level(sku)).onHand,
    inbox: () =>
      shop.sql("SELECT cause, code, sku, message FROM api.inbox WHERE tenant_id = $1 ORDER BY cause, sku"),
    /** Gives by SKU what the ledger then owes the marketplace: a quantity, or else why it owes none. */
    async publish() {
      const changes = Object.keys(stock).map((sku) => ({
        tenantId: shop.id,
        sku,
        cause: "test",
        changedAtMs: Date.now(),
      }));
      const records = skuRecords(await readStockState(database, [shop.id], changes), changes).stock;
      version += 1;
      await foldDesired(
        database,
        "stock",
        records.map((record) => ({ ...record, version })),
        stockValue,
      );
      const rows = await shop.sql(
        "SELECT sku, value, reason, dirty_since FROM delivery.ledger WHERE tenant_id = $1",
      );
      return Object.fromEntries(rows.map((row) => [row.sku, row.dirty_since ? row.value : row.reason]));
    },
  });
}

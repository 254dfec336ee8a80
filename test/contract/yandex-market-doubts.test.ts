import { type Order, planOrders, withoutIdleNotices } from "@shelfsync/domain";
import { yandexMarket } from "@shelfsync/yandex-market";

import { OrderBook } from "./support/order-book";
import { shopOn } from "./support/shop";
import { DAY_MS, HOUR_MS } from "./support/time";

/** A shop whose cancellations do not say where the goods are, and whose orders the real rules store. */
async function doubtfulShop() {
  const shop = await shopOn("yandex-market", {
    cancelReason: "USER_REFUSED_DELIVERY",
    itemStatuses: "absent",
  });
  await shop.list({ sku: "MUG", quantity: 100 });
  const reader = new OrderBook(yandexMarket, shop);
  const orders = new Map<string, Order>();
  const catalog = { orders, listings: new Map(), warehouses: new Map(), keepers: new Map(), levels: [] };
  let connectedAt: Date | undefined;

  async function poll() {
    connectedAt ??= shop.now();
    const codes: string[] = [];
    for (const page of await reader.poll()) {
      const { changes } = planOrders({ ...catalog, connectedAt }, page.orders, shop.now());
      for (const { order } of changes) orders.set(order.orderId, order);
      codes.push(...withoutIdleNotices(page.unclear ?? [], orders).map(({ code }) => code));
    }
    const lines = [...orders.values()].flatMap((order) => order.lines);
    const deducted = lines.reduce((sum, line) => sum + line.shippedQuantity - line.untrackedQuantity, 0);
    return { deducted, codes: [...new Set(codes)] };
  }
  return { shop, poll };
}

test.each([
  [true, { deducted: 2, codes: ["may-have-left"] }],
  [false, { deducted: 0, codes: [] }],
])("a doubtful cancellation (after the connection: %s) gives %j", async (isConnected, expected) => {
  const { shop, poll } = await doubtfulShop();
  if (isConnected) await poll();
  const order = await shop.buy("MUG", 2);
  await shop.act(order, "ship");
  await shop.act(order, "cancel");
  shop.pass(HOUR_MS);
  expect(await poll()).toEqual(expected);
});

test("freed units stay free, with no notice, when the order is updated after its day of shipment", async () => {
  const { shop, poll } = await doubtfulShop();
  await poll();
  const order = await shop.act(await shop.buy("MUG", 2), "cancel");
  expect(await poll()).toEqual({ deducted: 0, codes: [] });

  const shipmentDate = shop.now().toISOString().slice(0, 10);
  shop.pass(3 * DAY_MS);
  const updated = {
    orderId: order.id,
    status: "CANCELLED",
    substatus: "USER_REFUSED_DELIVERY",
    updateDate: shop.now().toISOString(),
    items: [{ offerId: "MUG", count: 2 }],
    delivery: { shipment: { shipmentDate } },
  };
  await shop.fault("status", { path: "/orders", status: 200, count: 1, body: { orders: [updated] } });
  expect(await poll()).toEqual({ deducted: 0, codes: [] });
});

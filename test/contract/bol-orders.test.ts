import { bol } from "@shelfsync/bol";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import { bolShop, OVEN_EAN } from "./support/bol";
import { OrderBook } from "./support/order-book";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./support/time";

async function connect(behaviour = {}) {
  const shop = await bolShop(behaviour);
  return { shop, book: new OrderBook(bol, shop) };
}

const units = (sku: string, quantity: number) => ({ sku, quantity });

test("a sale is found before the round claims to cover it, and nothing of the buyer is kept", async () => {
  const { shop, book } = await connect({ emptyLists: "present" });
  await book.poll();
  const order = await shop.buy("OVEN", 2);
  const soldAt = shop.now();
  shop.pass(1);
  while (Number(book.coveredUntil) <= Number(soldAt)) await book.page();

  const unitPrice = { amountMinor: 1299_00, currency: "EUR" };
  expect(book.orders.get(order.id)).toMatchObject({
    placedAt: soldAt,
    location: "default",
    status: "active",
    lines: [{ offerId: shop.offerId("OVEN"), openQuantity: 2, shippedQuantity: 0, unitPrice }],
  });
  expect(JSON.stringify(await shop.calls())).toContain(BUYER_MARKER);
  expect(JSON.stringify([...book.orders.values()])).not.toContain(BUYER_MARKER);
});

test("details are read once for each change, even across a restart", async () => {
  const { shop, book } = await connect();
  await book.poll();
  const order = await shop.buy("OVEN");
  await book.poll();
  book.restart();
  await book.poll();
  await shop.act(order, "ship");
  await book.poll();
  await book.poll();
  await book.poll(20 * MINUTE_MS);
  await book.poll(MINUTE_MS);
  expect(await shop.calls("/orders/")).toHaveLength(2);
  expect(book.units()).toEqual({ open: 0, shipped: 1 });
});

test("a request to cancel frees nothing, and the cancellation does", async () => {
  const { shop, book } = await connect();
  const order = await shop.buy("OVEN");
  await shop.act(order, "request-cancellation");
  await book.poll();
  expect(book.units().open).toBe(1);
  await shop.act(order, "cancel");
  await book.poll();
  expect([book.orders.get(order.id)?.status, book.units().open]).toEqual(["cancelled", 0]);
});

test.each([true, false])("a change to one line keeps the other (whole orders listed: %s)", async (whole) => {
  const { shop, book } = await connect({ listsWholeOrders: whole });
  await shop.list({ sku: "FBB", fulfilment: "FBB", quantity: 9 });
  await shop.buy("FBB");
  const lines = [units("OVEN", 3), units("PAN", 2), units("FBB", 1)];
  const basket = { account: "shop", lines, placedAt: shop.ago(DAY_MS) };
  const order = await shop.control<{ id: string; parts: [] }>("POST", "orders", basket);
  await book.poll();
  await shop.act(order, "cancel", { lines: [units("OVEN", 1)] });
  await book.poll();
  expect([book.orders.size, book.units()]).toEqual([1, { open: 4, shipped: 0 }]);
  const { parts } = await shop.act(order, "split", { lines: [units("PAN", 1)] });
  await shop.act(order, "ship", { part: parts.at(-1)?.id });
  await book.poll();
  expect(book.units()).toEqual({ open: 3, shipped: 1 });
});

test("a line without an offer is matched by its EAN, unless two offers have it", async () => {
  const { shop, book } = await connect({ orderLinesNameOffer: false });
  const first = await shop.buy("OVEN");
  await book.poll();
  await shop.list({ sku: "USED-OVEN", barcode: OVEN_EAN });
  const second = await shop.buy("OVEN");
  await book.poll();
  expect([first, second].map(({ id }) => book.orders.get(id)?.lines[0]?.offerId)).toEqual([
    shop.offerId("OVEN"),
    `ean:${OVEN_EAN}`,
  ]);
});

test("a first connection finds every open order, though one leaves the list between two pages", async () => {
  const { shop, book } = await connect({ shortPages: true });
  await shop.buyMany("OVEN", 30, { placedAt: shop.ago(200 * DAY_MS) });
  const leaving = await shop.buy("PAN", 1, { placedAt: shop.ago(3 * DAY_MS) });
  await shop.act(leaving, "ship", { at: shop.ago(48 * HOUR_MS - MINUTE_MS) });
  await book.page();
  shop.pass(2 * MINUTE_MS);
  while (!book.coveredUntil) await book.page();
  expect(book.units()).toEqual({ open: 30, shipped: 1 });
});

test.each(["Europe/Amsterdam", "UTC"])(
  "days away are caught up, with dates in %s",
  async (changeDateZone) => {
    const { shop, book } = await connect({ changeDateZone });
    // At 23:30 UTC the two calendars disagree.
    shop.pass(2 * DAY_MS - (Number(shop.now()) % DAY_MS) - 30 * MINUTE_MS);
    const before = await shop.buy("OVEN");
    await book.poll();
    await shop.act(before, "cancel");
    await shop.act(await shop.buy("OVEN", 2), "ship");
    shop.pass(4 * DAY_MS - 10 * MINUTE_MS);
    await shop.act(await shop.buy("OVEN", 4), "ship");
    const backAtMs = Number(shop.now()) + 10 * MINUTE_MS;
    shop.pass(10 * MINUTE_MS);
    book.restart();
    while (Number(book.coveredUntil) < backAtMs) await book.page();
    expect(book.units()).toEqual({ open: 0, shipped: 6 });
  },
);

test("beyond bol's three months of history, stored and open orders are still put right", async () => {
  const { shop, book } = await connect();
  const before = await shop.buy("OVEN");
  await book.poll();
  await shop.act(before, "cancel");
  await shop.buy("OVEN", 2);
  await book.poll(120 * DAY_MS);
  await book.poll(MINUTE_MS);
  expect([book.orders.get(before.id)?.status, book.units().open]).toEqual(["cancelled", 2]);
});

test("a crash in mid-scan loses nothing, hours later", async () => {
  const { shop, book } = await connect({ shortPages: true });
  await book.poll();
  const coveredBefore = book.coveredUntil;
  await shop.buyMany("OVEN", 30);
  shop.pass(10_000);
  await book.page();
  expect([book.units().open, book.coveredUntil]).toEqual([25, coveredBefore]);
  book.restart();
  await book.poll(3 * HOUR_MS);
  expect(book.units().open).toBe(30);
});

test("an order listed half a minute late comes with the next round, and one hours late with the sweep", async () => {
  const { shop, book } = await connect({ orderDelayMs: 30_000 });
  await book.poll();
  await shop.buy("OVEN");
  await shop.buy("OVEN", 2, { placedAt: shop.ago(3 * HOUR_MS) });
  await book.poll(20_000);
  expect(book.units().open).toBe(0);
  await book.poll();
  expect(book.units().open).toBe(1);
  await book.poll(16 * MINUTE_MS);
  expect(book.units().open).toBe(3);
});

test.each([
  ["garbage", { path: "/orders" }],
  ["status", { path: "/orders", status: 200, body: { message: "Maintenance" } }],
  ["status", { path: "/orders/", status: 503 }],
])("%s %j covers nothing and skips nothing", async (kind, fault) => {
  const { shop, book } = await connect();
  await book.poll();
  const coveredBefore = book.coveredUntil;
  await shop.buy("OVEN");
  await shop.fault(kind, { ...fault, count: 1 });
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
  expect(book.coveredUntil).toEqual(coveredBefore);
  await book.poll(10 * MINUTE_MS);
  expect(book.units().open).toBe(1);
});

test("a shipped order is closed after 30 days, as bol never tells of delivery", async () => {
  const { shop, book } = await connect();
  const order = await shop.buy("OVEN", 1, { placedAt: shop.ago(29.5 * DAY_MS) });
  await shop.act(order, "ship");
  await book.poll();
  expect(book.orders.get(order.id)?.status).toBe("active");
  await book.poll(DAY_MS + MINUTE_MS);
  expect([book.orders.get(order.id)?.status, book.units().shipped]).toEqual(["delivered", 1]);
});

test("a list whose budget another tool has spent waits, without a 429", async () => {
  const { shop, book } = await connect();
  await book.poll();
  shop.pass(MINUTE_MS);
  const otherTool = bol.orderFeed({
    ...shop.connection,
    call: (request) => shop.connection.call({ ...request, limits: [] }),
  });
  for (let call = 0; call < 24; call++)
    await otherTool.read({ cursor: null, now: shop.now(), activeOrders: async () => [] });
  await book.poll();
  await book.poll();
  expect(shop.pauses).toEqual([{ limit: "order-list", forMs: 50_000 }]);
});

describe("returns", () => {
  test("name their order's line, and keep their id once handled", async () => {
    const { shop, book } = await connect();
    const basket = { account: "shop", lines: [units("OVEN", 1), units("PAN", 3)] };
    const order = await shop.control<{ id: string; parts: [] }>("POST", "orders", basket);
    await shop.act(order, "ship");
    await shop.act(order, "return", { lines: [units("PAN", 2)] });
    await book.poll();
    const line = book.orders.get(order.id)?.lines.find(({ offerId }) => offerId === shop.offerId("PAN"));
    const returns = await book.returns();
    expect(returns).toEqual([
      { returnId: expect.any(String), orderId: order.id, lineId: line?.lineId, quantity: 2 },
    ]);
    await shop.action("handle-return", { order: order.id, result: "EXCESSIVE_RETURN" });
    expect(await book.returns()).toEqual(returns);
  });

  test("that came and were handled during an outage are found, but not goods that the buyer keeps", async () => {
    const { shop, book } = await connect({ shortPages: true });
    await book.returns();
    const [order, kept] = [await shop.buy("OVEN", 26), await shop.buy("PAN")];
    await shop.actOnAll([order, kept], "ship");
    const one = { account: "shop", order: order.id, action: "return", lines: [units("OVEN", 1)] };
    await shop.control("POST", "orders/actions", Array(26).fill(one));
    await shop.act(kept, "return");
    await shop.action("handle-return", { order: order.id });
    await shop.action("handle-return", { order: kept.id, result: "CUSTOMER_KEEPS_PRODUCT_PAID" });
    shop.pass(70 * DAY_MS);
    expect(new Set((await book.returns()).map((item) => item.returnId)).size).toBe(26);
    expect(await book.returns()).toEqual([]);
  });
});

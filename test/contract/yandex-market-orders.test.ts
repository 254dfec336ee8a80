import { yandexMarket } from "@shelfsync/yandex-market";

import { OrderBook } from "./support/order-book";
import { orderCases } from "./support/order-cases";
import { shopOn } from "./support/shop";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./support/time";
import { configure, locationId } from "./support/yandex-market";

async function connect(behaviour = {}, locations?: string[]) {
  const shop = await shopOn("yandex-market", behaviour, locations);
  await shop.list({ sku: "MUG", quantity: 100, priceMinor: 149_900 });
  return { shop, book: new OrderBook(yandexMarket, shop) };
}

orderCases(connect, ["buyer", "seller"]);

test("FBY, LaaS and test orders are left out, and a quiet poll costs one request", async () => {
  const { shop, book } = await connect();
  for (const kind of ["FBY", "LAAS", "test"])
    await shop.control("POST", "accounts/shop/actions/foreign-order", { kind, sku: "MUG" });
  const order = await shop.buy("MUG");
  await book.poll();
  expect([...book.orders.keys()]).toEqual([order.id]);
  const calls = await shop.calls("/orders");
  expect(calls[0]?.reply).toHaveProperty("orders.length", 3);
  await book.poll();
  expect(await shop.calls("/orders")).toHaveLength(calls.length + 1);
});

test.each([{ warehouseGroups: true }, { warehouseGroups: false, warehousesNameShops: false }])(
  "with %j, orders name the locations that take stock",
  async (behaviour) => {
    const { shop, book } = await connect(behaviour, ["main", "north"]);
    const orders = [...(await shop.buyMany("MUG", 4)), await shop.buy("MUG", 1, { location: "north" })];
    await book.poll();
    expect(orders.map(({ id }) => book.orders.get(id)?.location)).toEqual(
      [0, 0, 0, 0, 1].map((index) => locationId(shop, index, behaviour.warehouseGroups)),
    );
  },
);

test("an order of a shop that was not known waits for the warehouse list, and is not misplaced", async () => {
  const { shop, book } = await connect({}, ["main", "north"]);
  await yandexMarket.directory(shop.connection).locations();
  await configure(shop, { behaviour: { warehouseGroups: true } });
  // They are spread over the group's two shops, of which one is new.
  await shop.buyMany("MUG", 3);
  await shop.fault("status", { path: "/warehouses", status: 500, count: 1 });
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
  await book.poll();
  const locations = [...book.orders.values()].map((order) => order.location);
  expect(locations).toEqual(Array(3).fill(locationId(shop, 0, true)));
});

test.each([
  ["in-count", true],
  ["beside-count", false],
  ["absent", true],
])("a partial cancellation (%s, moving the date: %s) frees only its units", async (itemStatuses, moves) => {
  const { shop, book } = await connect({ itemStatuses, partialCancelMovesUpdateDate: moves });
  const order = await shop.buy("MUG", 5, { placedAt: shop.ago(DAY_MS) });
  await book.poll();
  await shop.act(order, "cancel", { lines: [{ sku: "MUG", quantity: 2 }] });
  await book.poll(moves ? 10_000 : 2 * MINUTE_MS);
  expect(book.units()).toEqual({ open: 3, shipped: 0 });
  await shop.act(order, "ship");
  await shop.act(order, "cancel");
  await book.poll();
  expect(book.units()).toEqual({ open: 0, shipped: 3 });
});

test.each(["hidden", "listed"])(
  "old orders are followed, open or shipped, if their updates are %s",
  async (updatesOfOldOrders) => {
    const { shop, book } = await connect({ updatesOfOldOrders });
    const order = await shop.buy("MUG", 2, { placedAt: shop.ago(45 * DAY_MS) });
    await book.poll();
    await shop.act(order, "ship");
    await book.poll(2 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 2 });
    await shop.act(order, "deliver");
    await book.poll(HOUR_MS);
    expect(book.orders.get(order.id)?.status).toBe("delivered");
  },
);

test("an outage of weeks loses no day's order, whatever the ranges' ends", async () => {
  const { shop, book } = await connect();
  await book.poll();
  shop.pass(65 * DAY_MS);
  const placed = Array.from({ length: 130 }, (_, index) => shop.ago((index * DAY_MS) / 2));
  await shop.control(
    "POST",
    "orders",
    placed.map((placedAt) => ({ account: "shop", sku: "MUG", quantity: 1, force: true, placedAt })),
  );
  const before = book.coveredUntil;
  while (book.coveredUntil === before) await book.page();
  expect(book.units().open).toBe(130);
});

test("a page token that Yandex no longer takes starts its search again", async () => {
  const { shop, book } = await connect({ shortPages: true });
  await shop.buyMany("MUG", 510);
  await book.page();
  await shop.fault("status", { status: 400, count: 1 });
  await book.poll();
  expect(book.units().open).toBe(510);
});

test("returns are read from every shop of a group, beyond one page", async () => {
  const { shop, book } = await connect({ warehouseGroups: true, shortPages: true });
  const orders = await shop.buyMany("MUG", 120);
  await shop.actOnAll(orders, "ship");
  await shop.actOnAll(orders, "return");
  const returned = (await book.returns()).map((item) => item.orderId);
  expect(returned.sort()).toEqual(orders.map(({ id }) => id).sort());
  expect(await shop.calls("/returns")).toHaveLength(4);
});

test("ids of 19 digits keep every one, in orders, in returns and in a search by id", async () => {
  const { shop, book } = await connect({ largeIds: true });
  const orders = await shop.buyMany("MUG", 3, { placedAt: shop.ago(45 * DAY_MS) });
  const ids = orders.map(({ id }) => id);
  await book.poll();
  await shop.actOnAll(orders, "ship");
  await book.poll(2 * MINUTE_MS);
  expect(ids).toEqual(Array(3).fill(expect.stringMatching(/^\d{19}$/)));
  expect([[...book.orders.keys()], book.units()]).toEqual([ids, { open: 0, shipped: 3 }]);
  await shop.actOnAll(orders, "return");
  const returns = await book.returns();
  expect(returns.map(({ orderId }) => orderId)).toEqual(ids);
  expect(new Set(returns.map(({ returnId }) => returnId)).size).toBe(3);
});

test("open orders of every age are read by id, in few requests", async () => {
  const { shop, book } = await connect();
  const orders = [];
  // Too old for the search of recent changes, at any time of day.
  for (let halfDays = 61; halfDays < 174; halfDays += 2)
    orders.push(await shop.buy("MUG", 1, { placedAt: shop.ago((halfDays * DAY_MS) / 2) }));
  await book.poll();
  await shop.actOnAll(orders, "cancel");
  await book.poll(2 * MINUTE_MS);
  expect([book.orders.size, book.units().open]).toEqual([57, 0]);
  expect((await shop.calls("/orders")).filter((call) => "orderIds" in Object(call.requestBody))).toHaveLength(
    3,
  );
});

test.each([0, 20, 22])("today's order is found %i hours into the UTC day", async (hours) => {
  const { shop, book } = await connect();
  shop.pass(DAY_MS - (Number(shop.now()) % DAY_MS) + hours * HOUR_MS);
  await book.poll(0);
  await shop.buy("MUG");
  await book.poll();
  expect(book.units().open).toBe(1);
});

test("a stored reading without creation dates is planned again, and skips nothing", async () => {
  const { shop } = await connect();
  const order = await shop.buy("MUG", 1, { placedAt: shop.ago(HOUR_MS) });
  const nowMs = Number(shop.now());
  const searches = [{ dates: { updateDateFrom: shop.ago(2 * HOUR_MS) } }];
  const walk = { startedAtMs: nowMs, savedAtMs: nowMs, searches, token: "old" };
  const states = { news: { sinceMs: nowMs - 2 * HOUR_MS, isFirst: false, walk }, open: "" };
  const cursor = { savedAtMs: nowMs, queue: ["news", "open"], states, dueAtMs: {} };
  const feed = yandexMarket.orderFeed(shop.connection);
  const { orders } = await feed.read({ cursor, now: shop.now(), activeOrders: async () => [] });
  expect(orders).toMatchObject([{ orderId: order.id }]);
});

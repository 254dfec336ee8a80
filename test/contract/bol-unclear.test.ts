import { readFileSync } from "node:fs";
import { join } from "node:path";

import { bol } from "@shelfsync/bol";
import type { ReturnPage, UnclearItem } from "@shelfsync/ports";

import { STATES } from "../../libs/marketplaces/bol/src/states";
import { testWithSpecs } from "./specs";
import type { Json } from "./specs/vendor";
import { bolShop, OVEN_EAN } from "./support/bol";
import { OrderBook } from "./support/order-book";
import { type SandboxOrder } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

const LIST = /orders$/;
const DETAILS = /orders\/./;

const panIn = (order: Json): Json => order.orderItems.find((item: Json) => item.product.title === "PAN");

async function connect(behaviour = {}) {
  const shop = await bolShop(behaviour);
  const book = new OrderBook(bol, shop);
  await book.poll();
  const lines = [
    { sku: "OVEN", quantity: 2 },
    { sku: "PAN", quantity: 3 },
  ];
  return {
    shop,
    book,
    buyBasket: () => shop.control<SandboxOrder>("POST", "orders", { account: "shop", lines }),
    round: async (afterMs?: number) => (await book.poll(afterMs)).flatMap((page) => page.unclear ?? []),
    /** In a new process, from what was stored. */
    reread: (items: UnclearItem[]) =>
      bol.orderFeed(shop.connection).reread(JSON.parse(JSON.stringify(items)), {
        now: shop.now(),
        activeOrders: async () => [...book.orders.values()],
      }),
  };
}

describe("an order", () => {
  test("whose details name neither offer nor product is matched by the list's EAN", async () => {
    const { shop, book, round } = await connect({ orderLinesNameOffer: false, orderLinesNameProduct: false });
    const { id } = await shop.buy("OVEN");
    expect(await round()).toEqual([]);
    expect(book.orders.get(id)?.lines).toMatchObject([{ offerId: shop.offerId("OVEN"), openQuantity: 1 }]);
  });

  test("that fits two offers holds both back for as long as its parked line is open", async () => {
    const { shop, round, reread } = await connect({ orderLinesNameOffer: false });
    await shop.list({ sku: "USED", barcode: OVEN_EAN });
    const order = await shop.buy("OVEN");
    const unclear = await round();
    const offerIds = [shop.offerId("OVEN"), shop.offerId("USED")];
    expect(unclear).toMatchObject([{ id: order.id, code: "ambiguous-offer", offerIds }]);
    await shop.edit("USED", { archived: true });
    expect((await reread(unclear)).unclear).toMatchObject([{ offerIds: [shop.offerId("OVEN")] }]);
    await shop.act(order, "ship");
    expect(await reread(unclear)).toMatchObject({ orders: [{ orderId: order.id }], unclear: [] });
  });

  test.each([404, 500, "no items"])(
    "that fits two offers waits for its details (%s), which name the one to reserve",
    async (fault) => {
      const { shop, book, round, reread } = await connect();
      await shop.list({ sku: "USED", barcode: OVEN_EAN });
      const { id } = await shop.buy("OVEN");
      const reply = fault === "no items" ? { status: 200, body: { orderItems: [] } } : { status: fault };
      await shop.fault("status", { path: id, ...reply });
      if (fault === 500) await expect(round()).rejects.toMatchObject({ kind: "unknown" });
      const unclear = await round();
      const offerIds = [shop.offerId("OVEN"), shop.offerId("USED")];
      expect([unclear, book.orders.size]).toMatchObject([[{ id, offerIds }], 0]);
      await shop.clearFaults();
      const lines = [{ offerId: shop.offerId("OVEN"), openQuantity: 1 }];
      expect(await reread(unclear)).toMatchObject({ orders: [{ lines }], unclear: [] });
    },
  );

  test("whose offer cannot be searched for is not parked, and holds every offer back", async () => {
    const { shop, book, round, reread } = await connect({ orderLinesNameOffer: false });
    await shop.buy("OVEN");
    await shop.fault("status", { path: "/offers", status: 503, count: 1 });
    const unclear = await round();
    expect([unclear, book.orders.size]).toMatchObject([[{ offerIds: "any" }], 0]);
    const lines = [{ offerId: shop.offerId("OVEN") }];
    expect(await reread(unclear)).toMatchObject({ orders: [{ lines }], unclear: [] });
  });

  test.each([404, 500])(
    "whose details keep giving %i is reserved from the list, and stops no other",
    async (status) => {
      const { shop, book, round, reread } = await connect();
      const { id } = await shop.buy("OVEN", 2);
      await shop.buy("PAN");
      await shop.fault("status", { path: id, status });
      if (status === 500) await expect(round()).rejects.toMatchObject({ kind: "unknown" });
      const startedAt = shop.now();
      const unclear = await round();
      expect(unclear).toMatchObject([{ id, code: String(status), offerIds: [] }]);
      expect(book.orders.get(id)?.lines).toMatchObject([{ offerId: shop.offerId("OVEN"), openQuantity: 2 }]);
      expect([book.units().open, Number(book.coveredUntil) >= Number(startedAt)]).toEqual([3, true]);
      expect((await reread(unclear)).unclear).toHaveLength(1);
      await shop.clearFaults();
      expect(await reread(unclear)).toMatchObject({ orders: [{ orderId: id }], unclear: [] });
    },
  );

  test.each<[string, (body: Json) => unknown]>([
    ["has no id", (body) => delete panIn(body).orderItemId],
    ["has no quantity", (body) => delete panIn(body).quantity],
    ["is left out", (body) => body.orderItems.splice(body.orderItems.indexOf(panIn(body)), 1)],
    ["is left out with all others", (body) => delete body.orderItems],
  ])("keeps a stored line reserved that %s in its details", async (_, change) => {
    const { shop, book, round, buyBasket } = await connect();
    const order = await buyBasket();
    await round(5 * MINUTE_MS);
    await round(5 * MINUTE_MS);
    shop.tamper(DETAILS, change);
    await shop.act(order, "cancel", { lines: [{ sku: "OVEN", quantity: 2 }] });
    expect(await round()).toMatchObject([{ id: order.id, code: "unreadable" }]);
    expect([book.orders.get(order.id)?.status, book.units().open]).toEqual(["active", 3]);
  });

  test("takes from the list the counts that its details lack", async () => {
    const { shop, book, round } = await connect();
    await shop.act(await shop.buy("OVEN", 2), "ship");
    shop.tamper(DETAILS, ({ orderItems: [item] }) =>
      Object.assign(item, { quantity: null, quantityShipped: null }),
    );
    expect([await round(), book.units()]).toEqual([[], { open: 0, shipped: 2 }]);
  });

  test("without any quantity holds its offer back, and is not taken for cancelled", async () => {
    const { shop, book, round } = await connect();
    await shop.buy("OVEN");
    shop.tamper(LIST, (body) => delete body.orders[0].orderItems[0].quantity);
    shop.tamper(DETAILS, (body) => delete body.orderItems[0].quantity);
    expect([await round(), book.orders.size]).toMatchObject([[{ offerIds: [shop.offerId("OVEN")] }], 0]);
  });

  test("without an id holds its offers back, and does not end the scan", async () => {
    const { shop, book, round } = await connect({ shortPages: true });
    await shop.buy("PAN");
    await shop.buyMany("OVEN", 25);
    shop.tamper(LIST, ({ orders }) => {
      if (orders.length > 1) for (const order of orders) delete order.orderId;
    });
    expect((await round()).map(({ offerIds }) => offerIds)).toEqual(Array(25).fill([shop.offerId("OVEN")]));
    expect(book.units().open).toBe(1);
  });

  test.each([
    [{ fulfilmentStatus: "ON_HOLD" }, "unknown-state"],
    [{ fulfilmentStatus: "HANDLED" }, "unreadable"],
  ])("listed as %j stays reserved, and with a person until its counts close it", async (state, code) => {
    const { shop, book, round, reread } = await connect();
    const order = await shop.buy("OVEN");
    shop.tamper(LIST, (body) => Object.assign(body.orders[0].orderItems[0], state));
    const unclear = await round();
    expect([unclear, book.units().open]).toMatchObject([[{ id: order.id, code }], 1]);
    expect((await reread(unclear)).unclear).toMatchObject([{ code }]);
    await shop.act(order, "ship");
    expect((await reread(unclear)).unclear).toEqual([]);
  });

  test("that bol turns out to fulfil is settled", async () => {
    const { shop, reread } = await connect();
    await shop.list({ sku: "FBB", fulfilment: "FBB" });
    const { id } = await shop.buy("FBB");
    const unclear = { id, code: "404", message: "", offerIds: [] };
    expect(await reread([unclear])).toEqual({ orders: [], unclear: [], settledIds: [id] });
  });

  test("that is stored as open, and that bol no longer knows, stays reserved and reaches a person", async () => {
    const { shop, book, round } = await connect();
    const order = await shop.buy("OVEN");
    await round();
    await shop.act(order, "ship");
    await shop.fault("status", { path: order.id, status: 404 });
    expect([await round(120 * DAY_MS), book.units().open]).toMatchObject([
      [{ id: order.id, code: "404" }],
      1,
    ]);
  });
});

describe("a return of three", () => {
  async function returned() {
    const { shop, buyBasket } = await connect();
    const order = await buyBasket();
    await shop.act(order, "ship");
    await shop.act(order, "return", { lines: [{ sku: "PAN", quantity: 3 }] });
    async function read() {
      const feed = bol.returnFeed(shop.connection);
      const pages: ReturnPage[] = [];
      while (pages.at(-1)?.more ?? true)
        pages.push(await feed.read({ cursor: pages.at(-1)?.cursor ?? null, now: shop.now() }));
      return {
        units: pages.flatMap((page) => page.returns).map(({ quantity }) => quantity),
        unclear: pages.flatMap((page) => page.unclear ?? []).map(({ code }) => code),
        settled: pages.flatMap((page) => page.settledIds ?? []).length,
      };
    }
    return { shop, order, read };
  }

  test.each([
    [{ result: "CANCELLED_BY_CUSTOMER", processingResult: "CANCELLED" }, [], []],
    [{ result: "RETURN_ITEM_LOST" }, [], []],
    [{ result: "CUSTOMER_KEEPS_PRODUCT_PAID", quantity: 1 }, [2], []],
    [{ result: "CUSTOMER_KEEPS_PRODUCT_PAID", processingResult: "PENDING" }, [3], []],
    [{ result: "EXCESSIVE_RETURN" }, [3], []],
    [{ result: "SENT_TO_CHARITY" }, [3], ["unknown-state"]],
    [{ result: "EXPIRED", processingResult: "DISPUTED" }, [3], ["unknown-state"]],
  ])("handled as %j brings back %j", async (handling, units, unclear) => {
    const { shop, order, read } = await returned();
    await shop.action("handle-return", { order: order.id, ...handling });
    expect(await read()).toEqual({ units, unclear, settled: 1 - units.length });
  });

  test.each([
    [{ expectedQuantity: null }, "unreadable"],
    [{ orderId: null }, "unreadable"],
    [{ orderId: "C0000000" }, "404"],
    [{ ean: "8710000000999" }, "no-line"],
  ])("with %j is neither guessed at nor dropped", async (fields, code) => {
    const { shop, read } = await returned();
    shop.tamper(/returns$/, (body) => Object.assign(body.returns[0].returnItems[0], fields));
    expect(await read()).toEqual({ units: [], unclear: [code], settled: 0 });
  });
});

testWithSpecs("the table has every state in bol's documents (needs SHELFSYNC_SHARED_DIR)", () => {
  const file = join(process.env.SHELFSYNC_SHARED_DIR!, "specs/bol-retailer-v10.openapi.json");
  const { ReducedOrderItem, ReturnRequest }: Json = JSON.parse(readFileSync(file, "utf8")).components.schemas;
  const { fulfilmentMethod, fulfilmentStatus } = ReducedOrderItem.properties;
  expect(Object.keys(STATES.fulfilmentMethod)).toEqual(fulfilmentMethod.enum);
  expect(Object.keys(STATES.fulfilmentStatus)).toEqual(fulfilmentStatus.enum);
  expect(Object.keys(STATES.handlingResult).slice(0, 6).sort()).toEqual(
    ReturnRequest.properties.handlingResult.enum.sort(),
  );
});

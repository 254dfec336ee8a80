import { readFileSync } from "node:fs";
import { join } from "node:path";

import { amazon } from "@shelfsync/amazon";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import { STATES } from "../../libs/marketplaces/amazon/src/states";
import { type Wire } from "./sandbox-harness";
import { testWithSpecs } from "./specs";
import { altering, alteringJson, amazonShop } from "./support/amazon";
import { OrderBook } from "./support/order-book";
import { type SandboxOrder } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

async function connect(behaviour = {}) {
  const shop = await amazonShop(behaviour);
  const book = new OrderBook({ ...amazon, returnFeed: () => amazon.returnFeed(shop.hurried) }, shop);
  const rounds = async (count = 1) => {
    for (let done = 0; done < count; done++) await book.poll(3 * MINUTE_MS);
  };
  return { shop, book, rounds };
}

test("coverage runs two minutes behind, and includes an order that has changed since", async () => {
  const { shop, book, rounds } = await connect();
  await shop.list({ sku: "FBA", fba: true });
  await rounds();
  const order = await shop.buy("MUG", 2);
  await shop.buy("FBA");
  shop.pass(3 * MINUTE_MS);
  await shop.act(order, "pack");
  await book.poll(0);
  expect(book.coveredUntil?.toISOString()).toBe(shop.ago(2 * MINUTE_MS));
  expect([...book.orders.values()]).toMatchObject([
    {
      orderId: order.id,
      location: "default",
      lines: [{ offerId: "MUG", openQuantity: 2, unitPrice: { amountMinor: 12_99, currency: "EUR" } }],
    },
  ]);
  expect(JSON.stringify(await shop.calls())).not.toContain(BUYER_MARKER);
});

test.each([
  [["ship"], "active", 0, 3],
  [["deliver"], "delivered", 0, 3],
  [["cancel"], "cancelled", 0, 0],
  [["ship", "cancel"], "cancelled", 0, 3],
  [["cancel-one"], "active", 2, 0],
  [["cancel-one", "ship"], "active", 0, 2],
])(
  "after %j an old order is %s, %i open and %i shipped, in the next round",
  async (actions, status, open, shipped) => {
    const { shop, book, rounds } = await connect();
    const order = await shop.buy("MUG", 3, { placedAt: shop.ago(DAY_MS) });
    await rounds();
    for (const action of actions)
      await (action === "cancel-one"
        ? shop.act(order, "cancel", { lines: [{ sku: "MUG", quantity: 1 }] })
        : shop.act(order, action));
    await rounds();
    expect({ status: book.orders.get(order.id)?.status, ...book.units() }).toEqual({ status, open, shipped });
  },
);

test("a first connection finds old open orders, across pages and an expired token, before it claims coverage", async () => {
  const { shop, book } = await connect({ shortPages: true });
  await shop.buyMany("MUG", 120, { placedAt: shop.ago(400 * DAY_MS) });
  await book.page();
  expect(book.coveredUntil).toBeUndefined();
  book.restart();
  await book.poll(2 * DAY_MS);
  expect([book.units().open, book.coveredUntil]).toEqual([120, expect.any(Date)]);
});

test("with more open orders than single reads can follow, a search finds the changes", async () => {
  const { shop, book, rounds } = await connect();
  const orders = await shop.buyMany("MUG", 90, { placedAt: shop.ago(DAY_MS) });
  await rounds();
  await shop.fault("status", { status: 404, path: "/orders/405" });
  await shop.actOnAll(orders, "ship");
  await rounds(6);
  expect(book.units()).toEqual({ open: 0, shipped: 90 });
});

test("rounds keep within the limit for hours, and see a delivery or presume one", async () => {
  const { shop, book, rounds } = await connect({ orderDelayMs: 5 * MINUTE_MS });
  await rounds();
  const [seen, unseen] = [await shop.buy("MUG"), await shop.buy("MUG")];
  await shop.actOnAll([seen, unseen], "ship");
  await rounds(8);
  await shop.act(seen, "deliver");
  await rounds(32);
  expect(await shop.count("GET", "/orders")).toBe(41);
  expect([...book.orders.values()].map(({ status }) => status)).toEqual(["delivered", "active"]);
  await book.poll(61 * DAY_MS);
  expect(book.orders.get(unseen.id)?.status).toBe("delivered");
});

test("an unreadable reply skips nothing", async () => {
  const { shop, book, rounds } = await connect();
  await rounds();
  await shop.buy("MUG");
  await shop.fault("garbage", { path: "/orders", count: 1 });
  await expect(book.poll(30 * MINUTE_MS)).rejects.toMatchObject({ kind: "unknown" });
  await rounds();
  expect(book.units().open).toBe(1);
});

test("units that left stay shipped where a cancellation clears their count", async () => {
  const { shop, book, rounds } = await connect({ cancelClearsFulfilled: true });
  const order = await shop.buy("MUG", 3, { placedAt: shop.ago(DAY_MS) });
  await rounds();
  await shop.act(order, "ship");
  await shop.act(order, "cancel");
  await rounds();
  expect(book.units()).toEqual({ open: 0, shipped: 3 });
});

describe("an odd order", () => {
  async function withFirstOrder(spoil: (order: Wire) => void) {
    const shop = await amazonShop();
    const [odd, sound] = await shop.buyMany("MUG", 2, { placedAt: shop.ago(DAY_MS) });
    const spoilt = alteringJson(shop.connection, /orders/, (body) => spoil(body.order ?? body.orders[0]));
    const query = { now: shop.now(), activeOrders: async () => [] };
    const page = await amazon.orderFeed(spoilt).read({ ...query, cursor: null });
    expect(page.coveredUntil).toBeDefined();
    expect(page.orders.map(({ orderId }) => orderId)).toContain(sound.id);
    return {
      shop,
      spoilt,
      query,
      page,
      id: odd.id,
      order: page.orders.find(({ orderId }) => orderId === odd.id),
    };
  }

  test.each<[string, (order: Wire) => unknown, string, unknown, boolean]>([
    ["no status", (order) => delete order.fulfillment, "unknown-state", [], true],
    ["no quantity", (order) => (order.orderItems[0].quantityOrdered = null), "unreadable", ["MUG"], false],
    ["no SKU", (order) => delete order.orderItems[0].product.sellerSku, "unreadable", "any", false],
    ["no items", (order) => (order.orderItems = []), "unreadable", "any", false],
    [
      "one odd item",
      (order) => order.orderItems.push({ product: { sellerSku: "B" } }),
      "unreadable",
      ["B", "MUG"],
      true,
    ],
  ])("with %s is kept for a person, and for another try", async (_name, spoil, code, offerIds, reserved) => {
    const { shop, query, page, id, order } = await withFirstOrder(spoil);
    expect(page.unclear).toMatchObject([{ id, code, offerIds }]);
    expect(order?.lines[0].openQuantity).toBe(reserved ? 1 : undefined);
    expect(await amazon.orderFeed(shop.connection).reread(page.unclear, query)).toMatchObject({
      orders: [{ orderId: id }],
      unclear: [],
    });
  });

  test("that is stored loses no line which can no longer be read", async () => {
    const { spoilt, query, page, order } = await withFirstOrder((odd) => odd.orderItems.push({}));
    const again = await amazon
      .orderFeed(spoilt)
      .reread(page.unclear, { ...query, activeOrders: async () => [order] });
    expect([again.orders, again.unclear]).toEqual([[], page.unclear]);
  });

  describe("that has ended", () => {
    const noSku = (order: Wire) => delete order.orderItems[1].product.sellerSku;
    const noItems = (order: Wire) => (order.orderItems = []);
    const hiddenTwin = (order: Wire) => {
      order.orderItems[0].quantityOrdered = order.orderItems[0].fulfillment.quantityFulfilled = 1;
      order.orderItems.push({ quantityOrdered: 1 });
    };

    /** Two of MUG and three of PAN, read once before the actions if `isStored`. */
    async function ended(actions: string[], spoil: (order: Wire) => unknown, isStored: boolean) {
      const { shop, book, rounds } = await connect();
      await shop.list({ sku: "PAN", quantity: 10 });
      const lines = [
        { sku: "MUG", quantity: 2 },
        { sku: "PAN", quantity: 3 },
      ];
      const order = await shop.control<SandboxOrder>("POST", "orders", { account: "shop", lines });
      if (isStored) await rounds();
      for (const action of actions) await shop.act(order, action);
      const spoilt = alteringJson(shop.connection, /orders/, (body) => spoil(body.order));
      const { orders, unclear, settledIds } = await amazon
        .orderFeed(spoilt)
        .reread([{ id: order.id, code: "unreadable", message: "", offerIds: "any" }], {
          now: shop.now(),
          activeOrders: async () => [...book.orders.values()],
        });
      return {
        status: orders[0]?.status ?? (settledIds.includes(order.id) ? "settled" : undefined),
        units:
          orders[0]?.lines.map((line) => `${line.offerId} ${line.openQuantity}/${line.shippedQuantity}`) ??
          [],
        held: unclear[0]?.offerIds,
      };
    }

    test.each<[string, string[], (order: Wire) => unknown, boolean, string, string[], string?]>([
      ["no SKU", ["cancel"], noSku, true, "cancelled", ["MUG 0/0"]],
      ["no items", ["cancel"], noItems, true, "cancelled", []],
      ["no items, never stored", ["cancel"], noItems, false, "settled", []],
      ["no SKU", ["ship"], noSku, true, "active", ["MUG 0/2", "PAN 3/0"], "any"],
      ["no SKU, never stored", ["ship"], noSku, false, "active", ["MUG 0/2"], "any"],
      ["no items", ["ship"], noItems, true, "active", ["MUG 2/0", "PAN 3/0"], "any"],
      ["no SKU on a twin", ["ship"], hiddenTwin, true, "active", ["MUG 1/1", "PAN 0/3"], "any"],
      ["no SKU", ["ship", "cancel"], noSku, true, "active", ["MUG 0/2", "PAN 3/0"], "any"],
    ])(
      "with %s, after %j, follows its status as far as it can be read",
      async (...[, actions, spoil, isStored, status, units, held]) => {
        expect(await ended(actions, spoil, isStored)).toEqual({ status, units, held });
      },
    );
  });

  test("that turns out to be Amazon's is settled", async () => {
    const { page, id, order } = await withFirstOrder((odd) => (odd.fulfillment.fulfilledBy = "AMAZON"));
    expect([order, page.settledIds]).toEqual([undefined, [id]]);
  });

  test("that Amazon refuses to give does not hide the others' changes", async () => {
    const { shop, book, rounds } = await connect();
    const orders = await shop.buyMany("MUG", 3, { placedAt: shop.ago(DAY_MS) });
    await rounds();
    await shop.fault("status", { status: 400, path: orders[0].id });
    await shop.actOnAll(orders, "ship");
    await rounds();
    expect(book.units()).toEqual({ open: 1, shipped: 2 });
  });
});

testWithSpecs("the table of states has every state of Amazon's model (needs SHELFSYNC_SHARED_DIR)", () => {
  const file = join(process.env.SHELFSYNC_SHARED_DIR, "specs", "amazon-orders-2026-01-01.openapi.json");
  const { FulfillmentStatus, OrderFulfillment, PackageStatus } = JSON.parse(
    readFileSync(file, "utf8"),
  ).definitions;
  const described = ({ description }: Wire) => new Set(description.match(/(?<=`)[A-Z_]+(?=`)/g));
  const { order, fulfilledBy, package: parcel, packageDetail } = STATES;
  expect([order, fulfilledBy, parcel, packageDetail].map((table) => new Set(Object.keys(table)))).toEqual([
    new Set(FulfillmentStatus.enum),
    described(OrderFulfillment.properties.fulfilledBy),
    new Set(PackageStatus.properties.status.enum),
    described(PackageStatus.properties.detailedStatus),
  ]);
});

test("every row of the returns report is a return, settled, or kept for a person", async () => {
  const shop = await amazonShop({ compressed: false });
  const order = await shop.buy("MUG");
  await shop.act(order, "deliver");
  await shop.act(order, "return");
  const report = [
    "Order ID|Return request status|Amazon RMA ID|Merchant SKU|Item Name|Return quantity|Order Item ID",
    ...["1|Approved|R|A|Mug|1|x", "1|Approved|R|A|Mug|1|x", "1|Approved|R|A|Mug|2|y"],
    ...["2|Pending Approval||A|Mug|1|x", "3|Escalated|R|A|Mug|1|x", "4|Approved|R|A|Mug||x"],
    ...["5|Approved||A|Mug|1|x", "6|Approved|R|A|Mug|2|1|x"],
  ].join("\n");
  const feed = amazon.returnFeed(altering(shop.hurried, /^\/\w+\/amzn1/, () => report.replaceAll("|", "\t")));
  const { returns, unclear, settledIds } = await feed.read({ cursor: null, now: shop.now() });
  expect(returns).toEqual([{ returnId: "1/R/A", orderId: "1", lineId: "A", quantity: 3 }]);
  expect(settledIds).toEqual(["1//A", "2//A"]);
  expect(Object.fromEntries(unclear.map(({ id, code }) => [id, code]))).toEqual({
    "3/R/A": "unknown-state",
    "4/R/A": "unreadable",
    "5//A": "unreadable",
    "6/R/A": "unreadable",
  });
});

test("a return names its order's line, and keeps its id after an outage", async () => {
  const { shop, book, rounds } = await connect();
  await rounds();
  const order = await shop.buy("MUG");
  await shop.act(order, "deliver");
  await rounds();
  expect(await book.returns()).toEqual([]);
  shop.pass(35 * DAY_MS);
  await shop.act(order, "return");
  shop.pass(70 * DAY_MS);
  const returns = await book.returns();
  expect(returns[0]).toMatchObject({
    orderId: order.id,
    lineId: book.orders.get(order.id)?.lines[0]?.lineId,
    quantity: 1,
  });
  expect(returns).toEqual([returns[0], returns[0]]);
});

import { bol } from "@shelfsync/bol";
import type { OrderAction } from "@shelfsync/domain";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import { bolShop } from "./support/bol";
import { carryOut, orderWrites } from "./support/fulfil";
import { OrderBook } from "./support/order-book";
import type { SandboxOrder } from "./support/shop";
import { HOUR_MS } from "./support/time";

const POSTNL = { carrier: "postnl", trackingNumber: "3SBOL1" };

/** An order of four ovens and a pan, which the feed has read. */
async function sell(behaviour = {}) {
  const shop = await bolShop(behaviour);
  const lines = [
    { sku: "OVEN", quantity: 4 },
    { sku: "PAN", quantity: 1 },
  ];
  const order = await shop.control<SandboxOrder>("POST", "orders", { account: "shop", lines });
  const book = new OrderBook(bol, shop);
  await book.poll();
  const stored = book.orders.get(order.id)!;
  const [oven, pan] = stored.lines.map(({ lineId }) => lineId);
  const open = () => bol.fulfilment(shop.connection);
  return {
    ...{ shop, order, book, stored, oven, pan, open },
    part: (quantity: number) => ({ ...POSTNL, lines: [{ lineId: oven, quantity }] }),
    ask: (action: OrderAction, terms: object, between?: (turn: number) => unknown) =>
      carryOut(shop, open, action, { orderId: order.id, ...terms } as never, { stored, between }),
    applied: async () => (await orderWrites(shop)).filter(({ outcome }) => outcome === "applied"),
    units: async () => (await book.poll(), book.units()),
    async askToCancelPan() {
      const { parts } = await shop.act(order, "split", { lines: [{ sku: "PAN", quantity: 1 }] });
      await shop.act(order, "request-cancellation", { part: parts.at(-1)?.id });
    },
    async sendBack() {
      await shop.act(order, "ship");
      await shop.act(order, "return", { lines: [{ sku: "OVEN", quantity: 2 }] });
      return (await bol.returnFeed(shop.connection).read({ cursor: null, now: shop.now() })).returns[0]!;
    },
  };
}

const DONE = { status: "done", state: "done" };

test("a part ships, and then the rest, each with its carrier and its own reference", async () => {
  const { shop, ask, part, oven, pan, units } = await sell();
  expect(await ask("ship", part(1))).toEqual(DONE);
  expect(await units()).toEqual({ open: 4, shipped: 1 });
  expect(await ask("ship", { carrier: "Briefpost" })).toEqual(DONE);
  expect(await units()).toEqual({ open: 0, shipped: 5 });
  const shipmentReference = expect.stringMatching(/^\d{12}$/);
  expect(await shop.sent("POST")).toEqual([
    {
      orderItems: [{ orderItemId: oven, quantity: 1 }],
      shipmentReference,
      transport: { transporterCode: "TNT", trackAndTrace: "3SBOL1" },
    },
    {
      orderItems: [
        { orderItemId: oven, quantity: 3 },
        { orderItemId: pan, quantity: 1 },
      ],
      shipmentReference,
      transport: { transporterCode: "BRIEFPOST" },
    },
  ]);
});

test("the simulator ships a repeated part twice, and a request that has forgotten its write does not repeat it", async () => {
  const { shop, order, stored, open, part, units } = await sell();
  const attempt = { reference: "123456789012", memo: null, sent: [], stored, now: shop.now() };
  const next = () => open().actions.ship!({ orderId: order.id, ...part(1) }, attempt);
  const step = await next();
  if (step.status !== "write") throw new Error(step.status);
  await step.send(shop.connection.call);
  expect(await next()).toMatchObject({ status: "waiting", code: "processing" });
  shop.pass(5000);
  expect(await next()).toEqual({ status: "done" });
  await step.send(shop.connection.call);
  shop.pass(5000);
  expect(await units()).toEqual({ open: 3, shipped: 2 });
});

const FAULTS = [
  ["garbage", {}],
  ["late-apply", {}],
  ["ignore", {}],
  ["status", { status: 500 }],
] as const;

describe.each(FAULTS)("after %s, it is applied once:", (kind, extra) => {
  async function spoil(method: string) {
    const sale = await sell();
    await sale.shop.fault(kind, { ...extra, method, path: "/retailer/", count: 1 });
    return { ...sale, lift: (turn: number) => turn === 4 && sale.shop.clearFaults() };
  }

  test("a part, with room for a second", async () => {
    const { ask, part, lift, applied } = await spoil("POST");
    expect(await ask("ship", part(2), lift)).toEqual(DONE);
    expect(await applied()).toMatchObject([{ step: "ship", shippedUnits: 2 }]);
  });

  test("a whole order", async () => {
    const { ask, lift, applied } = await spoil("POST");
    expect(await ask("ship", POSTNL, lift)).toEqual(DONE);
    expect(await applied()).toMatchObject([{ step: "ship", shippedUnits: 5 }]);
  });

  test("each item's cancellation", async () => {
    const { ask, lift, applied, oven, pan } = await spoil("PUT");
    expect(await ask("cancel", { reason: "damaged" }, lift)).toEqual(DONE);
    expect(await applied()).toMatchObject([{ step: `cancel/${oven}` }, { step: `cancel/${pan}` }]);
  });

  test("a return", async () => {
    const { shop, ask, lift, applied, sendBack } = await spoil("PUT");
    expect(await ask("accept-return", await sendBack(), lift)).toEqual(DONE);
    expect(await applied()).toHaveLength(1);
    expect((await shop.sent("PUT"))[0]).toEqual({ handlingResult: "RETURN_RECEIVED", quantityReturned: 2 });
  });
});

test("a slow process whose 202 was lost is found and waited for", async () => {
  const { shop, ask, part } = await sell({ orderProcessMs: HOUR_MS / 3 });
  await shop.fault("garbage", { method: "POST", path: "/shipments", count: 1 });
  expect(await ask("ship", part(1))).toEqual(DONE);
  expect(await orderWrites(shop)).toHaveLength(1);
  expect(await shop.sent("POST")).toHaveLength(1);
});

test.each([2, 4])(
  "a lost part of %i is neither repeated nor refused while the list lacks it",
  async (quantity) => {
    const { shop, ask, part } = await sell();
    await shop.fault("garbage", { method: "POST", path: "/shipments", count: 1 });
    await shop.fault("omit-item", { method: "GET", path: "/shipments", count: 15 });
    expect(await ask("ship", part(quantity))).toEqual(DONE);
    expect(await shop.sent("POST")).toHaveLength(1);
  },
);

test("a part is not repeated when its slow process succeeds and the order lags", async () => {
  const { shop, ask, part } = await sell({ orderProcessMs: HOUR_MS / 6 });
  const shownAtMs = shop.now().getTime() + HOUR_MS / 6 + HOUR_MS / 20;
  shop.tamper(/retailer\/(orders|shipments)/, (body) => {
    if (shop.now().getTime() >= shownAtMs) return;
    for (const item of body.orderItems ?? []) item.quantityShipped = 0;
    if (body.shipments) body.shipments = [];
  });
  expect(await ask("ship", part(1))).toEqual(DONE);
  expect(await shop.sent("POST")).toHaveLength(1);
});

test("a process that fails is a refusal in bol's words, and one that times out is tried three times", async () => {
  const failing = await sell({ orderProcessFate: "FAILURE" });
  const failure = { state: "refused", code: "FAILURE", message: expect.stringContaining("not be processed") };
  expect(await failing.ask("ship", POSTNL)).toMatchObject(failure);
  expect(await failing.ask("cancel", { reason: "other" })).toMatchObject(failure);
  expect(await failing.ask("accept-return", await failing.sendBack())).toMatchObject(failure);
  expect(await orderWrites(failing.shop)).toHaveLength(3);

  const { shop, ask } = await sell({ orderProcessFate: "TIMEOUT" });
  expect(await ask("cancel", { reason: "other" })).toMatchObject({ state: "refused", code: "not-applied" });
  expect(await orderWrites(shop)).toHaveLength(3);
});

test("bad terms are refused before any write", async () => {
  const { shop, ask, part } = await sell();
  const cases: [OrderAction, object, string][] = [
    ["ship", {}, "carrier-needed"],
    ["ship", { ...POSTNL, carrier: "Pigeon" }, "unknown-carrier"],
    ["ship", { carrier: "DHL" }, "tracking-needed"],
    ["ship", part(5), "too-many-units"],
    ["ship", { ...POSTNL, lines: [] }, "no-units"],
    ["ship", { ...POSTNL, lines: [{ lineId: "1", quantity: 1 }] }, "unknown-line"],
    ["ship", { ...POSTNL, orderId: "C404" }, "404"],
    ["answer-cancellation", { accept: true }, "no-cancellation-request"],
    ["accept-return", { returnId: "1", quantity: 1 }, "unknown-return"],
  ];
  for (const [action, terms, code] of cases)
    expect(await ask(action, terms)).toMatchObject({ state: "refused", code });
  expect([...(await shop.sent("POST")), ...(await shop.sent("PUT"))]).toEqual([]);
});

test.each([
  ["ship", "already-shipped", "done", "refused"],
  ["cancel", "already-cancelled", "refused", "done"],
])("after a %s in the portal, nothing is written", async (act, code, shipState, cancelState) => {
  const { shop, order, ask, part } = await sell();
  await shop.act(order, act);
  expect(await ask("ship", POSTNL)).toMatchObject({ state: shipState, code });
  expect(await ask("ship", part(1))).toMatchObject({ state: shipState, code });
  expect(await ask("cancel", { reason: "other" })).toMatchObject({ state: cancelState, code });
  expect(await orderWrites(shop)).toEqual([]);
});

test("cancelling takes what is still open, with bol's reason", async () => {
  const { shop, ask, part, units, oven, pan } = await sell();
  await ask("ship", part(1));
  expect(await ask("cancel", { reason: "out-of-stock" })).toEqual(DONE);
  expect(await units()).toEqual({ open: 0, shipped: 1 });
  expect(await shop.sent("PUT")).toEqual(
    [oven, pan].map((orderItemId) => ({ orderItems: [{ orderItemId, reasonCode: "OUT_OF_STOCK" }] })),
  );
});

test("a cancellation that a shipment overtakes is refused", async () => {
  const { shop, order, ask } = await sell();
  const end = await ask("cancel", { reason: "other" }, (turn) => turn === 1 && shop.act(order, "ship"));
  expect(end).toMatchObject({ state: "refused", code: "already-shipped" });
});

test("a buyer's request reaches the feed, holds its item, cannot be refused, and cancels that item alone", async () => {
  const { shop, order, book, ask, part, pan, units, askToCancelPan } = await sell();
  const isRequested = async () => (
    await book.poll(),
    book.orders.get(order.id)?.handling?.cancellationRequested
  );
  await askToCancelPan();
  expect(await isRequested()).toBe(true);
  const advice = { state: "refused", message: expect.stringContaining("seller account") };
  expect(await ask("ship", POSTNL)).toMatchObject({ ...advice, code: "cancellation-requested" });
  expect(await ask("answer-cancellation", { accept: false })).toMatchObject({
    ...advice,
    code: "cannot-refuse",
  });
  expect(await ask("ship", part(1))).toEqual(DONE);

  expect(await ask("answer-cancellation", { accept: true })).toEqual(DONE);
  expect(await shop.sent("PUT")).toEqual([
    { orderItems: [{ orderItemId: pan, reasonCode: "REQUESTED_BY_CUSTOMER" }] },
  ]);
  expect([await isRequested(), await units()]).toEqual([false, { open: 3, shipped: 1 }]);
  expect(await ask("answer-cancellation", { accept: true })).toMatchObject({
    state: "done",
    code: "already-cancelled",
  });
  expect(await ask("ship", POSTNL)).toEqual(DONE);
});

test.each([
  ["RETURN_RECEIVED", "done", "already-accepted"],
  ["RETURN_DOES_NOT_MEET_CONDITIONS", "refused", "already-handled"],
])("a return that was handled as %s is left as it is", async (result, state, code) => {
  const { shop, order, ask, sendBack } = await sell();
  const terms = await sendBack();
  await shop.action("handle-return", { order: order.id, result });
  expect(await ask("accept-return", terms)).toMatchObject({ state, code });
  expect(await orderWrites(shop)).toEqual([]);
});

test("an order has an estimated ship-by time, and an address that only passes through", async () => {
  const { stored, open } = await sell();
  expect(stored.handling).toEqual({
    stage: "to-pack",
    deliveredBy: "seller",
    cancellationRequested: false,
    shipBy: { at: expect.any(Date), isEstimate: true },
  });
  const buyers = expect.stringContaining(BUYER_MARKER);
  expect(await open().address(stored)).toEqual({ name: buyers, lines: [buyers, buyers, "NL"] });
  expect(JSON.stringify(stored)).not.toContain(BUYER_MARKER);
});

test("a look-up gives only the orders that exist, are ours and are understood", async () => {
  const { shop, order, stored } = await sell();
  await shop.list({ sku: "FBB", fulfilment: "FBB", quantity: 9 });
  const bols = await shop.buy("FBB");
  const lookUp = (...ids: string[]) =>
    bol.orderFeed(shop.connection).lookUp!(ids, { now: shop.now(), activeOrders: async () => [] });
  expect(await lookUp("..", "C404", bols.id, order.id, order.id)).toEqual([stored]);

  shop.tamper(/orders\//, ({ orderItems }) => {
    for (const item of orderItems) item.cancellationRequest = item.fulfilment.latestDeliveryDate = "soon";
  });
  expect(await lookUp(order.id)).toEqual([
    { ...stored, handling: { stage: "to-pack", deliveredBy: "seller" } },
  ]);
  shop.tamper(/orders\//, ({ orderItems }) => delete orderItems[0].quantity);
  expect(await lookUp(order.id)).toEqual([]);
});

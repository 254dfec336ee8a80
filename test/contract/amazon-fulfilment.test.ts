import { amazon } from "@shelfsync/amazon";
import type { OrderAction, OrderSnapshot } from "@shelfsync/domain";
import type { Connection } from "@shelfsync/ports";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import type { Wire } from "./sandbox-harness";
import { alteringJson, amazonShop, DE } from "./support/amazon";
import { carryOut, orderWrites } from "./support/fulfil";
import { DAY_MS, MINUTE_MS } from "./support/time";

const PARCEL = { carrier: "dhl", trackingNumber: "JVGL1" };
const ONE_MUG = { lines: [{ lineId: "MUG", quantity: 1 }] };
const ORDER = /^\/orders\/2026/;
const START_FEED = { method: "POST", path: "/feeds/2021-06-30/feeds" };

/** An order of three mugs. */
async function sell(behaviour = {}, purchase = {}, mug = {}) {
  const shop = await amazonShop(behaviour, mug);
  const order = await shop.buy("MUG", 3, purchase);
  const lookUp = (ids: string[], connection = shop.connection) =>
    amazon.orderFeed(connection).lookUp!(ids, { now: shop.now(), activeOrders: async () => [] });
  const posted = async (path: string) =>
    (await shop.calls(path))
      .filter(({ method }) => method === "POST")
      .map((call) => call.requestBody as Wire);
  const ask = (
    action: OrderAction,
    terms: object,
    {
      connection = shop.connection,
      between,
    }: { connection?: Connection; between?(turn: number): unknown } = {},
  ) =>
    carryOut(shop, () => amazon.fulfilment(connection), action, { orderId: order.id, ...terms }, { between });
  return {
    shop,
    order,
    ask,
    lookUp,
    confirmations: () => posted("shipmentConfirmation"),
    feeds: () => posted(START_FEED.path),
    seen: async () => (await lookUp([order.id]))[0]!,
    applied: async () => (await orderWrites(shop)).filter(({ outcome }) => outcome === "applied"),
    address: () => amazon.fulfilment(shop.connection).address({ orderId: order.id } as OrderSnapshot),
  };
}

const FAULTS: [string, object][] = [
  ["garbage", {}],
  ["late-apply", { delayMs: 5 * MINUTE_MS }],
  ["ignore", {}],
  ["status", { status: 500 }],
];

describe("shipping", () => {
  test("a part and then the rest are two packages, in the order's own store", async () => {
    const { ask, seen, applied, confirmations } = await sell(
      { stores: ["NL", "DE"] },
      {},
      { stores: ["DE"] },
    );
    expect(await ask("ship", { ...PARCEL, ...ONE_MUG })).toEqual({ state: "done", status: "done" });
    expect((await seen()).lines).toMatchObject([{ openQuantity: 2, shippedQuantity: 1 }]);
    expect(await ask("ship", { carrier: "PostNL", trackingNumber: "3S1" })).toMatchObject({ state: "done" });
    expect(await applied()).toMatchObject([{ shippedUnits: 1 }, { shippedUnits: 2 }]);
    expect(await confirmations()).toMatchObject([
      { marketplaceId: DE, packageDetail: { carrierCode: "DHL", trackingNumber: "JVGL1" } },
      { packageDetail: { carrierCode: "Other", carrierName: "PostNL" } },
    ]);
    expect(await ask("ship", PARCEL)).toMatchObject({ state: "done", code: "already-shipped" });
  });

  describe.each(["sellers", "amazons"])("where packages show the %s ids", (packageIds) => {
    test.each(FAULTS)("a part is shipped once after %s", async (kind, extra) => {
      const { shop, ask, applied } = await sell({ packageIds });
      await shop.fault(kind, { path: "shipmentConfirmation", count: 1, ...extra });
      expect(await ask("ship", { ...PARCEL, ...ONE_MUG })).toEqual({ state: "done", status: "done" });
      expect(await applied()).toMatchObject([{ shippedUnits: 1 }]);
    });
  });

  test.each([undefined, [{ packageReferenceId: "1" }]])(
    "a part counts as shipped while the packages are %j",
    async (packages) => {
      const { shop, ask, applied } = await sell();
      const connection = alteringJson(shop.connection, ORDER, ({ order }) => {
        if (order.packages.length > 0) order.packages = packages;
      });
      const end = await ask("ship", { ...PARCEL, lines: [{ lineId: "MUG", quantity: 2 }] }, { connection });
      expect(end.state).toBe("done");
      expect(await applied()).toMatchObject([{ shippedUnits: 2 }]);
    },
  );

  test("a package from Seller Central is not taken for ours", async () => {
    const { shop, order, ask, applied } = await sell();
    await shop.fault("ignore", { path: "shipmentConfirmation", count: 1 });
    const { parts } = await shop.act(order, "split", { lines: [{ sku: "MUG", quantity: 1 }] });
    const between = (turn: number) => turn === 1 && shop.act(order, "ship", { part: parts[1]!.id });
    expect((await ask("ship", { ...PARCEL, ...ONE_MUG }, { between })).state).toBe("done");
    expect(await applied()).toMatchObject([{ shippedUnits: 1 }]);
  });

  test("a refused reading does not make a shipment a refusal", async () => {
    const { shop, ask } = await sell();
    const between = (turn: number) =>
      turn === 1 && shop.fault("status", { status: 400, method: "GET", count: 1 });
    expect((await ask("ship", PARCEL, { between })).state).toBe("done");
  });

  test("Transparency codes are asked for, and sent", async () => {
    const { ask, seen, confirmations } = await sell({}, { marked: true });
    expect((await seen()).handling?.needsMarkingCodes).toBe(true);
    expect((await ask("ship", { ...PARCEL, markingCodes: { MUG: ["a"] } })).code).toBe(
      "marking-codes-needed",
    );
    expect((await ask("ship", { ...PARCEL, markingCodes: { MUG: ["a", "b", "c"] } })).state).toBe("done");
    expect(await confirmations()).toMatchObject([
      { packageDetail: { orderItems: [{ transparencyCodes: ["a", "b", "c"] }] } },
    ]);
  });

  test.each<[string, object, object, string?]>([
    ["tracking-needed", { trackingNumber: " " }, {}],
    ["unknown-carrier", { carrier: "Other" }, {}],
    ["too-few-units", { lines: [{ lineId: "MUG", quantity: 4 }] }, {}],
    ["order-not-found", { orderId: "405-1-0000009" }, {}],
    ["on-hold", {}, { newOrders: "pending" }],
    ["label-from-amazon", {}, { shipPlus: true }],
    ["already-cancelled", {}, {}, "cancel"],
    ["cancellation-requested", {}, {}, "request-cancellation"],
  ])("%s is refused before any write", async (code, terms, behaviour, action = undefined) => {
    const { shop, order, ask, confirmations } = await sell(behaviour);
    if (action) await shop.act(order, action);
    expect(await ask("ship", { ...PARCEL, ...terms })).toMatchObject({ state: "refused", code });
    expect(await confirmations()).toEqual([]);
  });

  test("a line that is cancelled is refused, though the other has shipped", async () => {
    const { shop, ask, confirmations } = await sell();
    await shop.list({ sku: "CUP", quantity: 5 });
    const cup = { sku: "CUP", quantity: 1 };
    const order = await shop.control<Wire>("POST", "orders", {
      account: "shop",
      lines: [{ sku: "MUG", quantity: 1 }, cup],
    });
    await shop.act(order, "cancel", { lines: [cup] });
    await shop.act(order, "ship");
    const ship = (lineId: string) =>
      ask("ship", { ...PARCEL, orderId: order.id, lines: [{ lineId, quantity: 1 }] });
    expect(await ship("CUP")).toMatchObject({ state: "refused", code: "already-cancelled" });
    expect(await ship("MUG")).toMatchObject({ state: "done", code: "already-shipped" });
    expect(await confirmations()).toEqual([]);
  });

  test("Amazon's own refusal is passed on, and not tried again", async () => {
    const { shop, ask } = await sell({ shipPlus: true });
    const connection = alteringJson(shop.connection, ORDER, (body) => delete body.order.programs);
    expect(await ask("ship", PARCEL, { connection })).toMatchObject({
      state: "refused",
      code: "InvalidInput",
    });
    expect(await orderWrites(shop)).toMatchObject([{ outcome: "refused" }]);
  });
});

describe("cancelling", () => {
  test.each([
    ["out-of-stock", true],
    ["damaged", undefined],
    ["buyer-asked", undefined],
    ["cannot-deliver", undefined],
    ["wrong-price", undefined],
  ])("for %s takes one feed", async (reason, lacked) => {
    const { ask, seen, feeds } = await sell();
    expect(await ask("cancel", { reason })).toEqual({ state: "done", status: "done" });
    const { status, cancelledForLackOfStock } = await seen();
    expect([status, cancelledForLackOfStock]).toEqual(["cancelled", lacked]);
    expect(await ask("cancel", { reason })).toMatchObject({ state: "done", code: "already-cancelled" });
    expect(await feeds()).toHaveLength(1);
  });

  test.each(FAULTS)("it is applied once after %s, however slow the feed is", async (kind, extra) => {
    const { shop, ask } = await sell();
    await shop.configure({ applyDelayMs: 10 * MINUTE_MS });
    await shop.fault(kind, { ...START_FEED, count: 1, ...extra });
    expect((await ask("cancel", { reason: "other" })).state).toBe("done");
    shop.pass(DAY_MS);
    const outcomes = (await orderWrites(shop)).map(({ outcome }) => outcome);
    expect(outcomes).toEqual(kind === "ignore" ? ["ignored", "applied"] : ["applied"]);
  });

  test("a failed upload is no write, and a comment is said to be unused", async () => {
    const { shop, ask, feeds } = await sell();
    await shop.fault("status", { method: "PUT", status: 500, count: 1 });
    expect(await ask("cancel", { reason: "other", comment: "Sorry" })).toMatchObject({
      code: "comment-ignored",
    });
    expect(await feeds()).toHaveLength(1);
  });

  test.each([
    ["bad-header", "5000", 1],
    ["cancelled", "feed-cancelled", 1],
    ["fatal", "not-applied", 3],
  ])("a feed that ends as %s is a refusal", async (feedOutcome, code, count) => {
    const { ask, feeds } = await sell({ feedOutcome });
    expect(await ask("cancel", { reason: "other" })).toMatchObject({ state: "refused", code });
    expect(await feeds()).toHaveLength(count);
  });

  test("no feed leaves for an order that is partly or wholly shipped", async () => {
    const { ask, feeds } = await sell();
    await ask("ship", { ...PARCEL, ...ONE_MUG });
    expect(await ask("cancel", { reason: "other" })).toMatchObject({
      state: "refused",
      code: "partly-shipped",
    });
    await ask("ship", PARCEL);
    expect(await ask("cancel", { reason: "other" })).toMatchObject({
      state: "refused",
      code: "already-shipped",
    });
    expect(await feeds()).toEqual([]);
  });

  test("no feed leaves when a package is listed and the counts lag", async () => {
    const { shop, ask, feeds } = await sell();
    await ask("ship", { ...PARCEL, ...ONE_MUG });
    const connection = alteringJson(shop.connection, ORDER, ({ order }) => {
      order.fulfillment.fulfillmentStatus = "UNSHIPPED";
      Object.assign(order.orderItems[0].fulfillment, { quantityFulfilled: 0, quantityUnfulfilled: 3 });
    });
    expect((await ask("cancel", { reason: "other" }, { connection })).code).toBe("partly-shipped");
    expect(await feeds()).toEqual([]);
  });

  test("a queued feed is followed to its end, though the order is shipped in the portal", async () => {
    const { shop, order, ask } = await sell();
    await shop.configure({ applyDelayMs: 20 * MINUTE_MS });
    await ask("cancel", { reason: "other" }, { between: (turn) => turn === 1 && shop.act(order, "ship") });
    expect(await orderWrites(shop)).toMatchObject([{ step: "cancel" }]);
  });

  test("a pending order is cancelled once it is paid", async () => {
    const { shop, order, ask } = await sell({ newOrders: "pending" });
    const between = (turn: number) => turn === 2 && shop.act(order, "pack");
    expect((await ask("cancel", { reason: "other" }, { between })).state).toBe("done");
    expect(await orderWrites(shop)).toMatchObject([{ outcome: "applied" }]);
  });
});

describe("a buyer's request to cancel", () => {
  test("is shown, cannot be refused, and can be accepted", async () => {
    const { shop, order, ask, seen } = await sell();
    expect((await ask("answer-cancellation", { accept: true })).code).toBe("no-cancellation-request");
    await shop.act(order, "request-cancellation");
    expect((await seen()).handling?.cancellationRequested).toBe(true);
    expect(await ask("answer-cancellation", { accept: false })).toMatchObject({
      state: "refused",
      message: expect.stringContaining("confirm its shipment in Seller Central"),
    });
    expect((await ask("answer-cancellation", { accept: true })).state).toBe("done");
    expect(await seen()).toMatchObject({ status: "cancelled", handling: { cancellationRequested: false } });
    const uploads = (await shop.calls()).filter(({ method }) => method === "PUT");
    expect(uploads.map(({ requestBody }) => requestBody)).toEqual([
      expect.stringContaining(">BuyerCanceled<"),
    ]);
  });

  test("for only some items is not accepted", async () => {
    const { shop, ask, feeds } = await sell();
    await shop.list({ sku: "CUP", quantity: 5 });
    const cup = [{ sku: "CUP", quantity: 1 }];
    const order = await shop.control<Wire>("POST", "orders", {
      account: "shop",
      lines: [{ sku: "MUG", quantity: 1 }, ...cup],
    });
    const { parts } = await shop.act(order, "split", { lines: cup });
    await shop.act(order, "request-cancellation", { part: parts[1]!.id });
    const end = await ask("answer-cancellation", { orderId: order.id, accept: true });
    expect(end).toMatchObject({ state: "refused", code: "partial-cancellation" });
    expect(await feeds()).toEqual([]);
  });
});

describe("reading", () => {
  test("only a request for the address fetches it", async () => {
    const { shop, ask, address } = await sell();
    await ask("ship", PARCEL);
    expect(JSON.stringify(await shop.calls())).not.toContain(BUYER_MARKER);
    expect(await address()).toMatchObject({
      name: expect.stringContaining(BUYER_MARKER),
      lines: [expect.stringContaining("street"), `1011 AB ${BUYER_MARKER} town`, "NL"],
    });
  });

  test.each(["denied", "withheld"])(
    "an address that is %s names the role, and holds nothing up",
    async (addresses) => {
      const { shop, address } = await sell({ addresses });
      const message = expect.stringContaining("Direct-to-Consumer Delivery");
      await expect(address()).rejects.toMatchObject({ kind: "refused", message });
      expect(shop.pauses).toEqual([]);
      expect(await shop.calls("o2/token")).toHaveLength(1);
    },
  );

  test("an order tells when to ship it, and survives odd fields", async () => {
    const { shop, order, seen, lookUp } = await sell({ newOrders: "pending" });
    const shipBy = { at: new Date(shop.now().getTime() + 2 * DAY_MS), isEstimate: false };
    expect((await seen()).handling).toMatchObject({ stage: "on-hold", deliveredBy: "seller", shipBy });
    await shop.act(order, "pack");
    const odd = alteringJson(shop.connection, ORDER, ({ order: wire }) => {
      wire.fulfillment.shipByWindow = wire.programs = wire.salesChannel = wire.orderItems[0].programs = 7;
    });
    expect(await lookUp([order.id], odd)).toMatchObject([{ handling: { stage: "to-pack" } }]);
  });

  test("a look-up gives only orders that exist, are ours and are understood", async () => {
    const { shop, order, lookUp } = await sell();
    await shop.list({ sku: "FBA", fba: true });
    const ids = ["..", "a/b", "405-1-0000009", (await shop.buy("FBA")).id, order.id, order.id];
    expect(await lookUp(ids)).toMatchObject([{ orderId: order.id }]);
    expect(await shop.calls("/orders/")).toHaveLength(3);
    for (const fulfilledBy of ["AMAZON", undefined]) {
      const others = alteringJson(
        shop.connection,
        ORDER,
        (body) => (body.order.fulfillment.fulfilledBy = fulfilledBy),
      );
      expect(await lookUp([order.id], others)).toEqual([]);
    }
    const strange = alteringJson(
      shop.connection,
      ORDER,
      (body) => (body.order.fulfillment.fulfillmentStatus = "NEW"),
    );
    expect(await lookUp([order.id], strange)).toEqual([]);
  });
});

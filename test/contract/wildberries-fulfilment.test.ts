import { inflateSync } from "node:zlib";

import type { HandOverTerms, RequestEnd, ShipTerms } from "@shelfsync/domain";
import { BUYER_MARKER } from "@shelfsync/sandbox";
import { wildberries } from "@shelfsync/wildberries";

import { carryOut, orderWrites } from "./support/fulfil";
import { OrderBook } from "./support/order-book";
import { editReplies } from "./support/replies";
import { type SandboxOrder, shopOn } from "./support/shop";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./support/time";

const CODE = "0104600000000008215abcde\u001d93abcd";
const MARKED = { markingCodes: { 1: [CODE] } };
const DBS = { location: "van" };

async function connect(behaviour = {}) {
  const shop = await shopOn("wildberries", { sellerDeliversFrom: ["van"], ...behaviour }, [
    "main",
    "van",
    "east",
  ]);
  await shop.list({ sku: "MUG" }, { sku: "SOFA" });
  const book = new OrderBook(wildberries, shop);
  const open = () => wildberries.fulfilment(shop.connection);
  const stored = ({ id }: SandboxOrder) => book.orders.get(id)!;
  return {
    shop,
    book,
    open,
    stored,
    /** Too old for the list of recent tasks to bring it again. */
    async sell(extra = {}, sku = "MUG") {
      const order = await shop.buy(sku, 1, { placedAt: shop.ago(30 * MINUTE_MS), ...extra });
      await book.poll();
      return order;
    },
    ship: (order: SandboxOrder, terms: Partial<ShipTerms> = {}) =>
      carryOut(shop, open, "ship", { orderId: order.id, ...terms }, { stored: stored(order) }),
    cancel: (order: SandboxOrder) =>
      carryOut(shop, open, "cancel", { orderId: order.id, reason: "damaged" }, { stored: stored(order) }),
    handOver: (terms: HandOverTerms = {}) => carryOut(shop, open, "hand-over", terms),
    steps: async () =>
      (await orderWrites(shop)).filter(({ outcome }) => outcome === "applied").map(({ step }) => step),
    callsTo: async (method: string, path: RegExp) =>
      (await shop.calls()).filter((call) => call.method === method && path.test(call.path)),
  };
}

const refusal = (code: string) => ({ state: "refused", code, message: expect.any(String) });
const expectPlainlyDone = ({ state, code }: RequestEnd) => expect([state, code]).toEqual(["done", undefined]);

describe("FBS", () => {
  test("an order is packed, labelled, handed over and scanned in", async () => {
    const { shop, book, open, stored, sell, ship, handOver } = await connect({ longTaskIds: true });
    const [order, unpacked] = [await sell(), await sell()];
    expect(stored(order).handling).toEqual({
      stage: "to-pack",
      deliveredBy: "marketplace",
      needsMarkingCodes: false,
      shipBy: { at: new Date(Number(stored(order).placedAt) + 120 * HOUR_MS), isEstimate: true },
    });
    expect(await ship(order, { trackingNumber: "1" })).toMatchObject({
      state: "done",
      code: "tracking-ignored",
    });
    expect(await ship(order)).toMatchObject({ state: "done", code: "already-shipped" });
    await book.poll();
    expect(stored(order).handling).toMatchObject({ stage: "packed", barcodes: [expect.any(String)] });

    const { files, missing } = await open().labels!([stored(order), stored(unpacked)]);
    expect(missing).toMatchObject([{ orderId: unpacked.id, code: "not-packed" }]);
    expect(files).toMatchObject([{ type: "png", widthMm: 58, heightMm: 40 }]);
    const png = Buffer.from(files[0]!.bytes);
    expect([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([
      "PNG",
      580,
      400,
    ]);
    expect(inflateSync(png.subarray(41, -16))).toHaveLength(581 * 400);

    const { handOverIds } = await handOver();
    expect(await open().papers!(handOverIds!, {})).toMatchObject([{ type: "png" }]);
    expect(await handOver()).toMatchObject({ code: "already-handed-over", handOverIds });
    await book.poll();
    expect(stored(order).handling?.stage).toBe("handed-over");
    expect(book.units()).toEqual({ open: 2, shipped: 0 });
    await book.poll(2 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 1, shipped: 1 });
    expect(await handOver()).toEqual(refusal("nothing-to-hand-over"));
    expect(await orderWrites(shop)).toMatchObject([{ step: "pack", shippedUnits: 1 }, { step: "hand-over" }]);
    await expect(open().address(stored(order))).rejects.toMatchObject({
      kind: "refused",
      code: "no-address",
    });
  });

  test("supplies are shared by warehouse and cargo type, and the seller's own keep their tasks", async () => {
    const { shop, stored, sell, ship, handOver, callsTo } = await connect({
      oversizedSkus: ["SOFA"],
      shortPages: true,
    });
    const sofa = await sell({}, "SOFA");
    expect(stored(sofa).handling?.shipBy?.isEstimate).toBe(false);
    const inPortal = await shop.act(await sell({ location: "east" }), "pack");
    expect(await ship(inPortal)).toMatchObject({ code: "already-shipped" });
    for (const order of [await sell(), await sell(), await sell({ location: "east" }), sofa])
      expect(await ship(order)).toMatchObject({ state: "done" });
    expect(await callsTo("POST", /supplies$/)).toHaveLength(3);

    const { handOverIds } = await handOver({ location: stored(inPortal).location });
    expect(handOverIds).toEqual([expect.any(String), `WB-GI-${inPortal.id}`]);
    expect(await ship(await sell({ location: "east" }))).toMatchObject({ state: "done" });
    expect(await callsTo("POST", /supplies$/)).toHaveLength(4);
    expect(shop.charges).toEqual([]);
  });

  test("a supply that is closed just before the task reaches it gives way to a new one", async () => {
    const { shop, sell, ship, handOver, steps } = await connect();
    await ship(await sell());
    const order = await sell();
    const { call } = shop.connection;
    const spy = jest.spyOn(shop.connection, "call").mockImplementation(async (request) => {
      if (request.method === "PATCH") {
        spy.mockRestore();
        await handOver();
      }
      return call(request);
    });
    expect(await ship(order)).toMatchObject({ state: "done" });
    expect(await steps()).toEqual(["pack", "hand-over", "pack"]);
  });

  test("a drop-off point is asked for with the choices, and then used again", async () => {
    const { sell, ship, handOver } = await connect({ needsShippingPoint: true });
    await ship(await sell());
    const choices = { ...refusal("drop-off-point-needed"), message: expect.stringMatching(/101 \(.+102 \(/) };
    expect(await handOver()).toEqual(choices);
    expect(await handOver({ dropOffPoint: "7" })).toEqual(choices);
    expect(await handOver({ dropOffPoint: "north" })).toEqual(refusal("invalid-drop-off-point"));
    expect(await handOver({ dropOffPoint: "102" })).toMatchObject({ state: "done" });
    await ship(await sell());
    expect(await handOver()).toMatchObject({
      code: "usual-drop-off-point",
      message: expect.stringMatching(/to 102$/),
    });
  });

  test("a supply with an unmarked task is not handed over", async () => {
    const { shop, sell, handOver } = await connect();
    await shop.act(await sell({ marked: true }), "pack");
    expect(await handOver()).toEqual(refusal("marking-codes-needed"));
  });

  test("a task that is cancelled after packing is freed, though its supply goes", async () => {
    const { book, sell, ship, cancel, handOver } = await connect();
    const orders = [await sell(), await sell()];
    for (const order of orders) await ship(order);
    await cancel(orders[0]!);
    await handOver();
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("an order that was stored without handling gets it, once", async () => {
    const { book, stored, sell } = await connect();
    const order = await sell();
    book.orders.set(order.id, { ...stored(order), handling: {} });
    await book.poll();
    expect(stored(order).handling).toMatchObject({ stage: "to-pack", shipBy: { isEstimate: true } });
    expect((await book.poll()).flatMap((page) => page.orders)).toEqual([]);
  });

  test("a task that the main list showed first still gets its need for a code", async () => {
    const { shop, book, stored } = await connect();
    const order = await shop.buy("MUG", 1, { marked: true });
    const spy = editReplies(shop, /v3\/orders\/new/, (body) => (body.orders = []));
    await book.poll();
    expect(stored(order).handling?.needsMarkingCodes).toBeUndefined();
    spy.mockRestore();
    const orders = (await book.poll()).flatMap((page) => page.orders);
    expect(orders[0]?.handling?.needsMarkingCodes).toBe(true);
  });
});

describe.each([
  ["FBS", {}],
  ["DBS", DBS],
])("%s", (_, from) => {
  test("an order is cancelled once, and what has ended is refused", async () => {
    const { shop, book, sell, ship, cancel, steps } = await connect();
    const [order, declined, gone] = [await sell(from), await sell(from), await sell(from)];
    await shop.act(declined, "cancel");
    await shop.act(gone, "ship");
    expectPlainlyDone(await cancel(order));
    expect(await cancel(declined)).toMatchObject({ state: "done", code: "already-cancelled" });
    expect(await ship(declined)).toEqual(refusal("already-cancelled"));
    expect(await cancel(gone)).toEqual(refusal("already-shipped"));
    expect(await ship(gone)).toMatchObject({ state: "done", code: "already-shipped" });
    expect(await steps()).toEqual(["cancel"]);
    await book.poll();
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("a marking code is needed, and one that fails its check can be replaced", async () => {
    const { shop, sell, ship } = await connect();
    const order = await sell({ ...from, marked: true });
    expect(await ship(order, { markingCodes: { 1: ["short"] } })).toEqual(refusal("invalid-marking-code"));
    expect(await ship(order, { lines: [{ lineId: "1", quantity: 2 }] })).toEqual(
      refusal("no-partial-shipment"),
    );
    expect(await orderWrites(shop)).toEqual([]);
    expect(await ship(order)).toEqual(refusal("marking-codes-needed"));
    // Only a confirmed DBS task says that it needs one.
    expect(await orderWrites(shop)).toMatchObject(from === DBS ? [{ step: "confirm" }] : []);
    expect(await ship(order, { markingCodes: { 1: ["x".repeat(20)] } })).toEqual(
      refusal("marking-code-refused"),
    );
    expectPlainlyDone(await ship(order, MARKED));
    expect(await ship(await sell(from), MARKED)).toMatchObject({
      state: "done",
      code: "marking-codes-ignored",
    });
  });
});

describe("DBS", () => {
  test("the address shows before shipping and after the end, and the name in between", async () => {
    const { shop, book, open, stored, sell, ship } = await connect();
    const order = await sell(DBS);
    const buyers = expect.stringContaining(BUYER_MARKER);
    expect(stored(order).handling).toMatchObject({
      stage: "to-pack",
      deliveredBy: "seller",
      hidesAddress: true,
    });
    expect(await open().address(stored(order))).toEqual({ lines: [buyers], comment: buyers });
    await shop.act(order, "pack");
    await book.poll();
    expect(stored(order).handling).toMatchObject({ stage: "to-pack", hidesAddress: false });
    expect(await ship(order)).toMatchObject({ state: "done" });
    expect(await open().address(stored(order))).toEqual({ lines: [], name: buyers, phone: buyers });
    await book.poll();
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
    await shop.act(order, "deliver");
    await book.poll(HOUR_MS);
    expect(stored(order).status).toBe("delivered");
    expect(await open().address(stored(order))).toMatchObject({ lines: [buyers] });
    expect(JSON.stringify(stored(order))).not.toContain(BUYER_MARKER);
  });

  test.each([true, false])("only an order for a pickup point has a label (%s)", async (dbsToPickupPoints) => {
    const { open, stored, sell, ship } = await connect({ dbsToPickupPoints });
    const order = await sell(DBS);
    await ship(order);
    expect(await open().labels!([stored(order)])).toMatchObject(
      dbsToPickupPoints
        ? { files: [{ type: "pdf" }], missing: [] }
        : { files: [], missing: [{ code: "no-label" }] },
    );
  });

  test("an error inside a 200 is a refusal", async () => {
    const { shop, sell, ship } = await connect();
    const order = await sell(DBS);
    const results = [
      { orderId: Number(order.id), isError: true, errors: [{ code: 409, detail: "StatusMismatch" }] },
    ];
    await shop.fault("status", { path: "/confirm", status: 200, body: { results } });
    expect(await ship(order)).toEqual(refusal("StatusMismatch"));
  });

  test.each(["/dbs/orders/new", "/v3/warehouses"])(
    "while %s is down, FBS sales come but nothing is covered",
    async (path) => {
      const { shop, book } = await connect();
      await shop.buy("MUG");
      await shop.buy("MUG", 1, DBS);
      await shop.fault("status", { path, status: 500 });
      for (let polls = 0; polls < 2; polls++)
        await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
      expect([book.units().open, book.coveredUntil]).toEqual([1, undefined]);
      await shop.clearFaults();
      while (!book.coveredUntil) await book.poll();
      expect(book.units().open).toBe(2);
    },
  );

  test("coverage stays where the DBS lists were last read, and waits for every page of new tasks", async () => {
    const { shop, book } = await connect();
    await book.poll();
    const soldAt = shop.now();
    await shop.buy("MUG", 1100, DBS);
    await shop.fault("status", { path: "/dbs/", status: 500, count: 2 });
    for (let polls = 0; polls < 2; polls++)
      await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
    book.restart();
    while (Number(book.coveredUntil) <= Number(soldAt)) await book.page();
    expect(book.units().open).toBe(1100);
  });

  test("a task that was confirmed between two polls is found when it ends", async () => {
    const { shop, book } = await connect();
    await book.poll();
    const order = await shop.act(await shop.buy("MUG", 1, DBS), "pack");
    await book.poll(5 * DAY_MS);
    await shop.act(order, "deliver");
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("an unreadable task is read again from the DBS list", async () => {
    const { shop, book } = await connect();
    const order = await shop.buy("MUG", 1, DBS);
    const spy = editReplies(shop, /dbs\/orders\/new/, ({ orders }) => delete orders[0].chrtId);
    const unclear = (await book.poll()).flatMap((page) => page.unclear ?? []);
    spy.mockRestore();
    const again = await wildberries
      .orderFeed(shop.connection)
      .reread(unclear, { now: shop.now(), activeOrders: async () => [] });
    expect(again.orders).toMatchObject([{ orderId: order.id, handling: { deliveredBy: "seller" } }]);
  });

  test("a task that can have a marking code and needs none is shipped", async () => {
    const { shop, book, stored, sell, ship } = await connect();
    editReplies(shop, /dbs\/orders\/new/, ({ orders }) => (orders[0].requiredMeta = ["sgtin"]));
    const order = await sell(DBS);
    expect(stored(order).handling?.needsMarkingCodes).toBeUndefined();
    expect((await book.poll()).flatMap((page) => page.orders)).toEqual([]);
    expectPlainlyDone(await ship(order));
  });

  test("a task that left by our write was shipped, even if the buyer then rejects it", async () => {
    const { shop, open, stored, sell } = await connect();
    const order = await shop.act(await sell(DBS), "pack");
    const between = () => shop.act(order, "cancel");
    expectPlainlyDone(
      await carryOut(shop, open, "ship", { orderId: order.id }, { stored: stored(order), between }),
    );
  });

  test("of the tasks from before it was first read, only the new ones count", async () => {
    const { shop, book } = await connect();
    const buy = (agoMs: number) => shop.buy("MUG", 1, { ...DBS, placedAt: shop.ago(agoMs) });
    for (const agoMs of [10 * DAY_MS, 0]) await shop.act(await buy(agoMs), "deliver");
    const onItsWay = await shop.act(await buy(DAY_MS), "ship");
    const waiting = await buy(DAY_MS);
    await book.poll();
    await shop.actOnAll([onItsWay, waiting], "deliver");
    for (let polls = 0; polls < 3; polls++) await book.poll(16 * MINUTE_MS);
    expect([...book.orders.values()]).toMatchObject([{ orderId: waiting.id, status: "delivered" }]);
  });

  test("its methods are left alone once two checks have found its warehouse gone", async () => {
    const { shop, book } = await connect();
    await book.poll();
    await shop.control("PATCH", "accounts/shop", { behaviour: { sellerDeliversFrom: [] } });
    const callsOfPoll = async () => {
      const before = (await shop.calls("dbs")).length;
      await book.poll(HOUR_MS + MINUTE_MS);
      return (await shop.calls("dbs")).length - before;
    };
    expect(Math.min(await callsOfPoll(), await callsOfPoll())).toBeGreaterThan(0);
    expect(await callsOfPoll()).toBe(0);
    expect(Number(book.coveredUntil)).toBeGreaterThan(Date.parse(shop.ago(MINUTE_MS)));
  });

  test("its methods are not called until the account has a DBS warehouse", async () => {
    const { shop, book, sell } = await connect({ sellerDeliversFrom: [] });
    await sell();
    await book.poll(HOUR_MS);
    expect(await shop.calls("dbs")).toEqual([]);
    await shop.control("PATCH", "accounts/shop", { behaviour: { sellerDeliversFrom: ["van"] } });
    await shop.buy("MUG", 1, DBS);
    await book.poll(5 * MINUTE_MS);
    expect(book.units().open).toBe(2);
  });
});

describe.each([
  ["garbage", {}],
  ["late-apply", { delayMs: MINUTE_MS }],
  ["ignore", {}],
  ["status", { status: 500 }],
])("each write is applied once after %s", (kind, extra) => {
  async function connectWith(...writes: [method: string, path: string][]) {
    const connected = await connect({ needsShippingPoint: true });
    for (const [method, path] of writes)
      await connected.shop.fault(kind, { ...extra, method, path, count: 1 });
    return connected;
  }
  const faultsMet = async ({ shop }: Awaited<ReturnType<typeof connect>>) =>
    (await shop.calls()).filter(({ fault }) => fault).length;

  test("FBS", async () => {
    const connected = await connectWith(
      ["POST", "/supplies"],
      ["PATCH", "/marketplace/v3/supplies/"],
      ["PUT", "/sgtin"],
      ["PATCH", "/shipping-method"],
      ["PATCH", "/deliver"],
      ["PATCH", "/cancel"],
    );
    const { sell, ship, cancel, handOver, steps, callsTo } = connected;
    expectPlainlyDone(await ship(await sell({ marked: true }), MARKED));
    expect(await handOver({ dropOffPoint: "101" })).toMatchObject({
      state: "done",
      handOverIds: [expect.any(String)],
    });
    expectPlainlyDone(await cancel(await sell()));
    expect(await steps()).toEqual(["pack", "mark", "hand-over", "cancel"]);
    const tries = kind === "ignore" || kind === "status" ? 2 : 1;
    for (const [method, path] of [
      ["POST", /supplies$/],
      ["PATCH", /shipping-method/],
    ] as const)
      expect(await callsTo(method, path)).toHaveLength(tries);
    expect(await faultsMet(connected)).toBe(6);
  });

  test("DBS", async () => {
    const connected = await connectWith(
      ["POST", "/confirm"],
      ["POST", "/sgtin"],
      ["POST", "/deliver"],
      ["POST", "/cancel"],
    );
    const { sell, ship, cancel, steps } = connected;
    expectPlainlyDone(await ship(await sell({ ...DBS, marked: true }), MARKED));
    expectPlainlyDone(await cancel(await sell(DBS)));
    expect(await steps()).toEqual(["confirm", "mark", "deliver", "cancel"]);
    expect(await faultsMet(connected)).toBe(4);
  });
});

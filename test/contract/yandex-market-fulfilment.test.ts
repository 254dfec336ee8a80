import { yandexMarket } from "@shelfsync/yandex-market";

import { carryOut, orderWrites } from "./support/fulfil";
import { OrderBook } from "./support/order-book";
import { editReplies } from "./support/replies";
import type { SandboxOrder } from "./support/shop";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./support/time";
import { type Desk, packingDesk } from "./support/yandex-market-desk";

const DONE = { state: "done", status: "done" };
const TRACKED = { carrier: "boxberry", trackingNumber: "BB1" };
const CODES = ["0104600000000001\u001d93aa", "0104600000000002\u001d93bb"];
const refusal = (code: string) => ({ state: "refused", code });
const textOf = (file: { bytes: Uint8Array }) => Buffer.from(file.bytes).toString("latin1");

async function requested({ shop, dbs }: Desk) {
  const order = await dbs();
  await shop.act(order, "ship");
  return shop.act(order, "request-cancellation");
}

/** As the seller's other software would. */
async function layOut({ shop, read }: Desk, order: SandboxOrder, boxes: (id: number) => object[]) {
  await read(order);
  const reply = (await shop.calls("/v1/")).at(-1)!.reply as {
    orders: { campaignId: number; items: { id: number }[] }[];
  };
  const { campaignId, items } = reply.orders[0]!;
  const { status } = await shop.connection.call({
    method: "PUT",
    host: "api.partner.market.yandex.ru",
    path: `/v2/campaigns/${campaignId}/orders/${order.id}/boxes`,
    headers: { "Api-Key": shop.account.credentials.apiKey! },
    body: { boxes: boxes(items[0]!.id).map((item) => ({ items: [item] })) },
    limits: [],
  });
  expect(status).toBe(200);
}

describe("ship", () => {
  test("an FBS order is boxed and made ready, once, and takes no tracking", async () => {
    const { shop, fbs, ask, read, applied } = await packingDesk({ largeIds: true });
    const order = await fbs();
    expect((await read(order)).handling).toMatchObject({
      stage: "to-pack",
      deliveredBy: "marketplace",
      shipBy: { isEstimate: true },
    });
    shop.pass(40 * DAY_MS - HOUR_MS);
    const stored = { placedAt: new Date(shop.ago(40 * DAY_MS)) } as never;
    const open = () => yandexMarket.fulfilment(shop.connection);
    const end = await carryOut(shop, open, "ship", { orderId: order.id, ...TRACKED }, { stored });
    expect(end).toMatchObject({ ...DONE, code: "tracking-ignored" });

    const next = await fbs();
    expect(await ask("ship", next, { lines: [{ lineId: "MUG", quantity: 2 }] })).toEqual(DONE);
    expect(await ask("ship", next)).toMatchObject({ ...DONE, code: "already-shipped" });
    expect((await read(next)).handling).toMatchObject({ stage: "packed", barcodes: [`${next.id}-1`] });
    expect(await applied()).toEqual(["boxes", "pack 2", "boxes", "pack 2"]);
  });

  test("a DBS order leaves with its track, or with the seller's own courier", async () => {
    const { shop, dbs, ask, read, applied } = await packingDesk();
    const [posted, driven] = [await dbs(), await dbs()];
    expect(await ask("ship", posted, TRACKED)).toEqual(DONE);
    await shop.act(driven, "pack");
    expect(await ask("ship", driven, { carrier: "Own" })).toEqual(DONE);
    expect(await applied()).toEqual(["track", "pack", "ship 2", "ship 2"]);
    expect((await shop.calls("/track"))[0]?.requestBody).toEqual({
      trackCode: "BB1",
      deliveryServiceId: 1005,
    });
    expect(await read(posted)).toMatchObject({
      lines: [{ openQuantity: 0, shippedQuantity: 2 }],
      handling: { deliveredBy: "seller" },
    });
  });

  test("what cannot be done is refused before any write", async () => {
    const { shop, open, fbs, dbs, ask } = await packingDesk();
    const [plain, own, marked] = [await fbs(), await dbs(), await dbs({ marked: true })];
    const cancelled = await shop.act(await fbs(), "cancel");
    const unwanted = await shop.act(await dbs(), "request-cancellation");
    const cases: [SandboxOrder, object, string][] = [
      [plain, { lines: [{ lineId: "MUG", quantity: 1 }] }, "no-partial-shipment"],
      [plain, { lines: [{ lineId: "MUG", quantity: 3 }] }, "too-many-units"],
      [plain, { lines: [{ lineId: "PAN", quantity: 1 }] }, "unknown-line"],
      [plain, { markingCodes: { PAN: CODES } }, "unknown-line"],
      [own, {}, "tracking-needed"],
      [own, { carrier: "DPD" }, "tracking-needed"],
      [own, { ...TRACKED, carrier: "Box" }, "unknown-carrier"],
      [marked, TRACKED, "marking-codes-needed"],
      [marked, { ...TRACKED, markingCodes: { MUG: [CODES[0], CODES[0]] } }, "marking-codes-needed"],
      [cancelled, {}, "already-cancelled"],
      [unwanted, TRACKED, "cancellation-requested"],
    ];
    for (const [order, terms, code] of cases)
      expect(await ask("ship", order, terms)).toMatchObject(refusal(code));
    for (const orderId of ["1", "../1"])
      expect(await carryOut(shop, open, "ship", { orderId })).toMatchObject(refusal("unknown-order"));
    expect(await orderWrites(shop)).toEqual([]);
  });

  test.each(["in-count", "beside-count", "absent"])(
    "cancelled units (%s) stay out of the box",
    async (itemStatuses) => {
      const { shop, ask, applied } = await packingDesk({ itemStatuses });
      const lines = ["MUG", "PAN"].map((sku) => ({ sku, quantity: 2 }));
      const order = await shop.control<SandboxOrder>("POST", "orders", { account: "shop", lines });
      await shop.act(order, "cancel", { lines: [{ sku: "MUG", quantity: 1 }, lines[1]] });
      expect(await ask("ship", order)).toEqual(DONE);
      expect(await applied()).toEqual(["boxes", "pack 1"]);
    },
  );

  test("it waits for the check of codes, and a bad one can be replaced", async () => {
    const { shop, fbs, ask, read } = await packingDesk();
    const order = await fbs({ marked: true });
    expect((await read(order)).handling?.needsMarkingCodes).toBe(true);
    const bad = await ask("ship", order, { markingCodes: { MUG: [CODES[0], "forged"] } });
    expect(bad).toMatchObject(refusal("marking-code-refused"));
    expect(await ask("ship", order, { markingCodes: { MUG: CODES } })).toEqual(DONE);
    expect((await orderWrites(shop)).map(({ step }) => step)).toEqual(["boxes", "boxes", "pack"]);
  });

  test("the seller's boxes stay, and codes go into them", async () => {
    const desk = await packingDesk();
    const [plain, marked] = [await desk.fbs(), await desk.fbs({ marked: true })];
    await layOut(desk, plain, (id) => Array(2).fill({ id, fullCount: 1 }));
    const unneeded = await desk.ask("ship", plain, { markingCodes: { MUG: CODES } });
    expect(unneeded).toMatchObject({ ...DONE, code: "marking-codes-ignored" });
    expect(await desk.applied()).toEqual(["boxes", "pack 2"]);

    const halves = [1, 2, 1, 2].map((current) => ({ partialCount: { current, total: 2 } }));
    await layOut(desk, marked, (id) => halves.map((half) => ({ id, ...half })));
    expect(await desk.ask("ship", marked, { markingCodes: { MUG: CODES } })).toEqual(DONE);
    expect((await desk.shop.calls("/boxes")).at(-1)?.requestBody).toMatchObject({
      boxes: halves.map((half, box) => ({ items: [{ ...half, instances: [{ cis: CODES[box >> 1] }] }] })),
    });
  });

  test("an order that left by our write was shipped, even if it is cancelled on its way", async () => {
    const { shop, open, dbs } = await packingDesk();
    const order = await shop.act(await dbs(), "pack");
    const between = () => shop.act(order, "cancel");
    expect(await carryOut(shop, open, "ship", { orderId: order.id, carrier: "own" }, { between })).toEqual(
      DONE,
    );
  });

  test("a key that only reads orders is a refusal, and no fault of the account", async () => {
    const { fbs, ask } = await packingDesk({ scopes: ["INVENTORY_AND_ORDER_PROCESSING_READ_ONLY"] });
    expect(await ask("ship", await fbs())).toMatchObject(refusal("missing-scope"));
  });
});

describe("cancel", () => {
  test("a packed order's units are freed, even on its day of shipment", async () => {
    const { shop, fbs, ask, read, applied } = await packingDesk();
    const order = await fbs();
    await ask("ship", order);
    shop.pass(2 * DAY_MS);
    const end = await ask("cancel", order, { reason: "damaged", comment: "Dropped" });
    expect(end).toMatchObject({ ...DONE, code: "comment-ignored" });
    expect(await read(order)).toMatchObject({
      status: "cancelled",
      lines: [{ openQuantity: 0, shippedQuantity: 0 }],
    });
    expect(await ask("cancel", order, { reason: "other" })).toMatchObject({
      ...DONE,
      code: "already-cancelled",
    });
    const gone = await shop.act(await fbs(), "ship");
    expect(await ask("cancel", gone, { reason: "other" })).toMatchObject(refusal("already-shipped"));
    expect(await applied()).toEqual(["boxes", "pack 2", "cancel"]);
  });

  test("a buyer's request reaches the feed, and is refused, accepted or granted by silence", async () => {
    const desk = await packingDesk();
    const { shop, ask, read } = desk;
    const book = new OrderBook(yandexMarket, shop);
    const order = await desk.dbs();
    await book.poll();
    await shop.act(order, "request-cancellation");
    await book.poll();
    expect(book.orders.get(order.id)?.handling?.cancellationRequested).toBe(true);

    expect(await ask("answer-cancellation", order, { accept: false })).toEqual(DONE);
    const none = await ask("answer-cancellation", order, { accept: true });
    expect(none).toMatchObject(refusal("no-cancellation-request"));

    const [accepted, ignored] = [await requested(desk), await requested(desk)];
    expect(await ask("answer-cancellation", accepted, { accept: true })).toEqual(DONE);
    expect(await read(accepted)).toMatchObject({ status: "cancelled", lines: [{ shippedQuantity: 2 }] });
    shop.pass(48 * HOUR_MS);
    const late = await ask("answer-cancellation", ignored, { accept: false });
    expect(late).toMatchObject(refusal("already-cancelled"));
    expect((await read(order)).status).toBe("active");
  });
});

describe("hand-over", () => {
  test("it closes the packed orders' shipment, has an act, and ends with the goods scanned in", async () => {
    const { shop, open, fbs, ask, read, handOver, applied } = await packingDesk();
    const [order, unpacked] = [await fbs(), await fbs()];
    expect(await handOver()).toMatchObject(refusal("nothing-to-hand-over"));
    await ask("ship", order);
    expect(await handOver({ location: "0" })).toMatchObject(refusal("unknown-location"));
    const elsewhere = await handOver({ location: shop.account.locations[1]!.id });
    expect(elsewhere).toMatchObject(refusal("nothing-to-hand-over"));

    const { handOverIds, ...end } = await handOver();
    expect(end).toEqual(DONE);
    expect((await open().papers!(handOverIds!, {})).map(textOf)).toEqual([expect.stringContaining(order.id)]);
    await expect(open().papers!(["../1"], {})).rejects.toMatchObject({ kind: "refused" });
    expect(await handOver()).toMatchObject({ ...DONE, code: "already-closed", handOverIds });
    shop.pass(2 * MINUTE_MS);
    expect((await read(order)).lines).toMatchObject([{ shippedQuantity: 2 }]);

    await shop.act(unpacked, "pack");
    expect((await handOver()).handOverIds).not.toEqual(handOverIds);
    expect(await applied()).toEqual(["boxes", "pack 2", "hand-over", "hand-over"]);
  });

  /** A desk with a packed order in each of two shipments, of which the first is today's. */
  async function twoDays() {
    const desk = await packingDesk({ shipments: "daily" });
    await desk.ask("ship", await desk.fbs());
    desk.shop.pass(DAY_MS);
    await desk.ask("ship", await desk.fbs());
    return desk;
  }

  test("it says that today's shipment was skipped for an overdue one", async () => {
    const { shop, handOver } = await twoDays();
    shop.pass(DAY_MS);
    editReplies(shop, /shipments\/\d+$/, ({ result }) => {
      if (Date.parse(result.planIntervalFrom) > Date.parse(shop.ago(14 * HOUR_MS)))
        result.availableActions = [];
    });
    expect(await handOver()).toMatchObject({
      ...DONE,
      code: "too-early",
      message: expect.stringContaining("today's was skipped"),
      handOverIds: { length: 1 },
    });
  });

  test("a second one does not go on to tomorrow's shipment", async () => {
    const { shop, handOver } = await twoDays();
    editReplies(shop, /shipments\/\d+$/, ({ result }) => (result.availableActions = ["CONFIRM"]));
    const { handOverIds } = await handOver();
    expect(await handOver()).toMatchObject({ ...DONE, code: "already-closed", handOverIds });
    expect(await shop.calls("/confirm")).toHaveLength(1);
  });

  test("a daily shipment waits for its cutoff, and for all of its orders", async () => {
    const { shop, fbs, ask, handOver } = await packingDesk({
      shipments: "daily",
      shipmentDates: "DD-MM-YYYY",
    });
    const [first, second] = [await fbs(), await fbs()];
    await ask("ship", first);
    const tomorrow = new Date(shop.now().getTime() + DAY_MS + 3 * HOUR_MS).toISOString().slice(0, 10);
    const saying = (text: string) => ({ message: expect.stringContaining(text) });
    expect(await handOver()).toMatchObject({ ...refusal("too-early"), ...saying(`${tomorrow} at 10:00`) });
    shop.pass(DAY_MS);
    expect(await handOver()).toMatchObject({ ...refusal("unpacked-orders"), ...saying(second.id) });
    await ask("ship", second);
    expect(await handOver()).toMatchObject(DONE);
  });
});

test.each([
  ["garbage", {}],
  ["late-apply", { delayMs: 2 * MINUTE_MS }],
  ["ignore", {}],
  ["status", { status: 500 }],
])("after %s, each write is applied exactly once", async (kind, extra) => {
  const desk = await packingDesk();
  const { shop, ask } = desk;
  const spoil = async (...paths: string[]) => {
    for (const path of paths) await shop.fault(kind, { path, count: 1, ...extra });
  };
  await spoil("/boxes", "/status", "/confirm");
  expect(await ask("ship", await desk.fbs())).toEqual(DONE);
  expect(await desk.handOver()).toMatchObject(DONE);
  await spoil("/track", "/status");
  expect(await ask("ship", await shop.act(await desk.dbs(), "pack"), TRACKED)).toEqual(DONE);
  await spoil("/status");
  expect(await ask("cancel", await desk.fbs(), { reason: "out-of-stock" })).toEqual(DONE);
  for (const accept of [true, false]) {
    await spoil("/accept");
    expect(await ask("answer-cancellation", await requested(desk), { accept })).toEqual(DONE);
  }
  const answers = Array(2).fill("answer-cancellation");
  expect(await desk.applied()).toEqual([
    "boxes",
    "pack 2",
    "hand-over",
    "track",
    "ship 2",
    "cancel",
    ...answers,
  ]);
  expect((await shop.calls()).filter(({ fault }) => fault)).toHaveLength(8);
});

test("labels come in the order asked for, and those that are missing say why", async () => {
  const { shop, open, fbs, ask, read } = await packingDesk();
  const [first, unpacked, last] = [await fbs(), await fbs(), await fbs()];
  for (const order of [first, last]) await ask("ship", order);
  const orders = await Promise.all([last, unpacked, first].map(read));
  const { files, missing } = await open().labels!([...orders, { ...orders[0]!, orderId: "7" }]);
  expect(files.map(textOf)).toEqual([last, first].map(({ id }) => expect.stringContaining(`${id}-1`)));
  expect(missing).toMatchObject([
    { orderId: unpacked.id, message: expect.stringContaining("no boxes") },
    { orderId: "7", code: "unknown-order" },
  ]);
  await shop.fault("garbage", { path: "/labels" });
  expect(await open().labels!([orders[0]!])).toMatchObject({
    files: [],
    missing: [{ code: "unreadable-reply" }],
  });
});

test("an address has the buyer's name and phone where the seller delivers", async () => {
  const { open, fbs, dbs, read } = await packingDesk();
  const buyers = expect.stringContaining("SYNTHETIC-BUYER");
  const place = { lines: [buyers, buyers], comment: buyers };
  const order = await read(await dbs());
  expect(JSON.stringify(order)).not.toContain("SYNTHETIC-BUYER");
  expect(await open().address(order)).toEqual({ ...place, name: buyers, phone: buyers });
  expect(await open().address(await read(await fbs()))).toEqual(place);
});

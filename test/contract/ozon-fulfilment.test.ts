import type { OrderAction, OrderSnapshot, TermsByAction } from "@shelfsync/domain";
import { ozon } from "@shelfsync/ozon";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import { carryOut, orderWrites } from "./support/fulfil";
import { OrderBook } from "./support/order-book";
import { editReplies } from "./support/replies";
import { type SandboxOrder, shopOn } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

const RFBS = { sellerDeliversFrom: ["main"] };
const code = (serial: string) => `010460000000002421${serial}\u001d93Qw3r`;

/** A shop with one order of mugs. */
async function sold(behaviour = {}, quantity = 3, extra = {}) {
  const shop = await shopOn("ozon", behaviour, ["main", "annex"]);
  await shop.list({ sku: "MUG", quantity: 100 });
  const order = await shop.buy("MUG", quantity, extra);
  const orderId = order.id;
  const [snapshot] = await ozon.orderFeed(shop.connection).lookUp!([orderId], {
    now: shop.now(),
    activeOrders: async () => [],
  });
  const { lineId } = snapshot!.lines[0]!;
  const open = () => ozon.fulfilment(shop.connection);
  const ask = <Action extends OrderAction>(
    action: Action,
    terms: Partial<TermsByAction[Action]> = {},
    between?: (turn: number) => unknown,
  ) => carryOut(shop, open, action, { orderId, ...terms } as TermsByAction[Action], { between });
  return {
    shop,
    order,
    orderId,
    lineId,
    open,
    ask,
    book: new OrderBook(ozon, shop),
    part: (units: number) => ({ lines: [{ lineId, quantity: units }] }),
    hinder: (obstacles: object) =>
      shop.control("POST", "accounts/shop/actions/hinder-packing", { posting: orderId, ...obstacles }),
    applied: async () =>
      (await orderWrites(shop))
        .filter(({ outcome }) => outcome === "applied")
        .map(({ step, shippedUnits }) =>
          shippedUnits ? `${step} ${shippedUnits}` : step.replace(/\/.*/, ""),
        ),
    async parts() {
      const [found] = await shop.control<{ parts: { state: string; lines: { quantity: number }[] }[] }[]>(
        "GET",
        "orders?account=shop",
      );
      return found!.parts.map(({ state, lines }) => `${state} ${lines[0]!.quantity}`);
    },
  };
}
type Sale = Awaited<ReturnType<typeof sold>>;

const done = (notice?: string) => expect.objectContaining({ state: "done", ...(notice && { code: notice }) });
const refused = (why: string) => expect.objectContaining({ state: "refused", code: why });
const DONE = { state: "done", status: "done" };
const stored = (...orders: SandboxOrder[]) => orders.map(({ id }) => ({ orderId: id }) as OrderSnapshot);

async function returned({ shop, order, book }: Sale) {
  await shop.act(order, "deliver");
  await shop.act(order, "return");
  shop.pass(MINUTE_MS);
  return (await book.returns())[0]!;
}

const asked = (sale: Sale) => sale.shop.act(sale.order, "request-cancellation");
const shipOwn = (sale: Sale) => sale.ask("ship", { carrier: "CDEK", trackingNumber: "T1" });
const handOver = async (sale: Sale) => {
  await sale.shop.act(sale.order, "pack");
  return sale.ask("hand-over");
};
const answering = (accept: boolean) => async (sale: Sale) => {
  await asked(sale);
  return sale.ask("answer-cancellation", { accept });
};

const WRITES: [path: string, behaviour: object, run: (sale: Sale) => Promise<unknown>, applied: string[]][] =
  [
    ["fbs/ship", {}, (sale) => sale.ask("ship"), ["pack 3"]],
    ["ship/package", {}, (sale) => sale.ask("ship", sale.part(1)), ["pack-part 1"]],
    [
      "exemplar/set",
      {},
      (sale) => sale.ask("ship", { markingCodes: { [sale.lineId]: ["a", "b", "c"].map(code) } }),
      ["marking-codes", "pack 3"],
    ],
    ["tracking-number/set", RFBS, shipOwn, ["pack", "tracking", "delivering 3"]],
    ["posting/delivering", RFBS, shipOwn, ["pack", "tracking", "delivering 3"]],
    ["v2/posting/fbs/cancel", {}, (sale) => sale.ask("cancel", { reason: "other" }), ["cancel"]],
    ["cancellation/approve", RFBS, answering(true), ["approve-cancellation"]],
    ["cancellation/reject", RFBS, answering(false), ["reject-cancellation"]],
    ["action/set", RFBS, async (sale) => sale.ask("accept-return", await returned(sale)), ["receive-return"]],
    ["carriage/create", {}, handOver, ["create-carriage", "approve-carriage"]],
    ["carriage/approve", {}, handOver, ["create-carriage", "approve-carriage"]],
  ];

describe.each(WRITES)("the write to %s", (path, behaviour, run, applied) => {
  const faults: [string, object][] = [
    ["garbage", {}],
    ["late-apply", { delayMs: 0 }],
    ["ignore", {}],
    ["status", { status: 500 }],
  ];
  // A part whose reply named a posting is never repeated, which has a test of its own.
  test.each(faults.filter(([kind]) => kind !== "ignore" || path !== "ship/package"))(
    "is applied once despite the fault %s",
    async (kind, extra) => {
      const sale = await sold({ ...behaviour, largeIds: true }, 3, { marked: path === "exemplar/set" });
      await sale.shop.fault(kind, { path, count: 1, ...extra });
      const end = await run(sale);
      expect(end).toEqual(done());
      expect(end).not.toHaveProperty("code");
      expect(await sale.applied()).toEqual(applied);
      expect(await sale.shop.control("GET", "faults?account=shop")).toMatchObject([{ hits: 1 }]);
      expect((await orderWrites(sale.shop)).filter(({ outcome }) => outcome === "refused")).toEqual([]);
    },
  );
});

describe("shipping", () => {
  test("packs, says that tracking was not used, and changes nothing when it is asked again", async () => {
    const sale = await sold();
    expect(await shipOwn(sale)).toEqual(done("tracking-ignored"));
    expect(await sale.ask("ship")).toEqual(done("already-shipped"));
    expect(await sale.applied()).toEqual(["pack 3"]);
  });

  test.each([
    [1, done(), "packed 3"],
    [9, refused("not-applied"), "new 3"],
  ])("is repeated after ship_failed, which comes %i times", async (failures, end, state) => {
    const { ask, hinder, parts } = await sold();
    await hinder({ failures });
    expect(await ask("ship")).toEqual(end);
    expect(await parts()).toEqual([state]);
  });

  test.each<[string, object, (sale: Sale) => unknown]>([
    ["country-needed", {}, (sale) => sale.hinder({ needs: ["country"] })],
    ["cutoff-needed", {}, (sale) => sale.hinder({ needs: ["cutoff"] })],
    ["details-needed", {}, (sale) => sale.hinder({ needs: ["gtd"] })],
    ["already-cancelled", {}, asked],
    ["cancellation-requested", RFBS, asked],
    ["tracking-needed", RFBS, () => undefined],
    [
      "order-split",
      { split: "cancel-parent" },
      ({ shop, order }) => shop.act(order, "split", { lines: [{ sku: "MUG", quantity: 1 }] }),
    ],
  ])("is refused with %s before any write", async (why, behaviour, arrange) => {
    const sale = await sold(behaviour);
    await arrange(sale);
    expect(await sale.ask("ship")).toEqual(refused(why));
    expect(await orderWrites(sale.shop)).toEqual([]);
  });

  test("is done if the posting left by our write, even if the buyer then rejects it", async () => {
    const { shop, order, ask, applied } = await sold(RFBS);
    const reject = async () => (await applied()).includes("delivering 3") && shop.act(order, "cancel");
    expect(await ask("ship", { trackingNumber: "T1" }, reject)).toEqual(DONE);
  });

  test("wants one good marking code for each unit that needs one", async () => {
    const { shop, ask, lineId, parts } = await sold({}, 2, { marked: true });
    const withCodes = (...codes: string[]) => ask("ship", { markingCodes: { [lineId]: codes } });
    expect(await ask("ship")).toEqual(refused("marking-codes-needed"));
    expect(await withCodes(code("a"), code("a"))).toEqual(refused("marking-codes-needed"));
    expect(await withCodes(code("a"), "smudged")).toEqual(refused("marking-code-refused"));
    expect(await withCodes(code("a"), code("b"))).toEqual(DONE);
    expect(await parts()).toEqual(["packed 2"]);

    const { id: orderId } = await shop.buy("MUG");
    const end = await ask("ship", { orderId, markingCodes: { [lineId]: [code("c")] } });
    expect(end).toEqual(refused("marking-codes-not-taken"));
  });

  test.each([
    ["3pl_tracking", done(), ["pack 3", "tracking"]],
    ["aggregator", done("tracking-ignored"), ["pack 3"]],
  ])("leaves the statuses to a carrier of the kind %s", async (rfbsIntegration, end, applied) => {
    const sale = await sold({ ...RFBS, rfbsIntegration });
    expect(await shipOwn(sale)).toEqual(end);
    expect(await sale.applied()).toEqual(applied);
  });
});

describe("a part", () => {
  describe.each(["keep-parent", "cancel-parent"])("where a split is of the kind %s", (split) => {
    test.each([
      ["packed", {}, "packed 1"],
      ["packed", RFBS, "shipped 1"],
    ])(
      "and comes %s (%j) is shipped once without a reply, and the feed keeps every unit",
      async (splitOffPart, scheme, state) => {
        const { shop, book, ask, part, parts } = await sold(
          { split, splitOffPart, partialCancelMovesStatusDate: false, ...scheme },
          2,
        );
        await book.poll();
        await shop.fault("garbage", { path: "ship/package", count: 1 });
        expect(await ask("ship", { ...part(1), trackingNumber: "T1" }, () => book.poll(0))).toEqual(done());
        expect((await parts()).filter((each) => !each.startsWith("cancelled")).sort()).toEqual([
          "new 1",
          state,
        ]);
        await book.poll();
        expect(new Set(book.heldAfterPage)).toEqual(new Set([2]));
        expect(book.units().shipped).toBe(state === "shipped 1" ? 1 : 0);
      },
    );
  });

  test.each([
    [2, refused("order-changed"), []],
    [3, DONE, ["packed 1"]],
  ])(
    "of %i that comes unpacked without a reply is packed only if it differs from the rest",
    async (units, end, packed) => {
      const { shop, ask, part, parts } = await sold(
        { split: "cancel-parent", splitOffPart: "unpacked" },
        units,
      );
      await shop.fault("garbage", { path: "ship/package", count: 1 });
      expect(await ask("ship", part(1))).toEqual(end);
      expect((await parts()).filter((each) => each.startsWith("packed"))).toEqual(packed);
    },
  );

  test("is the posting that the reply named, though only the rest is listed", async () => {
    const { shop, ask, part, parts } = await sold({ split: "cancel-parent" }, 2);
    let child: string;
    editReplies(shop, /posting\/fbs/, (body) => {
      if (typeof body.result === "string") child = body.result;
      else if (body.postings) body.postings = [];
      const related = body.result?.related_postings;
      if (related)
        related.related_posting_numbers = related.related_posting_numbers.filter(
          (id: string) => id !== child,
        );
    });
    expect(await ask("ship", part(1))).toEqual(DONE);
    expect((await parts()).filter((each) => each.startsWith("packed"))).toEqual(["packed 1"]);
  });

  test("is not repeated once a reply has named its posting", async () => {
    const { shop, ask, part } = await sold();
    await shop.fault("ignore", { path: "ship/package", count: 1 });
    const end = await ask("ship", part(1));
    const calls = await shop.calls("ship/package");
    expect(calls).toHaveLength(1);
    expect(end).toEqual(refused("order-changed"));
    expect(end.message).toContain((calls[0]!.reply as { result: string }).result);
  });

  test("that is refused after the split names its posting", async () => {
    const { shop, order, ask, part, parts } = await sold(RFBS);
    let child = "";
    const end = await ask("ship", { ...part(1), trackingNumber: "T1" }, async () => {
      if (child || (await parts()).length < 2) return;
      child = ((await shop.calls("ship/package"))[0]!.reply as { result: string }).result;
      await shop.act(order, "request-cancellation", { part: child });
    });
    expect(end).toEqual(refused("cancellation-requested"));
    expect(end.message).toContain(child);
  });

  test("that lands a minute late is not sent again", async () => {
    const { shop, ask, part, parts } = await sold();
    await shop.fault("late-apply", { path: "ship/package", count: 1 });
    const releaseAtMs = shop.now().getTime() + MINUTE_MS;
    const release = () => shop.now().getTime() > releaseAtMs && shop.clearFaults();
    expect(await ask("ship", part(1), release)).toEqual(DONE);
    expect(await parts()).toEqual(["new 2", "packed 1"]);
    expect(await shop.calls("ship/package")).toHaveLength(1);
  });

  test("is not mistaken for an earlier one, takes its own codes, and the last is packed whole", async () => {
    const { ask, part, lineId, applied } = await sold({}, 3, { marked: true });
    for (const serial of ["a", "b", "c"])
      expect(await ask("ship", { ...part(1), markingCodes: { [lineId]: [code(serial)] } })).toEqual(DONE);
    expect((await applied()).filter((step) => step.startsWith("pack"))).toEqual([
      "pack-part 1",
      "pack-part 1",
      "pack 1",
    ]);
  });

  test("is not repeated once the posting has lost units some other way", async () => {
    const { shop, order, ask, part } = await sold();
    await shop.fault("status", { path: "ship/package", status: 500, count: 1 });
    const shrink = (turn: number) =>
      turn === 1 && shop.act(order, "cancel", { lines: [{ sku: "MUG", quantity: 1 }] });
    expect(await ask("ship", part(1), shrink)).toEqual(refused("order-changed"));
    expect(await shop.calls("ship/package")).toHaveLength(1);
  });

  test("cannot be more than there is, or be taken from a packed parcel", async () => {
    const { shop, order, ask, part } = await sold(RFBS);
    expect(await ask("ship", { ...part(4), trackingNumber: "T1" })).toEqual(refused("too-many-units"));
    await shop.act(order, "pack");
    expect(await ask("ship", { ...part(1), trackingNumber: "T1" })).toEqual(refused("no-partial-shipment"));
  });
});

describe("cancelling", () => {
  test.each([
    ["out-of-stock", 352, true],
    ["damaged", 400, undefined],
    ["cannot-deliver", 402, undefined],
  ] as const)("a packed posting as %s gives the reason %i and frees its units", async (reason, id, lack) => {
    const { shop, order, book, ask } = await sold();
    await shop.act(order, "pack");
    expect(await ask("cancel", { reason })).toEqual(DONE);
    expect(await ask("cancel", { reason })).toEqual(done("already-cancelled"));
    expect(await shop.calls("v2/posting/fbs/cancel")).toMatchObject([
      { requestBody: { cancel_reason_id: id } },
    ]);
    await book.poll();
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
    expect(book.orders.get(order.id)?.cancelledForLackOfStock).toBe(lack);
  });

  test("is refused for a reason that the posting does not allow, and once it has left", async () => {
    const { shop, order, ask } = await sold();
    const body = { result: [{ posting_number: order.id, reasons: [{ id: 402 }] }] };
    await shop.fault("status", { path: "cancel-reason", status: 200, body });
    expect(await ask("cancel", { reason: "out-of-stock" })).toEqual(refused("reason-not-allowed"));
    await shop.act(order, "ship");
    expect(await ask("cancel", { reason: "other" })).toEqual(refused("already-shipped"));
    expect(await orderWrites(shop)).toEqual([]);
  });

  test("because the buyer asked approves the buyer's own request", async () => {
    const sale = await sold(RFBS);
    await asked(sale);
    expect(await sale.ask("cancel", { reason: "buyer-asked" })).toEqual(DONE);
    expect(await sale.applied()).toEqual(["approve-cancellation"]);
  });

  test("a buyer's request shows in the feed until it is answered, and silence approves it", async () => {
    const sale = await sold(RFBS);
    const { shop, book, ask, orderId } = sale;
    const isRequested = async () => {
      await book.poll(5 * MINUTE_MS);
      return book.orders.get(orderId)?.handling?.cancellationRequested;
    };
    await book.poll();
    expect(await ask("answer-cancellation", { accept: true })).toEqual(refused("no-cancellation-request"));
    await asked(sale);
    expect(await isRequested()).toBe(true);
    expect(await ask("answer-cancellation", { accept: false })).toEqual(DONE);
    expect(await ask("answer-cancellation", { accept: false })).toEqual(done("already-answered"));
    expect(await isRequested()).toBe(false);
    await asked(sale);
    shop.pass(3 * DAY_MS);
    expect(await ask("answer-cancellation", { accept: false })).toEqual(refused("already-cancelled"));
  });

  test("orders are read though the list of requests is refused, which is then left alone", async () => {
    const { shop, book, order } = await sold(RFBS);
    await book.poll();
    await shop.fault("status", { path: "conditional-cancellation", status: 403 });
    await book.poll(MINUTE_MS);
    await shop.act(order, "ship");
    await book.poll(MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 3 });
    expect(await shop.calls("conditional-cancellation")).toHaveLength(1);
  });
});

test("a return is accepted once, never by a refund, and under FBS not at all", async () => {
  const sale = await sold(RFBS);
  const terms = await returned(sale);
  const returns = { state: { state: "OnWay" }, available_actions: [{ id: 7, name: "Вернуть деньги" }] };
  await sale.shop.fault("status", { path: "rfbs/get", status: 200, count: 1, body: { returns } });
  expect(await sale.ask("accept-return", terms)).toEqual(refused("accept-in-portal"));
  expect(await sale.ask("accept-return", terms)).toEqual(DONE);
  expect(await sale.ask("accept-return", terms)).toEqual(done("already-accepted"));
  expect(await sale.ask("accept-return", { returnId: "77" })).toEqual(done("no-acceptance-needed"));
  expect(await sale.applied()).toEqual(["receive-return"]);
});

test("the feed follows an order from packing through its hand-over, which has papers", async () => {
  const { shop, book, ask, open, orderId, applied } = await sold({}, 1);
  const elsewhere = await shop.buy("MUG", 1, { location: "annex", marked: true });
  const handling = async (id = orderId) => {
    await book.poll(MINUTE_MS);
    return book.orders.get(id)?.handling;
  };
  expect(await handling(elsewhere.id)).toEqual({
    stage: "to-pack",
    shipBy: { at: expect.any(Date), isEstimate: false },
    deliveredBy: "marketplace",
    needsMarkingCodes: true,
  });
  expect(await ask("hand-over")).toEqual(done("nothing-to-hand-over"));
  await ask("ship");
  await shop.act(elsewhere, "pack");
  expect(await handling()).toMatchObject({ stage: "packed", barcodes: [expect.stringMatching(/^\d{15}$/)] });

  const { handOverIds } = await ask("hand-over", { location: shop.account.locations[0]!.id });
  expect(await open().papers!(handOverIds!, {})).toMatchObject([
    { type: "pdf" },
    { type: "png", widthMm: 100 },
  ]);
  expect(await handling()).toMatchObject({ stage: "handed-over" });
  expect(book.units()).toEqual({ open: 2, shipped: 0 });
  await handling();
  expect(book.units()).toEqual({ open: 1, shipped: 1 });

  expect((await ask("hand-over")).handOverIds).toHaveLength(1);
  expect(await ask("hand-over")).toMatchObject({ code: "nothing-to-hand-over", handOverIds: { length: 2 } });
  expect((await applied()).filter((step) => step === "approve-carriage")).toHaveLength(2);
});

test("a draft carriage is approved, and what was packed after it gets another", async () => {
  const { shop, order, ask, applied } = await sold();
  await shop.act(order, "pack");
  await shop.fault("status", {
    path: "carriage/approve",
    status: 400,
    count: 1,
    body: { code: 3, message: "No" },
  });
  expect(await ask("hand-over")).toMatchObject({ state: "refused" });
  await shop.act(await shop.buy("MUG"), "pack");
  expect((await ask("hand-over")).handOverIds).toHaveLength(2);
  expect(await applied()).toEqual([
    "create-carriage",
    "approve-carriage",
    "create-carriage",
    "approve-carriage",
  ]);
});

test("a hand-over waits for its carriage to show", async () => {
  const { shop, order, ask, applied } = await sold();
  await shop.act(order, "pack");
  const { handOverIds } = await ask("hand-over", {}, async (turn) => {
    if (turn !== 1) return;
    await shop.fault("status", { path: "carriage/get", status: 404, count: 2 });
    await shop.fault("status", {
      path: "delivery/list",
      status: 200,
      count: 2,
      body: { methods: [], has_next: false },
    });
  });
  expect(handOverIds).toHaveLength(1);
  expect(await applied()).toEqual(["create-carriage", "approve-carriage"]);
});

test.each([
  [[{ id: 7, status: "error" }], { status: "refused", code: "carriage-failed" }],
  [[{ id: 7, status: "forming" }], { status: "waiting", code: "forming" }],
  [[], { status: "refused", code: "no-carriage" }],
])("packed postings with the carriages %j are not handed over", async (carriages, step) => {
  const { shop, order, open } = await sold();
  await shop.act(order, "pack");
  editReplies(shop, /delivery\/list/, ({ methods }) => (methods[0].carriages = carriages));
  const attempt = { reference: "123456789012", memo: null, sent: [], stored: undefined, now: shop.now() };
  expect(await open().actions["hand-over"]!({}, attempt)).toMatchObject(step);
});

test("labels come for what was packed a minute ago, and the rest is named", async () => {
  const { shop, order, open } = await sold();
  const [fresh, unpacked] = [await shop.buy("MUG"), await shop.buy("MUG")];
  expect(await open().labels!(stored(order))).toMatchObject({ files: [], missing: [{ code: "no-label" }] });
  await shop.act(order, "pack");
  expect(await open().labels!(stored(order))).toMatchObject({ files: [], missing: [{ code: "not-ready" }] });
  shop.pass(MINUTE_MS);
  await shop.act(fresh, "pack");
  const { files, missing } = await open().labels!(stored(order, fresh, unpacked));
  expect(files.map(({ bytes }) => Buffer.from(bytes).toString())).toEqual([
    expect.stringContaining(order.id),
  ]);
  expect(missing).toMatchObject([
    { orderId: fresh.id, code: "not-ready" },
    { orderId: unpacked.id, code: "no-label" },
  ]);

  const answer = (body: object) => shop.fault("status", { path: "label/get", status: 200, body });
  await answer({ status: { code: "pending" } });
  await expect(open().labels!(stored(order))).rejects.toMatchObject({ kind: "refused", code: "not-ready" });
  await shop.clearFaults();
  await answer({ status: { code: "completed" }, file_url: "https://labels.invalid/a.pdf" });
  await expect(open().labels!(stored(order))).rejects.toMatchObject({ code: "foreign-link" });
});

test("the address is passed through", async () => {
  const { order, open } = await sold(RFBS);
  const buyers = expect.stringContaining(BUYER_MARKER);
  expect(await open().address(stored(order)[0]!)).toEqual({
    name: buyers,
    phone: buyers,
    lines: [buyers, buyers],
    comment: buyers,
  });
});

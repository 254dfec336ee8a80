import fc from "fast-check";

import { planOrders } from "./order-plan";

const SEEDED = { seed: 20261225, numRuns: 500 };
const at = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute));

const snapshot = (open, shipped = 0, more = {}) => ({
  ...{ orderId: "1", placedAt: at(10), location: "L", status: "active", vendorStatus: `${open}/${shipped}` },
  lines: [{ lineId: "1", offerId: more.offerId ?? "mug", openQuantity: open, shippedQuantity: shipped }],
  ...more,
});

/** Keeps the books between pages, as the catalog does. */
class Books {
  orders = new Map();
  onHand = { "MUG/a": 3, "MUG/b": 100, "POT/a": 100 };
  countedAt = null;
  outOfStockIds = new Set();
  listings = new Map([
    ["mug", { sku: "MUG", parts: [{ sku: "MUG", unitsPerItem: 1 }] }],
    [
      "set",
      {
        sku: "SET",
        parts: [
          { sku: "MUG", unitsPerItem: 2 },
          { sku: "POT", unitsPerItem: 1 },
        ],
      },
    ],
  ]);

  constructor(keeper = "shelfsync") {
    this.keeper = keeper;
  }

  reserved(place) {
    const reservations = [...this.orders.values()].flatMap((order) =>
      order.lines.flatMap((line) => line.reservations),
    );
    return reservations
      .filter(({ sku, warehouse }) => `${sku}/${warehouse}`.startsWith(place))
      .reduce((sum, { quantity, missingQuantity }) => sum + quantity + missingQuantity, 0);
  }

  see(page, now = at(20), openAt?) {
    const levels = Object.entries(this.onHand).map(([place, onHand]) => {
      const [sku, warehouse] = place.split("/");
      return { sku, warehouse, onHand, reserved: this.reserved(place), countedAt: this.countedAt };
    });
    const keepers = new Map([
      ["a", this.keeper],
      ["b", this.keeper],
    ]);
    const plan = planOrders(
      { ...this, levels, keepers, warehouses: new Map([["L", ["a", "b"]]]), connectedAt: at(5) },
      page,
      now,
      openAt,
    );
    for (const { order } of plan.changes) this.orders.set(order.orderId, order);
    for (const { sku, warehouse, quantity, latestAt } of plan.shipments)
      if (latestAt >= this.countedAt) this.onHand[`${sku}/${warehouse}`] -= quantity;
    return plan;
  }

  get mugs() {
    return { onHand: this.onHand["MUG/a"] + this.onHand["MUG/b"], reserved: this.reserved("MUG") };
  }
}

/** The states that one order really passes through, and some of them as they reach us: late, twice, or never. */
const observations = fc
  .tuple(
    fc.integer({ min: 1, max: 8 }),
    fc.array(fc.constantFrom("ship", "cancel"), { maxLength: 8 }),
    fc.constantFrom("mug", "set"),
  )
  .chain(([ordered, steps, offerId]) => {
    let [open, shipped] = [ordered, 0];
    const states = [snapshot(open, shipped, { offerId })];
    for (const step of steps.slice(0, ordered)) {
      [open, shipped] = [open - 1, shipped + Number(step === "ship")];
      states.push(
        snapshot(open, shipped, { offerId, status: open + shipped === 0 ? "cancelled" : "active" }),
      );
    }
    const some = fc.array(fc.constantFrom(...states), { maxLength: 6 });
    return fc.tuple(some, some).map(([before, after]) => ({
      seen: [...before, states.at(-1), ...after],
      open,
      shipped,
      mugs: offerId === "set" ? 2 : 1,
    }));
  });

test("G5: in whatever order and however often snapshots come, each unit is counted once", async () => {
  await fc.assert(
    fc.property(observations, fc.boolean(), ({ seen, open, shipped, mugs }, inOnePage) => {
      const books = new Books();
      for (const page of inOnePage ? [seen] : seen.map((each) => [each])) books.see(page);
      expect(books.mugs).toEqual({ onHand: 103 - shipped * mugs, reserved: open * mugs });
      expect(books.see(seen)).toMatchObject({ shipments: [], movedOfferIds: [] });
    }),
    SEEDED,
  );
});

test("G5: where an ERP keeps the count, shipping leaves it alone and keeps the reservation", async () => {
  await fc.assert(
    fc.property(
      observations,
      fc.constantFrom("erp-gross", "erp-net"),
      ({ seen, open, shipped, mugs }, keeper) => {
        const books = new Books(keeper);
        for (const each of seen) books.see([each]);
        expect(books.mugs).toEqual({ onHand: 103, reserved: (open + shipped) * mugs });
      },
    ),
    SEEDED,
  );
});

test("the preferred warehouse is emptied first and refilled last", () => {
  const books = new Books();
  books.see([snapshot(5)]);
  expect([books.reserved("MUG/a"), books.reserved("MUG/b")]).toEqual([3, 2]);
  expect(books.see([snapshot(2)]).changes[0].events).toEqual(["partly-cancelled"]);
  expect([books.reserved("MUG/a"), books.reserved("MUG/b")]).toEqual([2, 0]);
});

test("of two orders for the last units the later is oversold, unless the earlier is cancelled in the same page", () => {
  const later = snapshot(5, 0, { orderId: "2", placedAt: at(11) });
  const oversold = (books) => [...books.orders.values()].map((order) => order.lines[0].oversoldQuantity);
  const both = new Books();
  both.see([later, snapshot(100)]);
  expect(oversold(both)).toEqual([0, 2]);

  const swapped = new Books();
  swapped.see([snapshot(100)]);
  swapped.see([later, snapshot(0, 0, { status: "cancelled" })]);
  expect(oversold(swapped)).toEqual([0, 0]);
});

test("an order taken for cancelled that turns out to have shipped comes off the shelf", () => {
  const books = new Books();
  books.see([snapshot(2)]);
  books.see([snapshot(0, 0, { status: "cancelled" })]);
  books.see([snapshot(0, 2)]);
  expect(books.mugs).toEqual({ onHand: 101, reserved: 0 });
  expect(books.orders.get("1").status).toBe("cancelled");
});

test("what shipped before the connection moves no stock, but the child of a reserved order does", () => {
  const books = new Books();
  books.see([snapshot(0, 4, { orderId: "old", placedAt: at(0) }), snapshot(2, 0, { placedAt: at(0) })]);
  expect(books.mugs).toEqual({ onHand: 103, reserved: 2 });
  const plan = books.see([
    snapshot(0, 1, { orderId: "2", parentOrderId: "1", placedAt: at(0) }),
    snapshot(1, 0, { placedAt: at(0) }),
  ]);
  expect(books.mugs).toEqual({ onHand: 102, reserved: 1 });
  expect(plan.changes.map(({ events }) => events)).toEqual([["placed", "shipped"], ["split"]]);
});

test.each([
  [1, 99],
  [999, 99],
  [120_000, 99],
  [120_001, 103],
])("four shipped units dated %i ms before the connection leave %i on hand", (earlierMs, onHand) => {
  const books = new Books();
  books.see([snapshot(0, 4, { placedAt: new Date(at(5) - earlierMs) })]);
  expect(books.mugs).toEqual({ onHand, reserved: 0 });
});

test.each([
  [at(15), 101],
  [at(25), 103],
])(
  "a parked line that shipped is deducted when linked, unless the shelf was counted since (%s)",
  (countedAt, onHand) => {
    const books = new Books();
    books.see([snapshot(0, 2, { offerId: "new" })], at(20));
    books.listings.set("new", books.listings.get("mug"));
    books.countedAt = countedAt;
    const plan = books.see([books.orders.get("1")], at(30));
    expect(plan).toMatchObject({ changes: [{ events: ["matched"] }], movedOfferIds: ["new"] });
    expect(books.mugs).toEqual({ onHand, reserved: 0 });
  },
);

const lastMomentOf = (second) => new Date(second.getTime() + 999);

test.each([
  ["nothing", undefined, undefined, at(10), at(40)],
  ["the last poll", at(20), undefined, at(20), at(40)],
  ["the marketplace's time, in whole seconds", at(20), at(30), at(20), lastMomentOf(at(30))],
  ["a time from before the last poll", at(20), at(15), at(10), lastMomentOf(at(15))],
  ["a time from before the order", at(20), at(5), at(20), at(40)],
  ["a time in the future", at(20), at(50), at(20), at(40)],
])("a shipment is dated as closely as %s allows", (_known, openAt, shippedBy, earliestAt, latestAt) => {
  const books = new Books();
  books.see([snapshot(2)], at(11));
  expect(books.see([snapshot(0, 2, { shippedBy })], at(40), openAt).shipments).toEqual([
    { orderId: "1", sku: "MUG", warehouse: "a", quantity: 2, earliestAt, latestAt },
  ]);
});

test("an order for goods with no figure is reserved, and is not called oversold", () => {
  const books = new Books();
  books.listings.set("jug", { sku: "JUG", parts: [{ sku: "JUG", unitsPerItem: 1 }] });
  const [{ order }] = books.see([snapshot(2, 0, { offerId: "jug" })]).changes;
  expect([order.lines[0].oversoldQuantity, books.reserved("JUG")]).toEqual([0, 2]);
});

describe("a cancellation for lack of stock", () => {
  const cancelled = (more = {}) => snapshot(0, 0, { status: "cancelled", ...more });

  test("keeps its units off sale, whether the feed or our own request gives the reason", () => {
    const [byFeed, byRequest, byBuyer] = [new Books(), new Books(), new Books()];
    for (const books of [byFeed, byRequest, byBuyer]) books.see([snapshot(2)]);
    byRequest.outOfStockIds.add("1");
    byFeed.see([cancelled({ cancelledForLackOfStock: true })]);
    for (const books of [byRequest, byRequest, byBuyer]) books.see([cancelled()]);
    expect([byFeed, byRequest, byBuyer].map(({ mugs }) => mugs.reserved)).toEqual([2, 2, 0]);
  });

  test("never frees a unit, and never keeps back more than the shelf has", async () => {
    await fc.assert(
      fc.property(fc.nat(5), fc.integer({ min: 1, max: 5 }), fc.nat(5), (onHand, wanted, others) => {
        const books = new Books();
        books.onHand = { "MUG/a": onHand, "MUG/b": 0 };
        books.see([snapshot(wanted), snapshot(others, 0, { orderId: "2" })]);
        books.see([cancelled({ cancelledForLackOfStock: true })]);
        expect(books.mugs.reserved).toBe(Math.max(others, Math.min(onHand, wanted + others)));
      }),
      SEEDED,
    );
  });

  test("of a part that is split off keeps back that part alone", () => {
    const books = new Books();
    books.see([snapshot(3)]);
    const child = { parentOrderId: "1" };
    books.see([
      cancelled({ ...child, orderId: "2", cancelledForLackOfStock: true }),
      snapshot(2, 0, { ...child, orderId: "3" }),
      snapshot(0, 0, { status: "split" }),
    ]);
    expect(books.mugs.reserved).toBe(3);
  });

  test("that turns out to have shipped takes its units off once", () => {
    const books = new Books();
    books.see([snapshot(2)]);
    books.see([cancelled({ cancelledForLackOfStock: true })]);
    books.see([snapshot(0, 2, { status: "cancelled" })]);
    expect(books.mugs).toEqual({ onHand: 101, reserved: 0 });
  });
});

test("a change of handling alone is stored and told once, and what a snapshot leaves out is kept", () => {
  const books = new Books();
  const shipBy = { at: at(90), isEstimate: false };
  const eventsOf = (handling) =>
    books.see([snapshot(1, 0, { handling })]).changes.map(({ events }) => events);
  expect(eventsOf({ stage: "to-pack", shipBy })).toEqual([["placed"]]);
  expect(eventsOf({ shipBy: { isEstimate: false, at: at(90) }, stage: undefined })).toEqual([]);
  expect(eventsOf({ shipBy: { ...shipBy, at: at(95) } })).toEqual([[]]);
  expect(eventsOf({ stage: "packed", cancellationRequested: true })).toEqual([
    ["packed", "cancellation-requested"],
  ]);
  expect(eventsOf({ stage: "packed" })).toEqual([]);
  expect(books.orders.get("1").handling.shipBy.at).toEqual(at(95));
});

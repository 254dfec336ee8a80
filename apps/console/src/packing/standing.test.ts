import { canShip, judged, pickListOf, stageOf, urgencyOf } from "./standing";

const NOW_MS = Date.parse("2026-03-02T12:00:00Z");
const minutesOn = (minutes) => new Date(NOW_MS + minutes * 60_000).toISOString();
const order = (fields) =>
  judged({ account: "shop", orderId: "1", stage: "to-pack", request: null, ...fields }, NOW_MS);
const request = (action, state, terms = {}, minutes = -1) => ({
  request: { action, state, terms, endedAt: state === "pending" ? null : minutesOn(minutes) },
});
const ASKS = { cancellationRequested: true };

test.each([
  [{ stage: null }, "to-pack", "to-pack"],
  [request("ship", "pending"), "shipping", "under-way"],
  [request("ship", "done"), "shipped", "under-way"],
  [request("ship", "done", {}, -11), "in-doubt", "on-hold"],
  [request("ship", "done", { lines: [] }), "to-pack", "to-pack"],
  [request("ship", "refused"), "to-pack", "to-pack"],
  [{ ...request("ship", "done"), stage: "packed" }, "packed", "packed"],
  [{ ...request("ship", "done"), ...ASKS }, "buyer-asks", "on-hold"],
  [{ ...request("ship", "done"), stage: "packed", deliveredBy: "seller" }, "shipped", "under-way"],
  [request("cancel", "pending"), "cancelling", "under-way"],
  [request("cancel", "done", {}, -600), "cancelled", "under-way"],
  [{ ...request("answer-cancellation", "done", { accept: true }), ...ASKS }, "cancelled", "under-way"],
  [{ ...request("answer-cancellation", "done", { accept: false }), ...ASKS }, "answered", "under-way"],
  [request("answer-cancellation", "done", { accept: false }), "to-pack", "to-pack"],
])("%j stands as %s, under %s", (fields, standing, stage) => {
  expect([order(fields).standing, stageOf(order(fields))]).toEqual([standing, stage]);
});

test("a packed order is shipped only if the seller's part is not done", () => {
  const packed = (fields) => canShip(order({ stage: "packed", needsMarkingCodes: false, ...fields }));
  const unfinished = [{ deliveredBy: "seller" }, { needsMarkingCodes: true }, request("ship", "refused")];
  expect(unfinished.map(packed)).toEqual([true, true, true]);
  expect([{}, { needsMarkingCodes: true, ...request("ship", "done") }].map(packed)).toEqual([false, false]);
});

test("only an order that has yet to leave is late", () => {
  const urgency = (minutes, more = {}) => urgencyOf(order({ shipBy: minutesOn(minutes), ...more }), NOW_MS);
  expect([-1, 179, 181].map((minutes) => urgency(minutes))).toEqual(["late", "nearly-late", undefined]);
  expect(urgency(-1, { stage: "packed" })).toBe("late");
  expect(urgency(-1, { stage: "handed-over" })).toBeUndefined();
});

test("a pick list sums by shelf, and counts an order once", () => {
  const mugs = (quantity, warehouse = "main") => ({ sku: "MUG", offerId: null, warehouse, quantity });
  const orders = [
    order({ picks: [mugs(1, "north"), mugs(2), mugs(6)] }),
    order({ orderId: "2", picks: [mugs(1)] }),
  ];
  expect(pickListOf(orders)).toEqual([
    { ...mugs(9), orders: 2 },
    { ...mugs(1, "north"), orders: 1 },
  ]);
});

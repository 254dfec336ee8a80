import type { OrderSnapshot } from "@shelfsync/domain";
import fc from "fast-check";

import { type Posting, postingSchema, readPosting, unitsOf } from "./posting";
import { settleSplits } from "./splits";
import { STATES } from "./states";

const now = new Date("2026-06-01T00:00:00Z");
const mugs = (quantity: number, amount = "19.9900") => ({
  sku: 7,
  offer_id: "MUG",
  quantity,
  price: { amount, currency: "RUB" },
});
const posting = (fields: object) =>
  postingSchema.parse({
    posting_number: "1-1-1",
    status: "awaiting_packaging",
    delivery_method: { warehouse_id: 1 },
    products: [mugs(5)],
    ...fields,
  });
const toSnapshot = (given: Posting, at: Date, held?: OrderSnapshot): OrderSnapshot =>
  readPosting(given, at, held).order!;
const cancelled = (cancellation_type: string, cancelled_after_ship: boolean, cancel_reason_id = 0) => ({
  status: "cancelled",
  cancellation: { cancellation_type, cancelled_after_ship, cancel_reason_id },
});

test.each([
  ["a parcel in dispute", { status: "arbitration" }, 0, 5],
  ["the buyer cancelling a packed parcel", cancelled("client", true), 0, 0],
  ["Ozon cancelling before packing", cancelled("ozon", false), 0, 0],
  ["Ozon cancelling a packed parcel", cancelled("ozon", true), 0, 5],
  ["the seller cancelling a lost parcel", cancelled("seller", true, 667), 0, 5],
  ["the seller cancelling for want of stock", cancelled("seller", true, 352), 0, 0],
  [
    "cancelling a parcel that came back",
    { ...cancelled("client", true), substatus: "posting_returned_to_warehouse" },
    0,
    5,
  ],
  ["the carrier cancelling", cancelled("delivery", false), 0, 5],
  ["cancelling after hand-over", { ...cancelled("client", true), delivering_date: now.toISOString() }, 0, 5],
])("%s leaves the right units open and shipped", (_case, fields, openQuantity, shippedQuantity) => {
  expect(toSnapshot(posting(fields), now).lines).toMatchObject([{ openQuantity, shippedQuantity }]);
});

test("lines of one product are summed, and keep a price only if they agree", () => {
  const linesOf = (...products: object[]) => toSnapshot(posting({ products }), now).lines;
  expect(linesOf(mugs(1), mugs(2))).toMatchObject([{ openQuantity: 3, unitPrice: { amountMinor: 1999 } }]);
  expect(linesOf(mugs(1), mugs(2, "5"))).toMatchObject([{ openQuantity: 3, unitPrice: undefined }]);
});

test("renaming an offer does not cancel its line", () => {
  const renamed = toSnapshot(posting({ products: [{ ...mugs(5), offer_id: "CUP" }] }), now);
  expect(renamed.lines[0]?.lineId).toBe(toSnapshot(posting({}), now).lines[0]?.lineId);
});

test.each([
  { status: "teleported" },
  { status: null },
  { status: "delivering", substatus: "posting_in_orbit" },
  cancelled("customs", true),
])("%j is unknown, and keeps its units open", (fields) => {
  expect(readPosting(posting(fields), now)).toMatchObject({
    order: { status: "active", lines: [{ openQuantity: 5, shippedQuantity: 0 }] },
    unclear: { id: "1-1-1", code: "unknown-state" },
  });
});

test("a posting needs neither a date nor a price", () => {
  const odd = posting({ in_process_at: "", products: [{ ...mugs(1), price: 3 }] });
  expect(readPosting(odd, now)).toMatchObject({
    order: { placedAt: now, lines: [{ openQuantity: 1 }] },
    unclear: undefined,
  });
});

test.each([
  ["no warehouse", { delivery_method: null }, ["MUG"], undefined],
  ["no products", { products: null }, "any", undefined],
  ["a line without an offer", { products: [{ sku: 8, quantity: 1 }, mugs(2)] }, "any", [2]],
  ["a line without a quantity", { products: [{ offer_id: "CUP" }, mugs(2)] }, ["CUP"], [2]],
  ["half a line", { products: [{ sku: 7, offer_id: "MUG" }, mugs(2)] }, ["MUG"], undefined],
])("a new posting with %s is unclear, and reserves what it can", (_case, fields, offerIds, open) => {
  const { order, unclear } = readPosting(posting(fields), now);
  expect(unclear).toMatchObject({ id: "1-1-1", code: "unreadable", offerIds });
  expect(order?.lines.map((line) => line.openQuantity)).toEqual(open);
});

test("whatever a stored posting lacks, only a cancellation frees its units", () => {
  const held = toSnapshot(posting({}), now);
  const fields = fc.record({
    status: fc
      .constantFrom(...STATES.status.keys(), "teleported", null)
      .filter((status) => status !== "cancelled"),
    substatus: fc.constantFrom(...STATES.substatus.keys(), "posting_in_orbit", null),
    delivery_method: fc.constantFrom({ warehouse_id: 1 }, {}, null),
    products: fc.constantFrom<unknown>([mugs(5)], [], null, [null], [{ sku: 7 }], [mugs(2), { sku: 7 }]),
  });
  return fc.assert(
    fc.property(fields, (given) =>
      expect(toSnapshot(posting(given), now, held).lines.map(unitsOf)).toEqual([5]),
    ),
    { seed: 1299, numRuns: 500 },
  );
});

describe("a parent cancelled by a split", () => {
  const held = new Map([["1-1-1", toSnapshot(posting({}), now)]]);
  const child = (number: number, quantity: number, fields = {}) =>
    posting({
      posting_number: `1-1-${number}`,
      parent_posting_number: "1-1-1",
      products: [mugs(quantity)],
      ...fields,
    });

  test.each([
    ["keeps its units until a child shows", [], "active", 5],
    ["keeps the units that no child has yet", [child(2, 2)], "active", 3],
    ["ends once its children have them all", [child(2, 2), child(3, 3)], "split", 0],
    ["ends once its children have left", [child(2, 2, { status: "delivering" })], "split", 0],
  ])("%s", (_case, children, status, openQuantity) => {
    for (const products of [[mugs(5)], []]) {
      const family = [posting({ status: "cancelled_from_split", products }), ...children];
      const orders = settleSplits(
        family.map((each) => toSnapshot(each, now, held.get(each.posting_number))),
        new Set(),
      );
      expect(orders.at(-1)).toMatchObject({ orderId: "1-1-1", status, lines: [{ openQuantity }] });
    }
  });
});

import fc from "fast-check";

import { applyStockRules, availableItems, desiredStock } from "./stock";

const SEEDED = { seed: 20261225, numRuns: 500 };
const level = (warehouse, onHand, reserved = 0) => ({ warehouse, onHand, reserved });
const rules = fc.record({ buffer: fc.nat(20), percent: fc.nat(100), cap: fc.option(fc.nat(50)) });

test("buffer, then percentage rounded down, then cap", () => {
  expect(applyStockRules(13, { buffer: 2, percent: 50, cap: null })).toBe(5);
  expect(applyStockRules(100, { buffer: 10, percent: 50, cap: 20 })).toBe(20);
  expect(applyStockRules(1, { buffer: 2, percent: 100, cap: null })).toBe(0);
});

test("rules never show more than there is, and never less for more", async () => {
  await fc.assert(
    fc.property(fc.nat(1000), rules, (available, someRules) => {
      const shown = applyStockRules(available, someRules);
      expect(Number.isInteger(shown) && shown >= 0 && shown <= available).toBe(true);
      expect(applyStockRules(available + 1, someRules)).toBeGreaterThanOrEqual(shown);
    }),
    SEEDED,
  );
});

test("what one warehouse owes comes out of the others that feed the same location", () => {
  const parts = [{ sku: "MUG", unitsPerItem: 1, levels: [level("a", 1, 3), level("b", 5), level("c", 100)] }];
  expect(availableItems(parts, ["a", "b"])).toBe(3);
  expect(availableItems(parts, ["a"])).toBe(0);
});

test("a bundle shows the most that its parts can make", async () => {
  const part = fc.record({ unitsPerItem: fc.integer({ min: 1, max: 5 }), onHand: fc.nat(60) });
  await fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const items = availableItems(
        parts.map((each) => ({ ...each, sku: "", levels: [level("a", each.onHand)] })),
        ["a"],
      );
      const canMake = (count) => parts.every(({ unitsPerItem, onHand }) => count * unitsPerItem <= onHand);
      expect([canMake(items), canMake(items + 1)]).toEqual([true, false]);
    }),
    SEEDED,
  );
});

const partWith = (...levels) => ({ sku: "MUG", unitsPerItem: 1, levels });
const lacking = (missing, reserved = 0) => ({ ...level("a", 0, reserved), missing });
const LEFT_ALONE = { mode: "unmanaged", reason: "no-figure", retired: false };

test.each([
  [{}, { quantity: 5, reason: "in-stock", retired: false }],
  [{ rules: { buffer: 5, percent: 100, cap: null } }, { quantity: 0, reason: "held-back" }],
  [
    { parts: [{ sku: "MUG", unitsPerItem: 1, levels: [level("a", 5, 5)] }] },
    { quantity: 0, reason: "reserved" },
  ],
  [{ parts: [partWith()] }, LEFT_ALONE],
  [{ parts: [partWith(level("b", 5))] }, LEFT_ALONE],
  [{ parts: [partWith(lacking("unknown", 2))] }, LEFT_ALONE],
  [{ parts: [partWith(level("a", 5)), partWith()] }, LEFT_ALONE],
  [{ parts: [partWith(level("a", 0)), partWith()] }, { quantity: 0, reason: "sold-out", mode: "live" }],
  [{ parts: [partWith(level("a", 2, 2)), partWith()] }, { quantity: 0, reason: "reserved", mode: "live" }],
  [
    { parts: [partWith(level("b", 5))], warehouses: ["a", "b"] },
    { quantity: 5, mode: "live" },
  ],
  [{ parts: [partWith(lacking("deleted"))] }, { quantity: 0, reason: "sold-out", mode: "live" }],
  [{ parts: [partWith(lacking("accepted"))] }, { quantity: 0, reason: "zero-accepted", mode: "live" }],
  [
    { parts: [partWith()], listing: "paused" },
    { quantity: 0, reason: "paused", mode: "live" },
  ],
  [
    { parts: [partWith()], offSale: true },
    { quantity: 0, reason: "off-sale", mode: "live" },
  ],
  [{ listing: "paused" }, { quantity: 0, reason: "paused", retired: false }],
  [{ offSale: true }, { quantity: 0, reason: "off-sale", retired: false }],
  [{ listing: "removed" }, { quantity: 0, retired: true, mode: "live" }],
  [{ warehouses: [] }, { quantity: 0, reason: "unmapped", retired: true }],
  [{ detached: "zero" }, { quantity: 0, retired: true, mode: "live" }],
  [
    { detached: "leave", listing: "removed" },
    { retired: true, mode: "unmanaged" },
  ],
])("a target with %j wants %j", (state, wanted) => {
  const plain = {
    ...{ parts: [{ sku: "MUG", unitsPerItem: 1, levels: [level("a", 5)] }], warehouses: ["a"] },
    ...{
      rules: { buffer: 0, percent: 100, cap: null },
      mode: "live",
      listing: "active",
      offSale: false,
      detached: null,
    },
  };
  expect(desiredStock({ ...plain, ...state })).toMatchObject(wanted);
});

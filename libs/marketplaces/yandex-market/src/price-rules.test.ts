import { toMajor } from "@shelfsync/ports";
import fc from "fast-check";

import { priceRules, toMinor } from "./price-rules";

const minor = fc.integer({ min: 1, max: 2_000_000_000 });

test("rounding is whole, never lower and idempotent", async () => {
  await fc.assert(
    fc.property(minor, fc.option(minor), (priceMinor, crossedOutMinor) => {
      const rounded = priceRules.round({ priceMinor, crossedOutMinor, currency: "RUB" });
      expect(rounded.priceMinor - priceMinor).toBeGreaterThanOrEqual(0);
      expect(rounded.priceMinor - priceMinor).toBeLessThan(100);
      expect([rounded.priceMinor % 100, (rounded.crossedOutMinor ?? 0) % 100]).toEqual([0, 0]);
      expect(priceRules.round(rounded)).toEqual(rounded);
    }),
    { seed: 420 },
  );
});

test.each([
  [950_00, 1000_00, 1000_00],
  [950_01, 1000_00, null],
  [10_00, 1000_00, 1000_00],
  [10_00, 1001_00, null],
])("%i under %i keeps %s crossed out", (priceMinor, crossedOutMinor, kept) => {
  expect(priceRules.round({ priceMinor, crossedOutMinor, currency: "RUB" }).crossedOutMinor).toBe(kept);
});

test("an amount survives the wire, and further decimals round on the digits", async () => {
  await fc.assert(
    fc.property(minor, (amount) => toMinor(toMajor(amount, "RUB"), "RUB") === amount),
    { seed: 420 },
  );
  expect([1.005, 1.0049999, -1, 1e21].map((value) => toMinor(value, "RUB"))).toEqual([
    101,
    100,
    undefined,
    undefined,
  ]);
});

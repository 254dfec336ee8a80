import type { Price } from "@shelfsync/ports";
import fc from "fast-check";

import { fromWire, shownSchema, toWire } from "./price-list";
import { priceRules } from "./price-rules";

const rub = (priceMinor: number, crossedOutMinor: number | null = null): Price => ({
  priceMinor,
  crossedOutMinor,
  currency: "RUB",
});

const prices = fc
  .tuple(
    fc.oneof(fc.integer({ min: 1, max: 20_000_00 }), fc.integer({ min: 1, max: 1e12 })),
    fc.option(fc.oneof(fc.integer({ min: 900, max: 1200 }), fc.integer({ min: 0, max: 12_000 }))),
  )
  .map(([minor, permille]) => rub(minor, permille === null ? null : Math.floor((minor * permille) / 1000)));

const always = (holds: (asked: Price, rounded: Price) => void): Promise<void> =>
  fc.assert(
    fc.property(prices, (asked) => holds(asked, priceRules.round(asked))),
    { seed: 1299, numRuns: 5000 },
  );

test("rounding never lowers a price, and adds less than a rouble", () =>
  always((asked, rounded) => {
    expect(rounded.priceMinor).toBeGreaterThanOrEqual(asked.priceMinor);
    expect(rounded.priceMinor).toBeLessThan(asked.priceMinor + 100);
  }));

test("a rounded price stays as it is", () =>
  always((_asked, rounded) => expect(priceRules.round(rounded)).toEqual(rounded)));

test("a rounded price reads back exactly, whether or not Ozon keeps kopecks", () =>
  always((_asked, rounded) => {
    const wire = toWire(rounded);
    for (const keep of [Number, Math.floor, Math.ceil]) {
      const shown = { ...wire, price: keep(Number(wire?.price)), old_price: keep(Number(wire?.old_price)) };
      expect(fromWire(shownSchema.parse(shown))).toEqual({ ...rounded, mixed: false });
    }
  }));

test.each([
  [300, 320, false],
  [300, 321, true],
  [400, 421, false],
  [400, 422, true],
  [950, 1000, false],
  [950, 1001, true],
  [10_000, 10_526, false],
  [10_001, 10_501, false],
  [10_001, 10_502, true],
  [100, 999, true],
  [100, 1000, false],
  [1000, 900, false],
])("beside %i roubles, %i crossed out is kept: %s", (price, crossedOut, kept) => {
  expect(priceRules.round(rub(price * 100, crossedOut * 100))).toEqual(
    rub(price * 100, kept ? crossedOut * 100 : null),
  );
});

test("a change of more than half, either way, goes to quarantine", () => {
  const held = [499_00, 500_00, 1500_00, 1501_00].map((toMinor) => priceRules.quarantines(1000_00, toMinor));
  expect(held).toEqual([true, false, false, true]);
});

test("kopecks that a float cannot hold are read exactly, and a missing currency is not taken for roubles", () => {
  expect(fromWire(shownSchema.parse({ price: 19.99 }))).toMatchObject({ priceMinor: 1999, currency: "XXX" });
});

import fc from "fast-check";

import { centsSchema, toEuros } from "./offers";
import { priceOfTiers, priceProblem, priceRules, tiersOf } from "./price-rules";

const seeded = { seed: 1299, numRuns: 500 };
const cents = fc.integer({ min: 1, max: 9999_00 });

test("a rounded price is never lower, is one that bol takes, and survives the wire", async () => {
  await fc.assert(
    fc.property(
      fc.oneof(cents, fc.integer({ min: 1, max: 200 })),
      fc.option(cents),
      (priceMinor, crossedOutMinor) => {
        const rounded = priceRules.round({ priceMinor, crossedOutMinor, currency: "EUR" });
        expect(rounded.priceMinor).toBeGreaterThanOrEqual(priceMinor);
        expect(priceRules.round(rounded)).toEqual(rounded);
        expect(priceProblem(rounded)).toBeUndefined();
        expect(centsSchema.parse(JSON.parse(JSON.stringify(toEuros(rounded.priceMinor))))).toBe(
          rounded.priceMinor,
        );
      },
    ),
    seeded,
  );
});

test("a missing price is not rounded up to one euro", () => {
  expect(priceRules.round({ priceMinor: 0, crossedOutMinor: null, currency: "EUR" }).priceMinor).toBe(0);
});

test("a part of a cent is not read as a price", () => {
  expect([1.005, -1, 1e21].map((euros) => centsSchema.safeParse(euros).success)).toEqual([
    false,
    false,
    false,
  ]);
});

test("tiers always start at our price and fall, and lose none that could stay", async () => {
  await fc.assert(
    fc.property(cents, fc.uniqueArray(cents, { minLength: 1, maxLength: 4 }), (priceMinor, prices) => {
      const live = prices
        .toSorted((a, b) => b - a)
        .map((each, at) => ({ quantity: at + 1, priceMinor: each }));
      const own = priceOfTiers(live.toReversed())?.extras ?? {};
      const [single, ...kept] = tiersOf(
        priceRules.keep({ priceMinor, crossedOutMinor: null, currency: "EUR" }, own),
      );
      const lost = live.slice(1, live.length - kept.length);
      expect(single).toEqual({ quantity: 1, priceMinor });
      expect([...lost, ...kept]).toEqual(live.slice(1));
      expect(kept.every((tier) => tier.priceMinor < priceMinor)).toBe(true);
      expect(lost.every((tier) => tier.priceMinor >= priceMinor)).toBe(true);
    }),
    seeded,
  );
});

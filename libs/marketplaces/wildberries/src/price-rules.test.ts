import type { Price } from "@shelfsync/ports";
import { showsOurPart } from "@shelfsync/domain";
import fc from "fast-check";

import { livePriceOf } from "./price-reader";
import { exactPair, priceRules } from "./price-rules";

const rub = (priceMinor: number, crossedOutMinor: number | null = null): Price => ({
  priceMinor,
  crossedOutMinor,
  currency: "RUB",
});

const prices = fc
  .tuple(
    fc.oneof(
      fc.integer({ min: 1, max: 50_00 }),
      fc.integer({ min: 1, max: 20_000 }).map((roubles) => roubles * 100),
      fc.integer({ min: 1, max: 1e11 }),
    ),
    fc.option(fc.oneof(fc.integer({ min: 900, max: 2000 }), fc.integer({ min: 0, max: 25_000 }))),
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

test("a price that rounding moved is still enough with its kopecks cut off", () =>
  always((asked, { priceMinor }) => {
    const worstMinor = priceMinor === asked.priceMinor ? priceMinor : priceMinor - (priceMinor % 100);
    expect(worstMinor).toBeGreaterThanOrEqual(asked.priceMinor);
  }));

test("the crossed-out price is above the buyer's, and never a rouble above the one asked for", () =>
  always((asked, rounded) => {
    if (rounded.crossedOutMinor === null) return;
    expect(rounded.crossedOutMinor).toBeGreaterThan(rounded.priceMinor);
    expect(rounded.crossedOutMinor).toBeLessThan((asked.crossedOutMinor ?? 0) + 100);
  }));

test("a rounded price stays as it is", () =>
  always((_asked, rounded) => expect(priceRules.round(rounded)).toEqual(rounded)));

test("a rounded price reads back exactly, however Wildberries rounds the discounted price", () =>
  always((_asked, rounded) => {
    const { price, discount } = exactPair(rounded)!;
    for (const keep of [Number, Math.floor, Math.round, Math.ceil]) {
      const sizes = {
        items: [{ price, discountedPrice: keep((price * (100 - discount)) / 100) }],
        unreadable: [],
      };
      expect(livePriceOf({ nmID: "1", discount, currencyIsoCode4217: "RUB", sizes })).toMatchObject({
        ...rounded,
        mixed: false,
      });
    }
  }));

test.each([
  [rub(1299_01), rub(1300_00)],
  [rub(1500_00, 2000_00), rub(1500_00, 2000_00)],
  [rub(1000_00, 1300_00), rub(1000_00, 1250_00)],
  [rub(1299_00, 1499_00), rub(1299_40, 1460_00)],
  [rub(1299_00, 1305_00), rub(1299_00)],
  [rub(1299_00, 1299_00), rub(1299_00)],
  [rub(100_00, 2001_00), rub(100_00)],
  [rub(0, 100_00), rub(0)],
])("%j becomes %j", (asked, rounded) => {
  expect(priceRules.round(asked)).toEqual(rounded);
});

test("only a fall of a third or more goes to quarantine", () => {
  const held = [600_00, 600_01, 9000_00].map((toMinor) => priceRules.quarantines(900_00, toMinor));
  expect(held).toEqual([true, false, false]);
});

test("a discounted price that the discount does not explain is reported as it is", () => {
  const card = {
    nmID: "1",
    discount: 10,
    currencyIsoCode4217: "RUB",
    sizes: { items: [{ price: 1299, discountedPrice: 129 }], unreadable: [] },
  };
  expect(livePriceOf(card)).toEqual({
    ...rub(129_00, 1299_00),
    mixed: false,
    extras: { discountPercent: 10 },
  });
});

test("any discount of the seller's stays, and the buyer pays the price or less than a rouble more", async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 10_000_000 }),
      fc.integer({ min: 1, max: 99 }),
      (minor, discountPercent) => {
        const wanted = { ...priceRules.round(rub(minor)), unroundedMinor: minor };
        const shown = priceRules.keep(wanted, { discountPercent });
        expect(shown.extras).toEqual({ discountPercent });
        expect(shown.priceMinor).toBe((shown.crossedOutMinor! / 100) * (100 - discountPercent));
        expect(shown.priceMinor).toBeGreaterThanOrEqual(minor);
        expect(shown.priceMinor).toBeLessThan(wanted.priceMinor + 100);
        expect(showsOurPart(shown, wanted)).toBe(true);
        expect(showsOurPart(shown, rub(wanted.priceMinor + 100))).toBe(false);
      },
    ),
    { seed: 1299, numRuns: 500 },
  );
});

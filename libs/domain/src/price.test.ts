import fc from "fast-check";

import { decidePrice, isWithinStep } from "./price";

const SEEDED = { seed: 20261225, numRuns: 500 };
const ACCOUNT = {
  currency: "RUB",
  minorRate: "1",
  bands: [],
  ending: null,
  crossedOutPercent: null,
  minMarginPercent: "0",
  floorRequired: false,
};
const LISTING = {
  sku: "OVEN",
  listPriceMinor: 1000_00,
  costMinor: null,
  maxListPriceMinor: null,
  fixedPriceMinor: null,
  minPriceMinor: null,
  maxPriceMinor: null,
  markupPercent: null,
  promotions: [],
};

const exact = (price) => price;
const wholeRoubles = (price) => ({ ...price, priceMinor: Math.ceil(price.priceMinor / 100) * 100 });
const decide = (listing, account = {}, round = exact) =>
  decidePrice([{ ...LISTING, ...listing }], { ...ACCOUNT, ...account }, round);
const band = (fromMinor, percent, plusMinor = 0) => ({ fromMinor, percent, plusMinor });
const sale = (terms) => ({ id: "sale", percentOff: null, listPriceMinor: null, checked: true, ...terms });

const amount = fc.integer({ min: 1, max: 1e9 });
// Percentages and rates are drawn in thousandths, so that the laws below need only integers.
const markup = fc.integer({ min: -99_000, max: 1_000_000 });
const rate = fc.integer({ min: 1, max: 500_000 });
const decimal = (thousandths) => (thousandths / 1000).toFixed(3);
const ending = fc
  .tuple(fc.integer({ min: 1, max: 1000 }), fc.nat())
  .map(([stepMinor, any]) => ({ stepMinor, endingMinor: any % stepMinor }));

function expectRoundedUp(minor, numerator, denominator) {
  expect(BigInt(minor) * denominator).toBeGreaterThanOrEqual(numerator);
  expect(BigInt(minor - 1) * denominator).toBeLessThan(numerator);
}

describe("the rules", () => {
  const ladder = { bands: [band(5000_00, "5"), band(100_00, "20", 10_50)] };

  test.each([
    ["under every band", { listPriceMinor: 99_99 }, ladder, 99_99],
    ["at a band's first price", { listPriceMinor: 100_00 }, ladder, 130_50],
    ["at a band's last price", { listPriceMinor: 4999_99 }, ladder, 6010_49],
    ["in the top band", { listPriceMinor: 5000_00 }, ladder, 5250_00],
    ["with a listing's markup in place of the ladder", { markupPercent: "-0.5" }, ladder, 995_00],
    // As floats, 100 * 1.1 is a little over 110.
    ["with a markup that a float would round up", { listPriceMinor: 100, markupPercent: "10" }, {}, 110],
    [
      "marked up, then converted, then given its ending",
      { listPriceMinor: 400_00 },
      { ...ladder, minorRate: "5.5", ending: { stepMinor: 10_00, endingMinor: 9_00 } },
      2699_00,
    ],
    [
      "fixed on the listing, whatever the rules",
      { fixedPriceMinor: 777_77, listPriceMinor: null },
      { ...ladder, minorRate: null, ending: { stepMinor: 100, endingMinor: 99 } },
      777_77,
    ],
  ])("a price %s", (_, listing, account, priceMinor) => {
    expect(decide(listing, account)).toMatchObject({ priceMinor, basisMinor: priceMinor, hold: null });
  });

  test("a markup is exact, and rounded up by less than one minor unit", async () => {
    await fc.assert(
      fc.property(amount, markup, fc.nat(10_000), (listPriceMinor, percent, plusMinor) => {
        const { priceMinor } = decide({ listPriceMinor }, { bands: [band(0, decimal(percent), plusMinor)] });
        expectRoundedUp(priceMinor - plusMinor, BigInt(listPriceMinor) * BigInt(100_000 + percent), 100_000n);
      }),
      SEEDED,
    );
  });

  test("so is a conversion", async () => {
    await fc.assert(
      fc.property(amount, rate, (listPriceMinor, someRate) => {
        const { priceMinor } = decide({ listPriceMinor }, { minorRate: decimal(someRate) });
        expectRoundedUp(priceMinor, BigInt(listPriceMinor) * BigInt(someRate), 1000n);
      }),
      SEEDED,
    );
  });

  test("an ending gives the first such price on the way up", async () => {
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 5000 }), ending, (listPriceMinor, someEnding) => {
        let next = listPriceMinor;
        while (next % someEnding.stepMinor !== someEnding.endingMinor) next++;
        expect(decide({ listPriceMinor }, { ending: someEnding }).priceMinor).toBe(next);
      }),
      SEEDED,
    );
  });

  test("a standing crossed-out price is that far above the price", () => {
    expect(decide({ markupPercent: "20" }, { crossedOutPercent: "12.5" })).toMatchObject({
      priceMinor: 1200_00,
      crossedOutMinor: 1350_00,
    });
  });
});

describe("the guards", () => {
  test("a price is held exactly when what the buyer pays is under cost plus margin", async () => {
    const nearTheFloor = fc.integer({ min: -150, max: 150 });
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 1e7 }), markup, rate, nearTheFloor, (cost, margin, fx, off) => {
        const floorTimes1e8 = BigInt(cost) * BigInt(100_000 + margin) * BigInt(fx);
        const { priceMinor, hold } = decide(
          { costMinor: cost, fixedPriceMinor: Math.max(1, Number(floorTimes1e8 / 100_000_000n) + off) },
          { minMarginPercent: decimal(margin), minorRate: decimal(fx) },
          wholeRoubles,
        );
        expect(hold?.code).toBe(
          BigInt(priceMinor) * 100_000_000n < floorTimes1e8 ? "below-floor" : undefined,
        );
      }),
      SEEDED,
    );
  });

  test.each([
    [{ minPriceMinor: 1000_00, maxPriceMinor: 1000_00 }, {}, undefined],
    [{ minPriceMinor: 1000_01, costMinor: 1 }, {}, "below-floor"],
    [{ minPriceMinor: 1, costMinor: 1000_01 }, {}, "below-floor"],
    [{ maxPriceMinor: 999_99, maxListPriceMinor: 5000_00 }, {}, "above-ceiling"],
    [{ maxPriceMinor: 5000_00, maxListPriceMinor: 999_99 }, {}, "above-ceiling"],
    [{ maxListPriceMinor: 1000_00 }, { minorRate: "5" }, undefined],
    [{ listPriceMinor: 999_01, maxPriceMinor: 999_50 }, {}, "above-ceiling"],
    [{ costMinor: 950_00, promotions: [sale({ percentOff: "10" })] }, {}, "below-floor"],
    [{}, { floorRequired: true }, "no-floor"],
    [{ costMinor: 0 }, { floorRequired: true }, "no-floor"],
    [{ minPriceMinor: 1 }, { floorRequired: true }, undefined],
  ])("1,000 roubles with %j and %j has the hold %s", (listing, account, code) => {
    expect(decide(listing, account, wholeRoubles).hold?.code).toBe(code);
  });

  test.each([
    [{ listPriceMinor: null }, {}, "no-price"],
    [{ listPriceMinor: 0 }, { bands: [band(0, "0", 500)] }, "no-price"],
    [{ listPriceMinor: 0, promotions: [sale({ listPriceMinor: 500 })] }, {}, "no-price"],
    [{}, { minorRate: null }, "no-exchange-rate"],
    [{ fixedPriceMinor: 500, costMinor: 1 }, { minorRate: null }, "no-exchange-rate"],
    [{ fixedPriceMinor: 500, maxListPriceMinor: 900 }, { minorRate: null }, "no-exchange-rate"],
    [
      { fixedPriceMinor: 500, promotions: [sale({ listPriceMinor: 1 })] },
      { minorRate: null },
      "no-exchange-rate",
    ],
    [{ listPriceMinor: 1e13 }, { minorRate: "999999999" }, "absurd-price"],
    [{ listPriceMinor: 1e13 }, { crossedOutPercent: "1" }, "absurd-price"],
  ])("%j with %j leaves no price to approve: %s", (listing, account, code) => {
    expect(decide(listing, account)).toMatchObject({ priceMinor: 0, hold: { code } });
  });

  test.each([
    [1000, 700, true],
    [1000, 699, false],
    [700, 1000, true],
    [700, 1001, false],
    [0, 1000, false],
  ])("%d to %d is within a step of 30 percent: %s", (from, to, within) => {
    expect(isWithinStep(from, to, 30)).toBe(within);
  });
});

describe("promotions", () => {
  test("the lowest wins, and the regular price is crossed out", () => {
    const promotions = [
      sale({ id: "tenth", percentOff: "10" }),
      sale({ id: "flat", listPriceMinor: 800_00 }),
    ];
    expect(decide({ markupPercent: "10", promotions }, { crossedOutPercent: "100" })).toMatchObject({
      priceMinor: 880_00,
      crossedOutMinor: 1100_00,
      promotion: "flat",
    });
  });

  test("only a checked one hides its cut from the step guard", () => {
    const basis = (checked) => decide({ promotions: [sale({ percentOff: "90", checked })] }).basisMinor;
    expect([basis(true), basis(false)]).toEqual([1000_00, 100_00]);
  });

  test("a percentage never cuts deeper than it says", async () => {
    const off = fc.integer({ min: 1, max: 99_000 });
    await fc.assert(
      fc.property(amount, off, (listPriceMinor, percent) => {
        const { priceMinor } = decide({
          listPriceMinor,
          promotions: [sale({ percentOff: decimal(percent) })],
        });
        expectRoundedUp(priceMinor, BigInt(listPriceMinor) * BigInt(100_000 - percent), 100_000n);
      }),
      SEEDED,
    );
  });

  test("none raises a price, and one that saves nothing leaves no trace", async () => {
    const small = fc.integer({ min: 1, max: 3000 });
    await fc.assert(
      fc.property(small, small, ending, (listPriceMinor, saleMinor, someEnding) => {
        const account = { ending: someEnding };
        const regular = decide({ listPriceMinor }, account);
        const during = decide({ listPriceMinor, promotions: [sale({ listPriceMinor: saleMinor })] }, account);
        if (during.promotion === null) expect(during).toEqual(regular);
        else expect(during.priceMinor).toBeLessThan(regular.priceMinor);
      }),
      SEEDED,
    );
  });
});

describe("sizes that share a price", () => {
  const card = (...sizes) =>
    decidePrice(
      sizes.map((size, index) => ({ ...LISTING, sku: `TEE/${index}`, ...size })),
      ACCOUNT,
      wholeRoubles,
    );

  test("agree if they do after the marketplace's rounding", () => {
    expect(card({ listPriceMinor: 999_01 }, {})).toMatchObject({ priceMinor: 1000_00, hold: null });
  });

  test.each([
    [{ listPriceMinor: 1001_00 }, 0, "sizes-disagree"],
    [{ listPriceMinor: 2000_00, promotions: [sale({ percentOff: "50" })] }, 0, "sizes-disagree"],
    [{ listPriceMinor: null }, 0, "no-price"],
    [{ costMinor: 1001_00 }, 1000_00, "below-floor"],
  ])("are all held by one with %j, wherever it stands", (odd, priceMinor, code) => {
    for (const decision of [card(odd, {}), card({}, odd)])
      expect(decision).toMatchObject({ priceMinor, hold: { code } });
  });

  test("are told so when only their crossed-out prices differ", () => {
    expect(
      card({}, { listPriceMinor: 2000_00, promotions: [sale({ percentOff: "50" })] }).hold.message,
    ).toContain("TEE/0 1000.00 RUB, TEE/1 1000.00 RUB (2000.00 RUB crossed out)");
  });
});

test("a price may stay unrounded only where the guards would pass that too", () => {
  const over = (minPriceMinor) => decide({ listPriceMinor: 669_33, minPriceMinor }, {}, wholeRoubles);
  expect(over(600_00)).toMatchObject({ priceMinor: 670_00, unroundedMinor: 669_33, hold: null });
  expect(over(669_50)).toMatchObject({ priceMinor: 670_00, hold: null });
  expect(over(669_50).unroundedMinor).toBeUndefined();
});

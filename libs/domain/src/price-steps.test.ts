import fc from "fast-check";

import { checkPrice } from "./price-check";
import { revertApproves } from "./price-steps";

const SEEDED = { seed: 20261231, numRuns: 300 };
const price = (priceMinor, more = {}) => ({
  ...{ priceMinor, crossedOutMinor: null, currency: "RUB" },
  ...{ basisMinor: priceMinor, promotion: null, hold: null, ...more },
});
const checked = (priceMinor, basisMinor) => price(priceMinor, { basisMinor, promotion: "sale" });
const unchecked = (priceMinor) => price(priceMinor, { promotion: "sale" });
const goes = (wanted, confirmed, recent, more = {}) =>
  checkPrice({
    ...{ wanted, confirmed, recent, maxStepPercent: 30, approved: false },
    ...{ regularMinor: null, observed: null, settled: true, ...more },
  }).kind !== "hold";

test.each([
  ["regular prices", price],
  ["the regular prices behind a checked promotion", (minor) => checked(1, minor)],
  ["a checked promotion's own prices", (minor) => checked(minor, 1e9)],
  ["an unchecked promotion's prices", unchecked],
])("within the window, %s go exactly while they stay within one step of each other", async (_, priced) => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: 60, max: 150 }), { minLength: 8 }), (percents) => {
      const shown = [100_000];
      for (const percent of percents) {
        const minor = Math.round((shown.at(-1) * percent) / 100);
        const isWithin = Math.min(minor, ...shown) * 100 >= Math.max(minor, ...shown) * 70;
        expect(
          goes(
            priced(minor),
            priced(shown.at(-1)),
            shown.slice(0, -1).map((each) => priced(each)),
          ),
        ).toBe(isWithin);
        if (isWithin) shown.push(minor);
      }
    }),
    SEEDED,
  );
});

test.each([
  ["the confirmed price, after the limit was tightened", price(750), price(750), [price(2000)], {}],
  ["a promotion that is added again, deeper", checked(400, 1000), price(1000), [checked(900, 1000)], {}],
  ["a small move in it", checked(410, 1000), checked(400, 1000), [checked(900, 1000), price(1000)], {}],
  ["a promotion's start, after the limit was tightened", checked(500, 750), price(750), [price(2000)], {}],
  [
    "a rise after a promotion, whose price was not a regular one",
    price(1400),
    price(1000),
    [unchecked(750)],
    {},
  ],
  [
    "a price in another currency than the earlier ones",
    price(1100),
    price(1000),
    [price(5, { currency: "EUR" })],
    {},
  ],
  ["the way back from a deep unchecked promotion", price(1000), unchecked(400), [], { regularMinor: 1000 }],
  ["a first price that is the live one", price(500), null, [price(1000)], { observed: price(500) }],
])("%s goes", (_, wanted, confirmed, recent, more) => {
  expect(goes(wanted, confirmed, recent, more)).toBe(true);
});

describe("whether a revert approves", () => {
  const facts = {
    before: price(129),
    after: price(1299),
    shownThen: price(1299),
    confirmed: price(129),
    passed: [],
  };

  test.each([
    ["the price that the change replaced", true, {}],
    [
      "the same, while the change's price is on its way",
      true,
      { confirmed: price(1299), passed: [price(129)] },
    ],
    ["the regular price behind a promotion that has ended since", true, { shownThen: checked(900, 1299) }],
    [
      "the regular price behind a fixed promotion",
      true,
      {
        before: checked(99, 129),
        confirmed: checked(99, 129),
        after: checked(99, 1299),
        shownThen: checked(99, 1299),
      },
    ],
    ["any other price", false, { after: price(1300) }],
    ["the same amount in another currency", false, { after: price(1299, { currency: "EUR" }) }],
    ["a price under its floor", false, { after: price(1299, { hold: { code: "below-floor" } }) }],
    ["a price that comes of a held one", false, { before: price(12) }],
    ["a price that it does not move", false, { before: price(1299), confirmed: price(1299) }],
    ["an old promotion's price as the regular one", false, { shownThen: checked(1299, 2000) }],
  ])("%s: %s", (_, expected, more) => {
    expect(revertApproves({ ...facts, ...more })).toBe(expected);
  });
});

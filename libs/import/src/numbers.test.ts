import fc from "fast-check";

import { currencyOf } from "./currency";
import { readPriceMinor, readQuantity } from "./numbers";

const RUB = currencyOf("RUB");
const refusal = (text: string) => ({ refusal: expect.stringContaining(text) });

test.each([
  ["1299", "RUB", 129_900],
  ["0", "RUB", 0],
  ["19.99", "RUB", 1999],
  ["24,5", "RUB", 2450],
  ["1\u00a0299,00 руб.", "RUB", 129_900],
  ["1.299,50", "EUR", 129_950],
  ["£1,299.50", "GBP", 129_950],
  ["1,299,000", "RUB", 129_900_000],
  ["12.5000", "RUB", 1250],
  ["1.29950E+03", "RUB", 129_950],
  ["1,3e4", "RUB", 1_300_000],
  ["5E-2", "RUB", 5],
  ["1299", "JPY", 1299],
  ["1299", "HUF", 129_900],
  ["0.125", "KWD", 125],
  ["€ 1.299,-", "EUR", 129_900],
])("the price %s in %s is %i minor units", (cell, code, value) => {
  expect(readPriceMinor(cell, currencyOf(code))).toEqual({ value });
});

test.each([
  ["1,299", "ambiguous"],
  ["1.299", "ambiguous"],
  ["12.000", "ambiguous"],
  ["0.125", "more decimals"],
  ["12 99", "not an amount"],
  ["1,29,9", "not an amount"],
  ["$12", "not an amount in RUB"],
  ["₽", "not an amount"],
  ["-5", "negative"],
  ["1.3E-04", "more decimals"],
  ["1E+99", "highest price"],
  ["100000000000.01", "highest price"],
])("the price %s is refused: %s", (cell, cause) => {
  expect(readPriceMinor(cell, RUB)).toEqual(refusal(cause));
});

test("a named decimal mark settles 1,299 and refuses the other notation", () => {
  expect(readPriceMinor("1,299", RUB, "point")).toEqual({ value: 129_900 });
  expect(readPriceMinor("1,299", RUB, "comma")).toEqual(refusal("more decimals"));
  expect(readPriceMinor("12,99", RUB, "point")).toEqual(refusal("decimal mark"));
});

test("stock is whole units, and an ERP's 5,000 is not taken for five thousand", () => {
  expect(readQuantity("1 200,00")).toEqual({ value: 1200 });
  expect(readQuantity("5,000")).toEqual(refusal("ambiguous"));
  expect(readQuantity("5,000", "comma")).toEqual({ value: 5 });
  expect(readQuantity("2.5")).toEqual(refusal("whole number"));
  expect(readQuantity("2147483648")).toEqual(refusal("highest count"));
});

test("a price in any locale's notation is read exactly, or is called ambiguous until its mark is named", async () => {
  const amountsMinor = fc.oneof(
    fc.nat(1e6),
    fc.nat(1e6).map((whole) => whole * 100),
    fc.integer({ min: 0, max: 1e13 }),
  );
  const notations = fc.constantFrom(
    ["en-US", "point"] as const,
    ["de-CH", "point"] as const,
    ["de-DE", "comma"] as const,
    ["ru-RU", "comma"] as const,
    ["fr-FR", "comma"] as const,
  );
  await fc.assert(
    fc.property(
      amountsMinor,
      notations,
      fc.boolean(),
      fc.nat(2),
      (value, [locale, mark], useGrouping, minimumFractionDigits) => {
        const cell = (value / 100).toLocaleString(locale, { useGrouping, minimumFractionDigits });
        expect(readPriceMinor(cell, RUB, mark)).toEqual({ value });
        expect(readPriceMinor(cell, RUB)).toEqual(
          /^\d+[.,]\d{3}$/.test(cell) ? refusal("ambiguous") : { value },
        );
      },
    ),
    { seed: 1299, numRuns: 3000 },
  );
});

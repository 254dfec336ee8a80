import fc from "fast-check";

import { listPriceFor } from "./list-price";

const seeded = { seed: 5, numRuns: 300 };

test("a price that the rules can give is given again by the list price found for it", async () => {
  const percent = fc.integer({ min: -50, max: 200 });
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 1e7 }),
      percent,
      percent,
      fc.constantFrom(1, 100),
      (listMinor, low, high, step) => {
        const priceOf = (minor) =>
          Math.ceil((minor * (100 + (minor < 50_000 ? low : high))) / 100 / step) * step;
        expect(priceOf(listPriceFor(priceOf(listMinor), [0, 50_000], priceOf))).toBe(priceOf(listMinor));
      },
    ),
    seeded,
  );
  expect(listPriceFor(1250, [], (minor) => Math.ceil(minor / 100) * 100)).toBe(1201);
});

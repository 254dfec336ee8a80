import fc from "fast-check";

import { productOverrides } from "./product-rules";

const NAMES = ["a", "A", "b", "c"];
const units = fc.option(fc.nat(3));
const rules = fc.uniqueArray(
  fc.record({
    kind: fc.constantFrom("tag", "brand"),
    name: fc.constantFrom(...NAMES),
    stockBuffer: units,
    stockPercent: units,
    stockCap: units,
    markupPercent: fc.option(fc.constantFrom("-5", "0", "9.5", "10", "10.000", "100")),
  }),
  { selector: ({ kind, name }) => kind + name },
);
const products = fc.record({ tags: fc.shuffledSubarray(NAMES), brand: fc.option(fc.constantFrom(...NAMES)) });
const CAREFUL = {
  stockBuffer: Math.max,
  stockPercent: Math.min,
  stockCap: Math.min,
  markupPercent: Math.max,
};

test("each field is the most careful among the product's tags, or else its brand's", async () => {
  await fc.assert(
    fc.property(products, rules, (product, all) => {
      const overrides = productOverrides(product, all);
      for (const [field, careful] of Object.entries(CAREFUL)) {
        const valuesOf = (kind, names) =>
          all
            .filter((rule) => rule.kind === kind && names.includes(rule.name) && rule[field] !== null)
            .map((rule) => Number(rule[field]));
        const ofTags = valuesOf("tag", product.tags);
        const expected = ofTags.length > 0 ? careful(...ofTags) : valuesOf("brand", [product.brand])[0];
        expect(overrides[field] && Number(overrides[field][field])).toBe(expected);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("the order of tags and rules does not even change which rule is named", async () => {
  await fc.assert(
    fc.property(products, rules, (product, all) => {
      expect(productOverrides({ ...product, tags: product.tags.toReversed() }, all.toReversed())).toEqual(
        productOverrides(product, all),
      );
    }),
    { seed: 2, numRuns: 300 },
  );
});

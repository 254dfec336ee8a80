import fc from "fast-check";

import { addressOf, folded, isVendorId, markedVendorId, offerAt, skuOf, vendorIdOf } from "./offer-id";

const confusable = fc.string({ unit: fc.constantFrom(..."aAbB01~=éÉ/ ч"), minLength: 1, maxLength: 5 });
const sku = fc.oneof(confusable, fc.string({ unit: "binary", minLength: 1, maxLength: 90, size: "max" }));

test("these ids are in use on the marketplace, and must never change", () => {
  expect(["DEMO-1", "ab1", "Ab1", "A/B"].map(vendorIdOf)).toEqual(["DEMO-1", "ab1~3", "Ab1~2", "A=002fB~0"]);
  expect(vendorIdOf("X".repeat(65))).toBe("XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX~~da068488c4b0574ef3e61033");
});

test("different SKUs never share a vendor id, even ignoring case", async () => {
  const skus = new Set(await fc.sample(sku, { seed: 1097, numRuns: 3000 }));
  const ids = [...skus].flatMap((each) => [...new Set([vendorIdOf(each), markedVendorId(each)])]);
  expect(ids.filter((id) => !isVendorId(id))).toEqual([]);
  expect(new Set(ids.map(folded)).size).toBe(ids.length);
});

test("a SKU that fits comes back from its offer id", async () => {
  await fc.assert(
    fc.property(confusable, (each) => {
      const vendorId = vendorIdOf(each);
      const offer = offerAt({ vendorId });
      expect([offer.sellerSku, addressOf(offer.offerId)]).toEqual([each, { vendorId }]);
    }),
    { seed: 1097 },
  );
  expect(["ab1", "a~ff", "a~b~1"].map(skuOf)).toEqual(["ab1", "a~ff", "a~b~1"]);
});

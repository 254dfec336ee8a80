import fc from "fast-check";

import { barcodeKey, isGtin, packSizeIn } from "./identifiers";
import { differingPackSize, matchOffers } from "./match";

const [EAN, OTHER_EAN, UPC] = ["4006381333931", "8712345678906", "036000291452"];
const offer = (fields) => ({
  offerId: "1",
  sellerSku: "X",
  title: "",
  barcodes: [EAN],
  packSize: null,
  ...fields,
});
const product = (sku, fields) => ({
  sku,
  formerSkus: [],
  title: "",
  barcode: null,
  part: null,
  listed: false,
  ...fields,
});
const mug = product("MUG", { title: "Mug", barcode: EAN });
const three = product("MUG-3", { part: { title: "Mug", barcode: EAN, quantity: 3 } });
const pot = product("POT", { barcode: OTHER_EAN });
const seeded = { seed: 5, numRuns: 300 };

test.each([
  ["an exact SKU", { sellerSku: "MUG", barcodes: [] }, [mug], "MUG"],
  [
    "a former SKU",
    { sellerSku: "CUP", barcodes: [] },
    [{ ...mug, formerSkus: ["CUP"], listed: true }],
    "MUG",
  ],
  ["a barcode", {}, [mug, pot], "MUG"],
  ["a UPC as an EAN", { barcodes: [`0${UPC}`] }, [{ ...mug, barcode: UPC.slice(1) }], "MUG"],
  ["a stated pack size", { packSize: 3 }, [mug, three], "MUG-3"],
  ["a stated single", { packSize: 1 }, [mug, three], "MUG"],
  [
    "a multipack's SKU with its part's barcode",
    { sellerSku: "MUG-3" },
    [mug, { ...three, barcode: UPC }],
    "MUG-3",
  ],
  ["a pack that is the product itself", { title: "Mugs, 4 pcs" }, [{ ...mug, title: "Mug 4-pack" }], "MUG"],
  ["a multipack of a single", { title: "Mug 3-pack" }, [mug], "pack-size"],
  ["a pack size that is only in the title", { title: "Mug 3-pack" }, [mug, three], "pack-size"],
  ["no pack size where there are two", {}, [mug, three], "pack-size"],
  ["a title against the stated size", { title: "Mug x2", packSize: 1 }, [mug], "pack-size"],
  ["a case's GTIN", { barcodes: ["14006381333938"] }, [mug], "unmatched"],
  ["a shared barcode", {}, [mug, { ...pot, barcode: EAN }], "several-products"],
  [
    "a placeholder",
    { barcodes: ["0000000000000"] },
    [{ ...mug, barcode: "0000000000000" }],
    "invalid-barcode",
  ],
  ["a SKU against a barcode", { sellerSku: "POT" }, [mug, pot], "sku-and-barcode-disagree"],
  ["a SKU in another case against a barcode", { sellerSku: "pot" }, [mug, pot], "sku-and-barcode-disagree"],
  ["a SKU in another case with its barcode", { sellerSku: "mug" }, [mug, pot], "MUG"],
  ["a SKU in another case", { sellerSku: "mug ", barcodes: [] }, [mug], "similar-sku"],
  ["a product that has an offer here", {}, [{ ...mug, listed: true }], "product-taken"],
  ["an id that no listing can have", { offerId: "1 " }, [mug], "unusable-id"],
])("%s", (_name, fields, products, outcome) => {
  const [match] = matchOffers([offer(fields)], products);
  expect(match.sku ?? match.reason).toBe(outcome);
});

test("of different goods under one SKU, only those with the product's barcode are linked", () => {
  const offers = [EAN, UPC].map((code) => offer({ offerId: code, sellerSku: "MUG", barcodes: [code] }));
  const outcomes = (product) => matchOffers(offers, [product]).map((match) => match.sku ?? match.reason);
  expect(outcomes(mug)).toEqual(["MUG", "product-taken"]);
  expect(outcomes({ ...mug, barcode: null })).toEqual(["product-taken", "product-taken"]);
});

test.each([
  ["Mug 3-pack", 3],
  ["Pack of 12 mugs", 12],
  ["Mok, set van 6", 6],
  ["Mokken 4 stuks", 4],
  ["Tasse 2er Set", 2],
  ["Кружка, 3 шт.", 3],
  ["Набор из 4 кружек", 4],
  ["MUG-X2", 2],
  ["2 x Mug", 2],
  ["Cola 6 x 330 ml", 6],
  ["Cola 6x330ml", 6],
  ["Mug multipack", "unclear"],
  ["2 x 4 pcs", "unclear"],
  ["Frame 30 x 40 cm", undefined],
  ["Box 30x40x50", undefined],
  ["Kettle 1.7 l", undefined],
  ["Xbox 360", undefined],
])("%s has the pack size %s", (title, size) => {
  expect(packSizeIn(title)).toBe(size);
});

test("a wrong digit spoils a GTIN, and leading zeros do not", async () => {
  await fc.assert(
    fc.property(fc.nat(12), fc.integer({ min: 1, max: 9 }), (at, by) => {
      const wrong = EAN.slice(0, at) + ((Number(EAN[at]) + by) % 10) + EAN.slice(at + 1);
      expect([isGtin(barcodeKey(`0${EAN}`)), isGtin(barcodeKey(wrong))]).toEqual([true, false]);
    }),
    seeded,
  );
});

const barcode = fc.constantFrom(EAN, `0${EAN}`, OTHER_EAN, UPC, "123");
const sku = fc.constantFrom("A", "B", "C", "a", "D", "E", "F");
const products = fc.uniqueArray(
  fc.record({
    sku,
    formerSkus: fc.constant([]),
    title: fc.constant("Mug"),
    barcode: fc.option(barcode, { freq: 2 }),
    part: fc.option(
      fc.record({ title: fc.constant("Mug"), barcode, quantity: fc.integer({ min: 2, max: 3 }) }),
      { freq: 2 },
    ),
    listed: fc.boolean(),
  }),
  { selector: (each) => each.sku, maxLength: 4 },
);
const offers = fc
  .array(
    fc.record({
      sellerSku: sku,
      barcodes: fc.array(barcode, { maxLength: 2 }),
      size: fc.integer({ min: 1, max: 3 }),
      stated: fc.boolean(),
    }),
    { maxLength: 4 },
  )
  .map((all) =>
    all.map((each, index) => ({
      ...each,
      offerId: String(index),
      packSize: each.stated ? each.size : null,
      title: `Mug, ${each.size} pcs`,
    })),
  );

test("a link has the exact SKU, or else the barcode and pack size of a product that nothing else claims", async () => {
  let byBarcode = 0;
  await fc.assert(
    fc.property(offers, products, (offers, products) => {
      const matches = matchOffers(offers, products);
      expect(matches.map((match) => match.offerId)).toEqual(offers.map((each) => each.offerId));
      for (const [index, { sku }] of matches.entries()) {
        const { sellerSku, barcodes, size } = offers[index];
        if (sku === undefined || sku === sellerSku) continue;
        byBarcode++;
        const linked = products.find((each) => each.sku === sku);
        expect(barcodes.map(Number)).toContain(Number(linked.barcode ?? linked.part.barcode));
        expect([linked.part?.quantity ?? 1, linked.listed]).toEqual([size, false]);
        expect(matches.filter((match) => match.sku === sku)).toHaveLength(1);
      }
    }),
    { ...seeded, numRuns: 1000 },
  );
  expect(byBarcode).toBeGreaterThan(10);
});

test("the order of offers and products decides nothing", async () => {
  await fc.assert(
    fc.property(offers, products, (offers, products) => {
      expect(matchOffers(offers.toReversed(), products.toReversed()).toReversed()).toEqual(
        matchOffers(offers, products),
      );
    }),
    seeded,
  );
});

test.each([
  [{ title: "Mug" }, mug, undefined],
  [{ packSize: 1 }, three, undefined],
  [{ title: "Mug 3-pack" }, three, undefined],
  [{ title: "Mug 3-pack" }, mug, 3],
  [{ packSize: 6 }, three, 6],
  [{ packSize: 1, sellerSku: "MUG-6PK" }, mug, 6],
  [{ title: "Mug multipack" }, mug, "unclear"],
])("a link by hand of %j needs a quantity only if the product is not that pack", (fields, linked, size) => {
  expect(differingPackSize(offer(fields), linked)).toBe(size);
});

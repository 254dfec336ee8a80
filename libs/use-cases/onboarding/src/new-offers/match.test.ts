import { matchUnattended } from "./match";

const [EAN, OTHER_EAN] = ["4006381333931", "8712345678906"];
const product = (sku, more = {}) => ({
  sku,
  formerSkus: [],
  title: sku,
  barcode: null,
  part: null,
  listed: false,
  ...more,
});
const offer = (sellerSku, more = {}) => ({
  offerId: "1",
  sellerSku,
  title: "",
  barcodes: [],
  packSize: null,
  wasUnlinked: false,
  hasNamesake: false,
  ...more,
});
const PRODUCTS = [
  product("MUG", { barcode: EAN, formerSkus: ["CUP"] }),
  product("POT", { barcode: OTHER_EAN }),
  product("PAN", { listed: true }),
];
const outcomes = (...offers) => matchUnattended(offers, PRODUCTS).map((match) => match.sku ?? match.reason);

test.each([
  ["MUG", offer("MUG", { barcodes: [EAN] })],
  ["barcode-only", offer("other", { barcodes: [EAN] })],
  ["similar-sku", offer("mug")],
  ["similar-sku", offer("CUP")],
  ["sku-and-barcode-disagree", offer("MUG", { barcodes: [OTHER_EAN] })],
  ["pack-size", offer("MUG", { title: "Mug, 3-pack" })],
  ["pack-size", offer("MUG", { packSize: 2 })],
  ["product-taken", offer("PAN")],
  ["product-taken", offer("MUG", { hasNamesake: true })],
  ["unlinked", offer("MUG", { wasUnlinked: true })],
  ["unmatched", offer("JUG")],
])("a new offer comes to %s (%#)", (outcome, given) => {
  expect(outcomes(given)).toEqual([outcome]);
});

test("of two new offers for one product, neither is linked", () => {
  expect(outcomes(offer("MUG"), offer("CUP", { offerId: "2" }))).toEqual(["product-taken", "similar-sku"]);
});

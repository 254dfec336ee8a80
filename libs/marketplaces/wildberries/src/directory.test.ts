import { cardSchema, offersOf } from "./directory";

test.each([
  [["0"], ["TEE"]],
  [
    ["S", "M"],
    ["TEE/S", "TEE/M"],
  ],
  [
    ["S", "S", undefined, "L"],
    ["TEE/100", "TEE/101", "TEE/102", "TEE/L"],
  ],
])("a card with the sizes %j has the seller SKUs %j", (names, sellerSkus) => {
  const sizes = names.map((techSize, index) => ({ chrtID: String(100 + index), techSize }));
  expect(
    offersOf(cardSchema.parse({ nmID: "1", vendorCode: "TEE", sizes })).map((offer) => offer.sellerSku),
  ).toEqual(sellerSkus);
});

test.each([
  [3, 3],
  [["3 шт."], 3],
  [["2 пары"], undefined],
  [["2", "3"], undefined],
])("%j items in the package is the pack size %s", (value, packSize) => {
  const characteristics = [{ name: "Количество предметов в упаковке", value }];
  expect(
    offersOf(cardSchema.parse({ nmID: "1", vendorCode: "TEE", characteristics, sizes: [{ chrtID: "2" }] }))[0]
      .packSize,
  ).toBe(packSize);
});

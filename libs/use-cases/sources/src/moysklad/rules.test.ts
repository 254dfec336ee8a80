import { figuresOf, itemOf, mapStores } from "./rules";
import { moyskladSettings } from "./settings";

const WAREHOUSES = { hall: "main", cellar: "main", kiosk: "shop" };

test.each([
  ["stores are summed, then rounded down", { hall: 1.5, cellar: 1.7, kiosk: 0.9 }, { main: 3, shop: 0 }],
  ["fractions that make a unit count as one", { hall: 2.3, cellar: -0.3 }, { main: 2 }],
  ["a shortage is 0", { hall: -4, kiosk: 2 }, { main: 0, shop: 2 }],
  ["a store that is not mapped is not read", { van: 9 }, {}],
  ["a null leaves its warehouse unknown", { hall: 5, cellar: null, kiosk: 2 }, { shop: 2 }],
  ["a reserve with no store comes off once", { hall: 3, kiosk: 4, "": -5 }, { main: 0, shop: 2 }],
  ["an unknown reserve leaves all unknown", { hall: 3, "": null }, {}],
])("%s", (_name, amounts, figures) => {
  const rows = Object.entries(amounts).map(([store, amount]) => ({
    assortmentId: "a",
    storeId: store || null,
    amount,
  }));
  expect(Object.fromEntries(figuresOf(rows, WAREHOUSES))).toEqual(figures);
});

test("two stores of one name are told apart by id", () => {
  const stores = ["1", "2"].map((id) => ({ id, name: "Склад" }));
  expect(() => mapStores(stores, { Склад: "main" })).toThrow("Give an id: 1 or 2");
  expect(mapStores(stores, { 2: "main" })).toEqual({ 2: "main" });
});

test.each([
  ["RUB", 129_900.4, 129_900],
  ["JPY", 129_900, 1299],
  ["RUB", -5, undefined],
  ["RUB", 1e20, undefined],
])("a price in %s of %d hundredths is %s minor units", (currency, value, priceMinor) => {
  const salePrices = [{ value, currency: "c", priceType: { id: "t" } }];
  const card = { id: "a", name: "Oven", article: " OVEN ", archived: false, variantsCount: 0, salePrices };
  const item = itemOf(card, moyskladSettings.parse({ kind: "moysklad" }), {
    typeId: "t",
    currency,
    currencyIds: ["c"],
  });
  expect([item.sku, item.priceMinor]).toEqual(["OVEN", priceMinor]);
});

import { currencyOf } from "./currency";
import { intoChunks, mergeRows } from "./plan";

const RUB = currencyOf("RUB");

test("rows of one SKU complete each other, and another case is another product", () => {
  const rows = [
    { line: 2, sku: "a", warehouse: "main", title: "Oven", onHand: 1 },
    { line: 3, sku: "A", warehouse: "main", priceMinor: 5 },
    { line: 4, sku: "a", warehouse: "main", priceMinor: 0, onHand: 1 },
  ];
  expect(mergeRows(rows, RUB)).toEqual({
    entries: [
      {
        sku: "a",
        fields: { title: "Oven", priceMinor: 0 },
        levels: [{ line: 2, warehouse: "main", onHand: 1 }],
      },
      { sku: "A", fields: { priceMinor: 5 }, levels: [{ line: 3, warehouse: "main" }] },
    ],
    problems: [],
  });
});

test("rows that disagree are both named, and a price must agree across warehouses", () => {
  const rows = [
    { line: 2, sku: "a", warehouse: "main", priceMinor: 129_900, onHand: 1 },
    { line: 3, sku: "a", warehouse: "north", priceMinor: 12_900, onHand: 2 },
    { line: 4, sku: "a", warehouse: "main", onHand: 0 },
  ];
  expect(mergeRows(rows, RUB).problems).toEqual([
    { line: 3, cause: 'sku "a" has price 129.00 here and price 1299.00 on line 2. Keep one.' },
    { line: 4, cause: 'sku "a" has on_hand 0 in "main" here and on_hand 1 in "main" on line 2. Keep one.' },
  ]);
});

test("all warehouses of a SKU commit together, however far apart their rows are", () => {
  const rows = ["main", "north"].flatMap((warehouse) =>
    ["a", "b", "c"].map((sku) => ({ line: 2, sku, warehouse, onHand: 1 })),
  );
  const chunks = intoChunks(mergeRows(rows, RUB).entries, 3);
  expect(
    chunks.map((entries) => entries.map(({ sku, levels }) => sku.repeat(levels.length)).join("")),
  ).toEqual(["aabb", "cc"]);
});

import { levelsOf, placingOf } from "./stock";

const NAMES = ["a", "b"].map((id) => ({ kind: "warehouse", id, name: id.toUpperCase() }));

test.each([
  ["a debt comes off the fullest warehouse", { total: 3, stock: { a: -10, b: 13 } }, { A: 0, B: 3 }],
  ["a total of 0 empties every warehouse", { total: 0, before: { A: 5 } }, { A: 0, B: 0 }],
  [
    "an omitted warehouse stays while the total has room for it",
    { total: 9, stock: { a: 4 }, before: { B: 5 } },
    { A: 4 },
  ],
  [
    "an omitted warehouse is empty once it has none",
    { total: 6, stock: { a: 4 }, before: { B: 5 } },
    { A: 4, B: 0 },
  ],
  ["without a total, an omitted warehouse stays", { stock: { a: 4 }, before: { B: 5 } }, { A: 4 }],
  ["an offer without stock changes none", { before: { A: 5, main: 1 } }, {}],
  ["a deleted offer has none", { isDeleted: true, stock: { a: 4 } }, { A: 0, B: 0 }],
  [
    "chosen warehouses add up",
    { stock: { a: 1.5, b: 2 }, settings: { warehouses: { A: "x", b: "x" } } },
    { x: 3 },
  ],
  [
    "others are left out",
    { total: 3, stock: { a: 1, b: 2 }, settings: { warehouses: { B: "x" } } },
    { x: 2 },
  ],
  [
    "stock that moves is not counted twice",
    { total: 3, before: { A: 3 }, settings: { totalIn: "x" } },
    { A: 0, x: 3 },
  ],
  [
    "a misspelt warehouse empties nothing",
    { total: 5, stock: { a: 5 }, before: { x: 5, A: 4 }, settings: { warehouses: { AA: "x" } } },
    {},
  ],
  [
    "nor does it beside one that is right",
    {
      total: 7,
      stock: { a: 5, b: 2 },
      before: { x: 5, B: 2 },
      settings: { warehouses: { AA: "x", B: "y" } },
    },
    { B: 0, y: 2 },
  ],
  ["a total that has no place keeps its old one", { total: 5, before: { main: 5 } }, {}],
  ["there it still falls", { total: 2, before: { main: 5 } }, { main: 2 }],
])("%s", (_name, { stock = {}, before = {}, settings = {}, ...item }, levels) => {
  const stored = Object.entries(before).map(([warehouse, onHand]) => ({ warehouse, onHand }));
  const offer = { ...item, stock: new Map(Object.entries(stock)) };
  expect(Object.fromEntries(levelsOf(offer, placingOf(NAMES, settings), stored, jest.fn()))).toEqual(levels);
});

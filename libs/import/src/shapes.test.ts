import { readCatalogFile } from "./read";

const read = (lines: string[], settings = {}) =>
  readCatalogFile(Buffer.from(`${lines.join("\n")}\n`), { currency: "RUB", ...settings });

/** SKU, price and stock. */
const brief = ({ rows }) => rows.map(({ sku, priceMinor, onHand }) => [sku, priceMinor, onHand]);
const _ = undefined;

describe("rows that are no products", () => {
  const HEADER = "sku;title;price;stock";

  test("are skipped, and each is reported", async () => {
    const file = await read([
      HEADER,
      ";;руб.;(шт)",
      "Lamps",
      ";Desk lamps;;5",
      "L-1;Lamp;10;2",
      "L-2;Lamp;20;3",
      "2. Bulbs;;;",
      "B-1;Bulb;1;4",
      ";;;4",
      "Итого по складу;;31;9",
    ]);
    expect(brief(file)).toEqual([
      ["L-1", 1000, 2],
      ["L-2", 2000, 3],
      ["B-1", 100, 4],
    ]);
    expect(file.notices).toEqual([
      'Skipped a row of units: "руб." on line 2.',
      'Skipped headings: "Lamps" on line 3, "2. Bulbs" on line 7.',
      'Skipped totals: "Итого по складу" on line 10.',
      'Skipped subtotals: "Desk lamps" on line 4, "4" on line 9.',
    ]);
    expect(file.spared).toContain("Lamps");
  });

  test("may have dashes for units, and a number beside a heading", async () => {
    const file = await read([`№;${HEADER}`, ";;;-;-", "1;Lamps;;;", "2;L-1;Lamp;10;2"]);
    expect(brief(file)).toEqual([["L-1", 1000, 2]]);
  });

  test("are not confused with products that look like them", async () => {
    const file = await read([
      HEADER,
      "Big white tea pot;Pot;;in stock",
      "L-9;;;",
      "Total 5W-30;;;1",
      "lid;;;0",
      "L-1;Total;5;1",
    ]);
    expect(file.rows.map(({ sku }) => sku)).toEqual([
      "Big white tea pot",
      "L-9",
      "Total 5W-30",
      "lid",
      "L-1",
    ]);
    expect((await read(["sku;stock", "mug;", "pot;1"])).rows).toHaveLength(2);
    expect((await read([HEADER, "L-1;Lamp;5;1", "shade;;;"])).rows).toHaveLength(2);
  });

  test.each([
    ["stock that is no subtotal and has no SKU", [";Lamp;;7", "L-1;Lamp;1;2"], "line 2: the sku is blank"],
    [
      "a name beside the sum of the rows below",
      ["Lamps;;;5", "L-1;A;1;2", "L-2;B;1;3"],
      "If it is a subtotal",
    ],
    ["a sold-out product that has no SKU", [";Lamp;;0", "L-1;Lamp;1;2"], "line 2: the sku is blank"],
    ["units of another currency", [";;USD;pcs", "L-1;Lamp;1;2"], 'the price is given in "USD"'],
    ["units of thousands", [";;руб.;тыс. шт", "L-1;Lamp;1;2"], 'the on_hand is given in "тыс. шт"'],
    ["a last row cut down to a word", ["L-1;Lamp;1;2", "LAM"], "line 3: the row has 1 cell"],
    ["nothing but totals", ["Total;;1;2"], "has no products"],
  ])("a file with %s is refused", async (__, lines, message) => {
    await expect(read([HEADER, ...lines])).rejects.toThrow(message);
  });

  test("a total under another name is known by its sum", async () => {
    const lines = [
      "A-1;2",
      "A-2;3",
      "Kitchen Total;5",
      "Total care;4",
      "TOTAL:5W30;4",
      "TOTAL-1;8",
      "Gesamtsumme;21",
    ];
    const { rows } = await read(["sku;stock", ...lines]);
    expect(rows.map(({ sku }) => sku)).toEqual(["A-1", "A-2", "Total care", "TOTAL:5W30", "TOTAL-1"]);
  });

  test("a total may count its products, or have only a price", async () => {
    expect(brief(await read(["sku;stock", "A-1;2", "Всего товаров: 1;2"]))).toEqual([["A-1", _, 2]]);
    expect(brief(await read(["sku;price", "A-1;2", "Totale;2"]))).toEqual([["A-1", 200, _]]);
  });

  test("that cannot be told from products are named", async () => {
    const file = await read([HEADER, "1.Lamps;;;", "Desk;;;2", "L-1;Lamp;5;2", "3D-pens;;;", "P-1;Pen;5;1"]);
    expect(file.notices).toEqual([
      'Skipped headings: "1.Lamps" on line 2.',
      expect.stringMatching(/may be headings or subtotals: "Desk" on line 3, "3D-pens" on line 5\.$/),
    ]);
  });

  test("are spared under the SKU that is stored", async () => {
    const woo = await read(["Type,SKU,In stock?,Stock", "variable,'007,1,", "variation,007-1,1,2"]);
    expect([...woo.spared]).toEqual(["007"]);
    const offers = ["p", "p#s", "p#m"].map(
      (id) => `<Предложение><Ид>${id}</Ид><Артикул>T</Артикул></Предложение>`,
    );
    const xml = await read([
      "<КоммерческаяИнформация><Предложения>",
      ...offers,
      "</Предложения></КоммерческаяИнформация>",
    ]);
    expect(xml.spared).toContain("T");
  });

  test("between tabs, a quote that swallows rows is refused", async () => {
    await expect(read(["title\tsku\tstock", '"Lid\ta\t1', 'Tray 12"\tb\t2'])).rejects.toThrow(
      "a quoted cell",
    );
  });
});

describe("a header of two rows", () => {
  const levels = ({ rows }) => rows.map(({ warehouse, onHand }) => [warehouse, onHand]);

  test.each([
    ["above", [";Север;;Юг;;Итого", "Артикул;Резерв;Остаток;Резерв;Остаток;Остаток", "a;9;1;9;2;3"]],
    ["below", ["Артикул;Остаток;;", ";Север;Юг;Всего", "a;1;2;3"]],
  ])("can name warehouses %s the stock", async (__, lines) => {
    expect(levels(await read(lines))).toEqual([
      ["Север", 1],
      ["Юг", 2],
    ]);
  });

  test("does not take movements for warehouses, or the wholesale price for the price", async () => {
    const file = await read([
      ";Оптовая;Розничная;Приход;Расход;Конечный остаток",
      "Артикул;Цена;Цена;Количество;Количество;Количество",
      "a;5;8;10;6;4",
    ]);
    expect(file.rows).toMatchObject([{ priceMinor: 800, onHand: 4, warehouse: "main" }]);
  });

  test("does not take the price of a purchase for the price", async () => {
    const file = await read([";Закупка;Остаток", "Артикул;Цена;", "a;5;4"]);
    expect(file.rows).toMatchObject([{ priceMinor: _, costMinor: 500, onHand: 4 }]);
  });

  test("can say that the headings are warehouses", async () => {
    const file = await read([
      "Склад;;Итого",
      "Артикул;Номенклатура;В наличии",
      "Север;;1",
      "L-1;Лампа;1",
      "Юг;;2",
      "L-1;Лампа;2",
      "Итого;;3",
    ]);
    expect(levels(file)).toEqual([
      ["Север", 1],
      ["Юг", 2],
    ]);
  });
});

describe("amounts", () => {
  test.each(["> 50", "10+", "5-10", "более 100", "да", "-", "TRUE", "in stock", "parent"])(
    "%s is no stock figure, and its row is not missing",
    async (cell) => {
      const { entries, notices } = await read(["sku;stock", `a;${cell}`]);
      expect(entries).toEqual([{ sku: "a", fields: {}, levels: [{ line: 2, warehouse: "main" }] }]);
      expect(notices).toEqual([expect.stringContaining(`"${cell}" on line 2`)]);
    },
  );

  test.each(["нет", "No", "FALSE", "out of stock", "нет в наличии"])("%s is a stock of 0", async (cell) => {
    const file = await read(["sku;price;stock", `Чайник белый 2л;;${cell}`, `b;${cell};3`]);
    expect(brief(file)).toEqual([
      ["Чайник белый 2л", _, 0],
      ["b", _, 3],
    ]);
    expect(file.notices).toContainEqual(expect.stringMatching(/^Read stock as 0 .* on line 2\.$/));
  });

  test("a 1 among words is a yes", async () => {
    const file = await read(["sku;В наличии", "a;1", "b;нет", "c;под заказ"]);
    expect(file.rows.map(({ onHand }) => onHand)).toEqual([_, 0, _]);
  });

  test("products that only a status calls sold out are named", async () => {
    const file = await read(["sku;In stock?;stock", "a;1;", "b;0;", "c;0;0"]);
    expect(file.notices).toContainEqual(expect.stringMatching(/stay on sale: "b" on line 3\.$/));
    const offers = '<offer id="a" available="true"/><offer id="b" available="false"/>';
    const feed = await read([`<yml_catalog><shop><offers>${offers}</offers></shop></yml_catalog>`]);
    expect(feed.notices).toContainEqual(expect.stringMatching(/stays on sale .*: "b"\.$/));
  });

  test("in a column of 1 and 0 under 'In stock', a 1 is a count only once the column is named", async () => {
    const lines = ["sku;price;In stock", "a;5;1", "b;6;0"];
    expect(await read(lines)).toMatchObject({
      rows: [{ onHand: _ }, { onHand: 0 }],
      notices: expect.arrayContaining([expect.stringContaining("yes and no")]),
    });
    expect(await read(lines, { columns: { on_hand: "In stock" } })).toMatchObject({ figures: 2 });
  });

  test("1,299.50 settles the file's 1,200, unless the file has a decimal comma too", async () => {
    const lines = ["sku;price;stock", "a;1,299.50;1,200", "b;2,499;1.5E+01"];
    expect(brief(await read(lines))).toEqual([
      ["a", 129_950, 1200],
      ["b", 249_900, 15],
    ]);
    await expect(read([...lines, "c;12,50;1"])).rejects.toThrow("ambiguous");
  });

  test("a discount is not taken off a price that may include it", async () => {
    const file = await read(["sku;Price;Discount %", "a;1299;90"]);
    expect(brief(file)).toEqual([["a", 129_900, _]]);
    expect(file.notices).toContainEqual(expect.stringContaining('"Discount %" was not taken off'));
  });

  test("a discount in per cent is taken off a price that is said to be before it", async () => {
    const lines = ["sku;Цена до скидки, руб.;Скидка, %", "a;19,90;10", "b;12,99;12,5%", "c;5;"];
    const file = await read(lines);
    expect(brief(file)).toEqual([
      ["a", 1791, _],
      ["b", 1137, _],
      ["c", 500, _],
    ]);
    expect(file.notices).toContainEqual(expect.stringMatching(/^Rounded .*: line 3\.$/));
    expect(brief(await read(lines, { columns: { price: "Цена до скидки, руб." } }))[0]).toEqual([
      "a",
      1990,
      _,
    ]);
    expect(brief(await read(["sku;Цена до скидки;Скидка, %;Цена", "a;100;10;90"]))).toEqual([["a", 9000, _]]);
    await expect(read([...lines, "d;5;0,1"])).rejects.toThrow("a share or a percentage");
    await expect(read([...lines, "d;5;100"])).rejects.toThrow("under 100");
  });
});

test("each size of an article is a product, and an article with one size keeps its SKU", async () => {
  const { entries } = await read(["Артикул;Размер;Остаток", "T-1;48;1", "T-1;50;2", "T-2;48;3"]);
  expect(entries.map(({ sku, sizedSku }) => [sku, sizedSku])).toEqual([
    ["T-1/48", "T-1/48"],
    ["T-1/50", "T-1/50"],
    ["T-2", "T-2/48"],
  ]);
});

test("the row that sums up an article's sizes is no product", async () => {
  const file = await read(["sku;Taille;stock", "T;;4", "T;S;2", "T;M;2"]);
  expect(brief(file)).toEqual([
    ["T/S", _, 2],
    ["T/M", _, 2],
  ]);
  expect(file.spared).toContain("T");
});

test("an apostrophe that stays on a SKU is reported", async () => {
  const { notices } = await read(["sku;stock", "'MUG;1"]);
  expect(notices).toEqual([expect.stringContaining("keep their apostrophe")]);
});

test("two colours in one size are not taken for one product", async () => {
  await expect(read(["sku;colour;size;stock", "T;red;S;1", "T;blue;S;1", "T;red;M;2"])).rejects.toThrow(
    "are on line 2 too",
  );
});

test("rows with only a barcode have no SKU until the catalog is asked", async () => {
  const { entries, needsMatching } = await read([
    "Количество;Баркод",
    "1;4 601 234 567 893",
    "2;8712345678906",
  ]);
  expect(needsMatching).toBe(true);
  expect(entries).toMatchObject([
    { sku: "", fields: { barcode: "4601234567893" }, levels: [{ onHand: 1 }] },
    { sku: "", fields: { barcode: "8712345678906" }, levels: [{ onHand: 2 }] },
  ]);
});

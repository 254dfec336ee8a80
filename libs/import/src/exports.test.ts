import { readCatalogFile } from "./read";

const read = (lines: string[], settings = {}) =>
  readCatalogFile(Buffer.from(`${lines.join("\n")}\n`), { currency: "RUB", ...settings });

/** SKU, price and stock. */
const brief = ({ rows }) => rows.map(({ sku, priceMinor, onHand }) => [sku, priceMinor, onHand]);
const _ = undefined;

describe("a known export", () => {
  test.each([
    [
      "Ozon's list of products",
      [
        "SKU;Артикул;Ozon Product ID;Доступно к продаже по схеме FBO, шт.;Доступно к продаже по схеме FBS, шт.;Цена до скидки (перечеркнутая цена), ₽;Текущая цена с учетом скидки, ₽",
        "91;'ЛАМПА 5;81;40;'6;900;'750.00",
        "92;'0042;82;0;0;;10",
      ],
      [
        ["ЛАМПА 5", 75_000, 6],
        ["0042", 1000, 0],
      ],
    ],
    [
      "Ozon's price template",
      [
        "Артикул;SKU;Текущая цена (со скидкой), руб.;Новая цена (со скидкой), руб.",
        "Нередактируемое;Нередактируемое;Нередактируемое;Редактируемое",
        "L-1;91;100;120",
        "L-2;92;200;",
      ],
      [
        ["L-1", 12_000, _],
        ["L-2", 20_000, _],
      ],
    ],
    [
      "Ozon's stock template",
      ["Артикул;Доступно на складе, шт;Название склада (идентификатор склада)", "L-1;4;Юг (1)"],
      [["L-1", _, 4]],
    ],
    [
      "Wildberries' price template",
      [
        "Артикул продавца;Артикул WB;Новая скидка;Текущая скидка;Текущая цена;Новая цена, RUB;Остатки WB;Остатки продавца",
        "L-1;71;;33;1299;;50;2",
        "L-2;72;0;40;100;300;50;0",
      ],
      [
        ["L-1", 87_033, 2],
        ["L-2", 30_000, 0],
      ],
    ],
    [
      "Yandex Market's template",
      [
        "Ваш SKU *;Название товара *;Цена *",
        "Уникальный код вашего товара;Как на упаковке;Не больше 2 знаков после запятой",
        "L-1;Лампа;15",
      ],
      [["L-1", 1500, _]],
    ],
    [
      "Amazon's listings report",
      [
        "Artikelbezeichnung\tAngebotsnummer\tHändler-SKU\tPreis\tMenge",
        '"Hohe Lampe\t01A\tL-1\t9,99\t1',
        'Rohr 2"\t01B\tL-2\t5\t',
      ],
      [
        ["L-1", 999, 1],
        ["L-2", 500, _],
      ],
    ],
    [
      "bol's list of offers",
      [
        "offerId,ean,bundlePricesPrice,stockAmount,fulfilmentType,referenceCode",
        "f1,8712345678906,5.00,3,FBR,L-1",
        "f2,4601234567893,6.00,90,FBB,L-2",
        "f3,0012345678905,7.00,1,FBR,",
      ],
      [
        ["L-1", 500, 3],
        ["L-2", 600, _],
        ["", 700, 1],
      ],
    ],
    [
      "Shopify's list of products",
      [
        "Title,URL handle,SKU,Price,Compare-at price,Inventory quantity,Product image URL",
        "Lamp,lamp,'007,8,10,-1,a.jpg",
        ",lamp,,,,,b.jpg",
        "Gift card,gift,,25,,0,",
      ],
      [["007", 800, 0]],
    ],
    [
      "Shopify's inventory",
      [
        "Handle,SKU,Location,Available (not editable),On hand (current),On hand (new)",
        "lamp,L-1,Shed,1,2,",
        "lamp,L-1,Shop,1,2,9",
        "lamp,L-1,Van,not stocked,not stocked,",
      ],
      [
        ["L-1", _, 2],
        ["L-1", _, 9],
        ["L-1", _, _],
      ],
    ],
    [
      "WooCommerce's list of products",
      [
        "Тип,Артикул,Имя,В наличии?,Запасы,Базовая цена",
        "variable,L,Лампа,1,,",
        "variation,L-1,Лампа,1,,12",
        "simple,L-2,Бра,backorder,'-3,14",
      ],
      [
        ["L-1", 1200, _],
        ["L-2", 1400, 0],
      ],
    ],
    [
      "MoySklad's list of products",
      [
        "Тип;Код;Артикул;Цена: Опт;Цена: Цена продажи;Валюта (Цена продажи)",
        "Товар;001;L-1;5,00;9,50;руб",
        "Товар;002;;0,00;0,00;руб",
        "Услуга;003;;0,00;300,00;руб",
      ],
      [
        ["L-1", 950, _],
        ["002", _, _],
      ],
    ],
  ])("%s is named and read", async (name, lines, rows) => {
    const file = await read(lines);
    expect(brief(file)).toEqual(rows);
    expect(file.notices[0]).toContain(`Read as ${name}.`);
  });

  test("keeps the marketplace's own barcodes out, and takes the first of several", async () => {
    const { rows } = await read([
      "Артикул;Ozon Product ID;Barcode",
      "a;1;OZN77",
      "b;2;4601234567893, 8712345678906",
    ]);
    expect(rows.map(({ barcode }) => barcode)).toEqual([_, "4601234567893"]);
  });

  test("has its discount taken off a chosen price, unless that is the discounted one", async () => {
    const lines = [
      "Артикул продавца;Артикул WB;Текущая цена;Текущая скидка;Цена со скидкой",
      "a;1;200;25;150",
    ];
    for (const price of ["Текущая цена", "Цена со скидкой"])
      expect(brief(await read(lines, { columns: { price } }))).toEqual([["a", 15_000, _]]);
  });
});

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
  });

  test.each([
    ["stock that is no subtotal and has no SKU", [";Lamp;;7", "L-1;Lamp;1;2"], "line 2: the sku is blank"],
    [
      "a name beside the sum of the rows below",
      ["Lamps;;;5", "L-1;A;1;2", "L-2;B;1;3"],
      "If it is a subtotal",
    ],
    ["units of another currency", [";;USD;pcs", "L-1;Lamp;1;2"], 'the price is given in "USD"'],
    ["units of thousands", [";;руб.;тыс. шт", "L-1;Lamp;1;2"], 'the on_hand is given in "тыс. шт"'],
    ["a last row cut down to a word", ["L-1;Lamp;1;2", "LAM"], "line 3: the row has 1 cell"],
    ["nothing but totals", ["Total;;1;2"], "has no products"],
  ])("a file with %s is refused", async (__, lines, message) => {
    await expect(read([HEADER, ...lines])).rejects.toThrow(message);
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
  test.each(["> 50", "10+", "5-10", "более 100", "да", "нет", "TRUE", "out of stock"])(
    "%s is no stock figure, and its row is not missing",
    async (cell) => {
      const { entries, notices } = await read(["sku;stock", `a;${cell}`]);
      expect(entries).toEqual([{ sku: "a", fields: {}, levels: [{ line: 2, warehouse: "main" }] }]);
      expect(notices).toEqual([expect.stringContaining(`"${cell}" on line 2`)]);
    },
  );

  test("a column of 1 and 0 under 'In stock' is read only once it is named", async () => {
    const lines = ["sku;price;In stock", "a;5;1", "b;6;0"];
    expect(await read(lines)).toMatchObject({
      figures: 0,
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

  test("a discount in per cent is taken off the only price", async () => {
    const lines = ["sku;Цена;Скидка, %", "a;19,90;10", "b;12,99;12,5%", "c;5;"];
    const file = await read(lines);
    expect(brief(file)).toEqual([
      ["a", 1791, _],
      ["b", 1137, _],
      ["c", 500, _],
    ]);
    expect(file.notices).toContainEqual(expect.stringMatching(/^Rounded .*: line 3\.$/));
    expect(brief(await read(lines, { columns: { price: "Цена" } }))[0]).toEqual(["a", 1990, _]);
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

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

  test("loses the apostrophe of a SKU, and keeps that of a title", async () => {
    const { rows } = await read([
      "Артикул;SKU;Название;Текущая цена (со скидкой)",
      "'L-1;91;'90s lamp;5",
      "'L-2;92;Lamp;6",
    ]);
    expect(rows[0]).toMatchObject({ sku: "L-1", title: "'90s lamp" });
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

import { readCatalogFile } from "./read";

const HEADER = "sku,title,price,on_hand\n";

const read = async (text: string, settings = {}) =>
  (await readCatalogFile(Buffer.from(text), { currency: "RUB", ...settings })).rows;

test.each([
  ["commas", `${HEADER}007,"Oven, 24""",1299.50,1200`, 2],
  ["semicolons and CRLF", 'sku;title;price;on_hand;\r\n007;Oven, 24";1 299,50;1 200;\r\n;;;;\r\n', 2],
  ["tabs and loose names", ' SKU \tTitle\t"On\nhand"\tPRICE\n="007"\tOven, 24"\t1200\t1299,5\n', 3],
  [
    "sep= and a title",
    'sep=;\n"Stock" report\nSKU;all\n\nsku;title;price;on-hand\n\n007;Oven, 24";1299.5;1200',
    7,
  ],
  ["a repeated header", `${HEADER}${HEADER}007, "Oven, 24""" , 1299.5, 1200`, 3],
])("a file with %s gives the same row", async (_, text, line) => {
  expect(await read(text)).toEqual([
    { line, sku: "007", title: 'Oven, 24"', priceMinor: 129_950, onHand: 1200, warehouse: "main" },
  ]);
});

test("a blank is absent and a zero is zero", async () => {
  expect(await read("sku\ttitle\tprice\ton_hand\na\t\t \t0\nb\t\t0\t\n")).toEqual([
    { line: 2, sku: "a", onHand: 0, warehouse: "main" },
    { line: 3, sku: "b", priceMinor: 0, warehouse: "main" },
  ]);
});

test.each([
  ["an unquoted 1,299", `${HEADER}a,Oven,1,299,`, "line 2: the row has 5 cells"],
  ["a file cut short", `${HEADER}a,Oven,129`, "line 2: the row has 3 cells"],
  ["a quote left open", `${HEADER}a,Pan,1,1\n\nb,"Oven,1299,4\nc,Mug,1,1\n`, "line 4: a quoted cell"],
  ["a quote closed by a later row", `${HEADER}a,"Oven,1299,4\nb,"Mug",129,9\n`, "line 2: a quoted cell"],
  [
    "a fault after a two-line title",
    `${HEADER}a,"Big\r\noven",1,1\r\n\r\nb,Mug,n/a,1`,
    'line 5: price "n/a"',
  ],
  ["a blank SKU", `${HEADER},Oven,1,1`, "line 2: the sku is blank"],
  ["a rounded barcode", `${HEADER}4.60123E+12,Oven,1,1`, "spreadsheet has rounded"],
  ["an invisible character", `${HEADER}a\u200b,Oven,1,1`, 'sku "a\\u{200b}"'],
  ["a row of totals with a title", `${HEADER}Total,Oil,1,1`, "row of totals"],
  ["two price columns", "sku,price,Price\na,1,2", "could each be the price"],
  ["nothing to import", "sku,colour\na,red", "none is known as"],
  ["Ozon's own SKU beside the seller's", "Артикул;SKU;Цена\na;1;2", '"Артикул", "SKU" could each be the sku'],
  ["a price column in euros", "sku;Prijs (€)\na;1", "is in EUR"],
  ["a row in dollars", "sku;Цена;Валюта\na;1;руб.\nb;1;USD", 'line 3: currency "USD"'],
  ["a lookup that failed", `${HEADER}a,#N/A,1,1`, "formula's error"],
  ["a barcode with an exponent", "sku,ean\na,4.60123E+12", "spreadsheet has rounded"],
  ["a barcode that was rounded and shown in full", "sku,ean\na,4601240000000", "spreadsheet has rounded"],
  ["two barcodes", 'sku,ean\na,"4601234567893, 8712345678906"', "several barcodes"],
  ["a web page", "<html><table>", "web page"],
  ["no header", "a,Oven,1,2", 'No header with a "sku" column'],
])("%s is refused", async (_, text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("the list of problems is bounded", async () => {
  await expect(read(HEADER + "a,Oven,x,1\n".repeat(500))).rejects.toThrow(/line 21: .*\n {2}and 480 more$/);
});

test.each([
  ["English", "Item code,Product name,Selling price,Cost price,Qty,EAN"],
  ["Dutch", "Artikelnr.,Omschrijving,Verkoopprijs,Inkoopprijs,Voorraad,EAN-code"],
  ["1C", "Артикул,Номенклатура,Розничная цена,Себестоимость,Конечный остаток,Штрих-код"],
  ["Ozon", 'Артикул*,Название товара,"Цена, руб.*",Себестоимость,Количество,Штрихкод (Серийный номер / EAN)'],
])("%s headers are known", async (_, header) => {
  expect(await read(`${header}\n007,Oven,1299,800,4,0012345678905`)).toEqual([
    {
      line: 2,
      sku: "007",
      title: "Oven",
      priceMinor: 129_900,
      costMinor: 80_000,
      onHand: 4,
      barcode: "0012345678905",
      warehouse: "main",
    },
  ]);
});

test("a loose name gives way to a sure one, and a crossed-out price is not the price", async () => {
  expect(await read("Код;Артикул;Цена до скидки, руб.;Цена\n1;a;20;10")).toMatchObject([
    { sku: "a", priceMinor: 1000 },
  ]);
});

test("the seller says which column is which, leaves one out, and skips a template's hints", async () => {
  const text = "Ref;Цена;Цена;Остаток\nОбязательное поле;;;\na;10;20;много";
  const columns = { sku: "ref", price: "Цена#2", on_hand: "" };
  expect(await read(text, { columns, firstLine: 3 })).toEqual([
    { line: 3, sku: "a", priceMinor: 2000, warehouse: "main" },
  ]);
  await expect(read(text, { columns: { ...columns, cost: "Закупка" } })).rejects.toThrow(
    'no column is named "Закупка"',
  );
});

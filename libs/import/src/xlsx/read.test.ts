import { buffer } from "node:stream/consumers";

import { ZipFile } from "yazl";

import { readCatalogFile } from "../read";

const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const row = (...cells) =>
  `<row>${cells.map((cell) => (cell.startsWith("<") ? cell : text(cell))).join("")}</row>`;
const [PADDED, DATE] = [1, 2];
const HEADER = row("sku", "price", "barcode");

function workbook(sheets, merges = []) {
  const names = Object.keys(sheets);
  const link = (id, type) => `<Relationship Id="${id}" Type="x/${type}" Target="${id}.xml"/>`;
  const merged = merges.map((ref) => `<mergeCell ref="${ref}"/>`).join("");
  const parts = {
    "workbook.xml": `<workbook><sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join("")}</sheets><calcPr fullCalcOnLoad="1"/></workbook>`,
    "_rels/workbook.xml.rels": `<Relationships>${names.map((name) => link(name, "worksheet")).join("")}${link("styles", "styles")}${link("strings", "sharedStrings")}</Relationships>`,
    "styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="16"/></cellXfs></styleSheet>`,
    "strings.xml": "<sst><si><r><t>A-</t></r><r><t>1</t></r><rPh><t>sound</t></rPh></si></sst>",
    ...Object.fromEntries(
      names.map((name) => [
        `${name}.xml`,
        `<worksheet><sheetData>${sheets[name]}</sheetData>${merged}</worksheet>`,
      ]),
    ),
  };
  const zip = new ZipFile();
  for (const [path, xml] of Object.entries(parts)) zip.addBuffer(Buffer.from(xml), `xl/${path}`);
  zip.end();
  return buffer(zip.outputStream);
}

const read = async (file, settings = {}) =>
  (await readCatalogFile(await file, { currency: "EUR", ...settings })).rows;

test("numbers mean the same whatever the decimal mark, and codes are read as they are shown", async () => {
  const rows = [
    row(number(123, PADDED), number("12.990000000000002"), number("4.601234567893E+12")),
    row(number(123), `<c><f>1012.99-1000</f><v>${1012.99 - 1000}</v></c>`),
    row('<c t="s"><v>0</v></c>', "1.299,50", '<c t="str"><f>""</f><v></v></c>', '<c t="e"><v>#REF!</v></c>'),
  ];
  expect(await read(workbook({ a: HEADER + rows.join("") }), { decimalMark: "comma" })).toEqual([
    { line: 2, sku: "00123", priceMinor: 1299, barcode: "4601234567893", warehouse: "main" },
    { line: 3, sku: "123", priceMinor: 1299, warehouse: "main" },
    { line: 4, sku: "A-1", priceMinor: 129_950, warehouse: "main" },
  ]);
});

test.each([
  ["a SKU that became a date", row(number(46_054, DATE), "1"), 'line 2: sku "46054" is stored as a date'],
  ["a price that became a date", row("a", number(46_154, DATE)), "stored as a date"],
  ["a SKU of 17 digits", row(number("1.23456789012346E+16"), "1"), "15 digits"],
  ["a SKU with decimals", row(number(1.1), "1"), "1.10 and 1.1"],
  ["a barcode without its zeros", row("a", "1", number(12_345_678_905)), "lost its leading zeros"],
  ["three decimals", row("a", number(1.299)), "more decimals"],
  ["an error", row("a", '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>'), "formula's error"],
  ["a formula with no result", row("a", "<c><f>2*3</f><v/></c>"), "result was not saved"],
  ["a formula with a stand-in result", row("a", "<c><f>2*3</f><v>0</v></c>"), "result was not saved"],
])("%s is refused", async (_, cells, message) => {
  await expect(read(workbook({ a: HEADER + cells }))).rejects.toThrow(message);
});

test("a merged title and a header of two tiers are read, and a value merged over rows is refused", async () => {
  const a =
    row("Остатки") +
    row("Артикул", "Розничная", "Склад") +
    row("", "Цена") +
    row("a", "5", "north") +
    row("b", "6");
  const merges = ["A1:C1", "A2:A3", "C2:C3"];
  expect(await read(workbook({ a }, merges))).toMatchObject([
    { line: 4, priceMinor: 500, warehouse: "north" },
    { sku: "b" },
  ]);
  await expect(read(workbook({ a }, [...merges, "C4:C5"]))).rejects.toThrow(
    'line 5: warehouse "north" is merged',
  );
});

test("the one sheet with a table is found, and of two the seller must name one", async () => {
  const sheets = { help: row("Fill in the next sheet"), may: HEADER + row("a", "1") };
  expect(await read(workbook(sheets))).toMatchObject([{ sku: "a" }]);
  const both = workbook({ ...sheets, june: HEADER + row("b", "1") });
  await expect(read(both)).rejects.toThrow('sheets "may", "june"');
  expect(await read(both, { sheet: "June" })).toMatchObject([{ sku: "b" }]);
});

test("a workbook cut off, and one that unpacks past the limit or its own word are refused", async () => {
  const file = await workbook({ a: HEADER + row("a", "1") });
  await expect(read(file.subarray(0, -100))).rejects.toThrow("cut off");
  const unpackedSizeAt = file.lastIndexOf("504b0102", undefined, "hex") + 24;
  file.writeUInt32LE(600e6, unpackedSizeAt);
  await expect(read(file)).rejects.toThrow("unpacks to more than 500 MB");
  file.writeUInt32LE(400e6, unpackedSizeAt);
  await expect(read(file)).rejects.toThrow("200 times its size");
  file.writeUInt32LE(10, unpackedSizeAt);
  await expect(read(file)).rejects.toThrow("damaged");
});

import { CFB, utils, write } from "@e965/xlsx";

import { readCatalogFile } from "./read";

function workbook(bookType, rows, merges: string[] = []) {
  const book = utils.book_new();
  utils.book_append_sheet(book, utils.aoa_to_sheet([["Как заполнить"], ["Артикул"]]), "Справка");
  utils.book_append_sheet(
    book,
    { ...utils.aoa_to_sheet(rows), "!merges": merges.map(utils.decode_range) },
    "Товары",
  );
  return write(book, { type: "buffer", bookType });
}

const read = (bytes) => readCatalogFile(bytes, { currency: "RUB" });

describe.each(["xls", "xlsx"])("an .%s workbook", (type) => {
  test("is read from a later sheet, with wide cells, merged headings and a column for each warehouse", async () => {
    const rows = [
      ["Прайс-лист"],
      ["Артикул", null, "Наименование", "Цена", "Остаток"],
      [null, null, null, null, "Север", "Юг"],
      ["Свет 220В", null, null, null, 5, 0],
      [{ t: "n", v: 42, z: "00000" }, null, "Лампа", 12.5, 5, -2],
      ["L-2", null, "Бра", 99, true, "> 10"],
    ];
    const file = await read(
      workbook(type, rows, ["A1:F1", "A2:B3", "C2:C3", "D2:D3", "E2:F2", "A4:C4", "A5:B5", "A6:B6"]),
    );
    expect(
      file.rows.map(({ sku, priceMinor, warehouse, onHand }) => [sku, priceMinor, warehouse, onHand]),
    ).toEqual([
      ["00042", 1250, "Север", 5],
      ["00042", 1250, "Юг", 0],
      ["L-2", 9900, "Север", undefined],
      ["L-2", 9900, "Юг", undefined],
    ]);
    expect(file.notices).toContain('Skipped headings: "Свет 220В" on line 4.');
  });

  test("can format a discount as a percentage, and cannot pass a date for a price", async () => {
    const header = ["sku", "price before discount", "discount %"];
    const { rows } = await read(workbook(type, [header, ["a", 200, { t: "n", v: 0.07, z: "0%" }]]));
    expect(rows).toMatchObject([{ priceMinor: 18_600 }]);
    await expect(read(workbook(type, [header, ["a", { t: "n", v: 46_154, z: "d-mmm" }]]))).rejects.toThrow(
      "stored as a date",
    );
  });

  test("is refused once it is cut off", async () => {
    const bytes = workbook(type, [["sku", "stock"], ...Array.from({ length: 500 }, (_, n) => [`s${n}`, n])]);
    for (const share of [0.001, 0.5, 0.9])
      await expect(read(bytes.subarray(0, bytes.length * share))).rejects.toThrow("cut off");
  });
});

test("a workbook with a password is refused as such", async () => {
  const container = CFB.utils.cfb_new();
  CFB.utils.cfb_add(container, "EncryptedPackage", Buffer.alloc(64));
  await expect(read(CFB.write(container, { type: "buffer" }))).rejects.toThrow("has a password");
});

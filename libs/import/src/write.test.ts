import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

import { parse } from "csv-parse/sync";
import fc from "fast-check";

import { COLUMNS } from "./column-names";
import { readCatalogFile } from "./read";
import { productCells, writeCsv, writeXlsx } from "./write";

const textOf = (...units) =>
  fc
    .string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 8 })
    .map((text) => text.trim() || "x");
const AWKWARD = [..."=+-@'\";, 017.Eя<&😀", "_x0041_"];
const code = textOf(...AWKWARD);
const products = fc.uniqueArray(
  fc.record(
    {
      sku: code,
      warehouse: code,
      onHand: fc.nat(),
      title: textOf(...AWKWARD, "\n", "\t", "\x01"),
      tags: fc.constantFrom("glass", "=1+1, 007", "a;-b, Summer sale"),
      priceMinor: fc.integer({ min: 0, max: 1e13 }),
      barcode: fc.constantFrom("0012345678905", "4601234567893", "12345678905"),
    },
    { requiredKeys: ["sku", "warehouse"] },
  ),
  { selector: ({ sku }) => sku, minLength: 1, maxLength: 30, size: "max" },
);
const exported = (write, rows, currency) =>
  buffer(write(COLUMNS, Readable.from([rows.map((row) => productCells(row, currency))])));

test.each([writeCsv, writeXlsx])("what %p exports imports again to the same rows", async (write) => {
  await fc.assert(
    fc.asyncProperty(products, fc.constantFrom("EUR", "JPY", "KWD"), async (rows, currency) => {
      const read = await readCatalogFile(await exported(write, rows, currency), { currency });
      expect(read.rows).toEqual(rows.map((row) => ({ ...row, line: expect.any(Number) })));
    }),
    { seed: 5, numRuns: 30 },
  );
});

test.each([writeCsv, writeXlsx])("%p keeps products whose SKU looks like a total", async (write) => {
  const rows = ["Sum", "'Sum", "Итого", "Total (5L)"].map((sku) => ({ sku, warehouse: "main", onHand: 1 }));
  const read = await readCatalogFile(await exported(write, rows, "EUR"), { currency: "EUR" });
  expect(read.rows).toMatchObject(rows);
});

test("no cell of a CSV export is a formula, with either list separator, and no code is a number that would be spoilt", async () => {
  const row = {
    sku: "007",
    title: "=1+1;@SUM(A1)",
    brand: " -2",
    barcode: "4601234567893",
    warehouse: "1-2",
  };
  expect(parse(await exported(writeCsv, [row], "EUR"), { bom: true, columns: true })).toMatchObject([
    { sku: "'007", title: "'=1+1;'@SUM(A1)", brand: "'-2", barcode: "'4601234567893", warehouse: "'1-2" },
  ]);
});

test.each([writeCsv, writeXlsx])(
  "%p fails when a page does, and does not end as a shorter file",
  async (write) => {
    async function* pages() {
      yield [["a"]];
      await Promise.reject(new Error("lost"));
    }
    await expect(buffer(write(["sku"], pages()))).rejects.toThrow("lost");
  },
);

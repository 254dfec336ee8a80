import type { Content } from "@shelfsync/ports";
import fc from "fast-check";

import { fromHtml, meaningOf, tidy, toHtml, toValue } from "./content-fields";
import { renderContent } from "./render-content";

const BARE: Content = {
  title: "Pan RVS 4L",
  description: " \n",
  language: null,
  brand: "",
  barcode: null,
  lengthMm: null,
  widthMm: null,
  heightMm: null,
  weightGrams: null,
  photos: [],
  attributes: { Colour: [" "] },
  category: null,
  terms: { deliveryDays: "1-2" },
};
const many = (count: number): string[] => Array.from({ length: count }, (_, at) => `https://p.example/${at}`);

test("what is empty is left alone, and terms are no part of the content", () => {
  expect(renderContent(BARE)).toEqual({ fields: { title: "Pan RVS 4L" } });
});

test.each<[string, Partial<Content>]>([
  ["too-long", { title: "x".repeat(251) }],
  ["too-long", { description: "&".repeat(2001) }],
  ["unsupported-language", { language: "de" }],
  ["invalid-barcode", { barcode: "ABC-1" }],
  ["invalid-photo", { photos: ["front.jpg"] }],
  ["too-many-photos", { photos: many(31) }],
  ["too-many-values", { attributes: { Colour: many(301) } }],
  ["too-many-attributes", { attributes: Object.fromEntries(many(149).map((id) => [id, ["x"]])) }],
  ["duplicate-attribute", { attributes: { EAN: ["8710000000017"] } }],
  ["duplicate-attribute", { attributes: { Name: ["Other"] } }],
])("what does not fit is %s, and is not cut short", (code, parts) => {
  expect(renderContent({ ...BARE, ...parts })).toMatchObject({ problem: { code } });
});

test("only a bare measure is parted from its unit", () => {
  expect(toValue("4,5 l")).toEqual({ value: "4.5", unitId: "unece.unit.LTR" });
  expect(toValue("2 unece.unit.ANN")).toEqual({ value: "2", unitId: "unece.unit.ANN" });
  for (const text of ["RVS 4L", "RVS 4 L", "5 G", "1,000 g", "4 personen"])
    expect(toValue(text)).toEqual({ value: text });
});

test("a measure means the same in another unit, but not in another quantity", () => {
  const meaning = (text: string): string => meaningOf(toValue(text));
  expect(meaning("1.1 cm")).toBe(meaning("11.0 mm"));
  expect(meaning("1 m")).not.toBe(meaning("1 g"));
});

test("any description comes back from its HTML, and adds no markup of its own", async () => {
  const piece = fc.constantFrom(
    "<",
    ">",
    "&",
    "&amp;",
    "&#65;",
    "<p>",
    "<script>",
    "\n",
    "\r\n",
    " ",
    "é",
    "a",
  );
  await fc.assert(
    fc.property(fc.string({ unit: piece }), (description) => {
      const html = toHtml(tidy(description));
      expect(fromHtml(html)).toBe(tidy(description));
      expect(html.replace(/<\/?p>|<br>/g, "")).not.toMatch(/[<>]/);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test("HTML that bol has respelt reads as the same text", () => {
  expect(fromHtml("<P>Caf&#233; &#x26;\n thee<br />nu</P>\n<p><b>Ja</b></p>")).toBe("Café & thee\nnu\n\nJa");
});

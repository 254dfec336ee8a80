import { readCatalogFile } from "./read";

async function read(text) {
  const { entries, notices } = await readCatalogFile(Buffer.from(text), { currency: "EUR" });
  return { tags: Object.fromEntries(entries.map(({ sku, fields }) => [sku, fields.tags])), notices };
}

test("a blank cell keeps the stored tags, a dash removes them, and a SKU's rows add up", async () => {
  const { tags } = await read('sku,Tags\nA," glass,,Summer sale , glass"\nB,\nC,-\nD,one\nD,two\n');
  expect(tags).toEqual({ A: "glass, Summer sale", B: undefined, C: "", D: "one, two" });
});

test.each([
  ["too many", Array.from({ length: 51 }, (_, index) => `t${index}`).join()],
  ["too long", "x".repeat(201)],
  ["on two lines", "one\ntwo"],
  ["a formula's error", "#N/A"],
])("tags that are %s get a notice, and the file is still read", async (_, cell) => {
  const { tags, notices } = await read(`sku,price,tags\nA,5,"${cell}"\nB,5,fine\n`);
  expect(tags).toEqual({ A: undefined, B: "fine" });
  expect(notices).toContainEqual(expect.stringMatching(/^Kept the stored tags.* on line 2/));
});

test("of two columns of tags the first is read", async () => {
  const { tags, notices } = await read("sku,price,Tags,Product tags\nA,5,one,two\n");
  expect(tags).toEqual({ A: "one" });
  expect(notices).toContainEqual(expect.stringContaining('Ignored columns: "Product tags"'));
});

test("tags do not make a product of a heading or a stray row", async () => {
  const { tags } = await read("sku,title,price,tags\n,Kitchen,,kitchen\nA1,Mug,5,glass\n,,,stray\n");
  expect(tags).toEqual({ A1: "glass" });
});

// Built, as its worker thread starts from the compiled file beside it.
import { readRulesFile } from "../../dist/file/yaml";

const read = (text) => readRulesFile(text, new AbortController().signal);
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const listings = (body) => `sellers:\n one:\n  accounts:\n   a:\n    listings:\n${body}`;

test("thousands of keys and aliases are read", async () => {
  const text = listings(`     first: &own {stockCap: 1}\n${lines(2000, (n) => `     o${n}: {<<: *own}`)}`);
  expect((await read(text)).file.sellers.one.accounts.a.listings.o1999).toEqual({ stockCap: 1 });
});

test("G11: a small file whose aliases make it huge does not reach the main thread", async () => {
  const text = `a: &a [${"1,".repeat(1000)}]\nb: [${"*a,".repeat(1000)}]`;
  await expect(read(text)).rejects.toMatchObject({ code: "file-too-large" });
});

test("G9: an amount with a point is refused behind an alias too", async () => {
  const text = listings("     a: {markupPercent: &n 12.00}\n     b: {priceMinor: *n}");
  await expect(read(text)).rejects.toThrow(/Line 7: priceMinor is in whole minor units/);
});

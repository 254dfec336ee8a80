import type { FeedOffer, Fields } from "@shelfsync/ports";

import { composeFeed } from "./feed-file";

const offer = (offerId: string, fields: Fields = {}): FeedOffer => ({
  offerId,
  quantity: 0,
  price: { priceMinor: 1299_00, crossedOutMinor: null, currency: "EUR" },
  fields: {
    title: "Pan",
    description: "<p>a</p>",
    category: "501",
    cpcCents: "5",
    totalBudgetCents: "5000",
    ...fields,
  },
});

const linesOf = (...offers: FeedOffer[]): string[] =>
  composeFeed({ ads: [], defaultCampaignId: undefined }, offers).text!.split("\n").slice(0, -1);

function cells(fields: Fields): Record<string, string | undefined> {
  const [header = [], row = []] = linesOf(offer("A", fields)).map((line) => line.split("\t"));
  expect(row).toHaveLength(header.length);
  return Object.fromEntries(header.map((column, index) => [column, row[index]]));
}

test("a sold-out offer stays in the feed, with its money in cents", () => {
  expect(cells({})).toMatchObject({
    status: "PAUSED",
    price: "129900",
    "original price": "",
    cpc: "5",
    "total budget": "5000",
  });
});

test.each([
  ['32" pan', '32" pan'],
  ['"Top" pan', '"\\"Top\\" pan"'],
  ["a\tb\nc", "a\\tb\\nc"],
  ["a\\b", "a\\b"],
])("the text %j is written as %s", (title, written) => {
  expect(cells({ title }).title).toBe(written);
});

test("an attribute is quoted where it has a comma", () => {
  expect(cells({ "attribute.a": "4,5 L", "attribute.b": '32"' }).attributes).toBe('a:"4,5 L",b:32"');
});

test.each<[string, FeedOffer]>([
  ["a vendor id that differs only in case", offer("a")],
  ["no vendor id", offer("ad:12")],
  ["a vendor id outside Latin-1", offer("чайник")],
  ["no category", offer("B", { category: "" })],
  ["no budget", offer("B", { totalBudgetCents: "" })],
  ["a backslash", offer("B", { title: "C:\\temp" })],
  ["a comma and a quote", offer("B", { "attribute.a": '1,5"' })],
  ["roubles", { ...offer("B"), price: { priceMinor: 5, crossedOutMinor: null, currency: "RUB" } }],
])("a new ad with %s gets no row, and spoils no other", (_name, refusedError) => {
  expect(linesOf(refusedError, offer("A"))).toEqual(linesOf(offer("A")));
});

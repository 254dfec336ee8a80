// We change only what we manage: what Marktplaats's feed and calls leave of the seller's own.
import { type Price, VendorError } from "@shelfsync/ports";

import { adDesk, eur, feedDesk, fieldsOf, stock } from "./support/marktplaats";

const SOLD_OUT = { offerId: "PAN", quantity: 0 };
const budgets = (daily: string, total: string) => ({
  budgets: { daily: { limitMicros: daily }, total: { limitMicros: total } },
});
const attribute = (parts: object) => ({
  attributes: [{ key: "Kleur", label: "Kleur", locale: "nl", type: "STRING", value: "rood", ...parts }],
});

test("a row changes the catalog's values alone, and an ad that we do not know stays on sale as it is", async () => {
  const lane = await feedDesk();
  const [pan, oven] = [await lane.ad("PAN"), await lane.ad("OVEN")];
  const fields = fieldsOf({ title: "Nieuwe titel", description: "" });
  await lane.import({ offerId: "PAN", quantity: 3, price: eur(1200_00), fields });

  expect(await lane.ad("OVEN")).toMatchObject({ quantity: 1, ad: oven.ad });
  expect((await lane.ad("PAN")).ad).toMatchObject({
    ...pan.ad,
    ...budgets("10000000", "50000000"),
    title: "Nieuwe titel",
    price: { priceType: "FIXED_PRICE", amountCents: 1200_00 },
  });
  expect(await lane.settleContent("PAN", fields)).toEqual({ status: "confirmed" });
});

test("an offer with no stock figure keeps its status, and a suspended ad stays suspended", async () => {
  const lane = await feedDesk();
  await lane.list({ sku: "OFF", quantity: 0 }, { sku: "BANNED", quantity: 1, hold: "SUSPENDED_BY_CS" });
  await lane.import(...["PAN", "OFF"].map((offerId) => ({ offerId, price: eur(5_00) })), {
    offerId: "BANNED",
    quantity: 1,
  });
  expect(await Promise.all(["PAN", "OFF", "BANNED"].map(lane.ad))).toMatchObject([
    { status: "ACTIVE", priceMinor: 5_00 },
    { status: "PAUSED", priceMinor: 5_00 },
    { status: "SUSPENDED_BY_CS" },
  ]);
});

test.each([
  ["text that a feed cannot hold", { title: "C:\\new" }],
  ["another category", { title: "Nieuwe titel", category: "502" }],
])("content with %s stays out, and the row's price and another's sell-out go", async (_name, fields) => {
  const lane = await feedDesk();
  const { title } = await lane.ad("OVEN");
  await lane.import({ offerId: "OVEN", quantity: 1, price: eur(5_00), fields }, SOLD_OUT);
  expect(await lane.ad("OVEN")).toMatchObject({ quantity: 1, priceMinor: 5_00, title });
  expect(await lane.shown("PAN")).toBe(0);
});

test("content that its ad cannot take, or that is too little for a new ad, is rejected before any import", async () => {
  const lane = await feedDesk();
  expect([
    await lane.settleContent("PAN", { category: "502" }),
    await lane.settleContent("OVEN", { title: "x".repeat(61) }),
    await lane.settleContent("NEW", fieldsOf()),
  ]).toMatchObject(["2012", "title-length", "missing-field"].map((code) => ({ status: "rejected", code })));
});

describe.each([
  ["no vendor id", { vendorId: null }, "vendor id"],
  ["a campaign of its own", { ad: { campaignId: 77 } }, "campaign 77"],
  ["a bid of half a cent", { ad: { bidMicros: "15000" } }, "bid"],
  ["a budget in parts of a cent", { ad: budgets("10000001", "UNLIMITED") }, "budget"],
  ["a translation", { ad: attribute({ locale: "en_US" }) }, "en_US"],
  ["a label", { ad: attribute({ key: "color" }) }, 'label "Kleur"'],
  ["shipping at no stated cost", { ad: { shippingOptions: [{ type: "SHIP" }] } }, "shipping"],
  ["a salutation", { ad: { salutation: "FAMILY" } }, "salutation"],
  ["a backslash", { title: "C:\\new" }, "backslash"],
])("an ad with %s", (_name, traits, words) => {
  test("withholds the feed while it is on sale, and is left out whole once it is not", async () => {
    const lane = await feedDesk();
    const [odd] = await lane.list({ sku: "ODD", quantity: 1, ...traits });
    const { offerId = "" } = odd!.ids;
    const { text, gaps } = await lane.feed.render([SOLD_OUT]);
    expect(text).toBeNull();
    expect(gaps.filter(({ withholds }) => withholds)).toMatchObject([
      { offerId, message: expect.stringContaining(words) },
    ]);

    const { ad } = await lane.ad("ODD");
    await lane.import(SOLD_OUT, { offerId, quantity: 0 });
    expect(await lane.ad("ODD")).toEqual(expect.objectContaining({ status: "PAUSED", ad }));
    await lane.import({ offerId: "PAN", quantity: 1 }, { offerId, quantity: 1 });
    expect([await lane.shown("PAN"), await lane.shown("ODD")]).toEqual([1, 0]);
  });
});

test("an ad that cannot be read, or a list that is cut short, gives no file", async () => {
  const lane = await feedDesk();
  lane.distort('"bidMicros":"50000"', '"bidMicros":{}');
  expect(await lane.feed.render([SOLD_OUT])).toMatchObject({
    text: null,
    gaps: expect.arrayContaining([
      expect.objectContaining({ offerId: "OVEN", code: "unreadable-ad", withholds: true }),
    ]),
  });
  lane.distort(/^\{"ads":.*/g, "{}");
  await expect(lane.feed.render([SOLD_OUT])).rejects.toMatchObject({ code: "incomplete-list" });
});

test("a sell-out goes by a call once, and is then confirmed without an import", async () => {
  const lane = await feedDesk();
  expect(await lane.settleStock("PAN", 0)).toBeUndefined();
  const takeOffSale = () =>
    lane.feed.takeOffSale([stock("GONE", 0), stock("PAN", 0)], () => lane.connection.call);
  expect([await takeOffSale(), await takeOffSale()]).toEqual([["PAN"], []]);
  expect([await lane.shown("PAN"), await lane.shown("OVEN")]).toEqual([0, 1]);
  expect(await lane.settleStock("PAN", 0)).toEqual({ status: "confirmed" });
});

test("one ad's failing call does not keep the next on sale", async () => {
  const lane = await feedDesk();
  const fail = () => Promise.reject(new VendorError("unknown", "1000", "Internal error"));
  const paused = await lane.feed.takeOffSale([stock("OVEN", 0), stock("PAN", 0)], ({ offerId }) =>
    offerId === "OVEN" ? fail : lane.connection.call,
  );
  expect([paused, await lane.shown("PAN")]).toEqual([["PAN"], 0]);
});

test.each(["api", "feed"])(
  "by %s, the seller's original price stays, or comes back when it can",
  async (via) => {
    const feed = via === "feed" ? await feedDesk() : undefined;
    const lane = feed ?? (await adDesk());
    async function originalAfter(price: Price): Promise<number | undefined> {
      await feed?.import({ offerId: "PAN", price });
      expect(await (feed?.settlePrice ?? lane.setPrice)("PAN", price)).toEqual({ status: "confirmed" });
      const { priceMinor, originalPriceMinor } = await lane.ad("PAN");
      expect(priceMinor).toBe(price.priceMinor);
      return originalPriceMinor;
    }
    await lane.edit("PAN", { originalPriceMinor: 1500_00 });
    expect(await originalAfter(eur(1200_00))).toBe(1500_00);
    expect(await originalAfter(eur(1000_00, 1200_00))).toBe(1200_00);
    expect(await originalAfter(eur(1200_00))).toBe(1500_00);
    expect(await originalAfter(eur(1600_00))).toBeUndefined();
    expect(await originalAfter(eur(1400_00))).toBe(1500_00);
  },
);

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
  const desk = await feedDesk();
  const [pan, oven] = [await desk.ad("PAN"), await desk.ad("OVEN")];
  const fields = fieldsOf({ title: "Nieuwe titel", description: "" });
  await desk.import({ offerId: "PAN", quantity: 3, price: eur(1200_00), fields });

  expect(await desk.ad("OVEN")).toMatchObject({ quantity: 1, ad: oven.ad });
  expect((await desk.ad("PAN")).ad).toMatchObject({
    ...pan.ad,
    ...budgets("10000000", "50000000"),
    title: "Nieuwe titel",
    price: { priceType: "FIXED_PRICE", amountCents: 1200_00 },
  });
  expect(await desk.settleContent("PAN", fields)).toEqual({ status: "confirmed" });
});

test("an offer with no stock figure keeps its status, and a suspended ad stays suspended", async () => {
  const desk = await feedDesk();
  await desk.list({ sku: "OFF", quantity: 0 }, { sku: "BANNED", quantity: 1, hold: "SUSPENDED_BY_CS" });
  await desk.import(...["PAN", "OFF"].map((offerId) => ({ offerId, price: eur(5_00) })), {
    offerId: "BANNED",
    quantity: 1,
  });
  expect(await Promise.all(["PAN", "OFF", "BANNED"].map(desk.ad))).toMatchObject([
    { status: "ACTIVE", priceMinor: 5_00 },
    { status: "PAUSED", priceMinor: 5_00 },
    { status: "SUSPENDED_BY_CS" },
  ]);
});

test.each([
  ["text that a feed cannot hold", { title: "C:\\new" }],
  ["another category", { title: "Nieuwe titel", category: "502" }],
])("content with %s stays out, and the row's price and another's sell-out go", async (_name, fields) => {
  const desk = await feedDesk();
  const { title } = await desk.ad("OVEN");
  await desk.import({ offerId: "OVEN", quantity: 1, price: eur(5_00), fields }, SOLD_OUT);
  expect(await desk.ad("OVEN")).toMatchObject({ quantity: 1, priceMinor: 5_00, title });
  expect(await desk.shown("PAN")).toBe(0);
});

test("content that its ad cannot take, or that is too little for a new ad, is rejected before any import", async () => {
  const desk = await feedDesk();
  expect([
    await desk.settleContent("PAN", { category: "502" }),
    await desk.settleContent("OVEN", { title: "x".repeat(61) }),
    await desk.settleContent("NEW", fieldsOf()),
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
    const desk = await feedDesk();
    const [odd] = await desk.list({ sku: "ODD", quantity: 1, ...traits });
    const { offerId = "" } = odd!.ids;
    const { text, gaps } = await desk.feed.render([SOLD_OUT]);
    expect(text).toBeNull();
    expect(gaps.filter(({ withholds }) => withholds)).toMatchObject([
      { offerId, message: expect.stringContaining(words) },
    ]);

    const { ad } = await desk.ad("ODD");
    await desk.import(SOLD_OUT, { offerId, quantity: 0 });
    expect(await desk.ad("ODD")).toEqual(expect.objectContaining({ status: "PAUSED", ad }));
    await desk.import({ offerId: "PAN", quantity: 1 }, { offerId, quantity: 1 });
    expect([await desk.shown("PAN"), await desk.shown("ODD")]).toEqual([1, 0]);
  });
});

test("an ad that cannot be read, or a list that is cut short, gives no file", async () => {
  const desk = await feedDesk();
  desk.distort('"bidMicros":"50000"', '"bidMicros":{}');
  expect(await desk.feed.render([SOLD_OUT])).toMatchObject({
    text: null,
    gaps: expect.arrayContaining([
      expect.objectContaining({ offerId: "OVEN", code: "unreadable-ad", withholds: true }),
    ]),
  });
  desk.distort(/^\{"ads":.*/g, "{}");
  await expect(desk.feed.render([SOLD_OUT])).rejects.toMatchObject({ code: "incomplete-list" });
});

test("a sell-out goes by a call once, and is then confirmed without an import", async () => {
  const desk = await feedDesk();
  expect(await desk.settleStock("PAN", 0)).toBeUndefined();
  const takeOffSale = () =>
    desk.feed.takeOffSale([stock("GONE", 0), stock("PAN", 0)], () => desk.connection.call);
  expect([await takeOffSale(), await takeOffSale()]).toEqual([["PAN"], []]);
  expect([await desk.shown("PAN"), await desk.shown("OVEN")]).toEqual([0, 1]);
  expect(await desk.settleStock("PAN", 0)).toEqual({ status: "confirmed" });
});

test("one ad's failing call does not keep the next on sale", async () => {
  const desk = await feedDesk();
  const fail = () => Promise.reject(new VendorError("unknown", "1000", "Internal error"));
  const paused = await desk.feed.takeOffSale([stock("OVEN", 0), stock("PAN", 0)], ({ offerId }) =>
    offerId === "OVEN" ? fail : desk.connection.call,
  );
  expect([paused, await desk.shown("PAN")]).toEqual([["PAN"], 0]);
});

test.each(["api", "feed"])(
  "by %s, the seller's original price stays, or comes back when it can",
  async (via) => {
    const feed = via === "feed" ? await feedDesk() : undefined;
    const desk = feed ?? (await adDesk());
    async function originalAfter(price: Price): Promise<number | undefined> {
      await feed?.import({ offerId: "PAN", price });
      expect(await (feed?.settlePrice ?? desk.setPrice)("PAN", price)).toEqual({ status: "confirmed" });
      const { priceMinor, originalPriceMinor } = await desk.ad("PAN");
      expect(priceMinor).toBe(price.priceMinor);
      return originalPriceMinor;
    }
    await desk.edit("PAN", { originalPriceMinor: 1500_00 });
    expect(await originalAfter(eur(1200_00))).toBe(1500_00);
    expect(await originalAfter(eur(1000_00, 1200_00))).toBe(1200_00);
    expect(await originalAfter(eur(1200_00))).toBe(1500_00);
    expect(await originalAfter(eur(1600_00))).toBeUndefined();
    expect(await originalAfter(eur(1400_00))).toBe(1500_00);
  },
);

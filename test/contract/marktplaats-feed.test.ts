import { marktplaats } from "@shelfsync/marktplaats";
import type { FeedOffer } from "@shelfsync/ports";

import { adDesk, AWKWARD, eur, feedDesk, fieldsOf, priced, PUBLISHABLE } from "./support/marktplaats";
import { MINUTE_MS, skus } from "./support/shop";

const CONFIRMED = { status: "confirmed" };
const PENDING = { status: "pending", ticket: "feed" };
const FIELDS = fieldsOf(PUBLISHABLE);

const row = (offerId: string, parts: Partial<FeedOffer> = {}): FeedOffer => ({
  offerId,
  quantity: 1,
  price: eur(1299_00),
  fields: FIELDS,
  ...parts,
});

test("an account has either calls or a feed, whose address is set only when it differs", async () => {
  const desk = await feedDesk();
  await desk.feed.announce(desk.url, desk.connection.call);
  expect(await desk.changes()).toHaveLength(1);
  await desk.feed.announce(`${desk.url}2`, desk.connection.call);
  expect(await desk.changes()).toHaveLength(2);
  await expect(desk.feed.announce(desk.url.padEnd(513, "x"), desk.connection.call)).rejects.toMatchObject({
    code: "invalid-feed-url",
  });

  const { clientId = "", clientSecret = "", refreshToken = "" } = desk.account.credentials;
  const byCalls = { ...desk.connection, credentials: { clientId, clientSecret, refreshToken } };
  expect(marktplaats.offerFeed(byCalls)).toBeUndefined();
  await expect(marktplaats.directory(byCalls).identify(desk.now())).rejects.toMatchObject({
    code: "feed-enabled",
  });
  await desk.identify();
  await desk.control("PATCH", "accounts/shop", { behaviour: { feedAccess: false } });
  await expect(desk.identify()).rejects.toMatchObject({ kind: "account", code: "no-feed-access" });
});

test("the writers make no request, and reject what a row cannot hold", async () => {
  const desk = await adDesk({ via: "feed" });
  expect([
    await desk.setStock("PAN", 0),
    await desk.setPrice("PAN", eur(5)),
    await desk.setContent("PAN", FIELDS),
  ]).toEqual([PENDING, PENDING, PENDING]);
  expect([
    await desk.setStock("ad:12", 0),
    await desk.setPrice("PAN", eur(0)),
    await desk.setContent("PAN", { ...FIELDS, title: "C:\\new" }),
  ]).toMatchObject(
    ["no-vendor-id", "invalid-price", "not-in-feed"].map((code) => ({
      status: "rejected",
      code,
    })),
  );
  expect(await desk.calls()).toEqual([]);
});

test.each(["text", "list"])(
  "a published offer arrives whole with the next import (quoted attributes as %s)",
  async (quotedAttributes) => {
    const desk = await feedDesk({ quotedAttributes });
    const { offerId } = await desk.publish("pot 1", AWKWARD);
    const [fields, price] = [fieldsOf(AWKWARD), eur(44_95, 49_95)];
    const settleAll = async () => [
      await desk.settleStock(offerId, 1),
      await desk.settlePrice(offerId, price),
      await desk.settleContent(offerId, fields),
    ];
    expect(await settleAll()).toEqual([undefined, undefined, undefined]);

    expect(await desk.import(row(offerId, { price, fields }))).toMatchObject({
      status: "DONE",
      recordsFailed: 0,
    });
    expect(await settleAll()).toEqual([CONFIRMED, CONFIRMED, CONFIRMED]);
    expect(await desk.liveContent(offerId, fields)).toEqual({
      ...fields,
      postcode: undefined,
      campaignId: undefined,
    });
    expect(await desk.ad(offerId)).toMatchObject({ quantity: 1, priceMinor: 44_95, title: AWKWARD.title });
    expect(await desk.offers()).toContainEqual({
      offerId,
      sellerSku: "pot 1",
      priceTarget: offerId,
      title: expect.any(String),
    });
    expect((await desk.changes()).map((call) => call.path)).toEqual(["/api/sellside/feed/config"]);
  },
);

test("only an import that came after a value is blamed for it, without giving the address away", async () => {
  const desk = await feedDesk();
  await desk.import();
  await desk.setStock("PAN", 0);
  expect([await desk.settleStock("PAN", 0), await desk.settleStock("PAN", 0)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await desk.calls("/ad")).toHaveLength(1);
  await desk.import();
  expect(await desk.settleStock("PAN", 0)).toEqual({
    status: "rejected",
    code: "REJECTED",
    message: expect.stringMatching(/HTTP 503 for: \[address\]$/),
  });

  await desk.setStock("PAN", 0);
  expect(await desk.settleStock("PAN", 0)).toBeUndefined();
  await desk.import(row("PAN", { quantity: 0 }));
  expect(await desk.settleStock("PAN", 0)).toEqual(CONFIRMED);
});

test.each(["kept", "paused"])(
  "of 101 failed rows, the one that no sample names is not confirmed (ads %s)",
  async (failedRows) => {
    const desk = await feedDesk({ failedRows });
    await desk.list(...skus(101).map((sku) => ({ sku, quantity: 1 })));
    const writes = [...skus(101), "PAN"].map((sku) => priced(sku, eur(5)));
    const { tickets } = marktplaats.priceWriter(desk.connection);
    expect(await tickets!.settle("feed", writes)).toEqual(new Map());

    const fields = { ...FIELDS, title: "x".repeat(61) };
    await desk.import(
      ...skus(101).map((sku) => row(sku, { price: eur(5), fields })),
      row("PAN", { price: eur(5) }),
    );
    const verdicts = await tickets!.settle("feed", writes);
    const message = expect.stringContaining("field 'title' is too long");
    expect(["S0", "S100", "PAN"].map((sku) => verdicts.get(sku))).toMatchObject([
      { status: "rejected", message },
      { status: "deferred", message },
      CONFIRMED,
    ]);
    expect(await desk.shown("S0")).toBe(failedRows === "kept" ? 1 : 0);
  },
);

test.each([
  ["reapplied", CONFIRMED, 0],
  ["skipped", { status: "deferred", code: "not-imported" }, 1],
])(
  "a portal edit under an unchanged row that is %s gets a true verdict",
  async (unchangedRows, verdict, shown) => {
    const desk = await feedDesk({ unchangedRows });
    await desk.import(row("PAN", { quantity: 0 }));
    await desk.edit("PAN", { quantity: 1 });
    expect(await desk.settleStock("PAN", 0)).toBeUndefined();
    await desk.import(row("PAN", { quantity: 0 }));
    expect(await desk.settleStock("PAN", 0)).toMatchObject(verdict);
    expect(await desk.shown("PAN")).toBe(shown);
  },
);

test("nothing is settled while an import with an older value is under way", async () => {
  const desk = await feedDesk();
  await desk.control("PATCH", "accounts/shop", { applyDelayMs: MINUTE_MS });
  expect(await desk.import(row("PAN", { quantity: 0 }))).toMatchObject({ status: "PENDING" });
  expect(await desk.settleStock("PAN", 1)).toBeUndefined();
  desk.pass(MINUTE_MS);
  expect([await desk.settleStock("PAN", 1), await desk.settleStock("OVEN", 1)]).toEqual([
    undefined,
    CONFIRMED,
  ]);
});

test.each([
  ["a status that we do not know", '"status":"DONE"', '"status":"PARTIAL"', "PARTIAL"],
  ["no status", '"status":"DONE",', "", "unreadable-import"],
  ["an ad in a status that we do not know", '"status":"PAUSED"', '"status":"RESTING"', "RESTING"],
  ["an ad with no status", '"status":"PAUSED",', "", "unreadable-ad"],
])("an import with %s confirms nothing, and a person sees it at once", async (_name, from, to, code) => {
  const desk = await feedDesk();
  await desk.import(row("PAN", { quantity: 0 }));
  desk.distort(from, to);
  expect(await desk.settleStock("PAN", 0)).toMatchObject({ status: "deferred", code, overdueAfterMs: 0 });
});

test("an odd error does not hide the others of an import with a 19-digit id", async () => {
  const desk = await feedDesk({ largeIds: true });
  await desk.import(row("PAN"));
  expect(await desk.settleStock("PAN", 0)).toBeUndefined();
  await desk.import(row("PAN", { quantity: 0, fields: { ...FIELDS, title: "x".repeat(61) } }));
  desk.distort('"errors":{', '"errors":{"odd":7,');
  expect(await desk.settleStock("PAN", 0)).toMatchObject({
    code: "row-failed",
    message: expect.stringMatching(/^Import \d{19}: field 'title' is too long/),
  });
});

test("a photo that Marktplaats cannot download is missing from a read, and a person is told", async () => {
  const desk = await feedDesk();
  const photos = ["https://shop.example/a.jpg", "https://shop.invalid/b,c.jpg"];
  const fields = fieldsOf({ ...PUBLISHABLE, photos });
  await desk.import(row("PAN", { fields }));
  desk.pass(MINUTE_MS);
  expect(await desk.liveContent("PAN", fields)).toMatchObject({ photos: photos[0] });
  expect(await desk.settleContent("PAN", fields)).toMatchObject({
    status: "deferred",
    overdueAfterMs: 0,
    code: "ERROR",
    message: expect.stringContaining("photo 2"),
  });
});

test("a crossed-out price counts as ignored only after an import that had it", async () => {
  const desk = await feedDesk({ discounts: false });
  const price = eur(1299_00, 1500_00);
  expect(await desk.settlePrice("PAN", price)).toBeUndefined();
  await desk.import(row("PAN", { price }));
  expect(await desk.settlePrice("PAN", price)).toEqual({ ...CONFIRMED, code: "original-price-ignored" });
});

test("a title that would fail its row is rejected before any import", async () => {
  const desk = await feedDesk();
  const fields = { ...FIELDS, title: "x".repeat(61) };
  const rejected = { status: "rejected", code: "title-length" };
  expect(await desk.setContent("PAN", fields)).toEqual(PENDING);
  expect(await desk.settleContent("PAN", fields)).toMatchObject(rejected);
  expect(await desk.setContent("OVEN", fields)).toMatchObject(rejected);
});

import { marktplaats } from "@shelfsync/marktplaats";
import type { FeedOffer } from "@shelfsync/ports";

import { adDesk, AWKWARD, eur, feedDesk, fieldsOf, priced, PUBLISHABLE } from "./support/marktplaats";
import { skus } from "./support/shop";
import { MINUTE_MS } from "./support/time";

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
  const lane = await feedDesk();
  await lane.feed.announce(lane.url, lane.connection.call);
  expect(await lane.changes()).toHaveLength(1);
  await lane.feed.announce(`${lane.url}2`, lane.connection.call);
  expect(await lane.changes()).toHaveLength(2);
  await expect(lane.feed.announce(lane.url.padEnd(513, "x"), lane.connection.call)).rejects.toMatchObject({
    code: "invalid-feed-url",
  });

  const { clientId = "", clientSecret = "", refreshToken = "" } = lane.account.credentials;
  const byCalls = { ...lane.connection, credentials: { clientId, clientSecret, refreshToken } };
  expect(marktplaats.offerFeed(byCalls)).toBeUndefined();
  await expect(marktplaats.directory(byCalls).identify(lane.now())).rejects.toMatchObject({
    code: "feed-enabled",
  });
  await lane.identify();
  await lane.control("PATCH", "accounts/shop", { behaviour: { feedAccess: false } });
  await expect(lane.identify()).rejects.toMatchObject({ kind: "account", code: "no-feed-access" });
});

test("the writers make no request, and reject what a row cannot hold", async () => {
  const lane = await adDesk({ via: "feed" });
  expect([
    await lane.setStock("PAN", 0),
    await lane.setPrice("PAN", eur(5)),
    await lane.setContent("PAN", FIELDS),
  ]).toEqual([PENDING, PENDING, PENDING]);
  expect([
    await lane.setStock("ad:12", 0),
    await lane.setPrice("PAN", eur(0)),
    await lane.setContent("PAN", { ...FIELDS, title: "C:\\new" }),
  ]).toMatchObject(
    ["no-vendor-id", "invalid-price", "not-in-feed"].map((code) => ({
      status: "rejected",
      code,
    })),
  );
  expect(await lane.calls()).toEqual([]);
});

test.each(["text", "list"])(
  "a published offer arrives whole with the next import (quoted attributes as %s)",
  async (quotedAttributes) => {
    const lane = await feedDesk({ quotedAttributes });
    const { offerId } = await lane.publish("pot 1", AWKWARD);
    const [fields, price] = [fieldsOf(AWKWARD), eur(44_95, 49_95)];
    const settleAll = async () => [
      await lane.settleStock(offerId, 1),
      await lane.settlePrice(offerId, price),
      await lane.settleContent(offerId, fields),
    ];
    expect(await settleAll()).toEqual([undefined, undefined, undefined]);

    expect(await lane.import(row(offerId, { price, fields }))).toMatchObject({
      status: "DONE",
      recordsFailed: 0,
    });
    expect(await settleAll()).toEqual([CONFIRMED, CONFIRMED, CONFIRMED]);
    expect(await lane.liveContent(offerId, fields)).toEqual({
      ...fields,
      postcode: undefined,
      campaignId: undefined,
    });
    expect(await lane.ad(offerId)).toMatchObject({ quantity: 1, priceMinor: 44_95, title: AWKWARD.title });
    expect(await lane.offers()).toContainEqual({
      offerId,
      sellerSku: "pot 1",
      priceTarget: offerId,
      title: expect.any(String),
    });
    expect((await lane.changes()).map((call) => call.path)).toEqual(["/api/sellside/feed/config"]);
  },
);

test("only an import that came after a value is blamed for it, without giving the address away", async () => {
  const lane = await feedDesk();
  await lane.import();
  await lane.setStock("PAN", 0);
  expect([await lane.settleStock("PAN", 0), await lane.settleStock("PAN", 0)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await lane.calls("/ad")).toHaveLength(1);
  await lane.import();
  expect(await lane.settleStock("PAN", 0)).toEqual({
    status: "rejected",
    code: "REJECTED",
    message: expect.stringMatching(/HTTP 503 for: \[address\]$/),
  });

  await lane.setStock("PAN", 0);
  expect(await lane.settleStock("PAN", 0)).toBeUndefined();
  await lane.import(row("PAN", { quantity: 0 }));
  expect(await lane.settleStock("PAN", 0)).toEqual(CONFIRMED);
});

test.each(["kept", "paused"])(
  "of 101 failed rows, the one that no sample names is not confirmed (ads %s)",
  async (failedRows) => {
    const lane = await feedDesk({ failedRows });
    await lane.list(...skus(101).map((sku) => ({ sku, quantity: 1 })));
    const writes = [...skus(101), "PAN"].map((sku) => priced(sku, eur(5)));
    const { tickets } = marktplaats.priceWriter(lane.connection);
    expect(await tickets!.settle("feed", writes)).toEqual(new Map());

    const fields = { ...FIELDS, title: "x".repeat(61) };
    await lane.import(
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
    expect(await lane.shown("S0")).toBe(failedRows === "kept" ? 1 : 0);
  },
);

test.each([
  ["reapplied", CONFIRMED, 0],
  ["skipped", { status: "deferred", code: "not-imported" }, 1],
])(
  "a portal edit under an unchanged row that is %s gets a true verdict",
  async (unchangedRows, verdict, shown) => {
    const lane = await feedDesk({ unchangedRows });
    await lane.import(row("PAN", { quantity: 0 }));
    await lane.edit("PAN", { quantity: 1 });
    expect(await lane.settleStock("PAN", 0)).toBeUndefined();
    await lane.import(row("PAN", { quantity: 0 }));
    expect(await lane.settleStock("PAN", 0)).toMatchObject(verdict);
    expect(await lane.shown("PAN")).toBe(shown);
  },
);

test("nothing is settled while an import with an older value is under way", async () => {
  const lane = await feedDesk();
  await lane.control("PATCH", "accounts/shop", { applyDelayMs: MINUTE_MS });
  expect(await lane.import(row("PAN", { quantity: 0 }))).toMatchObject({ status: "PENDING" });
  expect(await lane.settleStock("PAN", 1)).toBeUndefined();
  lane.pass(MINUTE_MS);
  expect([await lane.settleStock("PAN", 1), await lane.settleStock("OVEN", 1)]).toEqual([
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
  const lane = await feedDesk();
  await lane.import(row("PAN", { quantity: 0 }));
  lane.distort(from, to);
  expect(await lane.settleStock("PAN", 0)).toMatchObject({ status: "deferred", code, overdueAfterMs: 0 });
});

test("an odd error does not hide the others of an import with a 19-digit id", async () => {
  const lane = await feedDesk({ largeIds: true });
  await lane.import(row("PAN"));
  expect(await lane.settleStock("PAN", 0)).toBeUndefined();
  await lane.import(row("PAN", { quantity: 0, fields: { ...FIELDS, title: "x".repeat(61) } }));
  lane.distort('"errors":{', '"errors":{"odd":7,');
  expect(await lane.settleStock("PAN", 0)).toMatchObject({
    code: "row-failed",
    message: expect.stringMatching(/^Import \d{19}: field 'title' is too long/),
  });
});

test("a photo that Marktplaats cannot download is missing from a read, and a person is told", async () => {
  const lane = await feedDesk();
  const photos = ["https://shop.example/a.jpg", "https://shop.invalid/b,c.jpg"];
  const fields = fieldsOf({ ...PUBLISHABLE, photos });
  await lane.import(row("PAN", { fields }));
  lane.pass(MINUTE_MS);
  expect(await lane.liveContent("PAN", fields)).toMatchObject({ photos: photos[0] });
  expect(await lane.settleContent("PAN", fields)).toMatchObject({
    status: "deferred",
    overdueAfterMs: 0,
    code: "ERROR",
    message: expect.stringContaining("photo 2"),
  });
});

test("a crossed-out price counts as ignored only after an import that had it", async () => {
  const lane = await feedDesk({ discounts: false });
  const price = eur(1299_00, 1500_00);
  expect(await lane.settlePrice("PAN", price)).toBeUndefined();
  await lane.import(row("PAN", { price }));
  expect(await lane.settlePrice("PAN", price)).toEqual({ ...CONFIRMED, code: "original-price-ignored" });
});

test("a title that would fail its row is rejected before any import", async () => {
  const lane = await feedDesk();
  const fields = { ...FIELDS, title: "x".repeat(61) };
  const rejected = { status: "rejected", code: "title-length" };
  expect(await lane.setContent("PAN", fields)).toEqual(PENDING);
  expect(await lane.settleContent("PAN", fields)).toMatchObject(rejected);
  expect(await lane.setContent("OVEN", fields)).toMatchObject(rejected);
});

import { marktplaats } from "@shelfsync/marktplaats";
import type { AnyVerdict, Connection } from "@shelfsync/ports";

import { generatedReplyTests, type Outcome, type ReplyCase } from "./generated";
import { eur, feedServer, fieldsOf, priced, PUBLISHABLE, stock } from "./support/marktplaats";
import { type Shop, skus } from "./support/shop";

/** More than are asked for one by one. */
const SKUS = skus(6);

type Run = (connection: Connection, now: Date) => Promise<Outcome>;

const listAds = (shop: Shop) => shop.list(...SKUS.map((sku) => ({ sku, quantity: 1, priceMinor: 1299_00 })));

const withAds = (run: Run) => async (shop: Shop) => {
  await listAds(shop);
  return run;
};

const confirmedIn = (verdicts: ReadonlyMap<string, AnyVerdict>): Outcome => ({
  confirmed: [...verdicts].filter(([, { status }]) => status === "confirmed").map(([target]) => target),
});

const readStock =
  (offerIds: string[]): Run =>
  async (connection) => {
    const live = await marktplaats.stockReader(connection).read(offerIds.map((offerId) => stock(offerId, 0)));
    return { found: [...live].filter(([, { quantity }]) => quantity === 1).map(([target]) => target) };
  };

const setPrice: Run = async (connection) =>
  confirmedIn(await marktplaats.priceWriter(connection).write([priced("S0", eur(1234_56))], connection.call));

const identify: Run = async (connection, now) => ({
  found: [(await marktplaats.directory(connection).identify(now)).sellerId],
});

/** A pause whose row has failed in the newest of two imports. */
const failedImport: Pick<ReplyCase, "behaviour" | "arrange"> = {
  behaviour: { via: "feed" },
  async arrange(shop) {
    await listAds(shop);
    const { file, url } = await feedServer();
    const feed = marktplaats.offerFeed(shop.connection)!;
    await feed.announce(url, shop.connection.call);
    const fields = fieldsOf({ ...PUBLISHABLE, title: "x".repeat(61) });
    file.text = (await feed.render([{ offerId: "S0", quantity: 0, price: eur(5), fields }])).text!;
    const settle = (connection: Connection) =>
      marktplaats.stockWriter(connection).tickets!.settle("feed", [stock("S0", 0)]);
    await settle(shop.connection);
    await shop.control("POST", "accounts/shop/actions/import");
    return async (connection) => confirmedIn(await settle({ ...connection, cache: shop.connection.cache }));
  },
};

generatedReplyTests(
  "marktplaats",
  marktplaats,
  [
    { call: "GET /user", mayFail: "A seller without an id cannot be connected", arrange: withAds(identify) },
    {
      call: "GET /feed/config",
      mayFail: "An enabled feed refuses an account by calls",
      arrange: withAds(identify),
    },
    {
      call: "GET /ad",
      name: "for offers",
      items: "ads",
      arrange: withAds(async (connection) => {
        const found: string[] = [];
        for await (const offers of marktplaats.directory(connection).offers())
          found.push(...offers.map(({ offerId }) => offerId));
        return { found };
      }),
    },
    { call: "GET /ad", name: "for stock", items: "ads", arrange: withAds(readStock(SKUS)) },
    {
      call: "GET /ad",
      name: "for prices",
      items: "ads",
      arrange: withAds(async (connection) => ({
        found: [...(await marktplaats.priceReader(connection).read(SKUS)).keys()],
      })),
    },
    {
      call: "GET /ad",
      name: "for content",
      items: "ads",
      arrange: withAds(async (connection) => {
        const listings = SKUS.map((target) => ({ target, fields: fieldsOf(PUBLISHABLE) }));
        return { found: [...(await marktplaats.contentReader(connection).read(listings)).keys()] };
      }),
    },
    { call: "GET /campaigns", items: "campaigns", arrange: withAds(readStock(["S0"])) },
    { call: "GET /ad/byVendor/{vendorId}", arrange: withAds(readStock(["S0"])) },
    {
      call: "GET /ad/{adId}",
      async arrange(shop) {
        const [ad] = await shop.list({ sku: "HAND", quantity: 1, vendorId: null });
        return readStock([ad!.ids.offerId!]);
      },
    },
    { call: "PUT /ad/{adId}", arrange: withAds(setPrice) },
    {
      call: "PUT /ad/{id}/status/{status}",
      behaviour: { statusReply: "empty" },
      async arrange(shop) {
        await listAds(shop);
        await shop.fault("ignore", { method: "PUT" });
        return async (connection) =>
          confirmedIn(await marktplaats.stockWriter(connection).write([stock("S0", 0)], connection.call));
      },
    },
    {
      call: "GET /category/{id}",
      arrange: withAds(async (connection) => {
        const write = { target: "S0", fields: { category: "501", title: "Pan" } };
        return confirmedIn(await marktplaats.contentWriter(connection).tickets!.settle("feed", [write]));
      }),
      behaviour: { via: "feed" },
    },
    { call: "GET /feed/import", ...failedImport },
    { call: "GET /feed/import/{id}/detail", ...failedImport },
  ],
  { "POST /oauth/token": "A grant has one token that we cannot do without, and no list." },
);

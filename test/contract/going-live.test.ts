// Going live, mirrored, with a catalog that equals the live offers, changes nothing that a buyer or the seller can see.
// Values are written, although a lane would skip many as already shown.
import { amazon } from "@shelfsync/amazon";
import { bol } from "@shelfsync/bol";
import { sparesWrite } from "@shelfsync/domain";
import { marktplaats } from "@shelfsync/marktplaats";
import { ozon } from "@shelfsync/ozon";
import type {
  AnyVerdict,
  FeedOffer,
  HasContent,
  HasFeed,
  HasPrices,
  HasStock,
  Write,
  Writer,
} from "@shelfsync/ports";
import { wildberries } from "@shelfsync/wildberries";
import { yandexMarket } from "@shelfsync/yandex-market";
import fc from "fast-check";

import type { Wire } from "./sandbox-harness";
import { content, feedServer } from "./support/marktplaats";
import {
  amazonOffers,
  bolOffers,
  marktplaatsOffers,
  ozonOffers,
  type SellerOffer,
  wildberriesOffers,
  yandexMarketOffers,
} from "./support/seller-offers";
import { type Shop, shopOn } from "./support/shop";
import { MINUTE_MS } from "./support/time";

type Client = HasStock & HasPrices & Partial<HasContent & HasFeed>;

const OFFERS = 30;

/** Does a lane's work until each write has a verdict that lasts. */
async function deliver<W extends Write>(shop: Shop, writer: Writer<W>, writes: W[]): Promise<AnyVerdict[]> {
  const verdicts = new Map<string, AnyVerdict>();
  for (let waiting = writes; waiting.length > 0;) {
    const batch = writer.pick(waiting.slice(0, writer.maxItems));
    for (const entry of await writer.write(batch, shop.connection.call)) verdicts.set(...entry);
    waiting = waiting.filter((write) => !batch.includes(write));
  }
  for (let polls = 0; polls < 4; polls += 1) {
    shop.pass(MINUTE_MS);
    const byTicket = Map.groupBy(
      writes,
      ({ target }) => (verdicts.get(target) as { ticket?: string }).ticket,
    );
    for (const [ticket, open] of byTicket)
      if (ticket) for (const entry of await writer.tickets!.settle(ticket, open)) verdicts.set(...entry);
  }
  return [...verdicts.values()];
}

/** Without what only tells two spellings of the same apart. */
function visible(offer: Wire, sellerId: string): unknown {
  // A feed spells a backslash as an entity.
  const seen = JSON.parse(JSON.stringify(offer).replaceAll("&#92;", "\\\\"));
  // An upload names its product by this attribute, and an ad that names no campaign is in the default one.
  seen.attributes = seen.attributes?.filter(({ id }: Wire) => id !== "EAN");
  if (seen.ad) seen.ad.campaignId ??= Number(sellerId);
  for (const { attributes } of Object.values<Wire>(seen.stores ?? {})) {
    // Amazon's portal sets the quantity without leaving a copy here. The offer's own `quantity` is compared.
    for (const channel of attributes.fulfillment_availability)
      if (channel.fulfillment_channel_code === "DEFAULT") delete channel.quantity;
  }
  return seen;
}

test.each<[string, object, Client, fc.Arbitrary<SellerOffer>]>([
  ["ozon", {}, ozon, ozonOffers],
  ["wildberries", { omittedDiscount: "cleared" }, wildberries, wildberriesOffers],
  ["yandex-market", {}, yandexMarket, yandexMarketOffers],
  ["bol", {}, bol, bolOffers],
  ["amazon", { stores: ["BE", "NL"], replaceDropsOthers: true }, amazon, amazonOffers],
  ["marktplaats", { via: "api" }, marktplaats, marktplaatsOffers("api")],
  ["marktplaats", { via: "feed", quotedAttributes: "list" }, marktplaats, marktplaatsOffers("feed")],
])("going live on %s %j changes nothing", async (marketplace, behaviour, client, arbitrary) => {
  const shop = await shopOn(marketplace, behaviour);
  const { connection } = shop;
  const samples = await fc.sample(fc.tuple(arbitrary, fc.constantFrom(0, 1, 7, 40)), {
    seed: 1097,
    numRuns: OFFERS,
  });
  const listed: Wire[] = await shop.list(
    ...samples.map(([{ traits }, quantity], index) => ({ sku: `S${index}`, quantity, ...traits })),
  );
  shop.pass(10 * MINUTE_MS);
  const look = async () =>
    (await shop.control<Wire[]>("GET", "offers?account=shop")).map((offer) =>
      visible(offer, shop.account.sellerId),
    );
  const before = await look();

  // The catalog does not know every fifth offer.
  const catalog = listed.flatMap(({ sku, ids, buyerPriceMinor, priceMinor }, index) => {
    const [offer, quantity] = samples[index]!;
    const asked = {
      priceMinor: buyerPriceMinor ?? priceMinor,
      crossedOutMinor: null,
      currency: client.renderContent ? "EUR" : "RUB",
    };
    const rendered = client.renderContent?.(content({ title: "", description: "", ...offer.content }));
    if (rendered && "problem" in rendered) throw new Error(rendered.problem.message);
    const stock = shop.write(sku, quantity);
    const price = {
      ...client.priceRules.round(asked),
      unroundedMinor: asked.priceMinor,
      previousMinor: asked.priceMinor,
    };
    const priceTarget = String(ids.nmId ?? ids.offerId);
    return index % 5 === 4 ? [] : { ...stock, stock, price, priceTarget, fields: rendered?.fields ?? {} };
  });

  const feed = client.offerFeed?.(connection);
  if (feed) {
    const { file, url } = await feedServer();
    await feed.announce(url, connection.call);
    file.text = (await feed.render(catalog satisfies FeedOffer[])).text!;
    expect(await shop.control("POST", "accounts/shop/actions/import")).toMatchObject({
      status: "DONE",
      recordsFailed: 0,
    });
  }
  const allPrices = catalog.map(({ price, priceTarget, quantity }) => ({
    ...price,
    target: priceTarget,
    stock: quantity,
  }));
  const shown = await client.priceReader(connection).read(allPrices.map(({ target }) => target));
  expect(allPrices.filter((price) => !sparesWrite(shown.get(price.target)!, price, null))).toEqual([]);
  // Under a sale price the catalog has that and not the regular one, so only the skipping keeps the regular one.
  const prices = allPrices.filter(({ target }) => !shown.get(target)?.extras?.saleMinor);
  const contents = catalog.flatMap(({ offerId, fields, quantity }) =>
    Object.keys(fields).length > 0 ? { target: offerId, fields, stock: quantity } : [],
  );
  const verdicts = [
    ...(await deliver(
      shop,
      client.stockWriter(connection),
      catalog.map(({ stock }) => stock),
    )),
    ...(await deliver(shop, client.priceWriter(connection), prices)),
    ...(client.contentWriter ? await deliver(shop, client.contentWriter(connection), contents) : []),
  ];

  expect(await look()).toEqual(before);
  expect(
    verdicts.map(({ status, code }) => (status === "confirmed" ? status : `${status}: ${code}`)),
  ).toEqual(Array(catalog.length + prices.length + contents.length).fill("confirmed"));
});

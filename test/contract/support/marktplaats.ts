// Does the lanes' work on a Marktplaats account with two running ads, OVEN and PAN, at 1,299 euros.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { marktplaats } from "@shelfsync/marktplaats";
import type {
  Connection,
  Content,
  FeedOffer,
  Fields,
  Offer,
  Price,
  StockWrite,
  Write,
  Writer,
} from "@shelfsync/ports";

import type { Wire } from "../sandbox-harness";
import { NO_CONTENT } from "./content";
import { shopOn } from "./shop";

export const eur = (priceMinor: number, crossedOutMinor: number | null = null): Price => ({
  priceMinor,
  crossedOutMinor,
  currency: "EUR",
});

export const content = (parts: Partial<Content> = {}): Content => ({
  ...NO_CONTENT,
  title: "Pan RVS 4L",
  description: "Een pan.",
  ...parts,
});

export const TERMS = { postcode: "1097DN", cpcCents: "5", totalBudgetCents: "5000" };
export const PUBLISHABLE = content({ category: "501", terms: TERMS });

/** Has every field, and the characters that HTML and TSV give a meaning. */
export const AWKWARD = content({
  title: '"Grote" pan 32" <RVS> & C:\\x 🍳',
  description: 'Regel 1\r\n<b>a</b> &amp; "b"\tC:\\new\\\n\n\nAlinea 2',
  brand: "Crème & Co",
  barcode: "0871234567890",
  lengthMm: 300,
  weightGrams: 1500,
  photos: [
    "https://shop.example/w_1,h_2/a.jpg",
    "https://shop.example/w_1,h_2/b.jpg",
    "https://shop.example/c",
  ],
  attributes: { Inhoud: ["4,5 L"], Kleur: ["rood", "wit"], Maat: ['32"'], "Schaal: cm": ["1:2"] },
  category: "501",
  terms: {
    ...TERMS,
    url: "https://shop.example/pan?a=1&b=2",
    displayUrl: "shop.example",
    sellerName: "Pannen & Zo",
    phoneNumber: "+31201234567",
    shipping: "695:1d",
    pickupLocation: "3541CB",
    cpcCents: "automatic",
    dailyBudgetCents: "2000",
    totalBudgetCents: "unlimited",
    campaignId: "77",
  },
});

export function fieldsOf(parts: Partial<Content> = {}): Fields {
  const rendered = marktplaats.renderContent(content(parts));
  if ("problem" in rendered) throw new Error(rendered.problem.message);
  return rendered.fields;
}

export const stock = (offerId: string, quantity: number): StockWrite => ({
  target: `${offerId}@default`,
  offerId,
  location: "default",
  quantity,
  urgent: quantity === 0,
});

export const priced = (target: string, price: Price, stock?: number) => ({
  ...price,
  target,
  stock,
  previousMinor: null,
});

export async function adDesk(behaviour = {}) {
  const shop = await shopOn("marktplaats", behaviour);
  let edit = (text: string): string => text;
  /** Why items were left out of lists, as the inbox would learn it. */
  const leftOut: string[] = [];
  const connection: Connection = {
    ...shop.connection,
    async call(request) {
      const reply = await shop.connection.call(request);
      return { ...reply, text: edit(reply.text), onParse: ({ problems }) => leftOut.push(...problems) };
    },
  };
  await shop.list(...["OVEN", "PAN"].map((sku) => ({ sku, quantity: 1, priceMinor: 1299_00 })));
  const put = async <W extends Write>(writer: Writer<W>, write: W) =>
    (await writer.write(writer.pick([write]), connection.call)).get(write.target);

  return {
    ...shop,
    connection,
    leftOut,
    /** Makes later replies odd in a way that the simulator's never are. */
    distort: (from: string | RegExp, to: string) => void (edit = (text) => text.replaceAll(from, to)),
    behave: (switches: object) => shop.control("PATCH", "accounts/shop", { behaviour: switches }),
    put,
    setStock: (offerId: string, quantity: number) =>
      put(marktplaats.stockWriter(connection), stock(offerId, quantity)),
    setPrice: (...write: Parameters<typeof priced>) =>
      put(marktplaats.priceWriter(connection), priced(...write)),
    setContent: (target: string, fields: Fields, stock?: number) =>
      put(marktplaats.contentWriter(connection), { target, fields, stock }),
    liveStock: async (offerId: string) =>
      (await marktplaats.stockReader(connection).read([stock(offerId, 0)])).get(`${offerId}@default`),
    livePrice: async (target: string) =>
      (await marktplaats.priceReader(connection).read([target])).get(target),
    liveContent: async (target: string, fields: Fields) =>
      (await marktplaats.contentReader(connection).read([{ target, fields }])).get(target),
    publish: (sku: string, what = PUBLISHABLE) =>
      marktplaats.publisher(connection).publish({ sku, content: what, price: eur(49_95) }, connection.call),
    identify: () => marktplaats.directory(connection).identify(shop.now()),
    async offers(): Promise<Offer[]> {
      const offers: Offer[] = [];
      for await (const page of marktplaats.directory(connection).offers()) offers.push(...page);
      return offers;
    },
    ad: async (sku: string): Promise<Wire> =>
      (await shop.control<Wire[]>("GET", `offers?sku=${encodeURIComponent(sku)}`))[0],
    edit: (sku: string, change: object) =>
      shop.control("PATCH", "offers", { account: "shop", sku, ...change }),
    /** Calls that change something, but for those that fetch a token. */
    changes: async () => (await shop.calls("/api/")).filter((call) => call.method !== "GET"),
  };
}

const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** Serves `file` on loopback until the test ends. */
export async function feedServer() {
  const file = { status: 200, text: "" };
  const server = createServer((_request, response) => response.writeHead(file.status).end(file.text));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  closers.push(() => server.close().closeAllConnections());
  return { file, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/feeds/unguessable` };
}

export async function feedDesk(behaviour = {}) {
  const lane = await adDesk({ via: "feed", ...behaviour });
  const { connection } = lane;
  const { file, url } = await feedServer();
  const feed = marktplaats.offerFeed(connection)!;
  await feed.announce(url, connection.call);
  // Each time by a new writer, as in a process that has just started.
  const settle = async <W extends Write>(writer: Writer<W>, write: W) =>
    (await writer.tickets!.settle("feed", [write])).get(write.target);
  return {
    ...lane,
    feed,
    url,
    /** With no offers, or if it is withheld, the feed answers 503. */
    async import(...offers: FeedOffer[]): Promise<Wire> {
      const text = offers.length > 0 ? (await feed.render(offers)).text : null;
      Object.assign(file, text === null ? { status: 503 } : { status: 200, text });
      return lane.control("POST", "accounts/shop/actions/import");
    },
    settleStock: (offerId: string, quantity: number) =>
      settle(marktplaats.stockWriter(connection), stock(offerId, quantity)),
    settlePrice: (target: string, price: Price) =>
      settle(marktplaats.priceWriter(connection), priced(target, price)),
    settleContent: (target: string, fields: Fields) =>
      settle(marktplaats.contentWriter(connection), { target, fields }),
  };
}

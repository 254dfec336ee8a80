import { amazon } from "@shelfsync/amazon";
import type { AnyVerdict, Connection } from "@shelfsync/ports";

import { generatedReplyTests, type Outcome, type ReplyCase } from "./generated";
import { type Shop, skus } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

type Arrange = ReplyCase["arrange"];

const LACKS_ITS_POINT = "It may lack the one thing that was asked for";

const hurried = (connection: Connection): Connection => ({ ...connection, speed: 100_000 });
const list = (shop: Shop, names: string[]) =>
  shop.list(...names.map((sku) => ({ sku, quantity: 5, priceMinor: 9_00 })));
const confirmedIn = (verdicts: ReadonlyMap<string, AnyVerdict>): Outcome => ({
  confirmed: [...verdicts].flatMap(([target, { status }]) => (status === "confirmed" ? target : [])),
});

/** Reads stock or prices, or judges a zero that was never applied. */
const readBack =
  (what: "stock" | "prices" | "zero", names = ["MUG", "PAN"]): Arrange =>
  async (shop) => {
    await list(shop, names);
    // The SKU that is not listed sends the client to the other stores, as a lost one would.
    const wanted = [...names, "GONE"];
    const writes = wanted.map((sku) => shop.write(sku, 0));
    return async (connection) => {
      if (what === "zero")
        return confirmedIn(await amazon.stockWriter(connection).tickets.settle("read-back", writes));
      if (what === "prices")
        return { found: [...(await amazon.priceReader(connection).read(wanted)).keys()] };
      const stocks = await amazon.stockReader(connection).read(writes);
      return { found: [...stocks].map(([target, { quantity }]) => `${target}=${quantity}`) };
    };
  };

/** More than four writes go by feed. Nothing is applied, so nothing may be confirmed. */
const writeStock =
  (count: number): Arrange =>
  async (shop) => {
    await shop.list(...skus(count).map((sku) => ({ sku, refuseStock: "8560" })));
    const writes = [...skus(count), "GONE"].map((sku) => shop.write(sku, 6));
    return async (connection) => {
      const writer = amazon.stockWriter(connection);
      const verdicts = await writer.write(writes, connection.call);
      const first = [...verdicts.values()].find((verdict) => verdict.status === "pending");
      if (!first) return confirmedIn(verdicts);
      shop.pass(3 * MINUTE_MS);
      const settled = await writer.tickets.settle(first.ticket, writes);
      return {
        ...confirmedIn(settled),
        found: [...settled].map(([target, { code }]) => `${target}=${code}`),
      };
    };
  };

const pullOffers: Arrange = async (shop) => {
  await list(shop, ["MUG"]);
  return async (connection) => {
    // The shop's clock must pass the report's making.
    const call: Connection["call"] = (request) => (shop.pass(MINUTE_MS), connection.call(request));
    const offers = await Array.fromAsync(amazon.directory({ ...hurried(connection), call }).offers());
    return { found: offers.flat().map(({ offerId }) => offerId) };
  };
};

const readOrders =
  (singly: boolean): Arrange =>
  async (shop) => {
    await list(shop, ["MUG"]);
    const [{ id }] = await shop.buyMany("MUG", 2, { placedAt: shop.ago(DAY_MS) });
    return async (connection, now) => {
      const [feed, query] = [amazon.orderFeed(connection), { now, activeOrders: async () => [] }];
      const { orders } = singly
        ? await feed.reread([{ id, code: "unreadable", message: "", offerIds: "any" }], query)
        : await feed.read({ ...query, cursor: null });
      return { found: orders.map(({ orderId }) => orderId) };
    };
  };

const writeTitle: Arrange = async (shop) => {
  await list(shop, ["MUG"]);
  const writes = [{ target: "MUG", fields: { item_name: "Mug" } }];
  return async (connection) =>
    confirmedIn(await amazon.contentWriter(connection).write(writes, connection.call));
};

const findStores: Arrange = async (shop) => {
  await shop.list({ sku: "TOPF", stores: ["DE"] }, { sku: "POT", stores: ["FR"] });
  const targets = [shop.write("TOPF", 0), shop.write("POT", 0)];
  return async (connection) => ({ found: [...(await amazon.stockReader(connection).read(targets)).keys()] });
};

const single = (call: string, arrange: Arrange): ReplyCase => ({ call, arrange, mayFail: LACKS_ITS_POINT });

generatedReplyTests("amazon", amazon, [
  single("POST /auth/o2/token", readBack("zero")),
  {
    call: "GET /marketplaceParticipations",
    items: "payload",
    mayFail: "It may hold errors",
    behaviour: { stores: ["NL", "DE", "FR"] },
    arrange: findStores,
  },
  { call: "GET /items/{sellerId}", name: "for stock", items: "items", arrange: readBack("stock") },
  { call: "GET /items/{sellerId}", name: "for prices", items: "items", arrange: readBack("prices") },
  { call: "GET /items/{sellerId}", name: "for a verdict", arrange: readBack("zero") },
  { call: "GET /items/{sellerId}/{sku}", arrange: readBack("zero", ["A+B"]) },
  single("PATCH /items/{sellerId}/{sku}", writeStock(1)),
  single("GET /productTypes/{productType}", writeTitle),
  { call: "GET /2026-01-01/orders", items: "orders", arrange: readOrders(false) },
  single("GET /2026-01-01/orders/{orderId}", readOrders(true)),
  single("POST /feeds/2021-06-30/documents", writeStock(5)),
  single("POST /feeds/2021-06-30/feeds", writeStock(5)),
  single("GET /feeds/2021-06-30/feeds/{feedId}", writeStock(5)),
  single("GET /feeds/2021-06-30/documents/{documentId}", writeStock(5)),
  {
    call: "GET /A{key}SELLER/amzn1.tortuga.{id}",
    name: "a feed's result",
    items: "issues",
    behaviour: { compressed: false },
    arrange: writeStock(5),
  },
  single("POST /reports/2021-06-30/reports", pullOffers),
  single("GET /reports/2021-06-30/reports/{reportId}", pullOffers),
  single("GET /reports/2021-06-30/documents/{documentId}", pullOffers),
]);

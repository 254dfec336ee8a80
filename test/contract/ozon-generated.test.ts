import { ozon } from "@shelfsync/ozon";
import { type AnyVerdict, type Connection, unknownState } from "@shelfsync/ports";

import { generatedReplyTests, type Outcome, type ReplyCase } from "./generated";
import { rub } from "./support/price-lane";
import { type Shop } from "./support/shop";
import { MINUTE_MS } from "./support/time";

const SKUS = ["MUG", "CUP", "PAN"];
const NO_WAY_ON = "A reply that promises another page and gives no way to it is not the end of the list.";

const stock = (shop: Shop, traits: (sku: string) => object = () => ({})) =>
  shop.list(...SKUS.map((sku) => ({ sku, quantity: 5, priceMinor: 1299_00, ...traits(sku) })));

function written(verdicts: ReadonlyMap<string, AnyVerdict>): Outcome {
  const confirmed = [...verdicts]
    .filter(([, { status }]) => status === "confirmed")
    .map(([target]) => target);
  return { found: confirmed, confirmed };
}

const noneStored = async () => [];

async function firstOrders(connection: Connection, now: Date): Promise<Outcome> {
  const { orders } = await ozon.orderFeed(connection).read({ cursor: null, now, activeOrders: noneStored });
  return { found: orders.map((order) => order.orderId) };
}

const offers: ReplyCase["arrange"] = async (shop) => {
  await stock(shop);
  return async (connection) => ({
    found: (await Array.fromAsync(ozon.directory(connection).offers()))
      .flat()
      .map((offer) => `${offer.offerId} ${offer.title}`),
  });
};

const returns: ReplyCase["arrange"] = async (shop) => {
  await stock(shop);
  const sold = await shop.buyMany("MUG", 3);
  await shop.actOnAll(sold, "deliver");
  await shop.actOnAll(sold, "return");
  shop.pass(MINUTE_MS);
  return async (connection, now) => {
    const found: string[] = [];
    for (let cursor: unknown = null, more = true; more;) {
      const page = await ozon.returnFeed(connection).read({ cursor, now });
      found.push(...page.returns.map((item) => item.returnId));
      ({ cursor, more } = page);
    }
    return { found };
  };
};

const promoted =
  (titleOf: (sku: string) => string): ReplyCase["arrange"] =>
  async (shop) => {
    await stock(shop, (sku) => ({ promotion: { title: titleOf(sku), priceMinor: 999_00 } }));
    const differences = SKUS.map((target) => ({ target, wanted: rub(1299_00), shown: rub(999_00) }));
    return async (connection, now) => ({
      found: [...(await ozon.priceReader(connection).promoted(differences, now)).keys()],
    });
  };

generatedReplyTests("ozon", ozon, [
  {
    call: "POST /v1/roles",
    mayFail: "A key that has expired, or whose roles lack our methods, is refused.",
    arrange: async () => async (connection, now) => ({
      found: [(await ozon.directory(connection).identify(now)).sellerId],
    }),
  },
  {
    call: "POST /v2/warehouse/list",
    items: "warehouses",
    mayFail: NO_WAY_ON,
    locations: ["main", "north"],
    arrange: async () => async (connection) => ({
      found: (await ozon.directory(connection).locations()).map(({ id }) => id),
    }),
  },
  { call: "POST /v3/product/list", items: "result.items", arrange: offers },
  { call: "POST /v3/product/info/list", items: "items", arrange: offers },
  {
    call: "POST /v2/products/stocks",
    items: "result",
    async arrange(shop) {
      await stock(shop);
      const writes = SKUS.map((sku) => shop.write(sku, 3));
      return async (connection) => written(await ozon.stockWriter(connection).write(writes, connection.call));
    },
  },
  {
    call: "POST /v2/product/info/stocks-by-warehouse/fbs",
    items: "products",
    mayFail: NO_WAY_ON,
    async arrange(shop) {
      await stock(shop);
      const targets = SKUS.map((sku) => shop.write(sku, 5));
      return async (connection) => ({
        found: [...(await ozon.stockReader(connection).read(targets))].map(
          ([target, live]) => `${target} ${live.quantity}`,
        ),
      });
    },
  },
  {
    call: "POST /v1/product/import/prices",
    items: "result",
    async arrange(shop) {
      await stock(shop);
      const writes = SKUS.map((target) => ({ ...rub(1199_00), target, previousMinor: 1299_00 }));
      return async (connection) => written(await ozon.priceWriter(connection).write(writes, connection.call));
    },
  },
  {
    call: "POST /v5/product/info/prices",
    items: "items",
    async arrange(shop) {
      await stock(shop);
      return async (connection) => ({
        found: [...(await ozon.priceReader(connection).read(SKUS))].map(
          ([target, live]) => `${target} ${live.priceMinor}`,
        ),
      });
    },
  },
  { call: "GET /v1/actions", items: "result", arrange: promoted((sku) => `Week of the ${sku}`) },
  { call: "POST /v2/actions/products", items: "products", arrange: promoted(() => "Winter") },
  {
    call: "POST /v4/posting/fbs/list",
    items: "postings",
    mayFail: NO_WAY_ON,
    async arrange(shop) {
      await stock(shop);
      // Finished orders are in no other list of a first connection.
      await shop.actOnAll(await shop.buyMany("MUG", 3), "deliver");
      return firstOrders;
    },
  },
  {
    call: "POST /v4/posting/fbs/unfulfilled/list",
    items: "postings",
    mayFail: NO_WAY_ON,
    async arrange(shop) {
      await stock(shop);
      // The first of a first connection's ranges.
      await shop.buyMany("MUG", 3, { placedAt: "2018-06-01T00:00:00Z" });
      return firstOrders;
    },
  },
  {
    call: "POST /v3/posting/fbs/get",
    items: "result.products",
    async arrange(shop) {
      await stock(shop);
      const { id } = await shop.control<{ id: string }>("POST", "orders", {
        account: "shop",
        lines: SKUS.map((sku) => ({ sku, quantity: 1 })),
      });
      return async (connection, now) => {
        const read = await ozon
          .orderFeed(connection)
          .reread([unknownState(id, "teleported")], { now, activeOrders: noneStored });
        return { found: read.orders.flatMap((order) => order.lines.map((line) => line.offerId)) };
      };
    },
  },
  {
    call: "POST /v1/returns/list",
    items: "returns",
    mayFail: NO_WAY_ON,
    behaviour: { largeIds: true },
    arrange: returns,
  },
  {
    call: "POST /v2/returns/rfbs/list",
    items: "returns",
    behaviour: { scheme: "rfbs", largeIds: true },
    arrange: returns,
  },
  ...["POST /v2/conditional-cancellation/list", "POST /v2/carriage/delivery/list"].map((call): ReplyCase => ({
    call,
    mayFail: "A request to cancel or a carriage that cannot be read must stop the write that depends on it.",
    arrange: async () => async (connection, now) => {
      await ozon
        .probes(connection)
        .find((probe) => probe.call === call)!
        .run(now);
      return {};
    },
  })),
]);

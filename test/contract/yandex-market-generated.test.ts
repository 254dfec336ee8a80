import type { AnyVerdict, Connection } from "@shelfsync/ports";
import { yandexMarket } from "@shelfsync/yandex-market";

import { generatedReplyTests, type ReplyCase } from "./generated";
import { rub } from "./support/price-lane";
import type { Shop } from "./support/shop";
import { locationId } from "./support/yandex-market";

const B = "businesses/{businessId}";
const C = "campaigns/{campaignId}";
const SKUS = ["MUG", "PAN"];
const TWO_LOCATIONS = ["main", "north"];

const list = (shop: Shop) => shop.list(...SKUS.map((sku) => ({ sku, quantity: 37, priceMinor: 1299_00 })));
const priceWrites = (priceMinor: number) =>
  SKUS.map((target) => ({ ...rub(priceMinor), target, previousMinor: null }));
const stockWrites = (shop: Shop, quantity: number, grouped: boolean) =>
  SKUS.map((sku) => ({ ...shop.write(sku, quantity), location: locationId(shop, 0, grouped) }));
const confirmedIn = (verdicts: ReadonlyMap<string, AnyVerdict>): string[] =>
  [...verdicts].flatMap(([target, { status }]) => (status === "confirmed" ? target : []));

const locations: ReplyCase["arrange"] = async () => async (connection) => ({
  found: (await yandexMarket.directory(connection).locations()).map(({ id }) => id),
});

const settlingStock =
  (grouped: boolean): ReplyCase["arrange"] =>
  async (shop) => {
    await list(shop);
    return async (connection) => {
      const { tickets } = yandexMarket.stockWriter(connection);
      const confirmed = confirmedIn(await tickets!.settle("read-back", stockWrites(shop, 37, grouped)));
      return { found: confirmed, confirmed };
    };
  };

const writingStock =
  (grouped: boolean): ReplyCase["arrange"] =>
  async (shop) => {
    await list(shop);
    return async (connection) => ({
      confirmed: confirmedIn(
        await yandexMarket.stockWriter(connection).write(stockWrites(shop, 0, grouped), connection.call),
      ),
    });
  };

const writePrices = (connection: Connection, priceMinor: number) =>
  yandexMarket.priceWriter(connection).write(priceWrites(priceMinor), connection.call);

const NO_OK = "A reply that does not say OK leaves the write unknown";

generatedReplyTests("yandex-market", yandexMarket, [
  {
    call: "POST /v2/auth/token",
    mayFail: "A key without the scopes is refused",
    arrange: async () => async (connection, now) => ({
      found: [(await yandexMarket.directory(connection).identify(now)).sellerId],
    }),
  },
  { call: "GET /v2/campaigns", items: "campaigns", arrange: locations },
  {
    call: `POST /v2/${B}/warehouses`,
    items: "result.warehouses",
    locations: TWO_LOCATIONS,
    arrange: locations,
  },
  {
    call: `POST /v3/${B}/warehouses`,
    items: "result.warehouses",
    locations: TWO_LOCATIONS,
    arrange: locations,
  },
  ...[
    { call: `POST /v2/${B}/settings` },
    { call: `POST /v2/${B}/offer-mappings`, items: "result.offerMappings" },
  ].map((replyCase): ReplyCase => ({
    ...replyCase,
    async arrange(shop) {
      await list(shop);
      return async (connection) => ({
        found: (await Array.fromAsync(yandexMarket.directory(connection).offers()))
          .flat()
          .map(({ offerId }) => offerId),
      });
    },
  })),
  { call: `POST /v3/${B}/offers/stocks`, items: "result.offers", arrange: settlingStock(false) },
  ...["result.warehouses.1.offers", "result.warehouses"].map((items) => ({
    call: `POST /v2/${C}/offers/stocks`,
    name: items,
    items,
    behaviour: { warehouseGroups: true },
    arrange: settlingStock(true),
  })),
  { call: `POST /v3/${B}/offers/stocks/update`, mayFail: NO_OK, arrange: writingStock(false) },
  {
    call: `PUT /v2/${C}/offers/stocks`,
    mayFail: NO_OK,
    behaviour: { warehouseGroups: true },
    arrange: writingStock(true),
  },
  {
    call: `POST /v2/${B}/offer-prices/updates`,
    mayFail: NO_OK,
    async arrange(shop) {
      await list(shop);
      return async (connection) => ({ confirmed: confirmedIn(await writePrices(connection, 1199_00)) });
    },
  },
  {
    call: `POST /v2/${B}/offer-prices`,
    items: "result.offers",
    async arrange(shop) {
      await list(shop);
      return async (connection) => {
        const { tickets } = yandexMarket.priceWriter(connection);
        const confirmed = confirmedIn(await tickets!.settle("read-back", priceWrites(1299_00)));
        return { found: confirmed, confirmed };
      };
    },
  },
  {
    call: `POST /v2/${C}/offer-prices`,
    items: "result.offers",
    behaviour: { onlyDefaultPrice: false },
    async arrange(shop) {
      await shop.list(...SKUS.map((sku) => ({ sku, priceMinor: 1299_00, shopPriceMinor: 999_00 })));
      return async (connection) => ({
        found: [...(await yandexMarket.priceReader(connection).read(SKUS))].flatMap(([sku, { mixed }]) =>
          mixed ? sku : [],
        ),
      });
    },
  },
  {
    call: `POST /v2/${B}/price-quarantine`,
    items: "result.offers",
    async arrange(shop) {
      await list(shop);
      await writePrices(shop.connection, 129_00);
      return async (connection) => ({
        found: [...(await yandexMarket.priceReader(connection).quarantined())],
      });
    },
  },
  {
    call: `POST /v1/${B}/orders`,
    items: "orders",
    behaviour: { largeIds: true },
    async arrange(shop) {
      await list(shop);
      await shop.buyMany("MUG", 2);
      const cursor = {
        savedAtMs: 0,
        queue: [],
        dueAtMs: {},
        states: { news: { sinceMs: Number(shop.now()), isFirst: false } },
      };
      return async (connection, now) => {
        const { orders } = await yandexMarket
          .orderFeed(connection)
          .read({ cursor, now, activeOrders: async () => [] });
        return { found: orders.map(({ orderId }) => orderId) };
      };
    },
  },
  {
    call: "GET /v2/delivery/services",
    mayFail: "Without its carrier an order cannot be shipped",
    async arrange() {
      return async (connection, now) => {
        const probe = yandexMarket.probes(connection).find(({ purpose }) => purpose === "Carriers");
        await probe!.run(now);
        return {};
      };
    },
  },
  {
    call: `GET /v2/${C}/returns`,
    items: "result.returns",
    behaviour: { largeIds: true },
    async arrange(shop) {
      await list(shop);
      const orders = await shop.buyMany("MUG", 2);
      for (const action of ["ship", "return"]) await shop.actOnAll(orders, action);
      return async (connection, now) => ({
        found: (await yandexMarket.returnFeed(connection).read({ cursor: null, now })).returns.map(
          ({ returnId }) => returnId,
        ),
      });
    },
  },
]);

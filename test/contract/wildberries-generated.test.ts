import type { OrderSnapshot } from "@shelfsync/domain";
import type { PriceWrite } from "@shelfsync/ports";
import { wildberries } from "@shelfsync/wildberries";
import { chunk } from "es-toolkit";

import { generatedReplyTests, type ReplyCase } from "./generated";
import { OrderBook } from "./support/order-book";
import { rub } from "./support/price-lane";
import { type Shop } from "./support/shop";
import { MINUTE_MS } from "./support/time";
import { act } from "./support/wildberries";

type Arrange = ReplyCase["arrange"];

const SKUS = ["MUG", "CUP"];
const DBS = { sellerDeliversFrom: ["main"] };
const SAYS_ERROR = "A reply that reports an error is no empty list.";

/** Gives the cards' nmIDs. */
async function listCards(shop: Shop, traits = {}): Promise<string[]> {
  const offers = await shop.list(
    ...SKUS.map((sku) => ({ sku, quantity: 5, priceMinor: 1000_00, ...traits })),
  );
  return offers.map(({ ids }) => String(ids.nmId));
}

const offers =
  (traits: object): Arrange =>
  async (shop) => {
    await listCards(shop, traits);
    return async (connection) => {
      const pages = await Array.fromAsync(wildberries.directory(connection).offers());
      return { found: pages.flat().map(({ offerId }) => offerId) };
    };
  };

/** One round of the feed, from a cursor that has caught up. */
const orders =
  (
    before: (shop: Shop) => Promise<unknown>,
    after: (shop: Shop) => Promise<unknown>,
    wanted: OrderSnapshot["status"],
  ): Arrange =>
  async (shop) => {
    await listCards(shop);
    await before(shop);
    const book = new OrderBook(wildberries, shop);
    const start = (await book.poll()).at(-1)?.cursor;
    await after(shop);
    shop.pass(10_000);
    const activeOrders = async (stage: string) => (stage === "open" ? [...book.orders.values()] : []);
    return async (connection, now) => {
      const feed = wildberries.orderFeed(connection);
      const found = new Set<string>();
      for (let cursor = start, more = true; more;) {
        const page = await feed.read({ cursor, now, activeOrders });
        for (const order of page.orders) if (order.status === wanted) found.add(order.orderId);
        ({ cursor, more } = page);
      }
      return { found: [...found] };
    };
  };

const nothing = async (): Promise<void> => undefined;
const buyTwo = (shop: Shop, agoMs = 0) => shop.buyMany("MUG", 2, { placedAt: shop.ago(agoMs) });
const buyAndPack = async (shop: Shop, agoMs = 0) => shop.actOnAll(await buyTwo(shop, agoMs), "pack");
const cancelAll = async (shop: Shop) => shop.actOnAll(await shop.control("GET", "orders"), "cancel");

/** Uploads prices that go to quarantine, and gives the piece that settles them. */
const settlement: Arrange = async (shop) => {
  const writes: PriceWrite[] = (await listCards(shop)).map((target) => ({
    ...rub(600_00),
    target,
    previousMinor: null,
  }));
  const [verdict] = (
    await wildberries.priceWriter(shop.connection).write(writes, shop.connection.call)
  ).values();
  if (verdict?.status !== "pending") throw new Error("The upload made no task");
  shop.pass(MINUTE_MS);
  return async (connection) => {
    const verdicts = [...(await wildberries.priceWriter(connection).tickets!.settle(verdict.ticket, writes))];
    // Puts on the tape the read-back that an undecided item leads to.
    await wildberries.priceReader(connection).read(writes.map(({ target }) => target));
    const having = (status: string) =>
      verdicts.filter(([, each]) => each.status === status).map(([target]) => target);
    return { found: having("quarantined"), confirmed: having("confirmed") };
  };
};

const promotions =
  (cardsEach: number): Arrange =>
  async (shop) => {
    const targets = await listCards(shop);
    for (const skus of chunk(SKUS, cardsEach))
      await act(shop, "start-promotion", { skus, discountPercent: 10 });
    const differences = targets.map((target) => ({
      target,
      wanted: rub(1000_00),
      shown: rub(900_00, 1000_00),
    }));
    return async (connection, now) => ({
      found: [...(await wildberries.priceReader(connection).promoted!(differences, now)).keys()],
    });
  };

generatedReplyTests("wildberries", wildberries, [
  {
    call: "GET /api/v3/warehouses",
    items: "",
    locations: ["main", "north"],
    arrange: async () => async (connection) => ({
      found: (await wildberries.directory(connection).locations()).map(({ id }) => id),
    }),
  },
  { call: "POST /cards/list", items: "cards", arrange: offers({}) },
  { call: "POST /cards/trash", items: "cards", arrange: offers({ archived: true }) },
  {
    call: "POST /api/v3/stocks/{id}",
    items: "stocks",
    async arrange(shop) {
      await listCards(shop);
      return async (connection) => {
        const live = await wildberries.stockReader(connection).read(SKUS.map((sku) => shop.write(sku, 5)));
        return { found: [...live].filter(([, { quantity }]) => quantity === 5).map(([target]) => target) };
      };
    },
  },
  // Too old for the main list's next window, and packed ones are off the new list, so each has one source.
  {
    call: "GET /api/v3/orders/new",
    items: "orders",
    arrange: orders(nothing, (shop) => buyTwo(shop, 30 * MINUTE_MS), "active"),
  },
  { call: "GET /api/v3/orders", items: "orders", arrange: orders(nothing, buyAndPack, "active") },
  {
    call: "POST /api/v3/orders/status",
    items: "orders",
    arrange: orders((shop) => buyTwo(shop, 30 * MINUTE_MS), cancelAll, "cancelled"),
  },
  {
    call: "GET /api/v3/supplies/{id}",
    arrange: orders((shop) => buyAndPack(shop, 30 * MINUTE_MS), cancelAll, "cancelled"),
  },
  {
    call: "POST /api/v3/orders/stickers",
    items: "stickers",
    arrange: orders(nothing, buyAndPack, "active"),
  },
  {
    call: "GET /api/v3/dbs/orders/new",
    items: "orders",
    behaviour: DBS,
    arrange: orders(nothing, buyTwo, "active"),
  },
  {
    call: "GET /api/v3/dbs/orders",
    items: "orders",
    behaviour: DBS,
    arrange: orders(nothing, async (shop) => shop.actOnAll(await buyTwo(shop), "deliver"), "delivered"),
  },
  {
    call: "POST /dbs/orders/status/info",
    items: "orders",
    behaviour: DBS,
    arrange: orders((shop) => buyTwo(shop, 30 * MINUTE_MS), cancelAll, "cancelled"),
  },
  {
    call: "GET /item-returns",
    items: "report",
    async arrange(shop) {
      await listCards(shop);
      const sold = await buyTwo(shop);
      for (const action of ["deliver", "return"]) await shop.actOnAll(sold, action);
      return async (connection, now) => {
        const { returns } = await wildberries.returnFeed(connection).read({ cursor: null, now });
        return { found: returns.map(({ returnId }) => returnId) };
      };
    },
  },
  {
    call: "POST /list/goods/filter",
    items: "data.listGoods",
    mayFail: SAYS_ERROR,
    async arrange(shop) {
      const targets = await listCards(shop);
      return async (connection) => ({
        found: [...(await wildberries.priceReader(connection).read(targets)).keys()],
      });
    },
  },
  {
    call: "GET /quarantine/goods",
    items: "data.quarantineGoods",
    mayFail: SAYS_ERROR,
    async arrange(shop) {
      await settlement(shop);
      return async (connection) => ({
        found: [...(await wildberries.priceReader(connection).quarantined())],
      });
    },
  },
  { call: "GET /history/tasks", arrange: settlement },
  { call: "GET /history/goods/task", items: "data.historyGoods", arrange: settlement },
  { call: "GET /calendar/promotions", items: "data.promotions", arrange: promotions(1) },
  { call: "GET /promotions/details", items: "data.promotions", arrange: promotions(1) },
  { call: "GET /promotions/nomenclatures", items: "data.nomenclatures", arrange: promotions(2) },
]);

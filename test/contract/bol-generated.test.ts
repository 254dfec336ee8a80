import { bol } from "@shelfsync/bol";
import type { AnyVerdict, Connection, OrderPage, ReturnPage } from "@shelfsync/ports";

import { generatedReplyTests, type Outcome, type ReplyCase } from "./generated";
import { content, fieldsOf, stocked } from "./support/bol";
import { type Shop } from "./support/shop";
import { MINUTE_MS } from "./support/time";

const confirmedIn = (verdicts: ReadonlyMap<string, AnyVerdict>): Outcome => ({
  confirmed: [...verdicts].filter(([, { status }]) => status === "confirmed").map(([target]) => target),
});

const readingStock: ReplyCase["arrange"] = async (bare) => {
  const shop = await stocked(bare);
  await shop.edit("OVEN", { onHold: true });
  const targets = [shop.write("OVEN", 0), shop.write("PAN", 0)];
  return async (connection) => ({ found: [...(await bol.stockReader(connection).read(targets)).keys()] });
};

/** Finds each line that is reserved. */
const readingOrders: ReplyCase["arrange"] = async (bare) => {
  const shop = await stocked(bare);
  const lines = ["OVEN", "PAN"].map((sku) => ({ sku, quantity: 1 }));
  await shop.buy("PAN");
  await shop.control("POST", "orders", { account: "shop", lines });
  return async (connection, now) => {
    const page: OrderPage = await bol
      .orderFeed(connection)
      .read({ cursor: null, now, activeOrders: async () => [] });
    const open = page.orders.flatMap((order) => order.lines).filter((line) => line.openQuantity > 0);
    return { found: open.map(({ lineId }) => lineId) };
  };
};

const readingReturns: ReplyCase["arrange"] = async (bare) => {
  const shop = await stocked(bare);
  const orders = [await shop.buy("OVEN"), await shop.buy("PAN")];
  await shop.actOnAll(orders, "ship");
  await shop.actOnAll(orders, "return");
  return async (connection, now) => {
    const page: ReturnPage = await bol.returnFeed(connection).read({ cursor: null, now });
    return { found: page.returns.map(({ returnId }) => returnId) };
  };
};

async function contentWrite(bare: Shop) {
  const shop = await stocked(bare);
  return {
    target: shop.offerId("OVEN"),
    fields: fieldsOf({ attributes: { Material: ["Glas"] }, photos: ["https://photos.example/front.jpg"] }),
  };
}

async function uploaded(shop: Shop) {
  const write = await contentWrite(shop);
  const [verdict] = (await bol.contentWriter(shop.connection).write([write], shop.connection.call)).values();
  shop.pass(MINUTE_MS);
  return { write, ticket: verdict?.status === "pending" ? verdict.ticket : "" };
}

const settling: ReplyCase["arrange"] = async (shop) => {
  const { write, ticket } = await uploaded(shop);
  return async (connection) =>
    confirmedIn(await bol.contentWriter(connection).tickets!.settle(ticket, [write]));
};

const publishing: ReplyCase["arrange"] = async () => async (connection) => {
  const terms = { economicOperatorId: "operator", deliveryDays: "1-2" };
  const price = { priceMinor: 9_99, crossedOutMinor: null, currency: "EUR" };
  const offer = { sku: "KETTLE", content: content({ barcode: "036000291452", terms }), price };
  await bol.publisher(connection).publish(offer, connection.call);
  return {};
};

const identifying: ReplyCase["arrange"] = async (shop) => async (connection: Connection) => ({
  found: [(await bol.directory(connection).identify(shop.now())).sellerId],
});

generatedReplyTests(
  "bol",
  bol,
  [
    {
      call: "GET /retailer/retailers/current",
      mayFail: "The id is all that is asked.",
      arrange: identifying,
    },
    {
      call: "GET /retailer/offers",
      name: "when linking",
      items: "offers",
      async arrange(shop) {
        await stocked(shop);
        return async (connection) => ({
          found: (await Array.fromAsync(bol.directory(connection).offers()))
            .flat()
            .map(({ offerId }) => offerId),
        });
      },
    },
    { call: "GET /retailer/offers", name: "when reading stock", items: "offers", arrange: readingStock },
    { call: "GET /retailer/offers", name: "when publishing", arrange: publishing },
    {
      call: "GET /retailer/offers",
      name: "when matching an order",
      behaviour: { orderLinesNameOffer: false },
      arrange: readingOrders,
    },
    { call: "GET /retailer/offers/{id}", behaviour: { repeatedFilters: "first" }, arrange: readingStock },
    { call: "GET /retailer/offers/{id}/not-for-sale-reasons", items: "countries", arrange: readingStock },
    { call: "POST /retailer/offers", arrange: publishing },
    { call: "GET /retailer/orders", items: "orders", arrange: readingOrders },
    { call: "GET /retailer/orders/{id}", items: "orderItems", arrange: readingOrders },
    { call: "GET /retailer/orders/{id}", name: "for a return", arrange: readingReturns },
    { call: "GET /retailer/returns", items: "returns", arrange: readingReturns },
    {
      call: "POST /retailer/content/products",
      async arrange(shop) {
        const write = await contentWrite(shop);
        return async (connection) =>
          confirmedIn(await bol.contentWriter(connection).write([write], connection.call));
      },
    },
    { call: "GET /shared/process-status/{id}", arrange: settling },
    { call: "GET /retailer/content/upload-report/{id}", arrange: settling },
    {
      call: "GET /retailer/content/catalog-products/{ean}",
      items: "attributes",
      async arrange(shop) {
        const { write } = await uploaded(shop);
        return async (connection) => {
          const shown = (await bol.contentReader(connection).read([write])).get(write.target) ?? {};
          return { found: Object.keys(shown).filter((field) => shown[field] === write.fields[field]) };
        };
      },
    },
  ],
  { "POST /token": "A grant without a token is of no use, and the stock tests cover that." },
);

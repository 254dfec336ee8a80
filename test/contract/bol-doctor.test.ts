import { bol } from "@shelfsync/bol";
import { type Connection, NotTried, type VendorRequest } from "@shelfsync/ports";

import { replyOf } from "./generated/tape";
import { bolShop, content, fieldsOf, OVEN_EAN } from "./support/bol";
import { OrderBook } from "./support/order-book";
import { shopOn } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

/** By call: its differences, or "not tried". */
async function examine(connection: Connection, now: Date): Promise<Record<string, unknown>> {
  const results: Record<string, unknown> = {};
  for (const probe of bol.probes(connection)) {
    results[probe.call] = await probe.run(now).catch((error: unknown) => {
      if (error instanceof NotTried) return "not tried";
      throw error;
    });
  }
  return results;
}

describe("the probes", () => {
  test("all work, with one read each", async () => {
    const shop = await bolShop();
    await shop.buy("OVEN");
    const write = { target: shop.offerId("OVEN"), fields: fieldsOf({}) };
    await bol.contentWriter(shop.connection).write([write], shop.connection.call);
    shop.pass(MINUTE_MS);
    const before = (await shop.calls()).length;
    const results = Object.values(await examine(shop.connection, shop.now()));
    expect(results).toEqual(Array(18).fill([]));
    expect((await shop.calls()).slice(before).map(({ method }) => method)).toEqual(Array(18).fill("GET"));
  });

  test("that need an offer, an order or an upload are not tried on an empty account", async () => {
    const shop = await shopOn("bol");
    const results = Object.values(await examine(shop.connection, shop.now()));
    expect(results.filter((result) => result !== "not tried")).toEqual(Array(7).fill([]));
  });

  test("tell of a search that hears one id only, and of a state that we do not know", async () => {
    const shop = await bolShop({ repeatedFilters: "first" });
    const order = await shop.buy("OVEN");
    await shop.act(order, "ship");
    await shop.act(order, "return");
    await shop.action("handle-return", { order: order.id, result: "DONATED" });
    expect(await examine(shop.connection, shop.now())).toMatchObject({
      "GET /retailer/offers?offer-ids": ["The search leaves out an offer that was asked for"],
      "GET /retailer/returns?handled=true": ["Unknown handlingResult DONATED"],
    });
  });
});

describe("bol's demo environment", () => {
  const offerId = "13722de8-0000-4000-8000-000000000001";
  const counts = { orderItemId: "1", quantity: 3, quantityShipped: 2, quantityCancelled: 0 };
  const offer = {
    offerId,
    ean: OVEN_EAN,
    stock: { amount: 6, managedByRetailer: true },
    pricing: { bundlePrices: [{ quantity: 1, unitPrice: 9.99 }] },
  };

  function cannedReply({ method, host, path, query = {} }: VendorRequest) {
    const call = `${method} ${host}${path}`;
    if (call === "POST login.bol.com/token") return replyOf(200, { access_token: "token", expires_in: 299 });
    if (method === "PATCH") return replyOf(403, undefined);
    if (method === "POST") return replyOf(202, { processStatusId: "1", status: "PENDING" });
    if (call === "GET api.bol.com/retailer-demo/offers")
      return replyOf(200, { offers: [offer], page: { nextCursor: "always" } });
    if (call === "GET api.bol.com/retailer-demo/orders" && query.status === "OPEN" && query.page === 1)
      return replyOf(200, { orders: [{ orderId: "7", orderItems: [counts] }] });
    if (call === "GET api.bol.com/retailer-demo/orders/7")
      return replyOf(200, { orderId: "7", orderItems: [{ ...counts, offer: { offerId } }] });
    if (call === "GET api.bol.com/shared-demo/process-status/1") return replyOf(200, { status: "PENDING" });
    return replyOf(400, { detail: "Requested demo environment resource is not available" });
  }

  async function connect() {
    const shop = await shopOn("bol");
    const requests: VendorRequest[] = [];
    const connection: Connection = {
      ...shop.connection,
      credentials: { clientId: "client", clientSecret: "secret", environment: "test" },
      call: async (request) => cannedReply(requests[requests.push(request) - 1]!),
    };
    return { shop: { ...shop, connection }, connection, requests };
  }

  test("takes the usual token, and gets every other call under its own paths", async () => {
    const { shop, connection, requests } = await connect();
    expect(await bol.directory(connection).identify(shop.now())).toEqual({ sellerId: "client" });
    const writer = bol.contentWriter(connection);
    const write = { target: offerId, fields: fieldsOf({}) };
    await writer.write([write], connection.call);
    expect((await writer.tickets!.settle("1", [write])).size).toBe(0);
    expect(await examine(connection, shop.now())).toMatchObject({
      "GET /retailer/orders/{order-id}": [],
      "GET /retailer/returns?handled=true": "not tried",
    });

    const [login, ...rest] = requests;
    expect(login?.headers.authorization).toBe(`Basic ${btoa("client:secret")}`);
    expect(new Set(rest.map(({ host, path }) => `${host}/${path.split("/")[1]}`))).toEqual(
      new Set(["api.bol.com/retailer-demo", "api.bol.com/shared-demo"]),
    );
    expect(rest[0]?.headers).toEqual({
      accept: "application/vnd.retailer.v11+json",
      authorization: "Bearer token",
    });
  });

  test("has lists that end after one page", async () => {
    const { shop, connection } = await connect();
    const pages = await Array.fromAsync(bol.directory(connection).offers());
    expect(pages).toMatchObject([[{ offerId }]]);
    const book = new OrderBook(bol, shop);
    await book.poll();
    await book.poll(2 * DAY_MS);
    expect([book.coveredUntil, book.units()]).toEqual([shop.now(), { open: 1, shipped: 2 }]);
    expect(await book.returns()).toEqual([]);
  });

  test("refuses writes in plain words, and does not pause the account", async () => {
    const { shop, connection, requests } = await connect();
    const verdicts = await bol.stockWriter(connection).write([shop.write(offerId, 0)], connection.call);
    const message = expect.stringContaining("demo environment");
    expect([...verdicts.values()]).toEqual([{ status: "rejected", code: "403", message }]);
    expect(requests.filter(({ method }) => method === "PATCH")).toHaveLength(1);
    const terms = { economicOperatorId: "operator", deliveryDays: "1-2" };
    const price = { priceMinor: 9_99, crossedOutMinor: null, currency: "EUR" };
    const kettle = { sku: "KETTLE", content: content({ barcode: "036000291452", terms }), price };
    await expect(bol.publisher(connection).publish(kettle, connection.call)).rejects.toMatchObject({
      kind: "refused",
      message,
    });
  });
});

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

import { yandexMarket } from "@shelfsync/yandex-market";

import { packingDesk } from "./support/yandex-market-desk";

const receive = (body: string | Buffer) =>
  yandexMarket.notifications().receive!({ headers: {}, body: Buffer.from(body), now: new Date(0) });

test("after the handshake, a new order and each change to it is a cue", async () => {
  const { shop, dbs } = await packingDesk({ largeIds: true });
  const server = createServer(async (request, response) => {
    const { status, body, cue } = await receive(await buffer(request));
    response.writeHead(request.url === "/secret" ? status : 404).end(JSON.stringify(body));
    if (cue) server.emit("cue", cue);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const notifyAt = (path: string) =>
    shop.control("POST", "accounts/shop/actions/notify-at", {
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    });
  try {
    await expect(notifyAt("/wrong")).rejects.toThrow(/PING/);
    await notifyAt("/secret");
    const [[cue], order] = await Promise.all([once(server, "cue"), dbs()]);
    expect(cue).toEqual({ orderIds: [order.id] });
    for (const action of ["ship", "request-cancellation", "cancel"]) {
      const [[next]] = await Promise.all([once(server, "cue"), shop.act(order, action)]);
      expect(next).toEqual(cue);
    }
  } finally {
    server.close().closeAllConnections();
  }
});

test.each([
  ['{"notificationType":"PING"}', 200, undefined],
  ['{"notificationType":"A_TYPE_OF_TOMORROW","orderId":1}', 200, undefined],
  ['{"notificationType":"ORDER_RETURN_CREATED","orderId":1}', 200, undefined],
  ['{"notificationType":"ORDER_UPDATED","orderId":"../1"}', 200, { orderIds: [] }],
  ["{}", 400, undefined],
  ["<html>", 400, undefined],
])("%s is answered with %i", async (body, status, cue) => {
  const answer = await receive(body);
  expect([answer.status, answer.cue]).toEqual([status, cue]);
});

test("a look-up gives only the seller's own orders that are understood", async () => {
  const { shop, fbs } = await packingDesk({ cancelReason: "USER_UNREACHABLE" });
  const foreign = await shop.control<{ id: string }>("POST", "accounts/shop/actions/foreign-order", {
    kind: "FBY",
    sku: "MUG",
  });
  const [order, inDoubt] = [await fbs(), await fbs({ placedAt: shop.ago(3 * 86_400_000) })];
  await shop.act(inDoubt, "cancel");
  const ids = [order.id, order.id, inDoubt.id, foreign.id, "7", "x"];
  const query = { now: shop.now(), activeOrders: async () => [] };
  const found = await yandexMarket.orderFeed(shop.connection).lookUp!(ids, query);
  expect(found.map(({ orderId }) => orderId)).toEqual([order.id]);
});

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

import { ozon } from "@shelfsync/ozon";

import { shopOn } from "./support/shop";

test("a subscription replaces ours alone, passes the handshake, and its cue finds the order", async () => {
  const shop = await shopOn("ozon");
  await shop.list({ sku: "MUG", quantity: 5 });
  const port = ozon.notifications(shop.connection);
  const cues = new EventEmitter();
  const server = createServer(async (request, response) => {
    const { status, body, cue } = await port.receive!({
      headers: {},
      body: await buffer(request),
      now: shop.now(),
    });
    response.writeHead(status).end(JSON.stringify(body));
    if (cue) cues.emit(request.url!, cue);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  try {
    for (const path of ["/erp/hook", "/ours/old", "/ours/new", "/ours/new"])
      await port.subscribe!(base + path, shop.connection.call);
    expect((await shop.calls("notification/list")).at(-1)?.reply).toMatchObject({
      urls: [{ url: `${base}/erp/hook` }, { url: `${base}/ours/new`, enable: true }],
    });

    const heard = once(cues, "/ours/new");
    const order = await shop.buy("MUG");
    expect(await heard).toEqual([{ orderIds: [order.id] }]);
    const query = { now: shop.now(), activeOrders: async () => [] };
    const found = await ozon.orderFeed(shop.connection).lookUp!(["1-1-1", order.id], query);
    expect(found).toMatchObject([{ orderId: order.id, lines: [{ openQuantity: 1 }] }]);

    await shop.fault("ignore", { path: "notification/update" });
    await expect(port.subscribe!(`${base}/ours/newer`, shop.connection.call)).rejects.toMatchObject({
      code: "not-subscribed",
    });
  } finally {
    server.close().closeAllConnections();
  }
});

test.each([
  ['{"message_type":"TYPE_PING"}', 200, { name: "Shelfsync" }, undefined],
  ['{"message_type":"TYPE_STOCKS_CHANGED"}', 200, { result: true }, undefined],
  ['{"message_type":"TYPE_STATE_CHANGED","posting_number":"odd"}', 200, { result: true }, { orderIds: [] }],
  ["<html>", 400, { error: { code: "ERROR_PARAMETER_VALUE_MISSED" } }, undefined],
])("the push %s is answered with %i", async (text, status, body, cue) => {
  const shop = await shopOn("ozon");
  const push = { headers: {}, body: Buffer.from(text), now: shop.now() };
  const answer = await ozon.notifications(shop.connection).receive!(push);
  expect(answer).toMatchObject({ status, body });
  expect(answer.cue).toEqual(cue);
});

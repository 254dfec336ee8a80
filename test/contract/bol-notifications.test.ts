import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

import { bol } from "@shelfsync/bol";
import type { Push } from "@shelfsync/ports";

import { bolShop } from "./support/bol";
import { MINUTE_MS } from "./support/time";

let server: Server;
afterEach(() => {
  server.closeAllConnections();
  server.close();
});

async function listen(behaviour = {}) {
  const shop = await bolShop(behaviour);
  server = createServer(async (request, response) => {
    const push = { headers: request.headers, body: await buffer(request), now: shop.now() };
    response.end();
    server.emit("push", push);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const port = () => bol.notifications(shop.connection);
  const subscribe = (path: string) => port().subscribe!(origin + path, shop.connection.call);
  await subscribe("/ours/a");
  return {
    shop,
    origin,
    subscribe,
    receive: (push: Push) => port().receive!(push),
    /** The first notification that comes of it. */
    async pushAfter<T>(act: () => Promise<T>) {
      const [[push], result] = await Promise.all([once(server, "push"), act()]);
      return [push as Push, result] as const;
    },
    keyReads: async () => (await shop.calls("signature-keys")).length,
  };
}

test("a sale and a request to cancel are cues that name the order, and a changed or unsigned one is none", async () => {
  const { shop, receive, pushAfter, keyReads } = await listen();
  const [sale, order] = await pushAfter(() => shop.buy("OVEN"));
  const [request] = await pushAfter(() => shop.act(order, "request-cancellation"));
  for (const push of [sale, request])
    expect(await receive(push)).toEqual({ status: 200, cue: { orderIds: [order.id] } });
  expect(await receive({ ...sale, body: request.body })).toEqual({ status: 401 });
  expect(await receive({ ...sale, headers: {} })).toEqual({ status: 401 });
  expect(await receive({ ...sale, headers: { signature: "keyId=0, signature=!" } })).toEqual({ status: 401 });
  expect(await keyReads()).toBe(1);
});

test("where a webhook gets no ORDER events, a shipment is the first cue", async () => {
  const { shop, receive, pushAfter } = await listen({ webhooksGetOrders: false });
  const [push] = await pushAfter(async () => shop.act(await shop.buy("OVEN"), "ship"));
  expect(await receive(push)).toEqual({ status: 200, cue: { orderIds: [] } });
});

test("a flood of unknown key ids costs one read, and a new key is learnt after it", async () => {
  const { shop, receive, pushAfter, keyReads } = await listen();
  shop.pass(16 * MINUTE_MS);
  const flood = () =>
    Promise.all(
      Array.from({ length: 50 }, (_, id) =>
        receive({
          headers: { signature: `keyId=x${id}, signature=AA==` },
          body: Buffer.of(),
          now: shop.now(),
        }),
      ),
    );
  expect([...(await flood()), ...(await flood())]).toEqual(Array(100).fill({ status: 202 }));
  // An answer does not wait long for the keys.
  while ((await keyReads()) < 2);

  await shop.action("rotate-signature-key", {});
  const [push, order] = await pushAfter(() => shop.buy("OVEN"));
  expect(await receive(push)).toEqual({ status: 202 });
  shop.pass(16 * MINUTE_MS);
  let answer = await receive(push);
  while (answer.status === 202) answer = await receive(push);
  expect(answer).toEqual({ status: 200, cue: { orderIds: [order.id] } });
  expect(await keyReads()).toBe(3);
});

test("a key that is replaced under the same id is learnt", async () => {
  const { shop, receive, pushAfter, keyReads } = await listen();
  await shop.action("rotate-signature-key", {});
  const [push, order] = await pushAfter(() => shop.buy("OVEN"));
  const id = /keyId="?(\w+)/.exec(push.headers.signature!)![1];
  const [old] = (await shop.connection.cache.get("signature-keys")) as object[];
  await shop.connection.cache.set("signature-keys", [{ ...old, id }], 60 * MINUTE_MS);
  expect(await receive(push)).toEqual({ status: 401 });
  shop.pass(16 * MINUTE_MS);
  await receive(push);
  // An answer does not wait long for the keys.
  while ((await keyReads()) < 2);
  expect(await receive(push)).toEqual({ status: 200, cue: { orderIds: [order.id] } });
});

test("a new URL replaces ours, even if its id is forgotten, and leaves the seller's other subscription", async () => {
  const { shop, origin, subscribe } = await listen();
  const forget = () => shop.connection.cache.set("subscription-id", null, 0);
  await forget();
  await subscribe("/theirs/a");
  await forget();
  await subscribe("/ours/b");
  await subscribe("/moved/c");
  await subscribe("/moved/c");
  expect((await shop.calls("/subscriptions")).at(-1)?.reply).toMatchObject({
    subscriptions: [{ url: `${origin}/moved/c` }, { url: `${origin}/theirs/a` }],
  });
  expect(await shop.sent("PUT")).toHaveLength(2);
});

test("a subscription that bol refuses or does not show is an error, without the URL", async () => {
  const { shop, origin, subscribe } = await listen();
  await shop.fault("ignore", { method: "PUT", count: 1 });
  await expect(subscribe("/ours/b")).rejects.toMatchObject({ kind: "unknown", code: "unconfirmed" });
  const body = { detail: `Cannot use ${origin}/ours/b` };
  await shop.fault("status", { method: "PUT", status: 400, body });
  await expect(subscribe("/ours/b")).rejects.toThrow(/Cannot use \[URL\]$/);
});

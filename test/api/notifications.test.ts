import { readFileSync } from "node:fs";

import { cuedOrderIds, listen, openKeyring, ORDERS_CUED_CHANNEL } from "@shelfsync/catalog";
import { readNotificationQueues, turnOnNotifications } from "@shelfsync/notifications";
import { readVendorSettings } from "@shelfsync/transport";

import { buildServer } from "../../services/api/src/http/server";
import { routes } from "../../services/api/src/routes";
import { startQueueStandIn } from "../bench/support/queue-stand-in";
import { logPath, stackEnvironment, waitFor } from "../stack";
import { api, request } from "../support/api";
import { keyFor } from "../support/routes";
import { database, emptyShop, FAST } from "../support/shop";

const time = new Date().toISOString();
const PINGS = {
  ozon: { message_type: "TYPE_PING", time },
  "yandex-market": { notificationType: "PING", time },
};
const newPosting = (id) => ({ message_type: "TYPE_NEW_POSTING", posting_number: id });

const stop = new AbortController();
const log = { warn: jest.fn(), error: jest.fn() };
const heard = [];
const listening = listen(database, [ORDERS_CUED_CHANNEL], (payload) => heard.push(payload), {
  log,
  signal: stop.signal,
});
afterAll(() => (stop.abort(), listening));

/** Notifications keep their order, so all before this one have come once it has. */
async function catchUp() {
  const mark = `mark/${Math.random()}`;
  await waitFor(async () => {
    await database.rows("SELECT pg_notify($1, $2)", [ORDERS_CUED_CHANNEL, mark]);
    expect(heard).toContain(mark);
  });
}

async function connected(marketplace, behaviour = {}) {
  const shop = await emptyShop();
  const channel = await shop.addChannel(marketplace, [{ sku: "MUG" }], { speed: FAST, behaviour });
  await shop.connect(channel);
  await catchUp();
  const path = `/tenants/${shop.id}/accounts/${channel.name}/notifications`;
  const cues = () =>
    heard
      .filter((payload) => payload.startsWith(`${shop.id}/`))
      .map((payload) => cuedOrderIds(payload.split(" ")[1]));
  return { shop, channel, path, cues };
}

async function push(url, body, headers = {}) {
  const reply = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await reply.text();
  return { status: reply.status, headers: reply.headers, body: text && JSON.parse(text) };
}

/** For an API in this process. */
const context = {
  database,
  keyring: openKeyring(stackEnvironment()),
  vendorSettings: readVendorSettings(stackEnvironment()),
  settings: {},
  log,
  signal: stop.signal,
};
const never = () => new Promise(() => undefined);
const busyServer = (reserve) =>
  buildServer({ ...context, database: { rows: never, transaction: never } }, reserve, routes);

test.concurrent(
  "Ozon is subscribed, and a sale there comes as a cue. Only a hash of the URL is kept (G12)",
  async () => {
    const { shop, channel, path, cues } = await connected("ozon");
    expect(await api("GET", path)).toEqual({ available: true, on: false, since: null, lastAt: null });
    const { url, subscribed } = await api("POST", path);
    expect([url, subscribed]).toEqual([expect.stringMatching(/\/v1\/notifications\/[\w-]{43}$/), true]);
    await channel.buy("MUG", 1, { force: true });
    await waitFor(() => expect(cues()).not.toEqual([]));
    await waitFor(async () =>
      expect(await api("GET", path)).toMatchObject({ on: true, lastAt: expect.any(String) }),
    );

    expect((await push(url, " ".repeat(250_001))).status).toBe(413);
    const token = url.split("/").at(-1);
    const stored = await shop.sql(
      "SELECT h::text, encode(hash, 'escape') FROM api.notification_hooks h WHERE tenant_id = $1",
    );
    expect(stored).toHaveLength(1);
    expect(JSON.stringify(stored) + readFileSync(logPath("api"), "utf8")).not.toContain(token);
  },
);

test.concurrent.each(Object.keys(PINGS))(
  "%s's handshake is answered at both paths, and cues nothing",
  async (name) => {
    const { path, cues } = await connected(name);
    const { url, subscribed, message } = await api("POST", path);
    expect([subscribed, /portal/.test(message)]).toEqual([name === "ozon", name !== "ozon"]);
    for (const address of [url, `${url}/notification`])
      expect(await push(address, PINGS[name])).toMatchObject({
        status: 200,
        body: { version: expect.any(String), name: expect.any(String), time: expect.any(String) },
      });
    expect((await push(url, "{not json")).status).toBe(400);
    await catchUp();
    expect(cues()).toEqual([]);
  },
);

test.concurrent("the time of a push is kept even if its hook's row is locked just then", async () => {
  const { shop, path } = await connected("yandex-market");
  const { url } = await api("POST", path);
  await database.transaction(async (sql) => {
    await sql.rows("SELECT FROM api.notification_hooks WHERE tenant_id = $1 FOR UPDATE", [shop.id]);
    const [{ pid }] = await sql.rows("SELECT pg_backend_pid() AS pid");
    await push(url, PINGS["yandex-market"]);
    const waiters = "SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))";
    await waitFor(async () => expect(await database.rows(waiters, [pid])).toHaveLength(1));
  });
  await waitFor(async () => expect((await api("GET", path)).lastAt).not.toBeNull());
});

test.concurrent("bol's push is a cue only with its signature", async () => {
  const { channel, path, cues } = await connected("bol");
  const { url } = await api("POST", path);
  const forged = {
    retailerId: 1,
    timestamp: time,
    event: { resource: "ORDER", type: "CREATED", resourceId: "FORGED" },
  };
  const signature = `keyId=0, algorithm="rsa-sha256", signature=${Buffer.alloc(256, 1).toString("base64")}`;
  // It is only acknowledged while bol's key is still being fetched.
  for (const headers of [{}, { signature }])
    await waitFor(async () => expect((await push(url, forged, headers)).status).toBe(401));
  const order = await channel.buy("MUG", 1, { force: true });
  await waitFor(() => expect(cues().flat()).toEqual([order.id]));

  // Even a push whose key cannot be read in time is acknowledged, or bol would end the subscription.
  const rows = (text, values) => (text.includes("vendor_cache") ? never() : database.rows(text, values));
  const server = await busyServer({ ...database, rows });
  const slow = { method: "POST", url: new URL(url).pathname, payload: forged, headers: { signature } };
  expect((await server.inject(slow)).statusCode).toBe(200);
  await catchUp();
  expect(cues().flat()).toEqual([order.id]);
});

test.concurrent("a queue's message cues its seller's account, also after the queue has failed", async () => {
  const queue = await startQueueStandIn();
  Object.assign(process.env, queue.settings);
  queue.isFailing = true;
  const done = new AbortController();
  const reading = readNotificationQueues({ ...context, signal: done.signal });
  try {
    const { shop, channel, path, cues } = await connected("amazon", { sqsQueues: [queue.url] });
    const key = { tenantId: shop.id, account: channel.name };
    expect(await turnOnNotifications(context, key)).toMatchObject({ url: null, subscribed: true });
    await waitFor(() => expect(queue.failures).toBeGreaterThan(0));
    queue.isFailing = false;
    const order = await channel.buy("MUG", 1, { force: true });
    await waitFor(() => expect(cues().flat()).toContain(order.id));
    await waitFor(async () => expect((await api("GET", path)).lastAt).not.toBeNull());
  } finally {
    done.abort();
    await reading;
    queue.close();
    for (const name of Object.keys(queue.settings)) delete process.env[name];
  }
});

test.concurrent("a new URL replaces the former, unless subscribing fails or is stopped (G11)", async () => {
  const { shop, channel, path } = await connected("ozon");
  const statusAt = async ({ url }) => (await push(url, PINGS.ozon)).status;
  const first = await api("POST", path);

  await channel.fault("status", {
    status: 400,
    path: "/notification/",
    body: { code: 3, message: `Bad: ${first.url}` },
  });
  const refusal = await request("POST", path);
  expect([refusal.status, refusal.body.detail]).toEqual([
    422,
    expect.stringMatching(/notifications\/SECRET$/),
  ]);
  await channel.heal();
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");
  const calls = await channel.calls({ path: "/notification/" });
  expect((await request("POST", path)).body).toMatchObject({ status: 409, code: "stopped" });
  expect(await channel.calls({ path: "/notification/" })).toEqual(calls);
  expect(await statusAt(first)).toBe(200);
  await shop.sql("DELETE FROM catalog.controls WHERE tenant_id = $1");

  const second = await api("POST", path);
  expect([await statusAt(first), await statusAt(second)]).toEqual([404, 200]);
  expect(await api("DELETE", path)).toMatchObject({ on: false });
  expect(await statusAt(second)).toBe(404);
  expect((await request("DELETE", path)).body).toMatchObject({ status: 404, code: "notifications-off" });
});

test.concurrent("G8: another tenant's key reaches none of it, and off-boarding ends it", async () => {
  const [{ shop, channel, path }, other] = [await connected("yandex-market"), await emptyShop()];
  const { url } = await api("POST", path, undefined, { key: await keyFor(shop) });
  const key = await keyFor(other);
  for (const method of ["GET", "POST", "DELETE"])
    for (const address of [path, `/tenants/${other.id}/accounts/${channel.name}/notifications`])
      expect((await request(method, address, undefined, { key })).status).toBe(404);
  expect((await push(url, PINGS["yandex-market"])).status).toBe(200);

  await api("GET", `/tenants/${shop.id}/export`);
  await api("POST", `/tenants/${shop.id}/offboarding`, { confirm: shop.id, stock: "leave" });
  await waitFor(async () => {
    // There is no bridge here to serve them.
    await shop.sql("DELETE FROM catalog.wakeups WHERE tenant_id = $1");
    expect(await shop.sql("SELECT FROM api.notification_hooks WHERE tenant_id = $1")).toEqual([]);
  });
  await waitFor(async () => expect((await push(url, PINGS["yandex-market"])).status).toBe(404));
});

test.concurrent.each([
  ["wildberries", "no-notifications", false],
  ["amazon", "no-notification-queue", true],
])("turning them on for %s is refused here with %s", async (marketplace, code, available) => {
  const { path } = await connected(marketplace);
  expect((await request("POST", path)).body).toMatchObject({ status: 422, code });
  expect(await api("GET", path)).toMatchObject({ available, on: false });
});

test.concurrent(
  "G8: with the pool busy, a flood is all answered and makes few cues, while wrong tokens are limited",
  async () => {
    const { path, cues } = await connected("ozon");
    const { pathname } = new URL((await api("POST", path)).url);
    const server = await busyServer(database);
    const post = (url, payload) => server.inject({ method: "POST", url, payload });

    const wrong = [];
    for (let index = 0; index <= 600; index++)
      wrong.push((await post(`/v1/notifications/${"x".repeat(index % 2 ? 43 : 5)}`, PINGS.ozon)).statusCode);
    expect(wrong).toEqual([...Array(600).fill(404), 429]);

    const [answers, startedAtMs] = [new Set(), Date.now()];
    for (let wave = 0; wave < 20; wave++) {
      const sent = Array.from({ length: 50 }, (_, index) => post(pathname, newPosting(`${wave}-${index}-1`)));
      for (const { statusCode, body } of await Promise.all(sent)) answers.add(`${statusCode} ${body}`);
    }
    expect([...answers]).toEqual(['200 {"result":true}']);
    await waitFor(() => expect(cues().flat()).toContain("19-49-1"));
    expect(cues().length).toBeLessThanOrEqual(2 + (Date.now() - startedAtMs) / 250);
  },
);

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { startSandbox } from "@shelfsync/sandbox";

import { type Answer, Harness, send, type Wire } from "./sandbox-harness";
import { SECOND_MS } from "./support/time";

const sandbox = new Harness("bol");
let token = "";

async function logIn(url: string, { clientId, clientSecret }: Wire): Promise<Response> {
  const reply = await fetch(`${url}/login.bol.com/token`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa(`${clientId}:${clientSecret}`)}` },
    body: new URLSearchParams({ grant_type: "client_credentials" }),
  });
  token = ((await reply.json()) as Wire).access_token;
  return reply;
}

async function open(settings = {}): Promise<void> {
  await sandbox.open(settings);
  await logIn(sandbox.url, sandbox.account.credentials);
}

function call(
  method: string,
  path: string,
  body?: unknown,
  version = 11,
  url = sandbox.url,
): Promise<Answer> {
  const type = `application/vnd.retailer.v${version}+json`;
  const headers = { authorization: `Bearer ${token}`, accept: type, "content-type": type };
  return send(`${url}/api.bol.com/retailer${path}`, method, body, headers);
}

const patch = (body: object) => call("PATCH", `/offers/${sandbox.offers.A.offerId}`, body);
const orders = (query = "") => call("GET", `/orders${query}`, undefined, 10);
const priced = (...tiers: [number, number][]) => ({
  pricing: { bundlePrices: tiers.map(([quantity, unitPrice]) => ({ quantity, unitPrice })) },
});

test("a token lasts 299 seconds at the account's speed, and needs the right secret", async () => {
  await open({ speed: 10 });
  sandbox.nowMs += 29 * SECOND_MS;
  expect((await orders()).status).toBe(200);
  sandbox.nowMs += SECOND_MS;
  expect((await orders()).status).toBe(401);
  expect((await logIn(sandbox.url, { ...sandbox.account.credentials, clientSecret: "x" })).status).toBe(401);
});

test("the order list allows 25 calls a minute, apart from the offers' budget", async () => {
  await open({ speed: 2 });
  for (let count = 0; count < 25; count++) expect((await orders()).status).toBe(200);
  const refused = await orders();
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "30"]);
  expect((await patch({})).headers.get("x-ratelimit-remaining")).toBe("49");
});

test("each resource answers only in its own version, and a new secret ends the old token", async () => {
  await open();
  expect((await call("GET", "/offers", undefined, 10)).status).toBe(406);
  expect((await call("GET", "/orders", undefined, 11)).status).toBe(406);
  await sandbox.control("POST", "/accounts/shop/rotate");
  expect((await orders()).status).toBe(401);
});

test("the wrong stock flag counts open orders twice, and a bare price puts sold units back", async () => {
  await open();
  await sandbox.buy(4);
  await patch(priced([1, 9.99]));
  expect((await sandbox.shown()).quantity).toBe(10);
  await patch({ stock: { amount: 6, managedByRetailer: false } });
  expect(await sandbox.shown()).toMatchObject({ quantity: 2, amount: 6 });
});

test("a portal edit sets the amount, which neither a sale nor a cancellation passes", async () => {
  await open();
  const order = await sandbox.buy(2);
  await sandbox.edit({ title: "Pan" });
  expect(await sandbox.shown()).toMatchObject({ quantity: 8, amount: 10, title: "Pan" });
  await sandbox.edit({ quantity: 3 });
  await sandbox.act(order, "cancel");
  expect(await sandbox.shown()).toMatchObject({ quantity: 3, amount: 3 });
});

test("tiers must start at one and fall", async () => {
  await open();
  for (const body of [priced([2, 5]), priced([1, 5], [2, 5])]) expect((await patch(body)).status).toBe(400);
});

test("a cancelled order is listed only under status ALL, and only for 48 hours", async () => {
  await open();
  await sandbox.act(await sandbox.buy(1), "cancel");
  expect((await orders()).body).toEqual({});
  expect((await orders("?status=ALL")).body.orders).toHaveLength(1);
  sandbox.nowMs += 49 * 3600 * SECOND_MS;
  await logIn(sandbox.url, sandbox.account.credentials);
  expect((await orders("?status=ALL")).body).toEqual({});
});

test.each([
  [undefined, {}],
  ["bare-page", { page: {} }],
  ["present", { offers: [], page: { pageSize: 25, nextCursor: null } }],
])("with emptyLists %s, a search without offers is %j", async (emptyLists, body) => {
  await open({ behaviour: { emptyLists } });
  expect((await call("GET", "/offers?eans=8710000000017")).body).toEqual(body);
});

test("a delayed write and its token survive a restart", async () => {
  const options = { dataDir: mkdtempSync(join(tmpdir(), "bol-")), now: () => sandbox.nowMs };
  let own = await startSandbox(options);
  const control = async (method: string, path: string, body?: object) =>
    (await send(`${own.url}/_sandbox/${path}`, method, body)).body;
  try {
    const account = await control("POST", "accounts", { marketplace: "bol", name: "a", applyDelayMs: 500 });
    const [{ ids }] = await control("POST", "offers", { account: "a", offers: [{ sku: "A", quantity: 1 }] });
    await logIn(own.url, account.credentials);
    await call("PATCH", `/offers/${ids.offerId}`, { stock: { amount: 7 } }, 11, own.url);
    await own.close();
    own = await startSandbox(options);
    const amount = async () =>
      (await call("GET", "/offers", undefined, 11, own.url)).body.offers[0].stock.amount;
    expect(await amount()).toBe(1);
    sandbox.nowMs += 500;
    expect(await amount()).toBe(7);
  } finally {
    await own.close();
    rmSync(options.dataDir, { recursive: true });
  }
});

sandbox.testRepliesAgainstSpecs();

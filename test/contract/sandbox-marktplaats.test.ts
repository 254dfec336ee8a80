import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { startSandbox } from "@shelfsync/sandbox";

import { Harness, send, type Wire } from "./sandbox-harness";
import { feedServer } from "./support/marktplaats";

const HEADER = "vendor id\ttitle\tdescription\tcategory id\tprice type\tprice\n";
const line = (vendorId: string, title = "Pan", price = "500"): string =>
  `${vendorId}\t${title}\tEen pan\t501\tFIXED_PRICE\t${price}\n`;

const sandbox = new Harness("marktplaats");

async function grant(url: string, credentials: Wire, refreshToken = credentials.refreshToken): Promise<Wire> {
  const body = new URLSearchParams({
    grant_type: "refresh_token",
    refresh_token: refreshToken,
    client_id: credentials.clientId,
    client_secret: credentials.clientSecret,
  });
  return (await fetch(`${url}/admarkt.marktplaats.nl/accounts/oauth/token`, { method: "POST", body })).json();
}

const caller =
  (url: string, token: string) =>
  (method: string, path: string, body?: unknown, media = "ad-v5") => {
    const type = `application/sellside.${media}+json`;
    const headers = { authorization: `Bearer ${token}`, accept: type, "content-type": type };
    return send(`${url}/admarkt.marktplaats.nl/api/sellside${path}`, method, body, headers);
  };

async function open(settings = {}) {
  await sandbox.open(settings);
  return caller(sandbox.url, (await grant(sandbox.url, sandbox.account.credentials)).access_token);
}

test("tokens last five minutes at the account's speed, and a refresh token ends with its successor's use", async () => {
  const call = await open({ speed: 10 });
  sandbox.nowMs += 29_999;
  expect((await call("GET", "/ad/byVendor/a")).body).toMatchObject({ vendorId: "A", status: "ACTIVE" });
  expect((await call("GET", "/ad/byVendor/a", undefined, "ad-v4")).status).toBe(406);
  sandbox.nowMs += 1;
  expect((await call("GET", "/ad/byVendor/a")).body).toMatchObject([{ code: 1007 }]);

  const { credentials } = sandbox.account;
  await grant(sandbox.url, credentials, (await grant(sandbox.url, credentials)).refresh_token);
  expect(await grant(sandbox.url, credentials)).toEqual({ error: "invalid_grant" });
});

test("an ad is checked whole, and a deleted one stays deleted and keeps its vendor id", async () => {
  const call = await open();
  const ad = { ...(await sandbox.shown()).ad, status: "ACTIVE" };
  const path = `/ad/${sandbox.offers.A.adId}`;
  for (const [change, code] of [
    [{ budgets: undefined }, 2000],
    [{ title: "Zie www.shop.example" }, 2001],
    [{ bidMicros: "5" }, 2002],
    [{ title: "x".repeat(61) }, 2005],
    [{ vendorId: "Z" }, 2024],
    [{ quantity: 3 }, 2037],
  ])
    expect((await call("PUT", path, { ...ad, ...(change as object) })).body).toMatchObject([{ code }]);
  expect((await call("PUT", path, { ...ad, description: "<b>a</b><br>" })).body.description).toBe("a<br>");

  await call("PUT", `${path}/status/DELETED`);
  expect((await call("PUT", `${path}/status/ACTIVE`)).body).toMatchObject([{ code: 2017 }]);
  expect((await call("POST", "/ad", { ...ad, vendorId: "a" })).body).toMatchObject([{ code: 2025 }]);
  const oven = { ...ad, categoryId: 502, vendorId: undefined };
  expect([
    await call("POST", "/ad", oven),
    await call("POST", "/ad", oven),
    await call("POST", "/ad", oven),
  ]).toMatchObject([{ status: 201 }, { status: 201 }, { body: [{ code: 2011 }] }]);
});

test("a suspended ad can be paused, and only an update brings it back", async () => {
  const call = await open();
  const { ad } = await sandbox.edit({ hold: "SUSPENDED_BY_CS" });
  const path = `/ad/${sandbox.offers.A.adId}`;
  expect((await call("PUT", `${path}/status/PAUSED`)).body).toMatchObject({ status: "SUSPENDED_BY_CS" });
  expect((await call("PUT", `${path}/status/ACTIVE`)).body).toMatchObject([{ code: 2017 }]);
  await call("PUT", path, { ...ad, status: "ACTIVE" });
  expect(await sandbox.shown()).toMatchObject({ status: "ACTIVE", quantity: 1 });
});

test("only categories can be read without a token", async () => {
  const get = (path: string) => send(`${sandbox.url}/admarkt.marktplaats.nl/api/sellside${path}`, "GET");
  expect(await get("/category/501")).toMatchObject({ status: 200, body: { id: 501 } });
  expect(await get("/ad")).toMatchObject({ status: 401, body: [{ code: 1009 }] });
});

test("there are no orders, a write can be delayed, and a limit can be set", async () => {
  const call = await open({ applyDelayMs: 500, behaviour: { requestsPerSecond: 1 } });
  await expect(sandbox.buy(1)).rejects.toThrow(/400 Marktplaats has no orders/);
  await call("PUT", `/ad/${sandbox.offers.A.adId}/status/PAUSED`);
  expect((await sandbox.shown()).quantity).toBe(1);
  sandbox.nowMs += 500;
  expect((await sandbox.shown()).quantity).toBe(0);
  expect((await call("PUT", `/ad/${sandbox.offers.A.adId}/status/PAUSED`)).status).toBe(429);
});

test("a feed is the whole state, and a bad file changes nothing", async () => {
  const call = await open();
  const { file, url } = await feedServer();
  const run = (text: string, status = 200): Promise<Wire> => {
    Object.assign(file, { text, status });
    return sandbox.control("POST", "/accounts/shop/actions/import");
  };
  const quantities = async () =>
    (await sandbox.control("GET", "/offers")).map((offer: Wire) => offer.quantity);
  await expect(run("")).rejects.toThrow(/409/);
  await call("POST", "/feed/config", { enabled: true, feedUrl: url }, "feedconfig-v1");

  for (const [text, status] of [
    ["", 503],
    ["", 302],
    [HEADER + line("C") + line("c"), 200],
    [HEADER + line("C", '"Pan'), 200],
  ] as const)
    expect(await run(text, status)).toMatchObject({ status: "REJECTED", totalCount: 0 });
  expect(await quantities()).toEqual([1, 1]);

  const record = await run(
    HEADER + line("a", '"\\"Pan\\"\n1"') + line("C", '32"\\tx') + line("D", "Pan", "0") + line(""),
  );
  expect(record).toMatchObject({ status: "DONE", totalRecordsRead: 4, recordsFailed: 2 });
  expect(Object.values(record.errors)).toMatchObject([
    { vendorIdsSample: ["D"] },
    { rowNumbersSample: ["4"] },
  ]);
  expect([(await sandbox.shown("A")).title, (await sandbox.shown("C")).title]).toEqual([
    '"Pan"\n1',
    '32"\tx',
  ]);
  expect(await quantities()).toEqual([1, 0, 1]);
  await run("");
  expect(await quantities()).toEqual([0, 0, 0]);
  expect(
    (await call("GET", `/feed/import/${record.id - 1}/detail`, undefined, "feedimportdetail-v2")).status,
  ).toBe(200);
  expect(
    (await call("GET", "/category/0?levels=9999", undefined, "category-v5")).body.children[0].children,
  ).toHaveLength(3);
});

test("ads and tokens survive a restart", async () => {
  const dataDir = mkdtempSync(join(tmpdir(), "marktplaats-"));
  let { url, close } = await startSandbox({ dataDir });
  try {
    const account = await send(`${url}/_sandbox/accounts`, "POST", {
      marketplace: "marktplaats",
      name: "shop",
    });
    await send(`${url}/_sandbox/offers`, "POST", { account: "shop", offers: [{ sku: "A", title: "Pan" }] });
    const first = await grant(url, account.body.credentials);
    await close();
    ({ url, close } = await startSandbox({ dataDir }));
    const call = caller(url, (await grant(url, account.body.credentials, first.refresh_token)).access_token);
    expect((await call("GET", "/ad/byVendor/A")).body).toMatchObject({ title: "Pan", status: "PAUSED" });
  } finally {
    await close();
    rmSync(dataDir, { recursive: true });
  }
});

sandbox.testRepliesAgainstSpecs();

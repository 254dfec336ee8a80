import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

import { openKeyring } from "@shelfsync/catalog";
import { importStream, Interruption } from "@shelfsync/importing";
import { resealAll } from "@shelfsync/offboarding";

import { stackAddresses, stackEnvironment, waitFor } from "../stack";
import { api, request } from "../support/api";
import { database, emptyShop } from "../support/shop";
import { sourceInbox, sourceOf } from "../support/sources";

const TOKEN = "token-that-stays-secret";
const HEADER = "sku,on_hand,price\n";

const answers = new Map();
const server = createServer((asked, response) => answers.get(asked.url.split("/")[1])(response, asked));
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close().closeAllConnections());

async function fedShop(settings = {}) {
  const shop = await emptyShop();
  const url = `http://127.0.0.1:${server.address().port}/${shop.id}/${TOKEN}`;
  const answer = (how) => answers.set(shop.id, how);
  const serve = (text, headers = {}) => answer((response) => response.writeHead(200, headers).end(text));
  return { shop, url, answer, serve, feed: sourceOf(shop, "site", { kind: "feed", url, ...settings }) };
}

const stored = async (shop) =>
  (
    await shop.sql(
      `SELECT concat_ws(' ', sku, on_hand, list_price_minor / 100) AS line
       FROM catalog.products LEFT JOIN catalog.stock_levels USING (tenant_id, sku) WHERE tenant_id = $1 ORDER BY sku`,
    )
  ).map(({ line }) => line);

const takeOff = (shop, sku) =>
  shop.sql("UPDATE catalog.stock_levels SET on_hand = on_hand - 2 WHERE (tenant_id, sku) = ($1, $2)", sku);

const yml = (units, date = "2026-03-01T10:00:00+03:00") =>
  `<?xml version="1.0" encoding="UTF-8"?><yml_catalog date="${date}"><shop><offers>
   <offer id="OVEN"><name>Oven</name><price>1299</price><currencyId>RUR</currencyId><count>${units}</count></offer></offers></shop></yml_catalog>`;

test.concurrent(
  "a feed in the sandbox brings its changes, and nothing that has left comes back",
  async () => {
    const shop = await emptyShop();
    const put = (rows) =>
      fetch(`${stackAddresses().sandboxUrl}/_sandbox/files/${shop.id}.csv`, {
        method: "PUT",
        body: HEADER + rows,
      });
    const feed = sourceOf(shop, "site", {
      kind: "feed",
      url: `https://shop.invalid/${shop.id}.csv`,
      sandbox: true,
    });
    await put("MUG,5,15\nOVEN,3,1299\n");
    const first = await feed.save();
    expect(first).toMatchObject({
      health: "ok",
      summary: "Read 2 products from shop.invalid: 2 new and 0 changed.",
    });
    await takeOff(shop, "MUG");
    await shop.sql(
      "UPDATE catalog.products SET list_price_minor = 1600 WHERE (tenant_id, sku) = ($1, 'MUG')",
    );

    expect(await feed.save({ paused: true })).toMatchObject({ health: "paused", nextRunAt: null });
    expect((await request("POST", `${feed.path}/run`)).body.code).toBe("paused");
    expect(await feed.save()).toMatchObject({ summary: "The file has not changed.", freshAt: first.freshAt });
    expect(await stored(shop)).toEqual(["MUG 3 16", "OVEN 3 1299"]);

    await put("MUG,5,15\nOVEN,9,1199\n");
    await feed.run();
    expect(await stored(shop)).toEqual(["MUG 3 15", "OVEN 9 1199"]);
    const listed = { source: "site", startedBy: "source:site", fileName: "shop.invalid", status: "done" };
    expect(await feed.imports()).toMatchObject([listed, listed]);
  },
);

test.concurrent("an empty, cut-off or older feed changes nothing, even as a full count", async () => {
  const { shop, feed, serve, answer } = await fedShop({ profile: "full" });
  await api("PUT", `/tenants/${shop.id}/import-profiles/full`, { zeroMissingIn: ["main"] });
  const whole = `${HEADER}MUG,5,15\nOVEN,3,1299\n`;
  serve(whole, { "last-modified": new Date().toUTCString() });
  await feed.save();
  const reads = [`${HEADER}MUG,7,15\n`, whole];
  const old = { "last-modified": "Mon, 02 Mar 2026 10:00:00 GMT" };
  for (const [cause, arrange] of [
    ["is empty", () => serve("")],
    ["web page", () => serve(`<html>No ${TOKEN}`)],
    ["line break", () => serve(whole.slice(0, -2))],
    ["being written", () => answer((response) => response.end(reads.shift()))],
    ["before the last one", () => serve(whole.replace("5,", "50,"), old)],
  ]) {
    arrange();
    expect(await feed.run()).toMatchObject({ health: "failing", fault: expect.stringContaining(cause) });
  }
  expect(await sourceInbox(shop)).toEqual(["source-failing"]);
  expect((await feed.imports()).map(({ status }) => status)).toEqual(["refused", "done"]);

  serve(`${HEADER}MUG,5,15\n`);
  expect((await feed.run()).health).toBe("ok");
  expect(await stored(shop)).toEqual(["MUG 5 15", "OVEN 3 1299"]);
  expect(await sourceInbox(shop)).toEqual(["source-skipping"]);
});

test.concurrent("a feed with no final line break never sells the oven for 129", async () => {
  const { shop, feed, serve } = await fedShop();
  serve(`${HEADER}MUG,5,15\nOVEN,3,1299`);
  await feed.save();
  for (const mugs of [4, 3]) {
    serve(`${HEADER}MUG,${mugs},15\nOVEN,3,129`);
    await feed.run();
    expect(await stored(shop)).toEqual([`MUG ${mugs} 15`, "OVEN 3 1299"]);
  }
});

test.concurrent(
  "after saving, new stock applies whatever its date, unless a later count stands",
  async () => {
    const { shop, feed, serve } = await fedShop();
    const addAgain = () => api("DELETE", feed.path).then(() => feed.save());
    for (const [units, step, date] of [
      [3, feed.save],
      [4, feed.save],
      [5, feed.save, "2026-03-01T09:00:00+03:00"],
      [6, addAgain],
    ]) {
      serve(yml(units, date));
      await step();
      expect(await stored(shop)).toEqual([`OVEN ${units} 1299`]);
    }
    await shop.sql("UPDATE catalog.stock_levels SET on_hand = 1, counted_at = now() WHERE tenant_id = $1");
    serve(yml(7, "2026-03-01T12:00:00+03:00"));
    expect((await feed.run()).summary).toContain("0 changed");
    expect((await feed.imports())[0].notices).toContainEqual(expect.stringContaining("not applied"));
    expect(await stored(shop)).toEqual(["OVEN 1 1299"]);
  },
);

test.concurrent("a SKU that drops out is in the inbox, and a new profile brings no units back", async () => {
  const { shop, feed, serve } = await fedShop();
  const dropped = () =>
    shop.sql("SELECT sku FROM api.inbox WHERE tenant_id = $1 AND cause = 'dropped-from-file'");
  serve(`${HEADER}MUG,5,15\nOVEN,3,1299\n`);
  await feed.save();
  serve(`${HEADER}OVEN,3,1299\n`);
  await feed.run();
  expect(await dropped()).toEqual([{ sku: "MUG" }]);

  await takeOff(shop, "OVEN");
  await api("PUT", `/tenants/${shop.id}/import-profiles/plain`, {});
  expect((await feed.save({ profile: "plain" })).summary).toContain("Read 1 product");
  expect(await stored(shop)).toEqual(["MUG 5 15", "OVEN 1 1299"]);
});

test.concurrent("a YML feed dates an ERP's counts, and goes quiet if only its date changes", async () => {
  const { shop, feed, serve } = await fedShop();
  await shop.sql("UPDATE catalog.warehouses SET count_kept_by = 'erp-gross' WHERE tenant_id = $1");
  for (const [text, step] of [
    [yml(3), feed.save],
    [yml(3, new Date().toISOString()), feed.run],
  ]) {
    serve(text);
    expect(await step()).toMatchObject({ health: "quiet", freshAt: "2026-03-01T07:00:00.000Z" });
  }
  expect(await shop.sql("SELECT on_hand, counted_at FROM catalog.stock_levels WHERE tenant_id = $1")).toEqual(
    [{ on_hand: 3, counted_at: new Date("2026-03-01T07:00Z") }],
  );
  expect(await sourceInbox(shop)).toEqual(["source-quiet"]);
});

test.concurrent(
  "a run is leased, yields to new settings, and is taken over from a lost replica",
  async () => {
    const { shop, feed, serve, answer } = await fedShop();
    const asked = [];
    answer((response) => asked.push(response));
    await feed.put();
    await waitFor(() => expect(asked).toHaveLength(1));
    expect(await api("POST", `${feed.path}/run`)).toMatchObject({ running: true });
    serve(yml(3));
    expect(await feed.save({ everySeconds: 60 })).toMatchObject({
      fault: null,
      settings: { everySeconds: 60 },
    });
    await waitFor(() => expect(asked[0].destroyed).toBe(true));
    expect([asked.length, await stored(shop)]).toEqual([1, ["OVEN 3 1299"]]);

    serve(yml(4));
    const [{ until }] = await shop.sql(
      "UPDATE api.sources SET lease_id = gen_random_uuid(), leased_until = now() + interval '1 s' WHERE tenant_id = $1 RETURNING leased_until AS until",
    );
    expect(Date.parse((await feed.ran()).lastRunAt)).toBeGreaterThanOrEqual(until.getTime());
    expect(await stored(shop)).toEqual(["OVEN 4 1299"]);
  },
);

test.concurrent(
  "a source's secret is kept, resealed and never shown, and it is its seller's alone",
  async () => {
    const { shop, url, feed, serve } = await fedShop();
    for (const [settings, cause] of [
      [{ url: undefined }, "needs its `url`"],
      [{ url: url.replace("127.0.0.1", "127.0.0.2") }, "private address"],
      [{ profile: "none" }, "no import profile"],
    ])
      expect((await feed.put(settings)).body.detail).toContain(cause);
    serve(yml(3));
    await feed.save();
    serve(yml(4, "2026-03-01T11:00:00+03:00"));
    const status = await feed.save({ url: undefined });
    expect(await stored(shop)).toEqual(["OVEN 4 1299"]);
    const row = await shop.sql(
      "SELECT s::text, encode(sealed_secrets, 'escape') FROM api.sources s WHERE tenant_id = $1",
    );
    expect(JSON.stringify([status, row, await feed.imports()])).not.toContain(TOKEN);
    expect((await request("PUT", feed.path, { kind: "rates", bank: "ecb", sandbox: true })).status).toBe(409);

    const other = await emptyShop();
    const { secret: key } = await api("POST", "/keys", { name: "erp", scope: "tenant", tenant: other.id });
    for (const method of ["GET", "DELETE"])
      expect([403, 404]).toContain((await request(method, feed.path, undefined, { key })).status);
    expect(await api("GET", `/tenants/${other.id}/sources`, undefined, { key })).toEqual({ items: [] });

    const [current, older] = [
      stackEnvironment().SHELFSYNC_ENCRYPTION_KEYS,
      randomBytes(32).toString("base64"),
    ];
    const ring = (keys) => openKeyring({ SHELFSYNC_ENCRYPTION_KEYS: keys });
    const sealed = ring(older).seal({ tenantId: shop.id, account: "source/site" }, { url });
    await shop.sql("UPDATE api.sources SET sealed_secrets = $2 WHERE tenant_id = $1", sealed);
    expect((await feed.run()).health).toBe("failing");
    await resealAll(database, ring(`${current},${older}`));
    expect((await feed.run()).fault).toBeNull();

    await api("DELETE", feed.path);
    expect([(await request("GET", feed.path)).status, await stored(shop)]).toEqual([404, ["OVEN 4 1299"]]);
  },
);

describe("a streamed import", () => {
  const context = { database, log: console, signal: new AbortController().signal };
  const entry = (sku, onHand, warehouse = "main") => ({
    sku,
    fields: {},
    levels: [{ line: 1, warehouse, onHand }],
  });
  const stream = (shop, entries, more = {}) =>
    importStream(
      context,
      { tenantId: shop.id, source: "erp", name: "stock", countedAt: new Date(), ...more },
      [{ entries }],
    );

  test.concurrent("says why it was stopped", async () => {
    const shop = await emptyShop();
    const stopped = { ...context, signal: AbortSignal.abort(new Interruption("it was paused")) };
    const stock = { tenantId: shop.id, source: "erp", name: "stock", countedAt: new Date() };
    await expect(importStream(stopped, stock, [{ entries: [entry("MUG", 5)] }])).rejects.toThrow("paused");
    expect((await api("GET", `/tenants/${shop.id}/imports`)).items).toMatchObject([
      { status: "failed", message: expect.stringContaining("because it was paused") },
    ]);
  });

  test.concurrent("repeats no count, follows renames, and leaves a bundle's stock to its parts", async () => {
    const shop = await emptyShop();
    const path = `/tenants/${shop.id}`;
    const set = { sku: "SET", fields: {}, levels: [] };
    expect(await stream(shop, [entry("MUG", 5), entry("PAN", 1), set])).toMatchObject({
      newProducts: 3,
      figures: 2,
    });
    await takeOff(shop, "MUG");
    await shop.sql(
      "INSERT INTO catalog.bundle_parts (tenant_id, bundle_sku, part_sku, quantity) VALUES ($1, 'SET', 'MUG', 2)",
    );
    await api("POST", `${path}/products/rename`, { items: [{ sku: "PAN", newSku: "POT" }] });
    expect(await stream(shop, [entry("MUG", 5), entry("PAN", 2), entry("SET", 9)])).toMatchObject({
      ...{ status: "done", newProducts: 0, changedProducts: 1, errors: [] },
    });
    for (let times = 0; times < 2; times++)
      expect((await stream(shop, [entry("PAN", 7), entry("POT", 8)])).message).toContain("Skipped 1 item");
    expect(await stored(shop)).toEqual(["MUG 3", "POT 2", "SET"]);
    expect((await api("GET", `${path}/imports?source=erp`)).items).toHaveLength(3);
  });

  test.concurrent(
    "makes its source the keeper, whose every figure is a new count, unless it is older",
    async () => {
      const shop = await emptyShop();
      const at = (minute) => ({
        figures: "net",
        assumeBookedAfterSeconds: 60,
        countedAt: new Date(Date.UTC(2026, 2, 1, 10, minute)),
      });
      expect((await stream(shop, [entry("MUG", 5, "north")], at(1))).newWarehouses).toEqual(["north"]);
      await stream(shop, [entry("MUG", 5, "north")], at(3));
      expect(await stream(shop, [entry("MUG", 9, "north")], at(2))).toMatchObject({
        changedProducts: 0,
        notices: expect.arrayContaining([expect.stringContaining("not applied")]),
      });
      expect(
        await shop.sql(
          `SELECT on_hand, counted_at, count_kept_by, assume_booked_after::text FROM catalog.stock_levels s
         JOIN catalog.warehouses w ON (w.tenant_id, w.id) = (s.tenant_id, s.warehouse) WHERE s.tenant_id = $1`,
        ),
      ).toEqual([
        {
          on_hand: 5,
          counted_at: at(3).countedAt,
          count_kept_by: "erp-net",
          assume_booked_after: "00:01:00",
        },
      ]);
    },
  );
});

test.concurrent("G8: three of a seller's hanging sources run, and the others wait for them", async () => {
  const { shop, url, answer, serve } = await fedShop();
  const hanging = [];
  answer((response) => hanging.push(response));
  for (const id of "abcd") await api("PUT", `/tenants/${shop.id}/sources/${id}`, { kind: "feed", url });
  await waitFor(() => expect(hanging).toHaveLength(3));
  const other = await fedShop();
  other.serve(yml(1));
  await other.feed.save();
  expect(await stored(other.shop)).toEqual(["OVEN 1 1299"]);
  expect(hanging).toHaveLength(3);

  serve(yml(1));
  for (const response of hanging) response.end(yml(1));
  await shop.has("SELECT count(summary) FROM api.sources WHERE tenant_id = $1", [{ count: 4 }]);
});

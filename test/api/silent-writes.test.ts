// No write silently does nothing, or something else.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { routes } from "../../services/api/src/routes";
import { api, request } from "../support/api";
import { shelfsync } from "../support/priced-shop";
import { database, emptyShop } from "../support/shop";
import { runCli, waitFor } from "../stack";

const folder = mkdtempSync(join(tmpdir(), "shelfsync-silent-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function linkedShop(marketplace = "wildberries") {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 10, JUG: 4 }, 100_00);
  const channel = await shop.addChannel(marketplace, [{ sku: "MUG" }, { sku: "JUG" }, { sku: "STRAY" }], {
    speed: 50,
  });
  await shop.connect(channel);
  return { shop, channel, path: `/tenants/${shop.id}` };
}

const listingModes = async (shop) =>
  (await shop.sql("SELECT stock_mode FROM catalog.listings WHERE tenant_id = $1 ORDER BY sku")).map(
    (row) => row.stock_mode,
  );

test("every route refuses a parameter that it does not know, but for the consent callback", async () => {
  const shop = await emptyShop();
  const accepting = [];
  for (const { name } of routes) {
    const [method, path] = name.split(" ");
    const { body } = await request(
      method,
      `${path.replace(":tenant", shop.id).replaceAll(/:\w+/g, "x")}?state=x&dryRun=true`,
    );
    if (body.code !== "invalid-query" || !body.detail.includes("dryRun")) accepting.push(name);
  }
  expect(accepting).toEqual(["GET /consent/callback"]);
});

test("every route that writes refuses a field that it does not know", async () => {
  const shop = await emptyShop();
  const accepting = [];
  for (const { name, definition } of routes.filter((route) => !route.name.startsWith("GET"))) {
    const [method, path] = name.split(" ");
    if (definition.uploadBytes) continue;
    // A body that has kinds is judged by the fields of its kind.
    const kinds = definition.body?.options?.map(({ shape }) => ({ kind: shape.kind.value })) ?? [{}];
    for (const kind of kinds) {
      const address = path.replace(":tenant", shop.id).replaceAll(/:\w+/g, "x");
      const { body } = await request(method, address, { ...kind, dryRun: true });
      if (body.code !== "invalid-body" || !JSON.stringify(body.errors).includes("dryRun"))
        accepting.push(name);
    }
  }
  expect(accepting).toEqual([]);
});

test("?dryRun=true writes no stock, and deleting what is not there says so", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 10, JUG: 1 });
  const path = `/tenants/${shop.id}`;
  expect(
    (await request("PATCH", `${path}/stock?dryRun=true`, { items: [{ sku: "MUG", onHand: 0 }] })).status,
  ).toBe(400);
  expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 0 });
  expect(
    (await api("POST", `${path}/products/delete`, { items: [{ sku: "mug" }, { sku: "JUG" }] })).verdicts,
  ).toEqual([{ status: "done", code: "not-found", detail: expect.any(String) }, { status: "done" }]);
});

test("an import creates a tenant only when it is given a currency", async () => {
  const [file, id] = [join(folder, "new.csv"), `${(await emptyShop()).id}x`];
  writeFileSync(file, "sku,price\nMUG,12.99\n");
  for (const flags of [[], ["--preview"]])
    expect(await runCli(["import", file, "--tenant", id, ...flags])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`There is no tenant ${id}`),
    });
  expect((await request("GET", `/tenants/${id}`)).status).toBe(404);
  await shelfsync({ id }, "import", file, "--currency", "EUR");
  expect(await api("GET", `/tenants/${id}`)).toMatchObject({ currency: "EUR", stockPolicy: "split" });
});

test("G11: a listing's own live passes the checks, shows in the fleet, and ends with the account's", async () => {
  const { shop, channel, path } = await linkedShop("marktplaats");
  const [{ offerId }] = await shop.sql(
    `SELECT offer_id AS "offerId" FROM catalog.listings WHERE tenant_id = $1 AND sku = 'MUG'`,
  );
  const goLive = async () =>
    (
      await api("PATCH", `${path}/listings`, {
        items: [{ account: channel.name, offerId, stockMode: "live" }],
      })
    ).verdicts;
  const health = async () => (await api("GET", `/fleet?tenant=${shop.id}`)).items[0].accounts[0].health;
  expect(await goLive()).toEqual([
    { status: "rejected", code: "not-ready", detail: expect.stringContaining("No dry run") },
  ]);
  expect([await listingModes(shop), await health()]).toEqual([[null, null], "not-live"]);

  await shop.setAccounts("settle_time = '0'");
  await api("POST", `${path}/accounts/${channel.name}/dry-run`);
  await shop.has(
    "SELECT FROM api.account_jobs WHERE tenant_id = $1 AND kind = 'dry-run' AND finished_at IS NULL",
    [],
  );
  expect(await goLive()).toEqual([{ status: "done" }]);
  await api("PATCH", `${path}/accounts/${channel.name}`, { stockBuffer: 1, priceMode: "unmanaged" });
  expect([await listingModes(shop), await health()]).toEqual([[null, "live"], "healthy"]);

  await api("PATCH", `${path}/accounts/${channel.name}`, { stockMode: "dry-run" });
  expect([await listingModes(shop), await health()]).toEqual([[null, null], "not-live"]);

  await shop.setAccounts("stock_mode = 'live'");
  await shop.sql(
    "UPDATE catalog.listings SET stock_mode = CASE sku WHEN 'MUG' THEN 'live' ELSE 'unmanaged' END WHERE tenant_id = $1",
  );
  await shop.setAccounts("stock_mode = 'dry-run'");
  expect(await listingModes(shop)).toEqual(["unmanaged", null]);
});

test("G11: off-sale lists what stays on sale, and the inbox has it until the control is lifted", async () => {
  const { shop, channel } = await linkedShop();
  await shop.setAccounts("stock_mode = 'live'");
  await shop.sql("UPDATE catalog.listings SET stock_mode = 'dry-run' WHERE tenant_id = $1 AND sku = 'JUG'");
  const left = "SELECT code FROM api.inbox WHERE tenant_id = $1 AND cause = 'left-on-sale' ORDER BY code";

  const printed = await shelfsync(shop, "off-sale");
  expect(printed).toContain(`${channel.name}, not-live: JUG\n`);
  expect(printed).toContain(`${channel.name}, not-linked: STRAY\n`);
  expect(await shop.sql(left)).toEqual([{ code: "not-linked" }, { code: "not-live" }]);

  await api("POST", "/controls", { action: "stop", tenant: shop.id });
  expect((await api("POST", "/controls", { action: "off-sale", tenant: shop.id })).leftOnSale).toMatchObject([
    { reason: "not-linked" },
    { reason: "not-live" },
    { reason: "stopped", count: 1, examples: ["MUG"] },
  ]);
  await shelfsync(shop, "resume");
  expect(await shop.sql(left)).toEqual([]);
});

test("a consent link dies with the key that made it", async () => {
  const shop = await emptyShop();
  const { id, secret } = await api("POST", "/keys", { name: "agency", scope: "tenant", tenant: shop.id });
  const newState = async () => {
    const body = { marketplace: "marktplaats", sandbox: true };
    const { url } = await api("POST", `/tenants/${shop.id}/accounts/ads/consent`, body, { key: secret });
    return new URL(url).searchParams.get("state");
  };
  const [used, withdrawn] = [await newState(), await newState()];
  // With no code it gets as far as the marketplace's refusal.
  expect((await request("GET", `/consent/callback?state=${used}`)).status).toBe(422);
  await api("DELETE", `/keys/${id}`);
  expect((await request("GET", `/consent/callback?state=${withdrawn}`)).body).toMatchObject({
    code: "link-expired",
  });
});

describe("off-boarding", () => {
  /** What the seller's data is, as opposed to what has happened to it. */
  const CHANGES_BY_ITSELF = /history|wakeups|account_credentials|accounts/;

  async function catalogOf(shop) {
    const tables = await database.rows(
      `SELECT table_schema || '.' || table_name AS name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
       WHERE column_name = 'tenant_id' AND table_type = 'BASE TABLE' AND (table_schema = 'catalog' OR table_name IN ('offers', 'import_profiles', 'file_figures'))`,
    );
    const rows = {};
    for (const { name } of tables.filter((table) => !CHANGES_BY_ITSELF.test(table.name)))
      rows[name] = await shop.sql(`SELECT to_jsonb(t) AS row FROM ${name} t WHERE tenant_id = $1 ORDER BY 1`);
    return rows;
  }

  test("deletes nothing that its export cannot put back", async () => {
    const { shop, channel, path } = await linkedShop("bol");
    await shop.addProducts({ '007 «Ёлка», "=1"': 3, SET: null });
    await shop.sql(
      `WITH content AS (UPDATE catalog.products SET description = E'two\\nlines', photos = '{https://example.com/a.jpg}',
           attributes = '{"colour": ["red", "blue"]}', cost_minor = 5000, max_price_minor = 9999999999999 WHERE tenant_id = $1 AND sku = 'MUG'),
         bundle AS (INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'MUG', 6)),
         sale AS (INSERT INTO catalog.promotions VALUES ($1, 'winter', 'MUG', '2030-01-01', '2030-02-01', 12.5)),
         words AS (INSERT INTO catalog.content_overrides (tenant_id, account, sku, title) VALUES ($1, $2, 'MUG', 'Mok'))
       UPDATE catalog.listings SET stock_buffer = 2, markup_percent = 7.125, paused = true WHERE tenant_id = $1`,
      channel.name,
    );
    await api("PUT", `${path}/import-profiles/erp`, { encoding: "windows-1251" });
    await api("POST", `${path}/imports?wait=true`, Buffer.from("sku,on_hand\nJUG,7\n"));
    await database.transaction(async (sql) => {
      // As stored before descriptions had a limit.
      await sql.rows("SET LOCAL session_replication_role = replica");
      await sql.rows(
        "UPDATE catalog.products SET description = repeat('long ', 30000) WHERE tenant_id = $1 AND sku = 'JUG'",
        [shop.id],
      );
    });
    const ship = (units) =>
      shop.sql(
        "SELECT catalog.ship_stock($1, $2, 'order', 'MUG', 'main', $3, now(), now())",
        channel.name,
        units,
      );
    await ship(1);
    const [stale, file, cut] = ["stale", "whole", "cut"].map((name) => join(folder, `${name}.ndjson`));
    const start = () => request("POST", `${path}/offboarding`, { confirm: shop.id, stock: "leave" });

    await shelfsync(shop, "offboard", "export", "--out", stale);
    await shop.addProducts({ LATE: 1 });
    expect((await start()).body).toMatchObject({ code: "not-exported" });
    await shelfsync(shop, "offboard", "export", "--out", file);
    await ship(4);
    const before = await catalogOf(shop);
    expect(await shop.level("MUG")).toEqual({ onHand: 5, reserved: 0 });
    expect((await start()).status).toBe(200);
    await waitFor(async () => {
      // There is no bridge here to serve them.
      await shop.sql("DELETE FROM catalog.wakeups WHERE tenant_id = $1");
      expect((await api("GET", `${path}/offboarding`)).state).toBe("done");
    });
    expect(await shop.sql("SELECT FROM catalog.products WHERE tenant_id = $1")).toEqual([]);

    writeFileSync(cut, readFileSync(file, "utf8").split("\n").slice(0, 8).join("\n"));
    expect(await runCli(["offboard", "restore", "--from", cut, "--tenant", shop.id])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("cut short"),
    });
    await shelfsync(shop, "offboard", "restore", "--from", file);
    expect(await catalogOf(shop)).toEqual(before);
    const again = JSON.parse(await shelfsync(shop, "offboard", "restore", "--from", file, "--json"));
    expect(again.tables.filter(({ added }) => added > 0)).toEqual([]);

    // As in another installation.
    const elsewhere = { id: `${shop.id}-moved` };
    const sellerId = (await api("GET", `${path}/accounts/${channel.name}`)).sellerId;
    const moved = readFileSync(file, "utf8").replaceAll(`"${shop.id}"`, `"${elsewhere.id}"`);
    writeFileSync(cut, moved.replaceAll(`"seller_id": "${sellerId}"`, '"seller_id": "moved"'));
    await shelfsync(elsewhere, "offboard", "restore", "--from", cut);
    expect(await api("GET", `/tenants/${elsewhere.id}`)).toMatchObject({ stockPolicy: "mirror" });
    for (const resource of ["products", "listings", "bundles"])
      expect(await api("GET", `/tenants/${elsewhere.id}/${resource}`)).toEqual(
        await api("GET", `${path}/${resource}`),
      );
  });
});

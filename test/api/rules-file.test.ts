// Export, apply and revert. What a plan and a replay report has tests of its own.
import { createClient } from "@shelfsync/client";
import Ajv from "ajv";
import { parse } from "yaml";

import { runCli, stackAddresses } from "../stack";
import { api, request } from "../support/api";
import { keyFor } from "../support/routes";
import { emptyShop, FAST } from "../support/shop";

async function linkedShop() {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 10, "0123": 4 }, 100_00);
  const channel = await shop.addChannel("ozon", [{ sku: "MUG" }, { sku: "0123" }], { speed: FAST });
  await shop.connect(channel);
  const exported = (options?) => api("GET", `/config?tenant=${shop.id}`, undefined, options);
  const fileOf = (account, own = {}) => ({
    sellers: { [shop.id]: { ...own, accounts: { [channel.name]: account } } },
  });
  return { shop, channel, exported, fileOf, path: `/tenants/${shop.id}` };
}

const bodyOf = (file, more = {}) => ({
  file: typeof file === "string" ? file : JSON.stringify(file),
  ...more,
});
const plan = (file, more?, options?) => api("POST", "/config/plan", bodyOf(file, more), options);
async function apply(file, more = {}, options?) {
  const planned = await plan(file, more, options);
  return request("POST", "/config/apply", bodyOf(file, { ...more, plan: planned.plan }), options);
}
const errorsOf = async (file, options?) =>
  (await request("POST", "/config/plan", bodyOf(file), options)).body.errors;

test.concurrent("every kind of setting is applied as one change, exported, and reverted", async () => {
  const { shop, channel, exported, fileOf, path } = await linkedShop();
  const url = "http://127.0.0.1/secret-link.csv";
  await api("PUT", `${path}/sources/feed`, { kind: "feed", url, sandbox: true, paused: true });
  await api("PATCH", `${path}/warehouses`, { items: [{ id: "shed" }] });
  await shop.sql("UPDATE catalog.accounts SET price_mode = 'live' WHERE tenant_id = $1");
  await shop.sql("UPDATE catalog.listings SET min_price_minor = 500 WHERE tenant_id = $1");
  const before = await exported();
  expect(before).not.toContain("secret-link");
  expect(await plan(before)).toMatchObject({ changes: [], notes: [], effects: [] });

  const file = fileOf(
    {
      stockMode: "unmanaged",
      stockBuffer: 2,
      priceStepMinor: 100,
      priceEndingMinor: 99,
      contentTerms: { a: "b" },
      settleTimeSeconds: 90.5,
      markupBands: [{ fromMinor: 5000, percent: 7.125 }, { percent: 10 }],
      tags: { constructor: { markupPercent: 5 } },
      brands: { Acme: { stockCap: 3 } },
      mappings: ["shed", "main"].map((warehouse) => ({ warehouse, location: channel.locations[0].id })),
      listings: { "0123": { paused: true, minPriceMinor: null } },
    },
    {
      splitSafety: 60,
      holidays: [{ startsAt: "2999-07-01T00:00", endsAt: "2999-07-09T00:00:00+03:00" }],
      warehouses: { shed: { keptOffSale: true } },
      sources: { feed: { everySeconds: 120 } },
    },
  );
  const { change, changes } = (await apply(file)).body;
  expect(changes).toHaveLength(16);
  expect(
    await shop.sql(
      "SELECT DISTINCT change_id, actor FROM catalog.history WHERE tenant_id = $1 AND at >= (SELECT at FROM api.applied_changes WHERE tenant_id = $1)",
    ),
  ).toEqual([{ change_id: change, actor: "key:operator" }]);
  const after = await exported();
  expect(parse(after).sellers[shop.id]).toMatchObject({
    holidays: [{ startsAt: "2999-07-01T00:00:00.000Z", endsAt: "2999-07-08T21:00:00.000Z" }],
    sources: { feed: { everySeconds: 120, paused: true } },
    accounts: { [channel.name]: { stockBuffer: 2, listings: { "0123": { paused: true } } } },
  });
  for (const same of [file, after])
    expect((await apply(same)).body).toMatchObject({ changes: [], change: null });
  const fits = new Ajv({ strict: false, validateFormats: false, multipleOfPrecision: 6 }).compile(
    await api("GET", "/config/schema.json", undefined, { key: "" }),
  );
  expect([parse(after), file, fileOf({ stockBufer: 1 })].map((each) => fits(each))).toEqual([
    true,
    true,
    false,
  ]);

  expect((await api("GET", `${path}/price-changes`)).items[0]).toMatchObject({ change, rows: 16 });
  expect(await api("POST", `${path}/price-changes/${change}/revert`)).toMatchObject({
    reverted: 16,
    skipped: 0,
  });
  expect(await exported()).toBe(before);
  expect(await api("POST", `${path}/price-changes/${change}/revert`)).toMatchObject({
    reverted: 0,
    skipped: 16,
  });
});

test.concurrent("a rule set serves its followers, a few first, and an account that comes later", async () => {
  const [one, two] = await Promise.all([linkedShop(), linkedShop()]);
  const name = one.shop.id;
  const set = (markupPercent) => ({
    ruleSets: { [name]: { everyAccount: { tags: { sale: { markupPercent } } } } },
  });
  const markups = async ({ shop }) =>
    (await shop.sql("SELECT markup_percent::int AS n FROM catalog.product_rules WHERE tenant_id = $1")).map(
      ({ n }) => n,
    );
  await apply({ ...set(5), sellers: { [one.shop.id]: { ruleSet: name }, [two.shop.id]: { ruleSet: name } } });
  expect((await apply(set(8), { tenants: [one.shop.id] })).body.notes).toMatchObject([
    { text: expect.stringContaining("its other 1 seller") },
  ]);
  expect([await markups(one), await markups(two)]).toEqual([[8], [5]]);
  await apply(set(8));
  await two.shop.connect(await two.shop.addChannel("wildberries", [], { speed: FAST }));
  expect(await markups(two)).toEqual([8, 8]);

  const before = await two.exported();
  const { change } = (await apply(set(12))).body;
  await one.shop.sql("UPDATE catalog.product_rules SET markup_percent = 20 WHERE tenant_id = $1");
  expect((await api("POST", `/config/changes/${change}/revert`)).ruleSets).toEqual([
    { name, reverted: true },
  ]);
  expect([await markups(one), await two.exported()]).toEqual([[20], before]);

  // G8: a seller's key reaches its own entry, and neither another's nor the set.
  const options = { key: await keyFor(one.shop) };
  const own = await api("GET", "/config", undefined, options);
  expect(own).not.toContain(two.shop.id);
  expect((await plan(own, {}, options)).changes).toEqual([]);
  for (const route of ["plan", "replay", "apply"]) {
    const more = { replay: { days: 1 }, apply: { plan: "" } }[route];
    const answer = async (file) =>
      (await request("POST", `/config/${route}`, bodyOf(file, more), options)).body;
    expect((await answer(two.fileOf({ stockBuffer: 1 }))).errors[0].detail).toMatch(/no such seller/);
    expect((await answer(set(1))).status).toBe(403);
    expect((await answer({ sellers: { [one.shop.id]: { ruleSet: null } } })).status).toBe(403);
  }
  expect((await api("GET", "/config/changes", undefined, options)).items[0].tenants).toEqual([one.shop.id]);
});

test.concurrent(
  "nothing is applied after the settings have moved, or if any seller's part is refused",
  async () => {
    const [one, two] = (await Promise.all([linkedShop(), linkedShop()])).sort((a, b) =>
      a.shop.id.localeCompare(b.shop.id),
    );
    const file = one.fileOf({ stockBuffer: 3 });
    const planned = await plan(file);
    await one.shop.setAccounts("stock_cap = 7");
    const before = await one.exported();
    expect((await request("POST", "/config/apply", bodyOf(file, { plan: planned.plan }))).body.code).toBe(
      "plan-outdated",
    );

    const both = { sellers: { ...file.sellers, ...two.fileOf({ stockMode: "live" }).sellers } };
    expect((await plan(both)).notes).toMatchObject([
      { text: expect.stringContaining("No dry run has read") },
    ]);
    expect((await apply(JSON.stringify(both, null, 1))).body.errors).toEqual([
      { at: "line 13", detail: expect.stringContaining("cannot go live") },
    ]);
    expect(await one.exported()).toBe(before);

    const naming = { sellers: { ...file.sellers, [two.shop.id]: {} } };
    const body = bodyOf(naming, { plan: (await plan(naming)).plan });
    await two.shop.setAccounts("stock_cap = 7");
    expect((await api("POST", "/config/apply", body)).changes).toHaveLength(1);
  },
);

test.concurrent("a revert does not make an account live past its checks", async () => {
  const { shop, fileOf, path } = await linkedShop();
  await shop.setAccounts("price_mode = 'live'");
  await shop.sql("UPDATE catalog.listings SET price_mode = 'live' WHERE tenant_id = $1");
  const { change } = (await apply(fileOf({ priceMode: "dry-run", stockBuffer: 1 }))).body;
  expect(await api("POST", `${path}/price-changes/${change}/revert`)).toMatchObject({
    reverted: 1,
    skipped: 3,
    notes: [expect.stringContaining("cannot go live")],
  });
  expect(await shop.sql("SELECT FROM catalog.listings WHERE tenant_id = $1 AND price_mode = 'live'")).toEqual(
    [],
  );
});

test.concurrent(
  "what only plain SQL can store is exported so that it plans, and is reverted to",
  async () => {
    const { shop, exported, fileOf, path } = await linkedShop();
    await shop.setAccounts("reconcile_every = '1 year', currency = 'DEM'");
    await shop.sql("UPDATE catalog.tenants SET name = ' Shop ' WHERE id = $1");
    await shop.sql(
      "UPDATE catalog.warehouses SET reservation_overdue_after = '12 months' WHERE tenant_id = $1",
    );
    await shop.sql("INSERT INTO catalog.holidays VALUES ($1, '2999-01-01', '12000-01-01')");
    await shop.sql(
      `INSERT INTO catalog.product_rules (tenant_id, account, kind, name, stock_cap)
     SELECT tenant_id, id, 'brand', unnest(ARRAY['<<', 'null', 'a: #b']), 1 FROM catalog.accounts WHERE tenant_id = $1`,
    );
    const before = await exported();
    expect(before.match(/Left out.*/g)).toHaveLength(3);
    expect(await plan(before)).toMatchObject({ changes: [], notes: [] });
    const { change } = (await apply(fileOf({ reconcileEverySeconds: 60 }))).body;
    await api("POST", `${path}/price-changes/${change}/revert`);
    expect(await exported()).toBe(before);
  },
);

test.concurrent(
  "a revert brings back a deleted set with its followers, though one seller refuses",
  async () => {
    const [one, two] = await Promise.all([linkedShop(), linkedShop()]);
    const name = one.shop.id;
    const mappings = [{ warehouse: "shed", location: two.channel.locations[0].id }];
    await api("PATCH", `${two.path}/warehouses`, { items: [{ id: "shed" }] });
    await apply({
      ruleSets: { [name]: {} },
      sellers: { [name]: { ruleSet: name }, ...two.fileOf({ mappings }).sellers },
    });
    const before = await one.exported();
    const sellers = { [name]: { ruleSet: null }, ...two.fileOf({ mappings: [] }).sellers };
    const { change } = (await apply({ ruleSets: { [name]: null }, sellers })).body;
    await two.shop.sql("DELETE FROM catalog.warehouses WHERE (tenant_id, id) = ($1, 'shed')");
    expect((await api("POST", `/config/changes/${change}/revert`)).sellers).toContainEqual(
      expect.objectContaining({
        tenant: two.shop.id,
        reverted: 0,
        notes: [expect.stringMatching(/warehouse/i)],
      }),
    );
    expect(await one.exported()).toBe(before);
    expect(await runCli(["revert", change])).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining(`${two.shop.id}: `),
    });
  },
);

test.concurrent("a plan refuses what an apply would", async () => {
  const { shop, channel, fileOf } = await linkedShop();
  await shop.sql(
    "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, shares_stock) SELECT $1, id, 'twin', 'MUG', true FROM catalog.accounts WHERE tenant_id = $1",
  );
  const details = async (file) => (await errorsOf(file)).map(({ detail }) => detail);
  expect(await details(fileOf({ listings: { twin: { paused: true } } }, { timeZone: "UTC+3" }))).toEqual([
    expect.stringContaining("not a time zone"),
    expect.stringContaining(`${channel.name}.listings.twin.paused: this offer shares`),
  ]);
  expect(await details(fileOf({ brands: { "a\tb": { stockCap: 1 } } }))).toEqual([
    expect.stringContaining("control"),
  ]);
});

test.concurrent("an error names its line", async () => {
  const { shop, channel } = await linkedShop();
  const head = `\uFEFFsellers:\r\n  ${shop.id}:\r\n    accounts:\r\n      ${channel.name}:\r\n        stockBuffer: 1\r\n`;
  const cases = {
    "stockBufer: 2": /no such setting/,
    "stockBuffer: 2": /unique/,
    "stockCap: .inf": /expected number/,
    "tags: {sale: {markupPercent: '1,5'}}": /expected number/,
    "tags: {'a,b': {markupPercent: 1}}": /comma/,
    "priceEndingMinor: 99": /come together/,
    "markupBands: [{percent: 1, plusMinor: 12.00}]": /whole minor units/,
    "listings: {123: {paused: true}}": /no such listing/,
    "mappings: [{warehouse: main, location: nowhere}]": /no location nowhere/,
    "marketplace: bol": /cannot be changed/,
    "<<: 5": /group of settings/,
    "tags: *missing": /&missing/,
  };
  for (const [line, detail] of Object.entries(cases))
    expect([line, await errorsOf(`${head}        ${line}\r\n`)]).toEqual([
      line,
      [{ at: "line 6", detail: expect.stringMatching(detail) }],
    ]);
  expect((await plan(`${head}        listings: {0123: {paused: true}}`)).changes).toMatchObject([
    { line: 5, from: 0, to: 1 },
    { line: 6, path: ["accounts", channel.name, "listings", "0123", "paused"] },
  ]);
  expect(await errorsOf("# nothing")).toEqual([{ at: "line 1", detail: "The file is empty" }]);
});

test.concurrent("a caller that asks for progress gets the same reply, or the same problem", async () => {
  const { fileOf } = await linkedShop();
  const call = createClient({ url: stackAddresses().apiUrl, key: stackAddresses().apiKey });
  const withProgress = (file) =>
    call("POST /config/plan", { body: bodyOf(file) }, { onProgress: () => undefined });
  expect(await withProgress(fileOf({ stockCap: 1 }))).toEqual(await plan(fileOf({ stockCap: 1 })));
  await expect(withProgress(fileOf({ stockCap: -1 }))).rejects.toMatchObject({
    status: 422,
    problem: { code: "bad-file" },
  });
});

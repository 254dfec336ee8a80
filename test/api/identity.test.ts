// A product keeps its identity through renames, links and imports.
import {
  changeErpRows,
  lockOrderBook,
  oweMissingErpLevels,
  saveOrderPlan,
  sumErpLevels,
  writeErpLevels,
} from "@shelfsync/catalog";
import { planOrders } from "@shelfsync/domain";

import { api, request } from "../support/api";
import { database, emptyShop, manySkus } from "../support/shop";
import { runCli, waitFor } from "../stack";

const call = (shop, method, path, body?) => api(method, `/tenants/${shop.id}${path}`, body);
const said = ({ verdicts }) => verdicts.map(({ status, detail }) => (status === "done" ? status : detail));
const write = async (shop, method, path, ...items) => said(await call(shop, method, path, { items }));
const rename = (shop, ...pairs) =>
  write(shop, "POST", "/products/rename", ...pairs.map(([sku, newSku]) => ({ sku, newSku })));
const send = (shop, csv) => request("POST", `/tenants/${shop.id}/imports?wait=true`, Buffer.from(csv));
const skusOf = async (shop) => (await call(shop, "GET", "/products")).items.map(({ sku }) => sku);
const accountPath = (shop) => `/accounts/${shop.ozon.name}`;
const triage = (shop, ...items) => write(shop, "POST", `${accountPath(shop)}/triage`, ...items);
const inTriage = async (shop) =>
  (await call(shop, "GET", `${accountPath(shop)}/triage`)).items.map((each) => [each.offerId, each.reason]);
const links = async (shop) =>
  Object.fromEntries((await call(shop, "GET", "/listings")).items.map(({ offerId, sku }) => [offerId, sku]));

async function linkedShop(stock, offers = Object.keys(stock).map((sku) => ({ sku }))) {
  const shop = await emptyShop();
  await shop.addProducts(stock, 1000_00);
  await shop.link(await shop.addChannel("ozon", offers));
  return shop;
}

/** Stores an order as a poll does. */
async function poll(shop, offerId, line, beforeSaving = async () => undefined) {
  const key = { tenantId: shop.id, account: shop.ozon.name };
  const page = [
    {
      orderId: `order-${offerId}`,
      placedAt: new Date(),
      location: shop.ozon.locations[0].id,
      status: "active",
      vendorStatus: "new",
      lines: [{ lineId: "1", offerId, openQuantity: 0, shippedQuantity: 0, ...line }],
    },
  ];
  await database.transaction(async (sql) => {
    const plan = planOrders(await lockOrderBook(sql, key, page, new Date(0)), page, new Date());
    await beforeSaving(sql);
    await saveOrderPlan(sql, key, plan);
  });
}

const holdsUp = (sql, waiters = 1) =>
  waitFor(async () =>
    expect(
      await sql.rows(
        "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))",
      ),
    ).toHaveLength(waiters),
  );

/** Columns that a rename leaves as they are, and why. */
const EXEMPT = {
  "catalog.former_skus.former_sku": "It is the old SKU",
  "catalog.erp_rows.sku": "The ERP's own word, which is summed under the present SKU",
  "catalog.erp_touched_levels.sku": "Likewise",
  "api.commerceml_items.sku": "The source's own word, which is written under the present SKU",
  "api.moysklad_items.sku": "Likewise",
  "api.moysklad_items.linked_sku": "Likewise",
  "api.moysklad_items.sku_field": "It names a field, and holds no SKU",
  "catalog.failing_skus.sku":
    "The bridge clears it when it retires the old SKU, and tries the new one afresh",
  "delivery.ledger.sku": "The bridge's next record brings the new one",
  "delivery.breaker_moves.product": "It only tells the products of one burst apart",
  "delivery.unknown_offers.seller_sku": "The marketplace's own word",
  "api.offers.seller_sku": "Likewise",
  "api.offers.create_as": "Of a product that does not exist yet",
};

test("a rename carries every column that holds a SKU", async () => {
  const shop = await linkedShop({ OLD: 8 }, [{ sku: "OLD" }, { sku: "old" }]);
  await poll(shop, "OLD", { openQuantity: 3 });
  for (const row of [
    "catalog.stock_shares SELECT $1, 'OLD', 'a', 't', 1, 0, 0, 0, true, 0",
    "catalog.wakeups (tenant_id, sku, due_at, reason) SELECT $1, 'OLD', now() + '1 day', 'shares'",
    "catalog.erp_sources (tenant_id, id, stream, table_name, columns, progress) SELECT $1, 'erp', $1, 't', '{}', '{}'",
    "catalog.erp_warehouses SELECT $1, 'main', 'erp', '{}'",
    "catalog.erp_levels SELECT $1, 'main', 'OLD', 8",
    `delivery.audit (tenant_id, marketplace, account, target, sku, action, version, value, cause, status)
     SELECT $1, 'ozon', 'a', 't', 'OLD', 'set-stock', 1, 5, 'test', 'confirmed'`,
  ])
    await shop.sql(`INSERT INTO ${row}`);
  await shop.sql("DELETE FROM catalog.wakeups WHERE tenant_id = $1 AND due_at <= now()");
  await shop.sql(
    "UPDATE catalog.stock_levels SET on_hand = on_hand + 1 WHERE tenant_id = $1 AND sku = 'OLD'",
  );
  const columns = await database.rows(
    `SELECT c.oid::regclass::text AS "table", a.attname AS "column", EXISTS (
       SELECT FROM pg_constraint k WHERE k.conrelid = c.oid AND a.attnum = ANY(k.conkey) AND k.confupdtype = 'c') AS cascades
     FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND NOT a.attisdropped
     WHERE c.relkind IN ('r', 'p') AND c.relnamespace::regnamespace::text IN ('catalog', 'delivery', 'api')
       AND a.attname ~ 'sku|^(create_as|product)$'`,
  );
  const nameOf = ({ table, column }) => `${table}.${column}`;
  expect(columns.map(nameOf)).toEqual(expect.arrayContaining(Object.keys(EXEMPT)));
  const carried = columns.filter((each) => !each.cascades && !(nameOf(each) in EXEMPT));
  async function lacking(sku) {
    const names = [];
    for (const each of carried) {
      const rows = await shop.sql(
        `SELECT FROM ${each.table} WHERE tenant_id = $1 AND ${each.column} = $2`,
        sku,
      );
      if (rows.length === 0) names.push(nameOf(each));
    }
    return names;
  }
  // A new column needs a cascading key, a row above, or a reason.
  expect(await lacking("OLD")).toEqual([]);

  expect(await rename(shop, ["OLD", "NEW"])).toEqual(["done"]);

  expect(await lacking("NEW")).toEqual([]);
  expect(await lacking("OLD")).toEqual(carried.map(nameOf));
  expect((await call(shop, "GET", `${accountPath(shop)}/triage`)).items).toMatchObject([
    { offerId: "old", candidates: [{ sku: "NEW" }] },
  ]);
  await shop.sql("DELETE FROM catalog.erp_sources WHERE tenant_id = $1");
});

const WAYS = {
  API: async (shop) => expect(await rename(shop, ["MUG", "CUP"], ["SET", "KIT"])).toEqual(["done", "done"]),
  async CLI(shop) {
    const cli = (...fields) => runCli(["products", "rename", "--tenant", shop.id, ...fields]);
    expect(await cli("sku=MUG", "newSku=CUP")).toMatchObject({ exitCode: 0 });
    expect(await cli("sku=SET", "newSku=KIT")).toMatchObject({ exitCode: 0 });
  },
  SQL: (shop) =>
    shop.sql(
      "UPDATE catalog.products SET sku = CASE sku WHEN 'MUG' THEN 'CUP' ELSE 'KIT' END WHERE tenant_id = $1",
    ),
};

test.each(Object.keys(WAYS))("a rename by %s changes nothing but the SKU", async (way) => {
  const shop = await linkedShop({ MUG: 8, SET: null });
  await write(shop, "PATCH", "/bundles", { sku: "SET", parts: [{ sku: "MUG", quantity: 2 }] });
  await shop.sql("UPDATE catalog.listings SET stock_buffer = 1, markup_percent = 10 WHERE tenant_id = $1");
  await shop.sql(
    `INSERT INTO catalog.promotions (tenant_id, id, sku, starts_at, ends_at, percent_off, checked)
     VALUES ($1, 'sale', 'MUG', now(), now() + '1 day', 40, true)`,
  );
  await shop.sql(
    "INSERT INTO catalog.content_overrides (tenant_id, account, sku, title) VALUES ($1, $2, 'MUG', 'Mok')",
    shop.ozon.name,
  );
  await poll(shop, "MUG", { openQuantity: 1 });
  await poll(shop, "SET", { openQuantity: 1 });
  const stateOf = async (sku) => ({
    explained: await call(shop, "GET", `/explain?sku=${sku}`),
    timeline: await call(shop, "GET", `/timeline?sku=${sku}&from=2020-01-01T00:00:00Z`),
    history: (await call(shop, "GET", `/history?sku=${sku}`)).items,
    rules: await shop.sql(
      `SELECT checked, title FROM catalog.promotions JOIN catalog.content_overrides USING (tenant_id, sku)
       WHERE tenant_id = $1 AND sku = $2`,
      sku,
    ),
  });
  const before = JSON.stringify([await stateOf("MUG"), await stateOf("SET")]);

  await WAYS[way](shop);

  const [cup, kit] = [await stateOf("CUP"), await stateOf("KIT")];
  expect([cup.history.shift(), kit.history.shift()]).toMatchObject([
    { tableName: "products", oldRow: { sku: "MUG" }, newRow: { sku: "CUP" } },
    { tableName: "products", oldRow: { sku: "SET" }, newRow: { sku: "KIT" } },
  ]);
  const renamed = before.replaceAll(/(?<="(?:bundle_)?sku":")(MUG|SET)/g, (sku) =>
    sku === "MUG" ? "CUP" : "KIT",
  );
  expect([cup, kit]).toEqual(JSON.parse(renamed));
  expect(await shop.level("CUP")).toEqual({ onHand: 8, reserved: 3 });
  await poll(shop, "SET", { shippedQuantity: 1 });
  expect(await shop.level("CUP")).toEqual({ onHand: 6, reserved: 1 });
});

test("a rename that cannot be made says why, and stops no other", async () => {
  const shop = await linkedShop({ A: 1, B: 1, C: 1, D: 1, E: 1, F: 1 }, [{ sku: "A" }]);
  await shop.setAccounts("content_mode = 'live', price_mode = 'live'");
  await shop.sql("INSERT INTO catalog.publications VALUES ($1, $2, 'F')", shop.ozon.name);
  expect(
    await rename(
      shop,
      ["A", "A2"],
      ["B", "C"],
      ["C", "C"],
      ["D", " D"],
      ["E", "X"],
      ["E", "Y"],
      ["F", "G"],
      ["Z", "Y"],
    ),
  ).toEqual([
    "done",
    "The product C exists already.",
    "C has that SKU already.",
    expect.stringContaining("without outer spaces"),
    "Another item has the same sku.",
    "Another item has the same sku.",
    expect.stringContaining("F is being published"),
    "No product has the SKU Z.",
  ]);
  expect(await rename(shop, ["A", "A2"], ["B", "A"])).toEqual([
    "A has been renamed to A2 already.",
    expect.stringContaining("A was renamed to A2"),
  ]);
  expect(await rename(shop, ["A2", "A"])).toEqual(["done"]);
  expect((await call(shop, "GET", "/former-skus")).items).toMatchObject([{ formerSku: "A2", sku: "A" }]);
});

test("many renames keep the order of their verdicts", async () => {
  const shop = await emptyShop();
  await shop.addProducts(manySkus(44, 1));
  const pairs = Array.from({ length: 45 }, (_, index) => [`SKU-${(index + 20) % 45}`, `NEW-${index}`]);
  expect(await rename(shop, ...pairs)).toEqual(
    pairs.map(([sku]) => (sku === "SKU-44" ? "No product has the SKU SKU-44." : "done")),
  );
});

test.each(["API", "SQL"])("G5: a rename by %s waits for a poll that has read the old SKU", async (way) => {
  const shop = await linkedShop({ MUG: 8, SET: null });
  let renaming;
  await poll(shop, "MUG", { openQuantity: 3 }, async (sql) => {
    renaming = WAYS[way](shop);
    await holdsUp(sql);
  });
  await renaming;
  expect(await shop.level("CUP")).toEqual({ onHand: 8, reserved: 3 });
});

test("a price change from before a rename can be reverted", async () => {
  const shop = await linkedShop({ MUG: 8 });
  await write(shop, "PATCH", "/products", { sku: "MUG", listPriceMinor: 900_00 });
  const [{ changeId }] = (await call(shop, "GET", "/history?sku=MUG")).items;
  await rename(shop, ["MUG", "CUP"]);
  await call(shop, "POST", `/price-changes/${changeId}/revert`);
  expect((await call(shop, "GET", "/products")).items).toMatchObject([
    { sku: "CUP", listPriceMinor: 1000_00 },
  ]);
});

test("a former SKU makes no second product until it is freed", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 8 });
  await rename(shop, ["MUG", "CUP"]);
  await rename(shop, ["CUP", "BEAKER"]);

  expect((await send(shop, "sku,on_hand\nMUG,5\n")).body).toMatchObject({
    newProducts: 0,
    notices: expect.arrayContaining([expect.stringContaining('"MUG" as "BEAKER"')]),
  });
  expect(await shop.level("BEAKER")).toEqual({ onHand: 5, reserved: 0 });
  expect((await send(shop, "sku,on_hand\nBEAKER,5\nCUP,5\n")).body.errors).toEqual([
    { at: "line 3", detail: expect.stringContaining("are one product") },
  ]);
  expect(await write(shop, "PATCH", "/products", { sku: "MUG" })).toEqual([
    expect.stringContaining("MUG was renamed to BEAKER"),
  ]);
  expect((await request("GET", `/tenants/${shop.id}/explain?sku=MUG`)).body.detail).toBe(
    "There is no product MUG: it was renamed to BEAKER.",
  );
  await expect(shop.addProducts({ CUP: 1 })).rejects.toThrow("CUP was renamed to BEAKER");
  await shop.link(await shop.addChannel("ozon", [{ sku: "MUG" }]));
  expect(await links(shop)).toEqual({ MUG: "BEAKER" });
  expect(await skusOf(shop)).toEqual(["BEAKER"]);

  expect(await runCli(["former-skus", "delete", "--tenant", shop.id, "formerSku=CUP"])).toMatchObject({
    exitCode: 0,
  });
  expect(await write(shop, "PATCH", "/products", { sku: "CUP" })).toEqual(["done"]);
});

test("an import that was checked before a rename writes to the renamed product", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 8 });
  let importing;
  await database.transaction(async (sql) => {
    await sql.rows("UPDATE catalog.products SET sku = 'CUP' WHERE tenant_id = $1", [shop.id]);
    importing = send(shop, "sku,on_hand\nMUG,5\n");
    await holdsUp(sql);
  });
  expect((await importing).body).toMatchObject({ status: "done" });
  expect(await skusOf(shop)).toEqual(["CUP"]);
  expect(await shop.level("CUP")).toEqual({ onHand: 5, reserved: 0 });
});

test("an ERP's rows count for a renamed product, whether the ERP follows or not", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 0 });
  const source = { tenantId: shop.id, stream: shop.id, warehouses: { main: [] } };
  await shop.sql("UPDATE catalog.warehouses SET count_kept_by = 'erp-gross' WHERE tenant_id = $1");
  await shop.sql(
    `INSERT INTO catalog.erp_sources (tenant_id, id, stream, table_name, columns, progress)
     VALUES ($1, 'erp', $1, 'stock', '{}', jsonb_build_object('wholeAtMs', extract(epoch FROM now() + '1 hour') * 1000))`,
  );
  await shop.sql("INSERT INTO catalog.erp_warehouses VALUES ($1, 'main', 'erp', '{}', true)");
  async function erpSays(sku, quantity) {
    const rows = new Map([["row", { warehouse: "main", sku, quantity, problem: null }]]);
    await database.transaction(async (sql) => {
      await changeErpRows(sql, source, { clear: false, rows });
      await sumErpLevels(sql, source, Date.now());
      await oweMissingErpLevels(sql, source);
      await writeErpLevels(sql, source, 100);
    });
    return shop.sql("SELECT sku, on_hand FROM catalog.stock_levels WHERE tenant_id = $1");
  }
  expect(await erpSays("MUG", "8")).toEqual([{ sku: "MUG", on_hand: 8 }]);
  await rename(shop, ["MUG", "CUP"]);
  expect(await erpSays("MUG", "8")).toEqual([{ sku: "CUP", on_hand: 8 }]);
  expect(await erpSays("MUG", "7")).toEqual([{ sku: "CUP", on_hand: 7 }]);
  expect(await erpSays("CUP", "6")).toEqual([{ sku: "CUP", on_hand: 6 }]);
  expect(await shop.sql("SELECT sku FROM catalog.erp_refusals WHERE tenant_id = $1")).toEqual([]);
  await shop.sql("DELETE FROM catalog.erp_sources WHERE tenant_id = $1");
});

test("G5: on no path does an offer with open orders get another product, until they have shipped", async () => {
  const shop = await linkedShop({ OLD: 8, NEW: 8 }, [{ sku: "OLD" }]);
  const key = { account: shop.ozon.name, offerId: "OLD" };
  const refusal =
    "Offer OLD has open orders for OLD (order-OLD). If NEW is the same goods, rename OLD instead";
  const refused = [expect.stringContaining(refusal)];
  let relinking;
  await poll(shop, "OLD", { openQuantity: 3 }, async (sql) => {
    relinking = shop.sql("UPDATE catalog.listings SET sku = 'NEW' WHERE tenant_id = $1").catch(String);
    await holdsUp(sql);
  });
  expect([await relinking]).toEqual(refused);
  expect(await write(shop, "PATCH", "/listings", { ...key, sku: "NEW" })).toEqual(refused);
  expect(await write(shop, "POST", "/listings/delete", key)).toEqual(["done"]);
  expect(await write(shop, "PATCH", "/listings", { ...key, sku: "NEW" })).toEqual(refused);
  expect(await triage(shop, { offerId: "OLD", action: "link", sku: "NEW" })).toEqual(refused);
  expect(await triage(shop, { offerId: "OLD", action: "link", sku: "OLD" })).toEqual(["done"]);

  await poll(shop, "OLD", { shippedQuantity: 3 });
  expect(await write(shop, "PATCH", "/listings", { ...key, sku: "NEW" })).toEqual(["done"]);
});

test("an offer whose link is undone waits in triage through the next pull, with those that share its stock", async () => {
  const shop = await linkedShop({ MUG: 8, CUP: 8 }, [{ sku: "MUG" }]);
  const key = { account: shop.ozon.name, offerId: "MUG" };
  await shop.sql(
    `WITH offer AS (INSERT INTO api.offers (tenant_id, account, offer_id, seller_sku, shares_stock, title, barcodes)
                    VALUES ($1, $2, 'MUG-DE', 'MUG', true, '', '{}'))
     INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, shares_stock) VALUES ($1, $2, 'MUG-DE', 'MUG', true)`,
    key.account,
  );
  await write(shop, "PATCH", "/listings", { ...key, sku: "CUP" });
  expect(await links(shop)).toEqual({ MUG: "CUP", "MUG-DE": "CUP" });
  await write(shop, "POST", "/listings/delete", key);
  await shop.link(shop.ozon);
  expect([await links(shop), await inTriage(shop)]).toEqual([{}, [["MUG", "unlinked"]]]);
});

test("62 bottles are 10 six-packs, and the sale of one takes 6", async () => {
  const shop = await linkedShop({ BOTTLE: 62 }, [{ sku: "COLA-6-PACK" }, { sku: "TRAY" }, { sku: "CRATE" }]);
  await write(shop, "PATCH", "/products", { sku: "BOTTLE", costMinor: 50_00 });
  const link = { offerId: "COLA-6-PACK", action: "link", sku: "BOTTLE" };
  expect(await triage(shop, link)).toEqual([
    expect.stringContaining("looks like a pack of 6, and BOTTLE does not"),
  ]);
  expect(await triage(shop, { ...link, quantity: 6 }, { ...link, offerId: "TRAY", quantity: 6 })).toEqual([
    "done",
    "done",
  ]);
  const flags = `--tenant ${shop.id} --account ${shop.ozon.name} --offer CRATE --sku COLA-6-PACK --quantity 4`;
  expect(await runCli(["triage", "link", ...flags.split(" ")])).toMatchObject({ exitCode: 0 });

  expect(await links(shop)).toEqual({ "COLA-6-PACK": "COLA-6-PACK", TRAY: "COLA-6-PACK", CRATE: "CRATE" });
  const shown = async (sku) =>
    (await call(shop, "GET", `/explain?sku=${sku}`)).targets.find(({ kind }) => kind === "stock").value;
  expect([await shown("COLA-6-PACK"), await shown("CRATE")]).toEqual([10, 2]);
  expect((await call(shop, "GET", "/products?sku=COLA-6-PACK")).items).toMatchObject([
    { listPriceMinor: null, costMinor: 300_00 },
  ]);
  await poll(shop, "TRAY", { openQuantity: 1 });
  expect(await shop.level("BOTTLE")).toEqual({ onHand: 62, reserved: 6 });
});

test("a product becomes a bundle once it has no stock and no open orders of its own", async () => {
  const shop = await linkedShop({ BOTTLE: 62, SIX: 3 });
  const bundle = () =>
    write(shop, "PATCH", "/bundles", { sku: "SIX", parts: [{ sku: "BOTTLE", quantity: 6 }] });
  await poll(shop, "SIX", { openQuantity: 1 });
  expect(await bundle()).toEqual([expect.stringContaining("SIX has stock of its own: 3 in main")]);
  await shop.setStock({ SIX: 0 });
  expect(await bundle()).toEqual([expect.stringContaining("SIX has open orders of its own")]);
  await poll(shop, "SIX", { openQuantity: 0 });
  expect(await bundle()).toEqual(["done"]);
});

test("a file that is sent twice at once is one import, and sent again afterwards is another", async () => {
  const shop = await emptyShop();
  const csv = "sku,on_hand\nMUG,5\n";
  let twins;
  await database.transaction(async (sql) => {
    // So that both have arrived before either begins.
    await sql.rows("SELECT pg_advisory_xact_lock(hashtextextended('import-start:' || $1, 0))", [shop.id]);
    twins = Promise.all([send(shop, csv), send(shop, csv)]);
    await holdsUp(sql, 2);
  });
  const [first, second] = await twins;
  expect(first.body).toMatchObject({ status: "done", newProducts: 1 });
  expect(second.body).toEqual(first.body);
  expect((await send(shop, csv)).body).toMatchObject({ status: "done", newProducts: 0 });
  expect((await call(shop, "GET", "/imports")).items).toHaveLength(2);
});

test("a conflict names what exists", async () => {
  const shop = await emptyShop();
  expect(
    (await request("POST", "/tenants", { id: shop.id, name: "Twice", currency: "EUR" })).body,
  ).toMatchObject({
    status: 409,
    code: "exists",
    detail: `The tenant ${shop.id} exists already.`,
  });
});

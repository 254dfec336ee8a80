// Requests whose content decides what they need.
import { PERMISSIONS } from "@shelfsync/context";

import { offersXml, OneC } from "../../apps/cli/src/demo/one-c";
import { stackAddresses } from "../stack";
import { api, request } from "../support/api";
import { quietShelf } from "../support/quiet-shelf";
import { narrowedKey } from "../support/routes";

const STORED = [
  "catalog.history",
  "api.imports",
  "api.import_profiles",
  "api.sources",
  "api.webhooks",
  "api.applied_changes",
].map((table) => `(SELECT count(*) FROM ${table} WHERE tenant_id = $1)`);

async function newSeller({ asOperator = false } = {}) {
  const shop = await quietShelf({ MUG: 10, JUG: 5 });
  const keys = new Map();
  async function keyWith(permissions) {
    const name = permissions.join();
    if (!keys.has(name)) keys.set(name, await narrowedKey(permissions, asOperator ? undefined : shop));
    return { key: keys.get(name) };
  }
  const stored = () => shop.sql(`SELECT ARRAY[${STORED.join()}]::text AS counts`);
  const urlOf = (path) => (path.startsWith("/") ? path : `/tenants/${shop.id}/${path}`);

  /** It is refused, by name and with nothing changed, for the lack of any one of these, and works with just them. */
  async function needs(names, method, path, body?, status = 200) {
    const [needed, before] = [names.split(" "), await stored()];
    const about = `${method} ${path} ${Buffer.isBuffer(body) ? body : JSON.stringify(body)}`;
    for (const lacking of needed) {
      const key = await keyWith(PERMISSIONS.filter((each) => each !== lacking));
      expect([about, (await request(method, urlOf(path), body, key)).body]).toMatchObject([
        about,
        { status: 403, code: "missing-permission", detail: expect.stringContaining(`\`${lacking}\``) },
      ]);
    }
    expect([about, await stored()]).toEqual([about, before]);
    const reply = await request(method, urlOf(path), body, await keyWith(needed));
    expect([about, reply.status, reply.body.rejected ?? 0, reply.text]).toEqual([
      about,
      status,
      0,
      reply.text,
    ]);
    return reply.body;
  }
  const setting =
    (path) =>
    (names, ...items) =>
      needs(names, "PATCH", path, { items });
  return { shop, keyWith, needs, setting };
}

const RULE = { account: "shop", kind: "tag", name: "sale" };
const FEED = { kind: "feed", url: "http://127.0.0.1/feed.csv", sandbox: true, paused: true };

test.concurrent("a product's fields, and the rules that its labels would bring", async () => {
  const { setting } = await newSeller();
  const [product, rule] = [setting("products"), setting("product-rules")];
  await product("prices", { sku: "MUG", listPriceMinor: 900, costMinor: 100 });
  await product("content", { sku: "MUG", title: "Mug", tags: ["new"], brand: "Acme" });
  await product("content prices", { sku: "MUG", title: "Cup" }, { sku: "JUG", maxPriceMinor: 9000 });
  await product("content prices", { sku: "POT", listPriceMinor: 900 });
  await rule("prices", { ...RULE, markupPercent: -50 });
  await product("content prices", { sku: "MUG", tags: ["sale"] });
  await product("content", { sku: "MUG", brand: "Bolt" });
  await rule("settings", { ...RULE, kind: "brand", name: "Acme", stockCap: 1 });
  await product("content settings", { sku: "MUG", brand: "Acme" });
});

test.concurrent("an account's and a listing's rules, guards and modes", async () => {
  const { needs, setting } = await newSeller();
  const account = (names, body) => needs(names, "PATCH", "accounts/shop", body);
  await account("settings", { stockBuffer: 1 });
  await account("prices", { priceStepMinor: 100, priceEndingMinor: 99 });
  await account("content", { contentLanguage: "ru" });
  await account("prices approve", { maxStepPercent: 100 });
  await account("settings approve", { breakerPercent: null });
  await account("settings prices", { priceMode: "unmanaged" });
  const listing = (names, fields) =>
    setting("listings")(names, { account: "shop", offerId: "MUG", ...fields });
  await listing("prices", { priceMinor: 129 });
  await listing("settings", { paused: true });
  await listing("stock prices content", { offerId: "ANOTHER", sku: "JUG" });
  await needs("settings prices", "POST", "accounts/shop/go-live", { kinds: ["price"] }, 409);
  await needs(
    "settings stock approve",
    "POST",
    "accounts/shop/go-live",
    { kinds: ["stock"], overrideOtherWriter: true },
    409,
  );
});

test.concurrent("a file's columns, and the products and warehouses that it would add", async () => {
  const { shop, needs, keyWith } = await newSeller();
  const file = (names, text, query = "") =>
    needs(names, "POST", `imports?wait=true${query}`, Buffer.from(text));
  await file("stock", "sku,on_hand,price\nMUG,3,\n");
  await file("prices", "sku,price\nMUG,6\n");
  await file("stock content", "sku,on_hand\nMUG,4\nPOT,1\n");
  await file("stock settings", "sku,on_hand\nMUG,4\n", "&warehouse=shed");
  await needs("stock prices", "POST", "imports/preview", Buffer.from("sku,on_hand,cost\nMUG,4,1\n"));

  await needs("settings stock", "PUT", "import-profiles/full", {
    zeroMissingIn: ["main"],
    maxMissingPercent: 100,
    columns: { title: "" },
  });
  const warehouse = await keyWith(["stock"]);
  await api(
    "POST",
    `/tenants/${shop.id}/imports?wait=true&profile=full`,
    Buffer.from("sku,title,on_hand\nMUG,Other,2\n"),
    warehouse,
  );
  expect(await shop.onHand("JUG")).toBe(0);
  expect((await shop.call("GET", "products?sku=MUG")).items).toMatchObject([
    { title: "", listPriceMinor: 600 },
  ]);
});

test.concurrent("a source, and a profile that it reads with, need all that its runs can change", async () => {
  const { needs } = await newSeller();
  await needs("settings", "PUT", "import-profiles/erp", {});
  await needs("settings stock prices content", "PUT", "sources/feed", { ...FEED, profile: "erp" });
  await needs("settings stock prices content", "PUT", "import-profiles/erp", { columns: { price: "Cost" } });
  await needs("settings prices", "PUT", "sources/bank", {
    kind: "rates",
    bank: "cbr",
    sandbox: true,
    paused: true,
  });
});

test.concurrent("1C's exchange needs orders for its sales, and whole products for its catalog", async () => {
  const { shop, keyWith } = await newSeller();
  const url = `${stackAddresses().apiUrl}/v1/tenants/${shop.id}/commerceml`;
  const oneC = async (...permissions) => new OneC(url, (await keyWith(permissions)).key);
  const warehouse = await oneC("stock", "orders");
  await expect(warehouse.begin("sale")).rejects.toThrow(/403: failure\n.*source 1c needs .*`settings`/);
  await shop.call("PUT", "sources/1c", { kind: "commerceml" });
  await warehouse.begin("sale");
  // The cookie of its sales is no way into the catalog.
  await expect(warehouse.call({ type: "catalog", mode: "init" })).rejects.toThrow(
    /403: failure\n.*`prices` and `content`/,
  );
  const erp = await oneC("stock", "prices", "content");
  await expect(erp.begin("sale")).rejects.toThrow(/403: failure\n.*`orders`/);
  const offers = offersXml([{ id: "1", article: "POT", name: "Pot", total: 3 }]);
  expect((await erp.sendCatalog({ "offers.xml": offers }))[0]).toMatch(/^success\n.*1 new/);
});

test.concurrent("a rules file and its undoing, by the settings that differ", async () => {
  const { shop, needs } = await newSeller();
  await shop.call("PUT", "sources/feed", FEED);
  async function applied(names, entry) {
    const file = JSON.stringify({ sellers: { [shop.id]: entry } });
    const { plan } = await needs(names, "POST", "/config/plan", { file });
    const { change } = await needs(names, "POST", "/config/apply", { file, plan });
    expect(await needs(names, "POST", `price-changes/${change}/revert`)).toMatchObject({ skipped: 0 });
  }
  const account = (fields) => ({ accounts: { shop: fields } });
  await applied(
    "settings",
    account({ stockBuffer: 2, maxStepPercent: (await shop.call("GET", "accounts/shop")).maxStepPercent }),
  );
  await applied("prices", account({ markupBands: [{ percent: 5 }], tags: { sale: { markupPercent: 5 } } }));
  await applied("prices settings", {
    splitSafety: 7,
    ...account({ listings: { MUG: { priceMinor: 129 } } }),
  });
  await applied("prices approve", account({ maxStepPercent: 100 }));
  await applied("settings stock prices content", { sources: { feed: { everySeconds: 3600 } } });

  await shop.call("PATCH", "products", { items: [{ sku: "MUG", listPriceMinor: 50 }] });
  const [{ change }] = (await shop.call("GET", "price-changes")).items;
  await needs("prices", "POST", `price-changes/${change}/revert`);
});

test.concurrent("undoing prices, by what goes back with them", async () => {
  const { shop, needs } = await newSeller();
  async function undone(names, path, body) {
    await shop.call("PATCH", path, body);
    const [{ change }] = (await shop.call("GET", "price-changes")).items;
    expect((await needs(names, "POST", `price-changes/${change}/revert`)).reverted).toBeGreaterThan(0);
  }
  await undone("prices settings", "product-rules", { items: [{ ...RULE, markupPercent: 5, stockCap: 1 }] });
  await undone("prices", "product-rules", { items: [{ ...RULE, markupPercent: 5 }] });
  await shop.call("PATCH", "product-rules", { items: [{ ...RULE, markupPercent: 6 }] });
  await undone("prices content", "products", { items: [{ sku: "MUG", tags: ["sale"] }] });
  await undone("prices approve", "accounts/shop", { minMarginPercent: 7 });
});

test.concurrent("a narrowed operator's rule sets, and its controls for all sellers", async () => {
  const { shop, needs, keyWith } = await newSeller({ asOperator: true });
  const file = JSON.stringify({
    ruleSets: { [shop.id]: { everyAccount: { markupBands: [{ percent: 5 }] } } },
  });
  const { plan } = await needs("settings prices", "POST", "/config/plan", { file });
  const { change } = await needs("settings prices", "POST", "/config/apply", { file, plan });
  await needs("settings prices", "POST", `/config/changes/${change}/revert`);
  // No account is on this marketplace, so no other test's seller could be stopped.
  const control = { action: "stop", marketplace: "none" };
  expect((await request("POST", "/controls", control, await keyWith(["prices"]))).body).toMatchObject({
    detail: "A control for all sellers needs the permission `settings`.",
  });
});

test.concurrent(
  "passing a guard, lifting a stop, restocking a return, and sending orders elsewhere",
  async () => {
    const { shop, needs, setting, keyWith } = await newSeller();
    const rate = { fromCurrency: "RUB", toCurrency: "EUR", validFrom: "2020-01-01T00:00:00Z" };
    await setting("exchange-rates")("prices", { ...rate, rate: "0.01" });
    await setting("exchange-rates")("prices approve", { ...rate, doubt: null });
    await shop.setAccounts("price_mode = 'unmanaged'");
    const promotion = { skus: ["MUG"], start: "2099-01-01T00:00", end: "2099-01-02T00:00", percentOff: 5 };
    await needs("prices", "POST", "promotions", { ...promotion, id: "small" });
    await needs("prices approve", "POST", "promotions", {
      ...promotion,
      id: "large",
      skus: ["JUG"],
      allowLargeSteps: true,
    });

    await api("POST", "/controls", { action: "stop" }, await keyWith(["prices"]));
    await needs("settings", "POST", "/controls", { action: "off-sale" });
    expect((await needs("settings", "POST", "/controls/lift", {})).lifted).toHaveLength(2);

    for (const [returnId, sellable] of [
      ["broken", false],
      ["whole", true],
    ]) {
      await shop.see(returnId, 0, 1);
      await shop.takeBack(returnId);
      await needs(sellable ? "orders stock" : "orders", "POST", "returns/inspect", {
        items: [{ account: "shop", returnId, sellable }],
      });
    }

    const url = `${stackAddresses().sandboxUrl}/no-receiver`;
    await needs("settings", "POST", "webhooks", { id: "holds", url, events: ["holds"] });
    await needs("settings orders", "POST", "webhooks", { id: "erp", url, events: ["holds", "orders"] });
    await needs("settings orders", "PATCH", "webhooks/erp", { url: `${url}-2` });
    for (const id of ["holds", "erp"]) await shop.call("DELETE", `webhooks/${id}`);
  },
);

test.concurrent("a retry covers only the kinds that the key may change", async () => {
  const { shop, keyWith } = await newSeller();
  await shop.publish();
  await shop.sql(
    "UPDATE delivery.ledger SET failures = 1, vendor_code = 'refused', due_at = now() + interval '1 hour' WHERE tenant_id = $1",
  );
  const retry = async (permission) =>
    api("POST", `/tenants/${shop.id}/retry`, {}, await keyWith([permission]));
  expect([await retry("prices"), await retry("stock")]).toEqual([{ targets: 0 }, { targets: 2 }]);
});

test.concurrent(
  "a stock figure adds no product or warehouse, and costs show only with `prices`",
  async () => {
    const { shop, keyWith } = await newSeller();
    const [path, warehouse] = [`/tenants/${shop.id}`, await keyWith(["stock", "orders"])];
    const items = [
      { sku: "POT", onHand: 1 },
      { sku: "MUG", warehouse: "shed", onHand: 1 },
    ];
    expect(await api("PATCH", `${path}/stock`, { items }, warehouse)).toMatchObject({ rejected: 2 });

    await shop.call("PATCH", "products", { items: [{ sku: "MUG", costMinor: 98_765_400 }] });
    for (const read of ["products", "history", "exports/products.csv"]) {
      const shows = async (key) =>
        (await api("GET", `${path}/${read}`, undefined, key).then(JSON.stringify)).includes("987654");
      expect([read, await shows(warehouse), await shows(await keyWith(["prices"]))]).toEqual([
        read,
        false,
        true,
      ]);
    }
    const explainedCost = async (key) =>
      (await api("GET", `${path}/explain?sku=MUG`, undefined, key)).costMinor;
    expect(await explainedCost(warehouse)).toBeNull();
    expect(await explainedCost(await keyWith(["prices"]))).toBe(98_765_400);
  },
);

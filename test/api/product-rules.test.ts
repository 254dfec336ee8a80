// Rules for a tag or a brand, and holidays, on real Postgres.
import { readPriceState } from "@shelfsync/catalog";
import { priceOn } from "@shelfsync/ledger";
import fc from "fast-check";

import { api } from "../support/api";
import { quietShelf } from "../support/quiet-shelf";
import { keyFor } from "../support/routes";
import { database } from "../support/shop";
import { priceLane } from "./price-lane";

const patch = async (shop, path, ...items) =>
  (await api("PATCH", `/tenants/${shop.id}/${path}`, { items })).verdicts;
const get = (shop, path) => api("GET", `/tenants/${shop.id}/${path}`);
const stepsOf = async (shop, sku, kind) =>
  (await get(shop, `explain?sku=${sku}`)).targets
    .find((target) => target.kind === kind)
    .steps.map(({ rule, result }) => `${rule}: ${result}`);
const addRule = (lane, kind, name, markupPercent, stockBuffer = null) =>
  lane.change(
    "INSERT INTO catalog.product_rules (tenant_id, account, kind, name, markup_percent, stock_buffer) VALUES ($1, 'a', $2, $3, $4, $5)",
    ...[kind, name, markupPercent, stockBuffer],
  );
const editRules = (lane, assignments) =>
  lane.change(`UPDATE catalog.product_rules SET ${assignments} WHERE tenant_id = $1`);
const changesOf = async ({ shop }) => (await get(shop, "price-changes")).items.map(({ change }) => change);

test.concurrent(
  "stock goes by the listing, then tags, then the brand, then the account, and explain says which",
  async () => {
    const shop = await quietShelf({ MUG: 22, JUG: 22, POT: 22, PAN: 22 });
    await shop.setAccounts("stock_buffer = 1");
    await patch(
      shop,
      "products",
      { sku: "MUG", tags: ["glass", "sale"], brand: "Acme" },
      { sku: "JUG", brand: "Acme" },
      { sku: "POT", tags: ["glass"] },
      { sku: "PAN", tags: ["Glass"] },
    );
    await patch(
      shop,
      "product-rules",
      { account: "shop", kind: "tag", name: "glass", stockBuffer: 2 },
      { account: "shop", kind: "tag", name: "sale", stockBuffer: 0 },
      { account: "shop", kind: "brand", name: "Acme", stockBuffer: 6, stockPercent: 50 },
    );
    await shop.sql("UPDATE catalog.listings SET stock_buffer = 0 WHERE (tenant_id, sku) = ($1, 'POT')");
    expect(await shop.publish()).toEqual({ MUG: 10, JUG: 8, POT: 22, PAN: 21 });
    expect((await stepsOf(shop, "MUG", "stock")).slice(1)).toEqual([
      "Less a buffer of 2, by the rule for tag glass: 20",
      "50% of that, by the rule for brand Acme: 10",
    ]);
    expect(await stepsOf(shop, "POT", "stock")).toHaveLength(1);
    expect(
      await shop.sql(
        "SELECT DISTINCT account FROM catalog.wakeups WHERE (tenant_id, reason) = ($1, 'product_rules')",
      ),
    ).toEqual([{ account: "shop" }]);
  },
);

test.concurrent("tags that a file could not hold are refused", async () => {
  const shop = await quietShelf({ MUG: 1 });
  for (const tags of [
    "{a,NULL}",
    '{"a,b"}',
    '{" a"}',
    '{""}',
    "{{a},{b}}",
    `{${Array(51).fill("a").join()}}`,
  ])
    await expect(
      shop.sql("UPDATE catalog.products SET tags = $2 WHERE tenant_id = $1", tags),
    ).rejects.toThrow("tags_are_at_most_50");
  expect(await patch(shop, "product-rules", { account: "shop", kind: "tag", name: "a,b" })).toMatchObject([
    { status: "rejected" },
  ]);
});

test.concurrent("the markup that SQL checks a promotion by is the one that the price gets", async () => {
  const { shop } = await priceLane({ MUG: 1000 });
  await shop.sql("INSERT INTO catalog.markup_bands VALUES ($1, 'a', 0, 3, 700)");
  const markup = fc.option(fc.constantFrom(-5, 0, 9.5, 10, 100), { freq: 3 });
  const names = ["a", "b", "c"];
  const keys = ["tag", "brand"].flatMap((kind) => names.map((name) => ({ account: "a", kind, name })));
  const cases = fc.record({
    tags: fc.shuffledSubarray(names),
    brand: fc.option(fc.constantFrom(...names)),
    own: fc.constantFrom(null, null, null, 7),
    markups: fc.tuple(...keys.map(() => markup)),
  });
  const agree = fc.asyncProperty(cases, async ({ tags, brand, own, markups }) => {
    await patch(
      shop,
      "product-rules",
      ...keys.map((key, index) => ({ ...key, markupPercent: markups[index] })),
    );
    await shop.sql(
      `WITH listing AS (UPDATE catalog.listings SET markup_percent = $4 WHERE tenant_id = $1)
       UPDATE catalog.products SET tags = $2, brand = $3 WHERE tenant_id = $1`,
      ...[tags, brand, own],
    );
    const { accounts, targets } = await readPriceState(database, [{ tenantId: shop.id, sku: "MUG" }]);
    const { priceMinor } = priceOn(accounts[0], targets[0].listings, {
      priceRules: { round: (same) => same },
    });
    expect(
      await shop.sql(
        "SELECT catalog.promotion_price(l, 100000, now())::float8 AS price FROM catalog.listings l WHERE tenant_id = $1",
      ),
    ).toEqual([{ price: priceMinor }]);
  });
  await fc.assert(agree, { seed: 3, numRuns: 40 });
});

test.concurrent("a rule's markup unchecks a waiting promotion, and its stock fields do not", async () => {
  const lane = await priceLane({ MUG: 1000 });
  const checked = async () =>
    (await lane.shop.sql("SELECT checked FROM catalog.promotions WHERE tenant_id = $1"))[0].checked;
  await lane.schedule("MUG", { roubles: 500 });
  await addRule(lane, "tag", "glass", null, 1);
  await editRules(lane, "stock_buffer = 2");
  expect(await checked()).toBe(true);
  await editRules(lane, "markup_percent = 5");
  expect(await checked()).toBe(false);
});

test.concurrent(
  "adding, editing and deleting a rule's markup can each be reverted, and a later buffer stays",
  async () => {
    const lane = await priceLane({ MUG: 1000, JUG: 1000 });
    const rules = async () => (await get(lane.shop, "product-rules")).items;
    await lane.set("MUG", "tags = '{glass}'");
    await lane.revert(await addRule(lane, "tag", "glass", 20));
    expect(await rules()).toEqual([]);

    const added = await addRule(lane, "tag", "glass", 10);
    expect(lane.shown).toEqual({ MUG: 1100, JUG: 1000 });
    expect(await stepsOf(lane.shop, "MUG", "price")).toContainEqual(
      expect.stringContaining("Markup of 10%, by the rule for tag glass"),
    );
    const edited = await editRules(lane, "markup_percent = 20");
    const buffered = await editRules(lane, "stock_buffer = 3");
    expect(await changesOf(lane)).not.toContain(buffered);
    const deleted = await lane.change("DELETE FROM catalog.product_rules WHERE tenant_id = $1");
    for (const [change, price] of [
      [deleted, 1200],
      [edited, 1100],
      [added, 1000],
    ]) {
      expect(await lane.revert(change)).toMatchObject({ reverted: 1, skipped: 0 });
      expect(lane.shown).toEqual({ MUG: price, JUG: 1000 });
    }
    expect(await rules()).toMatchObject([{ markupPercent: null, stockBuffer: 3 }]);
  },
);

test.concurrent(
  "an import that retags is reverted where it moved prices, and the export has the tags",
  async () => {
    const lane = await priceLane({ MUG: 1000, JUG: 1000, POT: 1000 });
    const { shop } = lane;
    await addRule(lane, "tag", "glass", 10);
    await addRule(lane, "brand", "Acme", 20);
    await api(
      "POST",
      `/tenants/${shop.id}/imports?wait=true`,
      Buffer.from('sku,tags,brand,price\nMUG,"glass, new",Other,\nJUG,,Acme,\nPOT,new,Other,1050\n'),
    );
    await lane.sync();
    expect(lane.shown).toEqual({ MUG: 1100, JUG: 1200, POT: 1050 });
    expect(await get(shop, "exports/products.csv")).toContain(',"glass, new"\r\n');

    expect(await lane.revert((await changesOf(lane))[0])).toMatchObject({ reverted: 3, skipped: 0 });
    expect(lane.shown).toEqual({ MUG: 1000, JUG: 1000, POT: 1000 });
    expect((await get(shop, "products")).items).toMatchObject([
      { sku: "JUG", tags: [], brand: null },
      { sku: "MUG", tags: [], brand: "Other" },
      { sku: "POT", tags: ["new"], brand: "Other" },
    ]);
    const harmless = await lane.set("POT", "tags = '{old}'");
    expect(await changesOf(lane)).not.toContain(harmless);
  },
);

test.concurrent(
  "a holiday takes a seller off sale, outlasts resume, says until when, and wakes the bridge at its ends",
  async () => {
    const shop = await quietShelf({ MUG: 5, JUG: 5 });
    await shop.sql("UPDATE catalog.listings SET stock_mode = 'dry-run' WHERE (tenant_id, sku) = ($1, 'JUG')");
    const [past, middle, end] = [
      "2001-01-01T00:00:00.000Z",
      "2101-01-01T00:00:00.000Z",
      "2101-02-01T00:00:00.000Z",
    ];
    const takeWakeups = async () =>
      (
        await shop.sql(
          "DELETE FROM catalog.wakeups WHERE (tenant_id, reason) = ($1, 'holidays') RETURNING due_at, due_at <= now() AS due",
        )
      )
        .map((wakeup) => (wakeup.due ? "now" : wakeup.due_at.toISOString()))
        .sort();
    await patch(shop, "holidays", { startsAt: middle, endsAt: end });
    expect(await takeWakeups()).toEqual([middle, end]);
    expect(await shop.publish()).toMatchObject({ MUG: 5 });

    await patch(shop, "holidays", { startsAt: past, endsAt: middle });
    expect(await takeWakeups()).toEqual([middle, "now"]);
    await api("POST", "/controls/lift", { tenant: shop.id });
    expect(await shop.publish()).toMatchObject({ MUG: 0 });
    expect((await stepsOf(shop, "MUG", "stock")).at(-1)).toBe(
      "The seller is on holiday until 2101-02-01 00:00 UTC: 0",
    );
    const [account] = (await api("GET", `/fleet?tenant=${shop.id}`)).items[0].accounts;
    expect([account.controls, new Date(account.holidayUntil)]).toEqual([["off-sale"], new Date(end)]);
    const key = await keyFor(shop);
    expect((await api("GET", "/controls", undefined, { key })).holidays).toEqual([
      { tenant: shop.id, until: new Date(end).toISOString() },
    ]);
    expect(await shop.inbox()).toContainEqual(
      expect.objectContaining({ cause: "left-on-sale", code: "not-live", sku: "JUG" }),
    );

    await shop.call("POST", "holidays/delete", { items: [{ startsAt: past }] });
    expect(await takeWakeups()).toEqual(["now"]);
    expect(await shop.publish()).toMatchObject({ MUG: 5 });
    expect((await get(shop, `holidays?startsAt=${middle}`)).items).toEqual([
      { startsAt: middle, endsAt: end },
    ]);
  },
);

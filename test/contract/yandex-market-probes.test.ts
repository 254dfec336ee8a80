import { NotTried, type VendorError } from "@shelfsync/ports";
import { yandexMarket } from "@shelfsync/yandex-market";

import { shopOn } from "./support/shop";

async function examine(behaviour: object) {
  const shop = await shopOn("yandex-market", behaviour);
  await shop.list({ sku: "MUG", quantity: 5 });
  await shop.buy("MUG");
  const probes = yandexMarket.probes(shop.connection);
  const findings: Record<string, unknown> = {};
  for (const probe of probes) {
    const found = await probe
      .run(shop.now())
      .catch((error: VendorError) => [error instanceof NotTried ? "not tried" : error.code]);
    if (found?.[0]) findings[probe.purpose] = found[0];
  }
  return { findings, probes, calls: await shop.calls() };
}

test.each([
  [{ onlyDefaultPrice: false }, ["Stock of warehouse groups"]],
  [{ warehouseGroups: true }, ["Warehouses", "Stock", "A shop's own prices"]],
])("with %j every probe but %j works, with one read", async (behaviour, skipped) => {
  const { findings, probes, calls } = await examine(behaviour);
  expect(findings).toEqual(Object.fromEntries(skipped.map((purpose) => [purpose, "not tried"])));
  const made = calls.map(({ method, path }) => `${method} ${path.replace(/\/\d+\//, "/{}/")}`);
  const tried = probes.filter(({ purpose }) => !skipped.includes(purpose));
  expect(made).toEqual(tried.map(({ call }) => call.replace(/\{\w+\}/, "{}")));
  expect(made.filter((call) => /^PUT|update|confirm/.test(call))).toEqual([]);
});

test("a key that may only read stock, and no prices, is found out", async () => {
  const scopes = ["OFFERS_AND_CARDS_MANAGEMENT_READ_ONLY", "INVENTORY_AND_ORDER_PROCESSING_READ_ONLY"];
  expect((await examine({ scopes })).findings).toMatchObject({
    "The key's scopes": "missing-scope",
    Prices: "FORBIDDEN",
  });
});

test("so is one that reads everything and sets only stock", async () => {
  const { findings } = await examine({ scopes: ["ALL_METHODS_READ_ONLY", "OFFERS_AND_CARDS_MANAGEMENT"] });
  expect(findings["The key's scopes"]).toMatch(/lacks PRICING/);
});

import { ozon } from "@shelfsync/ozon";

import { type Shop, shopOn } from "./support/shop";

/** By purpose: the differences, or the kind of failure. */
async function examine(shop: Shop): Promise<Record<string, unknown>> {
  const findings: Record<string, unknown> = {};
  for (const probe of ozon.probes(shop.connection)) {
    findings[probe.purpose] = await probe.run(shop.now()).then(
      (differences) => differences ?? [],
      (error: Error & { kind?: string }) => error.kind ?? error.name,
    );
  }
  return findings;
}

test("every probe works, with one request that is the read which it names", async () => {
  const shop = await shopOn("ozon", { largeIds: true });
  await shop.list({ sku: "MUG", quantity: 5, promotion: { priceMinor: 900_00 } });
  await shop.buy("MUG");
  const changes = await shop.control("GET", "changes");
  expect(Object.values(await examine(shop)).flat()).toEqual([]);

  const calls = (await shop.calls()).map(({ method, path }) => `${method} ${path}`);
  expect(calls).toEqual(ozon.probes(shop.connection).map(({ call }) => call));
  expect(calls.filter((call) => /products\/stocks|import/.test(call))).toEqual([]);
  expect(await shop.control("GET", "changes")).toEqual(changes);
});

test("probes tell a missing role, an unknown state and nothing to ask about", async () => {
  const shop = await shopOn("ozon", { roles: ["Product", "Posting FBS"] });
  await shop.list({ sku: "MUG" });
  const { id: posting } = await shop.buy("MUG");
  await shop.control("POST", "accounts/shop/actions/set-posting-status", { posting, status: "teleported" });
  expect(await examine(shop)).toMatchObject({
    Offers: [],
    Promotions: "account",
    "Products in a promotion": "NotTried",
    "New orders": [expect.stringContaining("teleported")],
  });
});

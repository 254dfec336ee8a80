import { readUnlistedPricing } from "@shelfsync/catalog";

import { api } from "../support/api";
import { sandbox } from "../support/sandbox";
import { database, emptyShop } from "../support/shop";
import { sourceInbox, sourceOf } from "../support/sources";

async function abroad(bank, from, to) {
  const shop = await emptyShop();
  // A tenant keeps its currency, so the shop takes another.
  shop.id += "-abroad";
  await shop.sql("INSERT INTO catalog.tenants (id, name, currency) VALUES ($1, $1, $2)", from);
  await shop.sql("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'main')");
  await shop.sql(
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, currency) VALUES ($1, 'far', 'ozon', $1, $2)",
    to,
  );
  await shop.addProducts({ MUG: 1 }, 1000);
  const pricing = async () =>
    (await readUnlistedPricing(database, { tenantId: shop.id, account: "far", sku: "MUG" })).account;
  return { shop, pricing, source: sourceOf(shop, "bank", { kind: "rates", bank, sandbox: true }) };
}

test.concurrent("G9: a wild rate holds prices until it is accepted, and the seller's own stays", async () => {
  const { shop, source, pricing } = await abroad("cbr", "RUB", "AMD");
  const path = `/tenants/${shop.id}/exchange-rates`;
  // Fixed, or midnight in Moscow would bring a new file.
  const date = new Date().toLocaleDateString("sv", { timeZone: "Europe/Moscow" });
  const publish = (value) => sandbox("PATCH", "rates/cbr", { date, rates: { AMD: { value, nominal: 100 } } });
  await publish("25.0000");
  expect((await source.save()).health).toBe("ok");
  expect((await pricing()).rate).toBe("4");
  const wakeups = await shop.sql("SELECT id FROM catalog.wakeups WHERE tenant_id = $1 ORDER BY id");
  expect((await source.run()).summary).toContain("AMD is unchanged");
  expect(await shop.sql("SELECT id FROM catalog.wakeups WHERE tenant_id = $1 ORDER BY id")).toEqual(wakeups);

  await publish("250.0000");
  await source.run();
  expect((await source.run()).summary).toContain("AMD is wild");
  expect(await pricing()).toMatchObject({
    rate: null,
    whyNoRate: expect.stringContaining("is 0.4, more than 10%"),
  });
  const [{ ref }] = await shop.sql("SELECT ref FROM api.inbox WHERE tenant_id = $1 AND cause = 'wild-rate'");
  const edit = (fields) =>
    api("PATCH", path, { items: [{ fromCurrency: "RUB", toCurrency: "AMD", validFrom: ref, ...fields }] });
  expect((await edit({ doubt: null })).verdicts).toMatchObject([{ status: "done" }]);
  await source.run();
  expect([(await pricing()).rate, await sourceInbox(shop)]).toEqual(["0.4", []]);

  await edit({ rate: "0.41" });
  expect((await source.run()).summary).toContain("AMD keeps the rate that you");
  expect((await pricing()).rate).toBe("0.41");
  await shop.sql(
    "UPDATE catalog.exchange_rates SET valid_until = now() WHERE tenant_id = $1 AND source IS NULL",
  );
  expect(await pricing()).toMatchObject({ rate: null, whyNoRate: expect.stringContaining("lapsed") });
  await source.run();
  expect((await pricing()).rate).toBe("0.4");
});

test.concurrent(
  "the ECB gives cross rates but no roubles, and a file of the wrong day is not taken",
  async () => {
    await sandbox("PATCH", "rates/ecb", { date: null, rates: { CHF: "0.9600", SEK: "11.2800" } });
    const [{ source, pricing }, russian] = [
      await abroad("ecb", "CHF", "SEK"),
      await abroad("ecb", "RUB", "EUR"),
    ];
    const [, { fault }] = await Promise.all([source.save(), russian.source.save()]);
    expect(fault).toContain("The ECB has no rate from RUB to EUR");
    for (const [date, cause, step] of [
      ["2026-03-02", "before the last one", source.run],
      ["2026-03-02", "too long ago", source.save],
      ["2099-03-02", "has not begun", source.run],
    ]) {
      await sandbox("PATCH", "rates/ecb", { date, rates: { SEK: "11.3" } });
      expect((await step()).fault).toContain(cause);
    }
    await sandbox("PATCH", "rates/ecb", { date: null });
    expect((await pricing()).rate).toBe("11.75");
  },
);

import { charges, pricedShop } from "../support/priced-shop";
import { sandbox } from "../support/sandbox";
import { database, liveChannel, MARKETPLACES } from "../support/shop";

const watchClosely = (shop, settleTime = "0") =>
  shop.setAccounts(`reconcile_every = '1 s', settle_time = '${settleTime}'`);

const findings = (shop) =>
  shop.sql(
    "SELECT action, sku, status, cause FROM delivery.audit WHERE tenant_id = $1 AND action LIKE 'check-%' ORDER BY id",
  );

/** Waits until the marketplace has been read this many more times for every live target. */
async function readBack(shop, times = 1) {
  for (let time = 0; time < times; time++) {
    const [{ now }] = await database.rows("SELECT now()::text");
    await shop.has(
      `SELECT sku FROM delivery.ledger WHERE tenant_id = $1 AND mode = 'live' AND (observed_at > '${now}') IS NOT TRUE LIMIT 1`,
      [],
    );
  }
}

test.concurrent.each(MARKETPLACES)(
  "edits in the portal heal, leave their cause, and never change the catalog, on %s",
  async (marketplace) => {
    const shop = await pricedShop({ MORE: 1000, FEWER: 1000, CHEAP: 1000 }, { marketplaces: [marketplace] });
    const channel = shop[marketplace];
    await watchClosely(shop);
    await readBack(shop);
    await channel.edit("MORE", { quantity: 99 });
    await channel.edit("FEWER", { quantity: 0 });
    await channel.edit("CHEAP", { priceMinor: 80_000 });
    await shop.shows({ MORE: 10, FEWER: 10 });
    await charges(shop, { CHEAP: 1000 });
    for (const [action, sku] of [
      ["check-stock", "MORE"],
      ["check-stock", "FEWER"],
      ["check-price", "CHEAP"],
    ]) {
      expect(await findings(shop)).toContainEqual({ action, sku, status: "drift", cause: "edited-outside" });
    }
    expect(await shop.level("MORE")).toEqual({ onHand: 10, reserved: 0 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "a write that was accepted and changed nothing heals, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await channel.fault("ignore", { ...channel.stockWrites, count: 1 });
    await shop.setStock({ MUG: 0 });
    await shop.ledgerHas(channel, "MUG", { confirmed_value: 0 });
    expect(await channel.shown("MUG")).toBe(10);
    await watchClosely(shop);
    await shop.shows({ MUG: 0 });
    expect(await findings(shop)).toEqual([
      { action: "check-stock", sku: "MUG", status: "drift", cause: "write-not-shown" },
    ]);
  },
);

test.concurrent.each(MARKETPLACES)(
  "a sale that has not been ingested is never repaired back on sale, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await channel.fault("status", { ...channel.orderReads, status: 500 });
    await channel.buy("MUG", 6);
    await watchClosely(shop);
    await readBack(shop, 4);
    expect(await shop.ledger(channel, "MUG")).toMatchObject({ observed_value: 4, value: 10, dirty: false });
    await channel.heal();
    await shop.ledgerHas(channel, "MUG", { confirmed_value: 4 });
    expect([await channel.written("MUG"), await findings(shop)]).toEqual([[10, 4], []]);
  },
);

test.concurrent.each(MARKETPLACES)(
  "neither is one that the marketplace lists late, nor is a write that it applies late drift, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(
      marketplace,
      { MUG: 10, JUG: 10 },
      { behaviour: { orderDelayMs: 3000 } },
    );
    await watchClosely(shop, "8 s");
    await readBack(shop);
    await sandbox("PATCH", `accounts/${channel.name}`, { applyDelayMs: 3000 });
    await channel.buy("MUG", 6);
    await shop.setStock({ JUG: 0 });
    await shop.ledgerHas(channel, "MUG", { confirmed_value: 4 });
    await readBack(shop);
    expect([await channel.written("MUG"), await findings(shop)]).toEqual([[10, 4], []]);
  },
);

test.concurrent("another writer is reported and left alone for a while, but never over a zero", async () => {
  const { shop, channel } = await liveChannel("wildberries", { MUG: 10, GONE: 0 });
  await watchClosely(shop);
  for (let round = 0; round < 3; round++) {
    await readBack(shop);
    for (const sku of ["MUG", "GONE"]) await channel.edit(sku, { quantity: 50 });
    await shop.shows({ MUG: 10, GONE: 0 });
  }
  // Backoffs are counted in passes, so from here they outlast the test. The rows are made due by hand instead.
  await shop.setAccounts("reconcile_every = '1 minute'");
  for (const sku of ["MUG", "GONE"]) await channel.edit(sku, { quantity: 50 });
  await shop.sql("UPDATE delivery.ledger SET observed_at = NULL WHERE tenant_id = $1");
  await shop.ledgerHas(channel, "MUG", { contested: true, repair_wanted: false, repairs: 3 });
  await shop.shows({ MUG: 50, GONE: 0 });
  expect(await findings(shop)).toContainEqual({
    action: "check-stock",
    sku: "MUG",
    status: "contested",
    cause: "another-writer",
  });
});

test.concurrent("a repair that has not arrived is asked for again, and not counted again", async () => {
  const { shop, channel } = await liveChannel("wildberries", { MUG: 10 });
  await shop.sql(
    "UPDATE delivery.ledger SET repair_wanted = true, repairs = 1, repaired_at = now() WHERE tenant_id = $1 AND kind = 'stock'",
  );
  await channel.edit("MUG", { quantity: 50 });
  await watchClosely(shop);
  await shop.shows({ MUG: 10 });
  expect(await shop.ledger(channel, "MUG")).toMatchObject({ repair_wanted: false, repairs: 1 });
  expect(await findings(shop)).toEqual([]);
});

test.concurrent("offers that we do not know are reported once, until they are linked", async () => {
  const { shop, channel } = await liveChannel("ozon", { MUG: 10 });
  await channel.addOffers([{ sku: "STRAY", quantity: 3 }]);
  await watchClosely(shop);
  await shop.has(
    "SELECT seller_sku FROM delivery.unknown_offers WHERE tenant_id = $1 AND last_seen_at > first_seen_at",
    [{ seller_sku: "STRAY" }],
  );
  expect(await findings(shop)).toEqual([
    { action: "check-offer", sku: "STRAY", status: "unknown-offer", cause: "no-listing" },
  ]);
  await shop.sql("INSERT INTO catalog.listings VALUES ($1, $2, 'STRAY', 'MUG')", channel.name);
  await shop.has("SELECT FROM delivery.unknown_offers WHERE tenant_id = $1", []);
});

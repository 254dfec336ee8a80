// What must hold on all six, and what each needs of the shared lanes that Ozon and Wildberries do not.
import { specsAvailable, specViolations } from "../contract/specs";
import { waitFor } from "../stack";
import { charges, pricedShop, pricesOn, setPrices, shelfsync } from "../support/priced-shop";
import { logText } from "../support/processes";
import { sandbox } from "../support/sandbox";
import { ALL_SIX, database, liveChannel, liveShop, manySkus } from "../support/shop";

const everywhere = { marketplaces: ALL_SIX, speed: 200 };
const stop = (shop) => shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");

test.concurrent("one UPDATE reaches all six, and a sale on each of five lowers the others", async () => {
  const shop = await liveShop({ MUG: 30, LAST: 2 }, everywhere);
  await shop.setStock({ MUG: 20 });
  await shop.shows({ MUG: 20 });

  let left = 20;
  for (const channel of shop.channels.filter(({ paths }) => paths.orders)) {
    await channel.buy("MUG", 2);
    await shop.shows({ MUG: (left -= 2) });
  }
  const order = await shop.bol.buy("LAST", 2);
  await shop.shows({ LAST: 0 });
  await shop.bol.act(order, "cancel");
  await shop.shows({ LAST: 2, MUG: 10 });

  for (const channel of shop.channels) {
    expect(await channel.counters()).toMatchObject({ tooManyRequests: 0 });
    if (specsAvailable) expect([...new Set((await channel.calls()).flatMap(specViolations))]).toEqual([]);
  }
});

test.concurrent("one promotion starts and ends on all six", async () => {
  const shop = await pricedShop({ MUG: 1000 }, everywhere);
  await shop.sql(
    "INSERT INTO catalog.promotions (tenant_id, id, sku, starts_at, ends_at, percent_off) VALUES ($1, 'sale', 'MUG', now() + '1 s', now() + '1 hour', 10)",
  );
  await charges(shop, { MUG: 900 });
  await shop.sql("UPDATE catalog.promotions SET ends_at = now() + '1 s' WHERE tenant_id = $1");
  await charges(shop, { MUG: 1000 });
  await shop.shows({ MUG: 10 });
});

test.concurrent("edits in the portal heal on all six", async () => {
  const shop = await pricedShop({ HIDDEN: 1000, GONE: 1000, CHEAP: 1000 }, everywhere);
  await shop.setStock({ GONE: 0 });
  await shop.shows({ GONE: 0 });
  for (const channel of shop.channels) {
    await channel.edit("HIDDEN", { quantity: 0 });
    await channel.edit("GONE", { quantity: 7 });
    await channel.edit("CHEAP", { priceMinor: 850_00 });
  }
  await shop.setAccounts("reconcile_every = '2 s', settle_time = '0'");
  await shop.shows({ HIDDEN: 10, GONE: 0 });
  await charges(shop, { CHEAP: 1000 });
  await shop.setAccounts("reconcile_every = '1 hour'");
  await shop.has(
    "SELECT count(DISTINCT (account, sku)) FROM delivery.audit WHERE tenant_id = $1 AND status = 'drift'",
    [{ count: 18 }],
  );
});

test.concurrent.each(["bol", "marktplaats"])(
  "on %s a sell-out waits for the price write that carries the old stock, and then wins",
  async (marketplace) => {
    const shop = await pricedShop({ MUG: 1000 }, { marketplaces: [marketplace], speed: 10 });
    const channel = shop[marketplace];
    const held = await channel.fault("hold", { method: channel.stockWrites.method, count: 1 });
    await setPrices(shop, { MUG: 1100 });
    await channel.caught(held);
    const lease = (await shop.ledger(channel, "MUG", "price")).lease_id;
    await shop.setStock({ MUG: 0 });
    await shop.ledgerHas(channel, "MUG", { value: 0, sent_value: 10, lease_id: lease });
    await channel.release();
    await charges(shop, { MUG: 1100 });
    await shop.shows({ MUG: 0 });
  },
);

test.concurrent(
  "a price on bol does not wait for a zero that the breaker holds, and does not carry it",
  async () => {
    const shop = await pricedShop(manySkus(3, 1000), { marketplaces: ["bol"] });
    await shop.setAccounts("breaker_min_targets = 1");
    await shop.setStock(manySkus(3, 0));
    await shop.has("SELECT count(*) FROM delivery.holds WHERE tenant_id = $1", [{ count: 3 }]);
    await setPrices(shop, { "SKU-0": 1100 });
    await charges(shop, { "SKU-0": 1100 });
    expect(await shop.bol.shown("SKU-0")).toBe(10);
    await shop.ledgerHas(shop.bol, "SKU-0", { vendor_code: "mass-change" });
  },
);

test.concurrent("G4: a price on bol waits for the orders that it would put back on sale", async () => {
  const shop = await pricedShop({ MUG: 1000, SENTINEL: 1000 }, { marketplaces: ["bol"], speed: 10 });
  await shop.setStock({ SENTINEL: 0 });
  await shop.shows({ SENTINEL: 0 });
  await shop.bol.fault("status", { ...shop.bol.orderReads, status: 500 });
  await shop.bol.buy("MUG", 6);
  await shop.has(
    "SELECT FROM catalog.order_feeds WHERE tenant_id = $1 AND polled_at > now() - interval '5 s'",
    [],
  );
  await setPrices(shop, { MUG: 1100, SENTINEL: 1100 });
  await charges(shop, { SENTINEL: 1100 });
  expect([await shop.bol.shown("MUG"), (await pricesOn(shop.bol)).MUG]).toEqual([4, 1000]);
  await shop.bol.heal();
  await charges(shop, { MUG: 1100 });
  await shop.shows({ MUG: 4 });
});

test.concurrent("G4: with Amazon's orders unknown, a write is capped at what it shows", async () => {
  const { shop, channel } = await liveChannel("amazon", { SOLD: 10, RAISED: 10, QUIET: 10 }, { speed: 200 });
  await channel.fault("status", { ...channel.orderReads, status: 500 });
  for (const sku of ["SOLD", "RAISED"]) await channel.buy(sku, 6);
  await shop.setStock({ SOLD: 9, RAISED: 11, QUIET: 9 });
  await channel.shows({ QUIET: 9 }, 20_000);
  await shop.ledgerHas(channel, "QUIET", { dirty: false });
  for (const sku of ["SOLD", "RAISED"])
    await shop.ledgerHas(channel, sku, { dirty: true, observed_value: 4 });
  // A further fall, on a row that has waited beyond the deadline for falls.
  await shop.sql(
    "UPDATE delivery.ledger SET due_at = now() - interval '1 hour', writable_at = NULL WHERE tenant_id = $1 AND sku = 'SOLD'",
  );
  await shop.setStock({ SOLD: 8, QUIET: 8 });
  await shop.ledgerHas(channel, "QUIET", { dirty: false, value: 8 });
  await channel.heal();
  await shop.shows({ SOLD: 2, RAISED: 5 });
  expect([await channel.written("SOLD"), await channel.written("RAISED")]).toEqual([
    [10, 2],
    [10, 5],
  ]);
});

test.concurrent(
  "G2 and G3: a write that Amazon accepted stays pending until it shows, and only a zero overtakes it",
  async () => {
    const { shop, channel } = await liveChannel("amazon", { MUG: 10 }, { speed: 40 });
    await channel.fault("ignore", { ...channel.stockWrites, count: 1 });
    await shop.setStock({ MUG: 7 });
    await shop.ledgerHas(channel, "MUG", { status: "pending", sent_value: 7, confirmed_value: 10 });
    await shop.setStock({ MUG: 5 });
    await shop.ledgerHas(channel, "MUG", { value: 5 });
    await shop.setStock({ MUG: 0 });
    await channel.shows({ MUG: 0 });
    const audit = await shop.sql(
      "SELECT value, status, vendor_code = 'overtaken' AS overtaken FROM delivery.audit WHERE tenant_id = $1 AND action = 'set-stock' AND value IN (5, 7) ORDER BY id",
    );
    expect(audit).toEqual([
      { value: 7, status: "pending", overtaken: false },
      { value: 7, status: "unknown", overtaken: true },
    ]);
  },
);

test.concurrent("an Amazon SKU has one quantity for all stores, and a price in each", async () => {
  const shop = await pricedShop(
    { MUG: 1000 },
    { marketplaces: ["amazon"], speed: 200, goLive: false, behaviour: { stores: ["NL", "DE"] } },
  );
  await shop.sql("UPDATE catalog.listings SET markup_percent = 10 WHERE tenant_id = $1 AND shares_stock");
  await shop.setAccounts("stock_mode = 'live', price_mode = 'live'");
  await shop.has(
    "SELECT kind, value FROM delivery.ledger WHERE tenant_id = $1 AND status = 'confirmed' ORDER BY 1, 2",
    [
      { kind: "price", value: 1000_00 },
      { kind: "price", value: 1100_00 },
      { kind: "stock", value: 10 },
    ],
  );
  await shop.shows({ MUG: 10 });
});

test.concurrent("all services share one token per account, and no table or log has it", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["bol", "marktplaats"], speed: 1 });
  await setPrices(shop, { MUG: 1100 });
  await charges(shop, { MUG: 1100 });
  const tables = await database.rows("SELECT tablename AS name FROM pg_tables WHERE schemaname = 'delivery'");
  const stored = await Promise.all(
    tables.map(({ name }) =>
      shop.sql(`SELECT t::text FROM delivery.${name} t WHERE t::text LIKE '%' || $1 || '%'`),
    ),
  );
  const everything =
    JSON.stringify(stored) + ["stock-sync", "price-sync", "listing-sync", "order-ingest"].map(logText).join();
  for (const channel of shop.channels) {
    const logins = await channel.calls({ path: "/token" });
    expect(logins).toHaveLength(1);
    const token = logins[0].reply.access_token;
    expect([token, Buffer.from(token).toString("hex")].filter((text) => everything.includes(text))).toEqual(
      [],
    );
  }
});

test.concurrent("G11: a batch that is still waiting for budget stops with the kill switch", async () => {
  const { shop, channel } = await liveChannel("bol", manySkus(30, 10), { speed: 1 });
  await shop.setAccounts("breaker_percent = NULL");
  const before = (await channel.stockCalls()).length;
  const held = await channel.fault("hold", { path: "/retailer/offers", method: "GET" });
  await shop.setStock(manySkus(30, 20));
  await channel.caught(held);
  await stop(shop);
  await shop.has("SELECT FROM catalog.controls WHERE tenant_id = $1 AND set_at > now() - interval '1 s'", []);
  await channel.heal();
  await shop.has("SELECT FROM delivery.ledger WHERE tenant_id = $1 AND lease_id IS NOT NULL", []);
  expect(await channel.stockCalls()).toHaveLength(before);
  await shelfsync(shop, "resume");
  await shop.shows(manySkus(30, 20));
});

test.concurrent(
  "G6: Yandex Market never has more than four requests under way, whichever services make them",
  async () => {
    const shop = await pricedShop({ MUG: 1000, JUG: 1000 }, { marketplaces: ["yandex-market"] });
    const channel = shop["yandex-market"];
    const held = await channel.fault("hold", { path: "/offer" });
    await shop.sql("DELETE FROM delivery.passes WHERE tenant_id = $1");
    await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");
    await shop.setStock({ MUG: 0 });
    await setPrices(shop, { MUG: 1100 });
    await channel.caught(held, 4);
    await waitFor(
      async () =>
        expect(
          await shop.sql("SELECT FROM delivery.ledger WHERE tenant_id = $1 AND lease_id IS NOT NULL"),
        ).toHaveLength(2),
      20_000,
    );
    await sandbox("DELETE", `faults?account=${channel.name}`);
    await shop.shows({ MUG: 0 });
    await charges(shop, { MUG: 1100 });
    await shop.setAccounts("reconcile_every = '1 hour'");
    expect(await channel.counters()).toMatchObject({ tooManyRequests: 0 });
  },
);

import { stackStatus, waitFor } from "../../stack";
import { withAdmin } from "../../support/kafka";
import { charges, pricedShop, setPrices } from "../../support/priced-shop";
import { whileFrozen } from "../../support/processes";
import { database, liveShop, manySkus } from "../../support/shop";

test("a dropped Kafka record heals, for stock and for prices", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["ozon"] });
  // A change of settings republishes the account, so it comes first, and the reconciler is kept back by other means.
  await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");
  await shop.has("SELECT FROM catalog.wakeups WHERE tenant_id = $1", []);
  const topics = ["shelfsync.stock.desired.v1", "shelfsync.price.desired.v1"];
  await withAdmin(async (admin) => {
    const end = async (topic) =>
      (await admin.fetchTopicOffsets(topic)).reduce((sum, { high }) => sum + Number(high), 0);
    const setPolicy = (value) =>
      admin.alterConfigs({
        resources: topics.map((name) => ({
          type: 2,
          name,
          configEntries: [{ name: "cleanup.policy", value }],
        })),
      });
    await whileFrozen(["stock-sync", "price-sync", "reconciler"], async () => {
      // A fetch that was already waiting would carry the next records past the deletion. These use it up.
      for (const [onHand, roubles] of [
        [9, 1001],
        [8, 1002],
        [0, 1100],
      ]) {
        const before = await Promise.all(topics.map(end));
        await shop.setStock({ MUG: onHand });
        await setPrices(shop, { MUG: roubles });
        for (const [index, topic] of topics.entries())
          await waitFor(async () => expect(await end(topic)).toBeGreaterThan(before[index]));
      }
      await setPolicy("compact,delete");
      for (const topic of topics) {
        const partitions = await admin.fetchTopicOffsets(topic);
        await waitFor(() => admin.deleteTopicRecords({ topic, partitions }));
      }
      await setPolicy("compact");
    });
  });
  await shop.shows({ MUG: 0 }, 60_000);
  await charges(shop, { MUG: 1100 }, 60_000);
  const causes = await shop.sql(
    "SELECT DISTINCT action, cause FROM delivery.audit WHERE tenant_id = $1 AND value IN (0, 110000) ORDER BY 1",
  );
  expect(causes).toEqual(
    ["check-price", "check-stock", "set-price", "set-stock"].map((action) => ({
      action,
      cause: "lost-event",
    })),
  );
});

test("a deleted replication slot heals, with what changed while it was gone", async () => {
  const shop = await liveShop({ MUG: 10, JUG: 10 });
  await shop.setAccounts("reconcile_every = '10 s'");
  await shop.has("SELECT FROM catalog.wakeups WHERE tenant_id = $1", []);
  const connector = `${stackStatus().connectUrl}/connectors/shelfsync_catalog`;
  // Stopped only so that the slot is free to be dropped, and the changes fall in the gap.
  expect((await fetch(`${connector}/stop`, { method: "PUT" })).ok).toBe(true);
  try {
    await waitFor(() => database.rows("SELECT pg_drop_replication_slot('shelfsync_catalog')"));
    // Its hint is lost as well.
    await database.transaction(async (sql) => {
      await sql.rows("SET LOCAL shelfsync.hint = closed");
      await sql.rows("UPDATE catalog.stock_levels SET on_hand = 0 WHERE (tenant_id, sku) = ($1, 'MUG')", [
        shop.id,
      ]);
    });
    await shop.sql("DELETE FROM catalog.listings WHERE tenant_id = $1 AND sku = 'JUG'");
  } finally {
    await fetch(`${connector}/resume`, { method: "PUT" });
  }
  await shop.shows({ MUG: 0, JUG: 0 }, 90_000);
  const writes = await shop.sql(
    "SELECT cause FROM delivery.audit WHERE tenant_id = $1 AND action = 'set-stock' AND value = 0 AND status = 'confirmed'",
  );
  expect(writes).toEqual(Array(4).fill({ cause: expect.stringMatching(/^(stream-snapshot|lost-event)$/) }));

  await shop.setAccounts("reconcile_every = '1 hour'");
  await shop.has("SELECT FROM catalog.wakeups WHERE tenant_id = $1", []);
  await waitFor(async () => {
    expect(await database.rows("SELECT FROM pg_stat_replication WHERE state = 'streaming'")).toHaveLength(2);
    await shop.setStock({ MUG: 5 });
  }, 90_000);
  await shop.shows({ MUG: 5 });
});

const LISTINGS = Number(process.env.SHELFSYNC_PASS_LISTINGS ?? 2200);

test(
  `a pass over ${LISTINGS} correct listings sends no write`,
  async () => {
    const timeoutMs = 60_000 + LISTINGS * 10;
    const shop = await pricedShop(manySkus(LISTINGS / 2, 1000), { speed: 1000, goLive: false });
    await shop.setAccounts("stock_mode = 'live', price_mode = 'live'");
    const count = (condition) => `SELECT count(*) FROM delivery.ledger WHERE tenant_id = $1 AND ${condition}`;
    await shop.has(
      count("status = 'confirmed' AND dirty_since IS NULL"),
      [{ count: 2 * LISTINGS }],
      timeoutMs,
      1000,
    );

    const [{ now, id }] = await database.rows("SELECT now()::text, max(id) AS id FROM delivery.audit");
    await shop.sql("DELETE FROM delivery.passes WHERE tenant_id = $1");
    // The reconciler searches for due rows 50 times a pass, which with the usual pass is once in over a minute.
    await shop.setAccounts(`settle_time = '0', reconcile_every = '${LISTINGS * 50} ms'`);
    await shop.has(count(`agreed_at > '${now}'`), [{ count: 2 * LISTINGS }], timeoutMs, 1000);
    await shop.has(`SELECT count(*) FROM delivery.passes WHERE tenant_id = $1`, [{ count: 4 }], timeoutMs);
    expect(
      await shop.sql("SELECT * FROM delivery.audit WHERE tenant_id = $1 AND id > $2 LIMIT 3", id),
    ).toEqual([]);
    expect(await shop.sql(count(`(sent_at > '${now}' OR dirty_since IS NOT NULL OR repair_wanted)`))).toEqual(
      [{ count: 0 }],
    );
  },
  240_000 + LISTINGS * 40,
);

import { stackStatus, waitFor } from "../../stack";
import { watchTopics } from "../../support/kafka";
import { whileFrozen } from "../../support/processes";
import { database, liveChannel, liveShop } from "../../support/shop";

test("G8: a hanging account delays no other, not even the same seller's", async () => {
  const shop = await liveShop({ MUG: 10 });
  const hanging = await shop.ozon.fault("hold", shop.ozon.stockWrites);
  await shop.setStock({ MUG: 7 });
  await shop.ozon.caught(hanging);
  await shop.setStock({ MUG: 0 });
  await shop.wildberries.shows({ MUG: 0 });
  await shop.ledgerHas(shop.ozon, "MUG", { value: 0 });
  // The first write is still hanging: it has neither timed out nor been settled.
  expect(await shop.ledger(shop.ozon, "MUG")).toMatchObject({
    sent_value: 7,
    status: "confirmed",
    confirmed_value: 10,
  });
  await shop.ozon.heal();
  await shop.shows({ MUG: 0 });
});

test("G4: a write waits until its row reflects the orders that are already stored", async () => {
  const { shop, channel } = await liveChannel("wildberries", { MUG: 10, OTHER: 10 });
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");
  await shop.setStock({ MUG: 11, OTHER: 11 });
  await shop.ledgerHas(channel, "MUG", { value: 11 });
  await whileFrozen("cdc-bridge", async () => {
    await channel.buy("MUG", 6);
    await shop.holds("MUG", { onHand: 11, reserved: 6 });
    await shop.sql("DELETE FROM catalog.controls WHERE tenant_id = $1");
    await channel.shows({ OTHER: 11 });
    expect(await channel.shown("MUG")).toBe(4);
  });
  await shop.shows({ MUG: 5 }, 60_000);
});

test("G7: sell-outs go out while the stream is stalled, and its records then cause no second write", async () => {
  const shop = await liveShop({ MUG: 10, JUG: 2, CUP: 10 });
  const connector = `${stackStatus().connectUrl}/connectors/shelfsync_catalog`;
  const zeros = () =>
    shop.sql(
      `SELECT sku, cause, changed_version, sent_at, dirty_since FROM delivery.ledger
       WHERE (tenant_id, kind, value) = ($1, 'stock', 0) ORDER BY sku, account`,
    );
  let written, versions;
  await fetch(`${connector}/pause`, { method: "PUT" });
  try {
    await waitFor(async () =>
      expect(await (await fetch(`${connector}/status`)).json()).toMatchObject({
        tasks: [{ state: "PAUSED" }],
      }),
    );
    await shop.setStock({ MUG: 0 });
    await shop.ozon.buy("JUG", 2);
    await shop.shows({ MUG: 0, JUG: 0 });
    written = await zeros();
    expect(written.map(({ cause }) => cause)).toEqual([
      "reservations",
      "reservations",
      "stock_levels",
      "stock_levels",
    ]);
    // Only the figure's zeros have been by the breaker.
    await shop.has("SELECT DISTINCT product FROM delivery.breaker_moves WHERE tenant_id = $1", [
      { product: "MUG" },
    ]);
    [versions] = await shop.sql("SELECT max(version) FROM delivery.ledger WHERE tenant_id = $1");
    await shop.setStock({ CUP: 9 });
  } finally {
    await fetch(`${connector}/resume`, { method: "PUT" });
  }
  await shop.has(
    `SELECT sku FROM delivery.ledger WHERE tenant_id = $1 AND kind = 'stock' AND version <= ${versions.max}`,
    [],
  );
  await shop.shows({ CUP: 9 });
  expect(await zeros()).toEqual(written);
});

test("G1: a commit that is streamed before others can see it is not lost", async () => {
  const { shop } = await liveChannel("wildberries", { MUG: 10 });
  const changes = await watchTopics(["shelfsync.cdc.catalog"], shop.id);
  const configure = async (setting) => {
    await database.rows(`ALTER SYSTEM ${setting}`);
    await database.rows("SELECT pg_reload_conf()");
  };
  const waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
  // A commit that waits for a standby is in the WAL, and invisible. Only the one below asks to wait.
  await configure("SET synchronous_commit = local");
  await configure("SET synchronous_standby_names = absent");
  try {
    let onHand = 10;
    let commit;
    // Postgres takes a moment to act on the setting, and until then commits do not wait.
    await waitFor(async () => {
      commit ??= shop
        .sql(
          "UPDATE catalog.stock_levels SET on_hand = $2 WHERE tenant_id = $1 AND set_config('synchronous_commit', 'on', true) = 'on'",
          ++onHand,
        )
        .finally(() => (commit = undefined));
      expect(await database.rows(`SELECT ${waiting}`)).toHaveLength(1);
    });
    await waitFor(() => expect(changes.records.length).toBeGreaterThanOrEqual(onHand - 10));
    // The bridge has the change, and keeps asking whether it can be seen.
    await waitFor(async () =>
      expect(
        await database.rows(
          "SELECT FROM pg_stat_activity WHERE application_name = 'cdc-bridge' AND query LIKE '%pg_visible_in_snapshot%' AND query_start > (SELECT max(query_start) + '0.5 s' " +
            waiting +
            ")",
        ),
      ).not.toEqual([]),
    );
    await configure("RESET synchronous_standby_names");
    await commit;
    await shop.shows({ MUG: onHand });
  } finally {
    await configure("RESET synchronous_standby_names");
    await configure("RESET synchronous_commit");
    await changes.stop();
  }
});

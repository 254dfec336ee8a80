import { randomUUID } from "node:crypto";

import { waitFor } from "../../stack";
import { charges, pricedShop, shelfsync } from "../../support/priced-shop";
import { restart } from "../../support/processes";
import { database, liveChannel, liveShop, manySkus } from "../../support/shop";

test("G1: every service can be killed mid-work without losing a change, an order or a vendor's pause", async () => {
  const shop = await liveShop({ MUG: 10 });
  const paused = await liveChannel("ozon", { MUG: 10 });
  const throttled = await paused.channel.fault("throttle", {
    ...paused.channel.stockWrites,
    count: 1,
    retryAfterSeconds: 600,
  });
  await paused.shop.setStock({ MUG: 0 });
  await paused.channel.caught(throttled);
  await paused.shop.ledgerHas(paused.channel, "MUG", { status: "deferred" });

  const hanging = await shop.ozon.fault("hang", { ...shop.ozon.stockWrites, count: 1 });
  await shop.setStock({ MUG: 8 });
  await shop.ozon.caught(hanging);
  const restarts = Promise.all(["cdc-bridge", "stock-sync", "order-ingest"].map((name) => restart(name)));
  await shop.wildberries.buy("MUG", 2);
  await shop.setStock({ MUG: 7 });
  await restarts;

  await shop.shows({ MUG: 5 }, 60_000);
  expect(
    await shop.sql("SELECT FROM delivery.audit WHERE tenant_id = $1 AND vendor_code = 'lease-expired'"),
  ).not.toEqual([]);
  expect((await paused.channel.stockCalls()).at(-1).status).toBe(429);
});

test("a service that is asked to stop settles its write first", async () => {
  const { shop, channel } = await liveChannel("ozon", { MUG: 10 });
  const held = await channel.fault("hold", { ...channel.stockWrites, count: 1 });
  await shop.setStock({ MUG: 0 });
  await channel.caught(held);
  await Promise.all([restart("stock-sync", "SIGTERM"), channel.release()]);
  expect(
    await shop.sql(
      "SELECT status FROM delivery.audit WHERE tenant_id = $1 AND (action, value) = ('set-stock', 0)",
    ),
  ).toEqual([{ status: "confirmed" }]);
});

test("the rightful owners take their partitions back from a former one that wrote its epoch late", async () => {
  const shop = await liveShop({ MUG: 10 });
  const zombie = randomUUID();
  await database.rows(
    "UPDATE delivery.partition_owners SET owner = $1, epoch = epoch + 1 WHERE consumer_group LIKE 'shelfsync.%'",
    [zombie],
  );
  await shop.ozon.buy("MUG", 1);
  await shop.shows({ MUG: 9 }, 60_000);
  await waitFor(async () =>
    expect(await database.rows("SELECT FROM delivery.partition_owners WHERE owner = $1", [zombie])).toEqual(
      [],
    ),
  );
});

const moscowTime = (inSeconds) =>
  new Date(Date.now() + inSeconds * 1000).toLocaleString("sv", { timeZone: "Europe/Moscow" });

test("a promotion starts on all accounts at once, past the guards, and ends by itself across a restart", async () => {
  const shop = await pricedShop(manySkus(30, 1000));
  await shop.sql("UPDATE catalog.tenants SET time_zone = 'Europe/Moscow' WHERE id = $1");
  await shop.setAccounts("max_step_percent = 10");
  await shelfsync(
    shop,
    "promotion",
    "add",
    "sale",
    "--all",
    "--percent-off",
    "20",
    "--allow-large-steps",
    "--start",
    moscowTime(4),
    "--end",
    moscowTime(3600),
  );
  await charges(shop, manySkus(30, 800));
  expect(await shop.ozon.offer("SKU-0")).toMatchObject({ oldPriceMinor: 100_000 });
  const [start] = await shop.sql(
    `SELECT count(DISTINCT a.version) AS versions, bool_and(a.at >= p.starts_at) AS punctual
     FROM delivery.audit a JOIN catalog.promotions p USING (tenant_id, sku) WHERE tenant_id = $1 AND sku = 'SKU-0' AND value = 80000`,
  );
  expect(start).toEqual({ versions: 1, punctual: true });

  await shop.sql("UPDATE catalog.promotions SET ends_at = now() + interval '2 s' WHERE tenant_id = $1");
  await Promise.all(["cdc-bridge", "price-sync"].map((name) => restart(name)));
  await charges(shop, manySkus(30, 1000), 60_000);
  expect((await shop.ozon.offer("SKU-0")).oldPriceMinor).toBeFalsy();
});

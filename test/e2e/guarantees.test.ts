// To show that something is not sent, these tests sell a sentinel out afterwards. It takes the same path and
// is never held back, so once it shows, whatever was free to go has gone.

import { BUYER_MARKER } from "@shelfsync/sandbox";

import { waitFor } from "../stack";
import { produce, watchTopics } from "../support/kafka";
import { logText, metric } from "../support/processes";
import { sandbox } from "../support/sandbox";
import { database, emptyShop, liveChannel, liveShop, manySkus, MARKETPLACES } from "../support/shop";

const DESIRED = "shelfsync.stock.desired.v1";

async function stopOrders(shop, channel) {
  await channel.fault("status", { ...channel.orderReads, status: 500 });
  await shop.has(
    "SELECT activity FROM delivery.account_faults WHERE tenant_id = $1 AND activity = 'orders'",
    [{ activity: "orders" }],
  );
}

test.concurrent.each(MARKETPLACES)(
  "G4: a fall past its deadline goes, unless it would raise what the marketplace shows, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { SOLD: 10, QUIET: 10 });
    await stopOrders(shop, channel);
    await channel.buy("SOLD", 6);
    await shop.setStock({ SOLD: 9, QUIET: 9 });
    await channel.shows({ QUIET: 9 }, 60_000);
    await shop.ledgerHas(channel, "SOLD", { dirty: true, vendor_code: "orders-not-polled" });
    await channel.heal();
    await shop.shows({ SOLD: 3, QUIET: 9 });
    expect(await channel.written("SOLD")).toEqual([10, 3]);
  },
);

test.concurrent.each(MARKETPLACES)(
  "G4: a zero goes at once, and a raise waits for the orders that it would undo, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10, SENTINEL: 5 });
    await stopOrders(shop, channel);
    await channel.buy("MUG", 6);
    await shop.setStock({ MUG: 11, SENTINEL: 0 });
    await channel.shows({ SENTINEL: 0 });
    await shop.ledgerHas(channel, "SENTINEL", { dirty: false });
    expect(await channel.shown("MUG")).toBe(4);
    await channel.heal();
    await shop.shows({ MUG: 5 });
    expect(await channel.written("MUG")).toEqual([10, 5]);
  },
);

test.concurrent.each(MARKETPLACES)(
  "G1: stock converges once errors, throttling and garbage stop, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await channel.fault("status", { ...channel.stockWrites, status: 503, count: 2 });
    await channel.fault("throttle", { ...channel.stockWrites, count: 1 });
    await channel.fault("status", { ...channel.stockWrites, status: 500, count: 1 });
    await shop.setStock({ MUG: 7 });
    await shop.shows({ MUG: 7 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "G2: a change made during a write is sent after it, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    const held = await channel.fault("hold", { ...channel.stockWrites, count: 1 });
    await shop.setStock({ MUG: 7 });
    await channel.caught(held);
    await shop.setStock({ MUG: 3 });
    await shop.ledgerHas(channel, "MUG", { value: 3 });
    await channel.release();
    await shop.shows({ MUG: 3 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "G2: a lost write that lands late is overwritten again, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 }, { speed: 4 });
    const lost = await channel.fault("late-apply", { ...channel.stockWrites, count: 1, connection: "drop" });
    await shop.setStock({ MUG: 20 });
    await channel.caught(lost);
    await shop.setStock({ MUG: 0 });
    await shop.ledgerHas(channel, "MUG", { confirmed_value: 0 });
    // Sooner, the marketplace would refuse the late write for coming right after the zero.
    await shop.has("SELECT sku FROM delivery.ledger WHERE tenant_id = $1 AND writable_at > now()", []);
    await channel.release();
    await waitFor(async () => expect((await channel.written("MUG")).slice(0, 3)).toEqual([10, 0, 20]));
    await shop.shows({ MUG: 0 });
    expect(await shop.sql("SELECT FROM delivery.audit WHERE tenant_id = $1 AND status = 'drift'")).toEqual(
      [],
    );
  },
);

test.concurrent.each(MARKETPLACES)(
  "G3: a sale is followed by a write even when the quantity comes out the same, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 100 });
    await shop.setAccounts("stock_cap = 5");
    await shop.shows({ MUG: 5 });
    await channel.buy("MUG", 2);
    await channel.shows({ MUG: 5 });
    expect(await shop.sql("SELECT FROM delivery.audit WHERE tenant_id = $1 AND status = 'drift'")).toEqual(
      [],
    );
  },
);

test.concurrent.each(MARKETPLACES)(
  "G6: the vendor's retry header beats our own timer, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await channel.fault("throttle", { ...channel.stockWrites, count: 1, retryAfterSeconds: 3 });
    await shop.setStock({ MUG: 0 });
    await shop.shows({ MUG: 0 });
    const [throttled, retried] = (await channel.stockCalls()).slice(-2);
    expect(throttled.status).toBe(429);
    expect(new Date(retried.at) - new Date(throttled.at)).toBeGreaterThanOrEqual(2990);
  },
);

test.concurrent.each(MARKETPLACES)(
  "G10: a refused item stays owed, says why, and holds up no other, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { BAD: 10, GOOD: 10 });
    const code = { ozon: "PRODUCT_IS_ARCHIVED", wildberries: "CargoWarehouseRestrictionMGT" }[marketplace];
    await channel.edit("BAD", { refuseStock: code });
    await shop.setStock({ BAD: 7, GOOD: 7 });
    await channel.shows({ BAD: 10, GOOD: 7 });
    await shop.ledgerHas(channel, "BAD", {
      dirty: true,
      status: "rejected",
      vendor_code: code,
      confirmed_value: 10,
    });
    await waitFor(async () =>
      expect(await metric("stock-sync", "shelfsync_failing_targets")).toBeGreaterThan(0),
    );
    await channel.edit("BAD", { refuseStock: null });
    await shop.shows({ BAD: 7 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "a revoked key shows as the account's fault, and a new one carries on, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await sandbox("POST", `accounts/${channel.name}/revoke`, {});
    await shop.setStock({ MUG: 0 });
    await shop.has("SELECT kind FROM delivery.account_faults WHERE tenant_id = $1 AND activity = 'stock'", [
      { kind: "account" },
    ]);
    channel.credentials = (await sandbox("POST", `accounts/${channel.name}/rotate`, {})).credentials;
    await shop.connect(channel);
    await shop.shows({ MUG: 0 });
    await shop.has(
      "SELECT activity FROM delivery.account_faults WHERE tenant_id = $1 AND activity IN ('stock', 'orders')",
      [],
    );
  },
);

test.concurrent("G3: an item missing from a reply is not confirmed", async () => {
  const { shop, channel } = await liveChannel("ozon", { MUG: 10, JUG: 10 });
  await channel.fault("omit-item", { ...channel.stockWrites, count: 1, sku: "MUG" });
  await shop.setStock({ MUG: 0, JUG: 0 });
  await shop.shows({ MUG: 0, JUG: 0 });
  const audit = await shop.sql(
    "SELECT status FROM delivery.audit WHERE tenant_id = $1 AND (sku, action, value) = ('MUG', 'set-stock', 0) ORDER BY id",
  );
  expect(audit[0]).toEqual({ status: "unknown" });
});

test.concurrent("G6: a backlog drains at the real limits with no 429 and no item throttle", async () => {
  const shop = await liveShop(manySkus(600, 10), { speed: 1 });
  for (const channel of shop.channels)
    expect(await channel.counters()).toMatchObject({ tooManyRequests: 0, itemThrottles: 0 });
  const times = (await shop.ozon.stockCalls()).map((call) => new Date(call.at).getTime());
  expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual((times.length - 2) * (60_000 / 80));
});

test.concurrent("G7: a sell-out and then a low fall overtake a backlog", async () => {
  const { shop, channel } = await liveChannel("ozon", { ...manySkus(400, 10), "Z-OUT": 10, "Z-LOW": 10 });
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");
  await shop.setStock(manySkus(400, 20));
  await shop.has("SELECT count(*) FROM delivery.ledger WHERE tenant_id = $1 AND value = 20", [
    { count: 400 },
  ]);
  await shop.setStock({ "Z-OUT": 0, "Z-LOW": 2 });
  await shop.ledgerHas(channel, "Z-OUT", { value: 0 });
  await shop.has("SELECT count(*) FROM delivery.ledger WHERE tenant_id = $1 AND writable_at > now()", [
    { count: 0 },
  ]);
  await shop.polled(channel);
  const before = (await channel.stockCalls()).length;
  await shop.sql("DELETE FROM catalog.controls WHERE tenant_id = $1");
  await shop.shows({ "Z-OUT": 0, "SKU-399": 20 });
  const sent = (await channel.stockCalls())
    .slice(before)
    .flatMap((call) => call.requestBody.stocks.map((item) => item.offer_id));
  expect(sent.slice(0, 2)).toEqual(["Z-OUT", "Z-LOW"]);
});

test.concurrent(
  "G2 and G10: an old record changes nothing, and one that cannot be decoded is set aside",
  async () => {
    const shop = await emptyShop();
    const topic = await watchTopics([DESIRED], shop.id);
    const { channel } = await liveChannel("wildberries", { MUG: 10, SENTINEL: 5 }, { shop });
    const old = await waitFor(() => {
      const found = topic.records.findLast(
        ({ value }) => value.tenantId === shop.id && value.sku === "MUG" && value.mode === "live",
      );
      expect(found).toBeDefined();
      return found;
    }).finally(topic.stop);
    await shop.setStock({ MUG: 3 });
    await shop.shows({ MUG: 3 });

    const unknownSchema = Buffer.concat([Buffer.of(0, 0, 99, 0, 0), old.bytes.subarray(5)]);
    const junk = [Buffer.from("not Avro"), old.bytes.subarray(0, 12), unknownSchema];
    await produce(
      DESIRED,
      [old.bytes, ...junk].map((value) => ({ key: old.key, partition: old.partition, value })),
    );
    await produce("shelfsync.cdc.catalog", [{ key: shop.id, value: "{ not JSON" }]);
    await shop.setStock({ SENTINEL: 0 });
    await shop.shows({ SENTINEL: 0, MUG: 3 });
    expect(await channel.written("MUG")).toEqual([10, 3]);
    await shop.has(
      "SELECT count(*) FROM delivery.set_aside WHERE position(convert_to($1, 'utf8') IN key) = 1",
      [{ count: 4 }],
    );
  },
);

test.concurrent(
  "G12: no secret and no buyer's data reaches a table, a topic or a log, even when the vendor echoes it",
  async () => {
    const names = [
      "inventory.v1",
      "stock.desired.v1",
      "price.desired.v1",
      "listing.desired.v1",
      "accounts.v1",
      "orders.v1",
      "deliveries.v1",
      "changes.v1",
      "cdc.catalog",
      "cdc.events",
    ];
    const shop = await emptyShop();
    const topics = await watchTopics(
      names.map((name) => `shelfsync.${name}`),
      shop.id,
    );
    try {
      await liveShop({ MUG: 10 }, { shop });
      for (const channel of shop.channels) {
        await channel.fault("echo-credentials", { ...channel.stockWrites, count: 1 });
        await channel.fault("echo-credentials", { ...channel.orderReads, count: 1, status: 401 });
        await channel.buy("MUG", 1);
      }
      await shop.shows({ MUG: 8 });
      await waitFor(() => {
        const echoes = topics
          .of("shelfsync.deliveries.v1")
          .filter((event) => event.tenantId === shop.id && event.message);
        expect(new Set(echoes.map((event) => event.marketplace)).size).toBe(2);
      });

      const tables = await database.rows(
        "SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname IN ('catalog', 'delivery')",
      );
      const stored = await Promise.all(
        tables.map(({ name }) =>
          shop.sql(`SELECT t::text FROM ${name} t WHERE t::text LIKE '%' || $1 || '%'`),
        ),
      );
      const everything = [
        JSON.stringify(stored),
        ...topics.records.map((record) => record.bytes.toString()),
        ...["cdc-bridge", "stock-sync", "price-sync", "listing-sync", "order-ingest", "reconciler"].map(
          logText,
        ),
      ].join("\n");
      // A vendor's message may be cut short, so look for the start of each secret's own part.
      const secrets = [shop.ozon.credentials.apiKey, shop.wildberries.credentials.token].map((secret) =>
        secret.slice(0, 60),
      );
      const needles = [
        ...secrets,
        ...secrets.map((secret) => Buffer.from(secret).toString("hex")),
        BUYER_MARKER,
      ];
      expect(needles.filter((needle) => everything.includes(needle))).toEqual([]);
      expect(everything).toContain("[secret]");
    } finally {
      await topics.stop();
    }
  },
);

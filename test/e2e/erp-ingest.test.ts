import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";

import { openDatabase } from "@shelfsync/catalog";
import { callConnect } from "@shelfsync/events";

import { runCli, stackEnvironment, stackStatus, waitFor } from "../stack";
import { api, request } from "../support/api";
import { dumpTopic, produce, watchTopics, withAdmin } from "../support/kafka";
import { logText, metric } from "../support/processes";
import { database, emptyShop } from "../support/shop";

const cleanUps = [];

async function erpShop(stock) {
  const shop = await emptyShop();
  await shop.addProducts(stock);
  await shop.sql("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'north')");
  shop.path = `/tenants/${shop.id}/erp-sources/trade`;
  shop.source = async () => (await api("GET", `/tenants/${shop.id}/erp-sources`)).items[0];
  shop.levels = async () => {
    const rows = await shop.sql(
      "SELECT sku || '@' || warehouse AS level, on_hand FROM catalog.stock_levels WHERE tenant_id = $1 AND on_hand > 0",
    );
    return Object.fromEntries(rows.map((row) => [row.level, row.on_hand]));
  };
  shop.counts = (levels) => waitFor(async () => expect(await shop.levels()).toEqual(levels));
  shop.history = async (sku) => {
    const rows = await shop.sql(
      "SELECT new_row -> 'on_hand' AS units FROM catalog.history WHERE (tenant_id, sku, table_name) = ($1, $2, 'stock_levels') ORDER BY id",
      sku,
    );
    return rows.map(({ units }) => units);
  };
  shop.inbox = (...codes) =>
    shop.has(
      "SELECT code FROM api.inbox WHERE tenant_id = $1 AND cause LIKE 'erp-%' ORDER BY code",
      codes.map((code) => ({ code })),
      undefined,
      250,
    );
  return shop;
}

/** A second database, with a user who may only read and replicate. */
async function sellerDatabase(shop) {
  const name = shop.id.replace("-", "_");
  const password = `p@ss/%${randomUUID()}`;
  await database.rows(`CREATE DATABASE ${name}`);
  await database.rows(`CREATE ROLE ${name} LOGIN REPLICATION PASSWORD '${password}'`);
  const url = Object.assign(new URL(stackStatus().databaseUrl), { pathname: name });
  const erp = openDatabase("erp", { SHELFSYNC_DATABASE_URL: url.href });
  cleanUps.push(async () => {
    await request("DELETE", shop.path);
    await erp.close();
    await database.rows(`DROP DATABASE ${name} WITH (FORCE)`);
    await database.rows(`DROP ROLE ${name}`);
  });
  const { hostname, port } = new URL(stackEnvironment().SHELFSYNC_CONNECT_DATABASE_URL ?? url);
  const settings = {
    "database.hostname": hostname,
    "database.port": port || "5432",
    "heartbeat.interval.ms": "500",
  };
  return { erp, name, connection: { url: `postgres://${name}@${url.host}/${name}`, password, settings } };
}

/** Two mugs that an order keeps off sale. */
const reserveMugs = (shop) =>
  shop.sql(
    `WITH account AS (INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id) VALUES ($1, 'a', 'ozon', $1)),
     placed AS (INSERT INTO catalog.orders (tenant_id, account, order_id, location, status, vendor_status, has_open_units, placed_at)
                VALUES ($1, 'a', '1', 'here', 'active', 'new', true, now())),
     line AS (INSERT INTO catalog.order_lines VALUES ($1, 'a', '1', '1', 'mug', 'MUG', 2, 2, 0, 0, 0))
     INSERT INTO catalog.reservations VALUES ($1, 'a', '1', '1', 'MUG', 'main', 0, 1, 2, 2, 0)`,
  );

const declared = {
  table: "public.Остатки",
  skuColumn: "item",
  warehouseColumn: "store",
  quantityColumn: "qty",
  warehouses: { main: ["1", "2"], north: ["3"] },
  figures: "net",
};

/** Records in the shape of Debezium's SQL Server connector, where a test must choose what comes when. */
async function ownConnector(shop, changes = {}) {
  const body = { ...declared, engine: "sqlserver", table: "dbo.stock", keyColumns: ["id"], ...changes };
  const { topic } = await api("PUT", shop.path, body);
  cleanUps.push(() => request("DELETE", shop.path));
  await withAdmin((admin) => waitFor(() => admin.fetchTopicOffsets(topic)));
  let sent = 0;
  const isRead = () =>
    shop.has("SELECT next_offset FROM catalog.erp_sources WHERE tenant_id = $1", [{ next_offset: sent }]);
  return {
    topic,
    isRead,
    async send(...records) {
      const json = (value) => (typeof value === "string" ? value : JSON.stringify(value));
      await produce(
        topic,
        records.map(([key, value]) => ({ key: json(key), value: json(value) })),
      );
      sent += records.length;
      await isRead();
    },
  };
}

const snapshot = [{}, { aggregate_type: "Initial Snapshot", type: "STARTED" }];
const row = (id, item, qty, committedMs = Date.now()) => [
  { id },
  {
    op: "u",
    after: { id, item, qty, store: 1 },
    source: { schema: "dbo", table: "stock", ts_ms: committedMs },
    ts_ms: Date.now(),
  },
];
const commit = (n, committedMs = Date.now()) => [
  {},
  { status: "END", id: `00000025:00000d08:000${n}`, ts_ms: committedMs },
];

describe("a seller's own database", () => {
  afterAll(async () => {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  });

  test.concurrent(
    "a seller's Postgres is followed through Debezium, from its snapshot to the removal of its slot",
    async () => {
      const shop = await erpShop({ MUG: 7, PAN: 4, GONE: 3, ROPE: null });
      const { erp, name, connection } = await sellerDatabase(shop);
      const refusal = async (changes = {}) =>
        (await request("PUT", shop.path, { ...declared, connection, ...changes })).body.detail;

      expect(await refusal({ connection: { ...connection, password: "wrong" } })).toContain(
        "password authentication failed",
      );
      expect(await refusal()).toContain("no table public.Остатки");
      await erp.rows(
        `CREATE TABLE "Остатки" (lot int NOT NULL, store int NOT NULL, item bpchar, qty numeric(15, 3), supplier text DEFAULT 'TRADE SECRET')`,
      );
      expect(await refusal({ skuColumn: "sku" })).toContain("no column sku");
      expect(await refusal()).toContain("needs a primary key");
      await erp.rows(`ALTER TABLE "Остатки" ADD PRIMARY KEY (store, lot) DEFERRABLE`);
      expect(await refusal()).toContain("not deferrable");
      await erp.rows(
        `CREATE UNIQUE INDEX lots ON "Остатки" (store, lot); ALTER TABLE "Остатки" REPLICA IDENTITY USING INDEX lots`,
      );
      expect(await refusal()).toContain("needs SELECT");
      await erp.rows(`GRANT SELECT ON "Остатки" TO ${name}`);
      await erp.rows(/CREATE PUBLICATION.*/.exec(await refusal())[0]);
      await erp.rows(`ALTER PUBLICATION shelfsync SET TABLE "Остатки" WHERE (store = 1)`);
      expect(await refusal()).toContain("no row filter");
      await erp.rows(`ALTER PUBLICATION shelfsync SET TABLE "Остатки"`);

      // The mugs' rows are at both ends of a snapshot that takes several batches. Store 9 is not ours.
      await erp.rows(
        `INSERT INTO "Остатки" VALUES (1, 1, 'MUG         ', 4), (2, 1, 'PAN         ', -2), (3, 1, 'ROPE        ', 2.6), (4, 2, 'ROPE', 0.9), (5, 1, 'NEW', 8), (6, 9, 'MUG', 50);
     INSERT INTO "Остатки" SELECT n, 1, 'FILLER-' || n, 0 FROM generate_series(1000, 4000) n;
     INSERT INTO "Остатки" VALUES (7, 2, 'MUG', 6)`,
      );
      const added = await runCli(
        [
          ...`erp add trade --tenant ${shop.id} --url ${connection.url} --table public.Остатки --figures net`.split(
            " ",
          ),
          ..."--sku-column item --quantity-column qty --warehouse-column store --warehouse main=1 main=2 north=3".split(
            " ",
          ),
          ...["--set", ...Object.entries(connection.settings).map((pair) => pair.join("="))],
        ],
        { input: `${connection.password}\n` },
      );
      expect(added).toMatchObject({ exitCode: 0, stderr: "" });
      await shop.counts({ "MUG@main": 10, "ROPE@main": 3 });
      await shop.inbox("unknown-sku");
      const { topic } = await shop.source();
      const watched = await watchTopics([topic]);
      cleanUps.push(watched.stop);

      await shop.addProducts({ NEW: null });
      await erp.rows(
        `UPDATE "Остатки" SET qty = qty + 4 WHERE lot = 7;
     UPDATE "Остатки" SET qty = qty + 0 WHERE lot >= 1000;
     DELETE FROM "Остатки" WHERE lot = 1;
     UPDATE "Остатки" SET store = 3 WHERE lot = 3;
     UPDATE "Остатки" SET item = 'PAN', qty = 5 WHERE lot = 4`,
      );
      await shop.counts({ "MUG@main": 10, "ROPE@north": 2, "PAN@main": 3, "NEW@main": 8 });
      expect(await shop.history("MUG")).toEqual([7, 10]);
      await shop.inbox();

      // G5: nothing changes in the ERP, and its heartbeat is the count that ends the reservation.
      await reserveMugs(shop);
      expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 2 });
      await api("POST", `/tenants/${shop.id}/orders/acknowledge`, {
        items: [{ account: "a", orderId: "1", booked: "order" }],
      });
      await shop.holds("MUG", { onHand: 10, reserved: 0 });

      // A connector that restarts takes no new snapshot, and loses no row.
      const connector = `${stackStatus().connectUrl}/connectors/shelfsync_erp_${topic.split(".").at(-1)}`;
      expect((await fetch(`${connector}/tasks/0/restart`, { method: "POST" })).ok).toBe(true);
      await erp.rows(`DELETE FROM "Остатки" WHERE lot = 5`);
      await shop.counts({ "MUG@main": 10, "ROPE@north": 2, "PAN@main": 3 });

      await erp.rows(`TRUNCATE "Остатки"; INSERT INTO "Остатки" VALUES (1, 1, 'MUG', 10), (2, 1, 'PAN', 1)`);
      await shop.counts({ "MUG@main": 10, "PAN@main": 1 });
      const sent = watched.records.map(({ bytes }) => String(bytes)).join();
      expect(sent).toContain("FILLER");
      expect(sent).not.toMatch(/supplier|TRADE SECRET/);
      await watched.stop();

      // G12: Connect shows no password, and one that it was given in the clear is moved out by an upgrade.
      const secret = connection.password.slice(-36);
      const shownBy = async (...paths) =>
        (await Promise.all(paths.map(async (path) => (await fetch(connector + path)).text()))).join();
      const allShown = async () =>
        (await shownBy("/config", "/tasks")) + (await dumpTopic("connect-configs"));
      const atFirst = await allShown();
      expect(atFirst).toContain("database.password");
      for (const password of [secret, new URL(stackStatus().databaseUrl).password])
        expect(atFirst.includes(password)).toBe(false);
      const inTheClear = {
        ...JSON.parse(await shownBy("/config")),
        "database.password": connection.password,
      };
      delete inTheClear["column.truncate.to.4000.chars"];
      await callConnect(connector, "PUT", "/config", inTheClear);
      await waitFor(async () => expect(await shownBy("/tasks")).toContain(secret));
      expect((await runCli(["migrate"])).stdout).toContain(`Moved the password of ${name}@`);
      await waitFor(async () => expect((await allShown()).includes(secret)).toBe(false), 60_000, 500);

      // G8: a cell over Kafka's limit stops nothing.
      await erp.rows(`INSERT INTO "Остатки" VALUES (8, 1, repeat('x', 1100000), 1), (9, 1, 'ROPE', 1)`);
      await shop.counts({ "MUG@main": 10, "PAN@main": 1, "ROPE@main": 1 });
      await erp.rows(`DELETE FROM "Остатки" WHERE lot IN (8, 9)`);
      await shop.counts({ "MUG@main": 10, "PAN@main": 1 });

      // The first connector never sees this delete.
      await fetch(`${connector}/stop`, { method: "PUT" });
      const slots = (condition) =>
        erp.rows(`SELECT FROM pg_replication_slots WHERE database = current_database() AND ${condition}`);
      await waitFor(async () => expect(await slots("active")).toEqual([]));
      await erp.rows(`DELETE FROM "Остатки" WHERE item = 'PAN'`);
      expect(await api("PUT", shop.path, { ...declared, connection })).toMatchObject({ slotLeft: null });
      await shop.counts({ "MUG@main": 10 });
      expect(await shop.history("MUG")).toEqual([7, 10]);
      expect((await fetch(connector)).status).toBe(404);

      // What changed while the table was not published is never sent, so later heartbeats vouch for nothing.
      await erp.rows(
        `ALTER PUBLICATION shelfsync DROP TABLE "Остатки"; ALTER PUBLICATION shelfsync ADD TABLE "Остатки"`,
      );
      await shop.inbox("records-lost");

      // G12
      const stored = await shop.sql(
        "SELECT s::text, c::text FROM catalog.erp_sources s JOIN api.erp_connectors c USING (stream) WHERE tenant_id = $1",
      );
      expect(stored).toHaveLength(1);
      const logs = stackStatus().processes.map((process) => logText(process.name));
      expect(
        [JSON.stringify(stored), ...logs].some((text) => text.includes(connection.password.slice(-36))),
      ).toBe(false);

      expect(await api("DELETE", shop.path)).toEqual({ slotLeft: null });
      expect(await slots("true")).toEqual([]);
      expect(readdirSync(stackEnvironment().SHELFSYNC_CONNECT_SECRETS_DIR).join()).not.toContain("_erp_");
      expect(await shop.levels()).toEqual({ "MUG@main": 10 });
    },
  );

  test.concurrent(
    "a connector that someone else runs may stop halfway, replay and send rubbish, and no false figure goes on sale",
    async () => {
      const shop = await erpShop({ MUG: 7, PAN: 4 });
      const { send, isRead, topic } = await ownConnector(shop);
      await send(snapshot, row(1, "MUG", 1));
      await send(row(2, "MUG", 9), row(3, "PAN", 4), commit(1));
      await shop.counts({ "MUG@main": 10, "PAN@main": 4 });

      await send(row(3, "PAN", 3), commit(2), row(1, "MUG", 6));
      await shop.counts({ "MUG@main": 10, "PAN@main": 3 });
      await send(row(2, "MUG", 4), commit(3), row(3, "PAN", 1), commit(4));
      await shop.counts({ "MUG@main": 10, "PAN@main": 1 });
      await send(row(3, "PAN", 3), commit(2));
      await send(row(1, "MUG", 6), row(2, "MUG", 4), commit(3), row(3, "PAN", 1), commit(4));

      // G5: a count from before the booking ends nothing, however late it comes, and a fast clock does not make it later.
      await reserveMugs(shop);
      await shop.sql(
        "UPDATE catalog.orders SET booked_at = now() + interval '30 seconds' WHERE tenant_id = $1",
      );
      const inAnHourMs = Date.now() + 3_600_000;
      await send(row(1, "MUG", 5, inAnHourMs), commit(5, inAnHourMs));
      await shop.holds("MUG", { onHand: 9, reserved: 2 });
      expect([await shop.history("MUG"), await shop.history("PAN")]).toEqual([
        [7, 10, 9],
        [4, 3, 1],
      ]);

      // G10
      await send([{}, "{not json"], row(3, "PAN", "plenty"), row(4, null, 2), commit(6));
      await shop.counts({ "MUG@main": 9 });
      await shop.inbox("bad-quantity", "bad-sku", "undecodable-record");
      expect(
        await database.rows(
          "DELETE FROM delivery.set_aside WHERE topic = $1 RETURNING encode(value, 'escape')",
          [topic],
        ),
      ).toEqual([{ encode: "{not json" }]);
      await waitFor(async () => {
        expect(await metric("erp-ingest", "shelfsync_erp_failing_sources")).toBeGreaterThanOrEqual(1);
        expect(await metric("erp-ingest", "shelfsync_erp_refused_rows")).toBeGreaterThanOrEqual(2);
      });
      // The record that was set aside may have been a fall, so nothing rises and no reservation ends.
      // Booked just after the last count rather than now: for a while after a clock is set back, counts are dated early.
      await shop.sql(
        `UPDATE catalog.orders SET booked_at = s.counted_at + interval '1 millisecond'
         FROM catalog.erp_sources s WHERE s.tenant_id = $1 AND orders.tenant_id = $1`,
      );
      await send(row(3, "PAN", 5), row(1, "MUG", 4), commit(7));
      await shop.counts({ "MUG@main": 8 });
      expect(await shop.level("MUG")).toEqual({ onHand: 8, reserved: 2 });
      await send(snapshot, row(1, "MUG", 9), commit(1));
      await shop.inbox();
      await shop.holds("MUG", { onHand: 9, reserved: 0 });

      // As after a restore of our database, which leaves it behind the consumer group.
      await send(row(1, "MUG", 8), commit(2));
      await shop.counts({ "MUG@main": 8 });
      await shop.sql(
        `WITH rewound AS (UPDATE catalog.erp_sources SET next_offset = next_offset - 2 WHERE tenant_id = $1)
     UPDATE catalog.erp_rows SET quantity = 9 WHERE tenant_id = $1`,
      );
      await send(row(2, "MUG", -2), commit(3));
      await shop.counts({ "MUG@main": 6 });

      // The same, but Kafka no longer has what is missing.
      await isRead();
      await shop.sql("UPDATE catalog.erp_sources SET next_offset = 1 WHERE tenant_id = $1");
      await withAdmin(async (admin) => {
        const [{ high }] = await admin.fetchTopicOffsets(topic);
        await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: high }] });
      });
      await send(row(2, "MUG", 50), commit(4));
      await shop.inbox("records-lost");
      expect(await shop.levels()).toEqual({ "MUG@main": 6 });
    },
  );

  test.concurrent(
    "a backlog lowers levels at once, and raises them only when it has been caught up",
    async () => {
      const shop = await erpShop({ MUG: 7, PAN: 4 });
      const { send } = await ownConnector(shop);
      await send(snapshot, row(1, "MUG", 7), row(2, "PAN", 5), commit(1));
      await shop.counts({ "MUG@main": 7, "PAN@main": 5 });

      // As if the connector had been down for ten minutes, of which it now sends the first five.
      const oldMs = Date.now() - 300_000;
      await shop.sql(
        "UPDATE catalog.erp_sources SET progress = jsonb_set(progress, '{clock}', $2) WHERE tenant_id = $1",
        JSON.stringify({ aheadMs: 0, committedMs: oldMs - 300_000, readMs: oldMs - 300_000 }),
      );
      await send(row(1, "MUG", 20, oldMs), row(2, "PAN", 2, oldMs), commit(2, oldMs));
      await shop.counts({ "MUG@main": 7, "PAN@main": 2 });
      await shop.inbox("behind");
      await send(row(1, "MUG", 9), commit(3));
      await shop.counts({ "MUG@main": 9, "PAN@main": 2 });
      expect(await shop.history("MUG")).toEqual([7, 9]);
    },
  );

  test.concurrent("a topic with several partitions is refused, since its records have no order", async () => {
    const shop = await erpShop({ MUG: 7 });
    await ownConnector(shop);
    const stream = randomUUID().replaceAll("-", "");
    await withAdmin((admin) =>
      admin.createTopics({ topics: [{ topic: `shelfsync.erp.${stream}`, numPartitions: 2 }] }),
    );
    await shop.sql("UPDATE catalog.erp_sources SET stream = $2 WHERE tenant_id = $1", stream);
    await shop.inbox("bad-topic");
  });

  test.concurrent(
    "G8: a source that is stuck delays no other, and one that matches no product zeroes nothing",
    async () => {
      const [stuck, shop] = [await erpShop({ MUG: 1 }), await erpShop({ MUG: 7 })];
      const [first, second] = await Promise.all([ownConnector(stuck), ownConnector(shop)]);
      await second.send(snapshot, row(1, "not-a-sku", 0), commit(1));
      await shop.inbox("no-match");

      let reading;
      await database.transaction(async (sql) => {
        await sql.rows("SELECT FROM catalog.erp_sources WHERE tenant_id = $1 FOR UPDATE", [stuck.id]);
        reading = first.send(snapshot, row(1, "MUG", 2), commit(1));
        await waitFor(async () =>
          expect(
            await database.rows(
              "SELECT FROM pg_stat_activity WHERE application_name = 'erp-ingest' AND wait_event_type = 'Lock'",
            ),
          ).not.toEqual([]),
        );
        await second.send(row(2, "MUG", 3), commit(2));
        await shop.counts({ "MUG@main": 3 });
      });
      await reading;
      await stuck.counts({ "MUG@main": 2 });
      expect(await shop.history("MUG")).toEqual([7, 3]);
    },
  );

  test.concurrent(
    "only an operator declares a source, and a declaration that cannot work is refused",
    async () => {
      const shop = await erpShop({});
      const body = { ...declared, keyColumns: ["id"] };
      const { secret: key } = await api("POST", "/keys", { name: shop.id, tenant: shop.id, scope: "tenant" });
      expect((await request("PUT", shop.path, body, { key })).status).toBe(403);
      const withPassword = { url: stackStatus().databaseUrl, password: "x" };
      for (const [changes, cause] of [
        [{ warehouses: { south: ["1"] } }, "no warehouse south"],
        [{ warehouses: { main: ["1"], north: [" 1"] } }, "twice"],
        [{ warehouseColumn: undefined }, "must be one"],
        [{ skuColumn: ".*" }, "may have letters"],
        [{ keyColumns: undefined }, "are needed"],
        [{ keyColumns: undefined, connection: withPassword }, "must not hold the password"],
      ])
        expect((await request("PUT", shop.path, { ...body, ...changes })).body.detail).toContain(cause);

      await api("PUT", shop.path, body);
      cleanUps.push(() => request("DELETE", shop.path));
      expect((await request("PUT", `${shop.path}-2`, body)).status).toBe(409);
      await shop.sql(
        "UPDATE catalog.erp_sources SET declared_at = now() - interval '6 minutes' WHERE tenant_id = $1",
      );
      await shop.inbox("behind");
    },
  );
});

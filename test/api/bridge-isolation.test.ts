// The bridge on the real database. Its records go into a list, and a test can make one tenant's hang or fail.
import { randomUUID } from "node:crypto";

import { tenantsWithDueWakeups } from "@shelfsync/catalog";

import { takePartitions } from "../../libs/delivery/workers/src/ownership";
import { createDispatcher } from "../../services/cdc-bridge/src/dispatcher";
import { createPublisher } from "../../services/cdc-bridge/src/publisher";
import { database, emptyShop } from "../support/shop";
import { waitFor } from "../stack";

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function startBridge(beforeSending?) {
  const [stock, listings] = [[], []];
  const lists = { "shelfsync.stock.desired.v1": stock, "shelfsync.listing.desired.v1": listings };
  const bus = {
    encoder: async (topic) => (records) => records.map((record) => ({ topic, record })),
    async send(batch) {
      await beforeSending?.(batch.map(({ record }) => record));
      for (const { topic, record } of batch) lists[topic.name]?.push(record);
    },
  };
  const [fence] = await takePartitions(database, randomUUID(), randomUUID(), [0]);
  const stop = new AbortController();
  const log = { warn: jest.fn(), error: jest.fn(), child: () => log };
  const dispatcher = createDispatcher(
    { database, publish: await createPublisher(database, bus), fenceOf: () => fence },
    { log, signal: stop.signal, onStop: (cleanUp) => cleanUps.push(cleanUp, () => stop.abort()) },
  );
  return {
    listings,
    stockOf: (shop) => stock.filter(({ tenantId }) => tenantId === shop.id),
    idle: (shop) => waitFor(() => expect(dispatcher.isIsolated(shop.id)).toBe(false)),
    /** One batch of the stream. The next is not read until this resolves. */
    see: (...changes) =>
      dispatcher.dispatch(
        changes.map(([{ id }, sku]) => ({
          tenantId: id,
          sku,
          cause: "products",
          changedAtMs: 1,
          beyondStock: true,
        })),
        [fence],
      ),
  };
}

async function listedShop(stock, { bundles = 0, policy = "mirror" } = {}) {
  const shop = await emptyShop();
  await shop.addProducts(stock);
  await shop.sql("UPDATE catalog.tenants SET stock_policy = $2, split_safety = 100 WHERE id = $1", policy);
  await shop.sql(
    "INSERT INTO catalog.products (tenant_id, sku) SELECT $1, 'SET-' || generate_series(1, $2)",
    bundles,
  );
  for (const statement of [
    "INSERT INTO catalog.bundle_parts SELECT $1, sku, 'PART', 1 FROM catalog.products WHERE tenant_id = $1 AND sku LIKE 'SET-%'",
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, stock_mode) VALUES ($1, 'a', 'bol', $1, 'live')",
    "INSERT INTO catalog.warehouse_mappings VALUES ($1, 'a', 'main', 'default')",
    "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku) SELECT $1, 'a', sku, sku FROM catalog.products WHERE tenant_id = $1",
    "DELETE FROM catalog.wakeups WHERE tenant_id = $1",
  ])
    await shop.sql(statement);
  return shop;
}

const quantitiesIn = (records) => records.map(({ sku, quantity }) => `${sku}=${quantity}`);
const owed = (shop) =>
  shop.sql("SELECT sku FROM catalog.wakeups WHERE tenant_id = $1 AND reason <> 'shares'");

test.each([
  ["mirror", "PART", 2000],
  // Where stock is split, one bundle brings all its rivals along.
  ["split", "SET-1", 400],
])(
  "G8: with %s, a change to %s among %d bundles keeps no other seller waiting",
  async (policy, sku, bundles) => {
    const [wide, bystander] = [
      await listedShop({ PART: 2 }, { bundles, policy }),
      await listedShop({ MUG: 5 }),
    ];
    const sending = Promise.withResolvers();
    const bridge = await startBridge(
      (records) => records.some(({ tenantId }) => tenantId === wide.id) && sending.promise,
    );
    cleanUps.push(sending.resolve);

    await bridge.see([wide, sku], [bystander, "MUG"]);
    await bridge.idle(bystander);
    await bystander.setStock({ MUG: 0 });
    await bridge.see([wide, sku], [bystander, "MUG"]);
    await bridge.idle(bystander);
    expect(quantitiesIn(bridge.stockOf(bystander))).toEqual(["MUG=5", "MUG=0"]);
    expect(bridge.stockOf(wide)).toEqual([]);
    // What a successor would go by.
    expect(await owed(wide)).toEqual([{ sku }, { sku }]);

    sending.resolve();
    await bridge.idle(wide);
    const newest = [...new Map(bridge.stockOf(wide).map((record) => [record.sku, record.quantity])).values()];
    expect(newest).toHaveLength(bundles + 1);
    expect(newest.reduce((sum, units) => sum + units)).toBe(policy === "split" ? 2 : 2 * (bundles + 1));
    expect(await owed(wide)).toEqual([]);
  },
);

test("G8: a SKU whose work fails holds up no other, shows in the inbox, and goes once it can", async () => {
  const [shop, bystander] = [await listedShop({ BAD: 1, GOOD: 2 }), await listedShop({ MUG: 5 })];
  let isCured = false;
  let failedTogether = 0;
  const bridge = await startBridge((records) => {
    if (isCured || !records.some(({ sku }) => sku === "BAD")) return;
    if (records.some(({ sku }) => sku === "MUG")) failedTogether++;
    throw new RangeError("out of range");
  });
  const inbox = () =>
    shop.sql("SELECT message FROM api.inbox WHERE tenant_id = $1 AND cause = 'sku-failing'");

  await bridge.see([shop, "BAD"], [shop, "GOOD"], [bystander, "MUG"]);
  await Promise.all([bridge.idle(shop), bridge.idle(bystander)]);
  expect(quantitiesIn([...bridge.stockOf(shop), ...bridge.stockOf(bystander)])).toEqual(["GOOD=2", "MUG=5"]);

  // Now that it is known, the others' batch does not even fail.
  failedTogether = 0;
  await bridge.see([shop, "BAD"], [bystander, "MUG"]);
  await Promise.all([bridge.idle(shop), bridge.idle(bystander)]);
  expect([bridge.stockOf(bystander).length, failedTogether]).toEqual([2, 0]);
  expect(await inbox()).toEqual([{ message: "Changes to BAD do not reach the marketplaces: out of range" }]);
  expect(await owed(shop)).toEqual([{ sku: "BAD" }]);

  isCured = true;
  await bridge.see([shop, "BAD"]);
  await bridge.idle(shop);
  expect(quantitiesIn(bridge.stockOf(shop))).toContain("BAD=1");
  expect(await inbox()).toEqual([]);
});

test("G8: a seller whose work does not end is left behind", async () => {
  const [stuck, bystander] = [await listedShop({ PAN: 1 }), await listedShop({ MUG: 5 })];
  const bridge = await startBridge();
  await bridge.see([stuck, "PAN"]);
  await bridge.idle(stuck);
  await database.transaction(async (sql) => {
    await sql.rows("SELECT FROM catalog.tenant_versions WHERE tenant_id = $1 FOR UPDATE", [stuck.id]);
    await bridge.see([stuck, "PAN"], [bystander, "MUG"]);
    await waitFor(() => expect(quantitiesIn(bridge.stockOf(bystander))).toEqual(["MUG=5"]));
    expect(bridge.stockOf(stuck)).toHaveLength(1);
  });
  await waitFor(() => expect(bridge.stockOf(stuck)).toHaveLength(2));
});

test("G8: one seller's backlog of wakeups hides no other's", async () => {
  const [big, small, early] = [await emptyShop(), await emptyShop(), await emptyShop()];
  const wake = (shop, count, due) =>
    shop.sql(
      "INSERT INTO catalog.wakeups (tenant_id, sku, reason, due_at) SELECT $1, generate_series(1, $2), 'test', now() + $3",
      count,
      due,
    );
  await wake(small, 1, "0");
  await wake(early, 1, "1 day");
  await wake(big, 1500, "-1 day");
  const due = await tenantsWithDueWakeups(database);
  await big.sql("DELETE FROM catalog.wakeups WHERE tenant_id = $1");
  expect([big, small, early].map(({ id }) => due.includes(id))).toEqual([true, true, false]);
});

test("no SKU is blamed while Kafka is down", async () => {
  const shop = await listedShop({ MUG: 5 });
  const bridge = await startBridge(() => {
    throw Object.assign(new Error("no broker"), { name: "KafkaJSConnectionError" });
  });
  await expect(bridge.see([shop, "MUG"])).rejects.toThrow("no broker");
  expect(await shop.sql("SELECT FROM catalog.failing_skus WHERE tenant_id = $1")).toEqual([]);
});

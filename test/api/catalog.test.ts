import { readSnapshot } from "@shelfsync/catalog";

import { database, emptyShop } from "../support/shop";

let shop;
beforeAll(async () => {
  shop = await emptyShop();
  await shop.addProducts({ MUG: 5, POT: 5, SET: null, CRATE: null });
  await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'MUG', 2)");
  await shop.sql(
    "INSERT INTO catalog.warehouses (tenant_id, id, count_kept_by) VALUES ($1, 'erp', 'erp-gross')",
  );
  await shop.sql("INSERT INTO catalog.stock_levels VALUES ($1, 'MUG', 'erp', 1, now())");
  await shop.sql(
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox) VALUES ($1, 'one', 'ozon', $1, true)",
  );
});

const snapshot = (...args) => database.transaction((sql) => readSnapshot(sql, ...args));

test.each([
  [
    "UPDATE catalog.stock_levels SET on_hand = -1 WHERE tenant_id = $1 AND warehouse = 'main'",
    "on_hand_is_not_negative",
  ],
  ["INSERT INTO catalog.stock_levels VALUES ($1, 'mug', 'main', 1)", "product_exists"],
  ["INSERT INTO catalog.stock_levels VALUES ($1, 'MUG', 'mian', 1)", "warehouse_exists"],
  ["INSERT INTO catalog.stock_levels VALUES ($1, 'SET', 'main', 1)", "'SET' is a bundle"],
  ["INSERT INTO catalog.stock_levels VALUES ($1, 'POT', 'erp', 1)", "needs a new counted_at"],
  [
    "UPDATE catalog.stock_levels SET on_hand = 9 WHERE tenant_id = $1 AND warehouse = 'erp'",
    "needs a new counted_at",
  ],
  [
    "UPDATE catalog.stock_levels SET counted_at = now() - interval '1 day' WHERE tenant_id = $1",
    "before the stored one",
  ],
  [
    "UPDATE catalog.stock_levels SET counted_at = now() + interval '3 hours' WHERE tenant_id = $1",
    "in the future",
  ],
  ["INSERT INTO catalog.products VALUES ($1, 'MUG ')", "without_outer_spaces"],
  ["UPDATE catalog.products SET list_price_minor = -1 WHERE tenant_id = $1", "list_price_is_0_to"],
  ["INSERT INTO catalog.bundle_parts VALUES ($1, 'CRATE', 'SET', 1)", "bundles do not nest"],
  ["INSERT INTO catalog.bundle_parts VALUES ($1, 'CRATE', 'CRATE', 1)", "bundles do not nest"],
  ["INSERT INTO catalog.bundle_parts VALUES ($1, 'POT', 'MUG', 1)", "has stock of its own"],
  ["UPDATE catalog.accounts SET stock_mode = 'on' WHERE tenant_id = $1", "mode_is_unmanaged_dry_run_or_live"],
  ["UPDATE catalog.accounts SET stock_percent = 101 WHERE tenant_id = $1", "stock_percent_is_0_to_100"],
  ["UPDATE catalog.accounts SET sandbox = false WHERE tenant_id = $1", "stays with its tenant"],
  ["DELETE FROM catalog.accounts WHERE tenant_id = $1", "set detached"],
  [
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox) VALUES ($1, 'two', 'ozon', $1, true)",
    "seller_is_connected_once",
  ],
  [
    "INSERT INTO catalog.warehouse_mappings VALUES ($1, 'one', 'main', '1'), ($1, 'one', 'main', '2')",
    "one_location_per_account",
  ],
  [
    "INSERT INTO catalog.controls (action, marketplace, tenant_id) VALUES ('stop', 'wb', $1)",
    "marketplace_is_known",
  ],
])("%s is refused with its cause", async (statement, cause) => {
  await expect(shop.sql(statement)).rejects.toThrow(cause);
});

test("a TRUNCATE, of which no marketplace would hear, is refused", async () => {
  await expect(database.rows("TRUNCATE catalog.stock_levels")).rejects.toThrow("use DELETE");
});

test("G8: one tenant cannot list its product on another's account", async () => {
  const other = await emptyShop();
  await other.addProducts({ MUG: 1 });
  await expect(other.sql("INSERT INTO catalog.listings VALUES ($1, 'one', 'MUG', 'MUG')")).rejects.toThrow(
    "account_exists",
  );
});

test("the history has the old value, the new one and who wrote it", async () => {
  await shop.setStock({ POT: 3 });
  await shop.setStock({ POT: 3 });
  expect(
    await shop.sql(
      `SELECT old_row -> 'on_hand' AS old, new_row -> 'on_hand' AS new, actor FROM catalog.history
       WHERE tenant_id = $1 AND sku = 'POT' AND table_name = 'stock_levels' ORDER BY id`,
    ),
  ).toEqual([
    { old: null, new: 5, actor: "test" },
    { old: 5, new: 3, actor: "test" },
  ]);
});

test("of racing snapshots, the one with the higher version never has the older state", async () => {
  const racing = await emptyShop();
  await racing.addProducts({ MUG: 0 });
  const read = async () => {
    await racing.sql("UPDATE catalog.stock_levels SET on_hand = on_hand + 1 WHERE tenant_id = $1");
    const { tenants, products } = await snapshot([racing.id], [{ tenantId: racing.id, sku: "MUG" }]);
    return { version: tenants[0].version, onHand: products[0].levels[0].onHand };
  };
  const reads = await Promise.all(Array.from({ length: 200 }, read));
  const byVersion = reads.sort((a, b) => a.version - b.version).map(({ onHand }) => onHand);
  expect(byVersion).toEqual(byVersion.toSorted((a, b) => a - b));
});

test("versions keep rising when their counter is restored from a backup", async () => {
  const version = async () => (await snapshot([shop.id], [])).tenants[0].version;
  const before = await version();
  await shop.sql("UPDATE catalog.tenant_versions SET version = 1 WHERE tenant_id = $1");
  expect(await version()).toBeGreaterThan(before);
});

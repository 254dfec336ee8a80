// What users stored with a release opens whole in every later one.
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { migrateSchema, openDatabase } from "@shelfsync/catalog";
import { ownExtras } from "@shelfsync/domain";
import { openPriceMemory, selectUncheckedPrices } from "@shelfsync/ledger";

import { migrateDatabase, MIGRATION_FOLDERS } from "../../apps/cli/src/migrate";
import { database as server } from "../support/shop";

/** How many of each schema's migrations format 1 has. */
const FORMAT_1 = { catalog: 8, delivery: 1, api: 6 };

/** The breaker's ten-minute counters, which are nobody's data. */
const REPLACED = ["delivery.breakers"];

const releasedFiles = (schema): string[] =>
  readdirSync(MIGRATION_FOLDERS[schema]).sort().slice(0, FORMAT_1[schema]);

async function openFormat1() {
  const url = new URL(server.url);
  url.pathname = `format_1_${Date.now()}`;
  await server.rows(`CREATE DATABASE ${url.pathname.slice(1)}`);
  for (const [schema, folder] of Object.entries(MIGRATION_FOLDERS)) {
    const released = mkdtempSync(join(tmpdir(), "shelfsync-migrations-"));
    for (const name of releasedFiles(schema)) cpSync(join(folder, name), join(released, name));
    await migrateSchema(url.href, schema, released).finally(() => rmSync(released, { recursive: true }));
  }
  const database = openDatabase("test", { SHELFSYNC_DATABASE_URL: url.href });
  const data = readFileSync(join(__dirname, "format-1.sql"), "utf8");
  await database.transaction((sql) => sql.rows(`SET LOCAL session_replication_role = replica; ${data}`));
  // Format 1 had no bounds.
  await database.rows(
    "UPDATE catalog.products SET description = repeat('x', 200000) WHERE sku = 'DEMO-STILL'",
  );
  return database;
}

/** Tables and views, each with its columns. */
const relationsOf = (database) =>
  database.rows(
    `SELECT table_schema || '.' || table_name AS name, table_type = 'VIEW' AS "isView", string_agg(quote_ident(column_name), ', ') AS columns
     FROM information_schema.tables JOIN information_schema.columns USING (table_schema, table_name)
     WHERE table_schema IN ('catalog', 'delivery', 'api') GROUP BY 1, 2`,
  );

async function rowsOf(database, { name, columns }): Promise<string[]> {
  return (await database.rows(`SELECT t::text AS row FROM (SELECT ${columns} FROM ${name}) t`)).map(
    ({ row }) => row,
  );
}

test("the released migrations are as they were released", () => {
  const digest = createHash("sha256");
  for (const [schema, folder] of Object.entries(MIGRATION_FOLDERS))
    for (const name of releasedFiles(schema)) digest.update(readFileSync(join(folder, name)));
  expect(digest.digest("hex")).toBe("1dca5a5fbac4d4ff3fde1986983a943c00dc1f53d0fb65639831816198788b70");
});

test("a database of format 1 keeps every row, every view still answers, and SQL still works", async () => {
  const database = await openFormat1();
  try {
    const relations = await relationsOf(database);
    const tables = relations.filter(({ name, isView }) => !isView && !REPLACED.includes(name));
    const before = await Promise.all(tables.map((table) => rowsOf(database, table)));
    expect(before.flat().length).toBeGreaterThan(900);
    const [inventory, holds] = ["catalog.inventory", "delivery.holds"].map((view) =>
      relations.find(({ name }) => name === view),
    );
    const shown = async () => [
      (await rowsOf(database, inventory)).sort(),
      (await rowsOf(database, holds)).sort(),
    ];
    const shownBefore = await shown();

    expect(await migrateDatabase(database)).not.toEqual([]);

    for (const [index, table] of tables.entries()) {
      const after = new Set(await rowsOf(database, table));
      expect({ [table.name]: before[index].filter((row) => !after.has(row)) }).toEqual({ [table.name]: [] });
    }
    for (const view of relations.filter(({ isView }) => isView)) await rowsOf(database, view);
    expect(await shown()).toEqual(shownBefore);
    await database.rows("INSERT INTO catalog.tenants (id, name, currency) VALUES ('new', 'New', 'EUR')");
    expect(
      await database.rows(
        `SELECT DISTINCT id = 'new' AS "isNew", stock_policy, split_safety FROM catalog.tenants ORDER BY 1`,
      ),
    ).toEqual([
      { isNew: false, stock_policy: "mirror", split_safety: 50 },
      { isNew: true, stock_policy: "split", split_safety: 25 },
    ]);
    const STILL = "(tenant_id, sku) = ('demo', 'DEMO-STILL')";
    await database.rows(`UPDATE catalog.stock_levels SET on_hand = 42 WHERE ${STILL}`);
    expect(
      await database.rows(`SELECT on_hand, reserved::int FROM catalog.inventory WHERE ${STILL}`),
    ).toEqual([{ on_hand: 42, reserved: 5 }]);
  } finally {
    await database.close();
  }
});

test("the step guard's window, and the regular price behind a promotion, are known from the start", async () => {
  const database = await openFormat1();
  const OZON = "(tenant_id, account) = ('demo', 'demo-ozon')";
  try {
    // MUG was cut twice. TEAPOT was cut once, from a price that has left the audit. TEA-SET is in a promotion.
    await database.rows(`
      DELETE FROM delivery.audit WHERE ${OZON} AND action = 'set-price';
      INSERT INTO delivery.audit (at, tenant_id, marketplace, account, target, sku, action, version, value, cause, status)
      SELECT now() - hours * interval '1 hour', 'demo', 'ozon', 'demo-ozon', sku, sku, 'set-price', 1, value, 'products', 'confirmed'
      FROM (VALUES ('MUG', 100, 60000), ('MUG', 30, 50000), ('MUG', 2, 39000), ('TEAPOT', 2, 129000),
                   ('DEMO-STILL', 100, 100), ('DEMO-STILL', 2, 1299000)) given(sku, hours, value);
      INSERT INTO catalog.history (at, tenant_id, sku, table_name, old_row, new_row)
      VALUES (now() - interval '121 minutes', 'demo', 'TEAPOT', 'products', '{"list_price_minor": 160000}', '{"list_price_minor": 129000}');
      UPDATE delivery.ledger SET confirmed_detail = confirmed_detail || '{"promotion": "sale", "priceMinor": 150000}', confirmed_value = 150000
      WHERE ${OZON} AND (kind, target) = ('price', 'TEA-SET');
      UPDATE delivery.ledger SET dirty_since = now(), due_at = now(), stage = 'check' WHERE ${OZON} AND kind = 'price'`);
    await migrateDatabase(database);

    const rows = await selectUncheckedPrices(
      database,
      { kind: "price", tenantId: "demo", account: "demo-ozon" },
      1,
      10,
    );
    expect(Object.fromEntries(rows.map((row) => [row.target, row]))).toMatchObject({
      MUG: { recent: [{ basisMinor: 50_000 }], regularMinor: null },
      TEAPOT: { recent: [{ basisMinor: 160_000 }] },
      // So large a step was approved.
      "DEMO-STILL": { recent: [] },
      "TEA-SET": { regularMinor: 189_000 },
    });
  } finally {
    await database.close();
  }
});

test("a crossed-out price that format 1 had sent is known to be ours, and goes when we have none", async () => {
  const database = await openFormat1();
  try {
    const ours = { priceMinor: 800_00, crossedOutMinor: 1000_00, currency: "RUB" };
    const rows = await database.rows(
      `UPDATE delivery.ledger l SET sent_detail = detail || $1, confirmed_detail = detail || $1 FROM catalog.accounts a
       WHERE (a.tenant_id, a.id) = (l.tenant_id, l.account) AND l.kind = 'price' AND a.marketplace IN ('ozon', 'wildberries')
       RETURNING l.tenant_id AS "tenantId", l.account, l.target, a.marketplace`,
      [ours],
    );
    expect(new Set(rows.map(({ marketplace }) => marketplace)).size).toBe(2);
    await migrateDatabase(database);
    for (const row of rows) {
      const displacement = (await openPriceMemory(database, row).recall([row.target])).get(row.target);
      const extras = row.marketplace === "ozon" ? { minimumMinor: 700_00 } : { discountPercent: 20 };
      expect(ownExtras({ ...ours, extras }, displacement)).toEqual(row.marketplace === "ozon" ? extras : {});
    }
  } finally {
    await database.close();
  }
});

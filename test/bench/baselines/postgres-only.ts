// Baseline (b): no Kafka. A trigger notes changed SKUs in a table, and workers take them in batches, oldest first.
// It has Shelfsync's catalog, read, rules and ledger, so that only the way between them differs.
import { setTimeout as delay } from "node:timers/promises";

import { readSnapshot } from "@shelfsync/catalog";
import { foldDesired, skuRecords, stockValue } from "@shelfsync/ledger";

/** One per core, each with sellers of its own, so that they never wait for each other. */
const WORKERS = 2;
const BATCH = 5000;
const IDLE_REST_MS = 10;

export async function installDirtyTable(stack) {
  await stack.removeConnector("catalog");
  const statements = [
    "CREATE TABLE dirty (worker int, id bigint GENERATED ALWAYS AS IDENTITY, tenant_id text, sku text, PRIMARY KEY (worker, id))",
    `CREATE FUNCTION note_dirty() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       INSERT INTO dirty (worker, tenant_id, sku) SELECT abs(hashtext(tenant_id) % ${WORKERS}), tenant_id, sku FROM changed;
       RETURN NULL;
     END $$`,
    "CREATE TRIGGER note_dirty AFTER UPDATE ON catalog.stock_levels REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_dirty()",
  ];
  for (const statement of statements) await stack.database.rows(statement);
}

function foldBatch(database, worker) {
  return database.transaction(async (sql) => {
    const taken = await sql.rows(
      `DELETE FROM dirty WHERE ctid = ANY(ARRAY(SELECT ctid FROM dirty WHERE worker = $1 ORDER BY id LIMIT ${BATCH}))
       RETURNING tenant_id AS "tenantId", sku`,
      [worker],
    );
    if (taken.length === 0) return 0;
    const changes = taken.map((key) => ({ ...key, cause: "stock_levels", changedAtMs: Date.now() }));
    const snapshot = await readSnapshot(sql, [...new Set(changes.map(({ tenantId }) => tenantId))], changes);
    await foldDesired(sql, "stock", skuRecords(snapshot, changes).stock, stockValue);
    return taken.length;
  });
}

/** Resolves once this many changes are in the ledger. */
export async function foldChanges(database, count) {
  let folded = 0;
  await Promise.all(
    Array.from({ length: WORKERS }, async (_, worker) => {
      while (folded < count) {
        const more = await foldBatch(database, worker);
        folded += more;
        if (more === 0) await delay(IDLE_REST_MS);
      }
    }),
  );
}

/** Sends an Ozon account's dirty rows, oldest first, behind a token bucket of one, until none is left. */
export async function sendOldestFirst(stack, seller, { requests, perMs, items }) {
  const { credentials } = await stack.sandbox("GET", `accounts/${seller}`);
  const lane = "(kind, tenant_id, account) = ('stock', $1, $1)";
  for (;;) {
    const token = delay(perMs / requests);
    const rows = await stack.database.rows(
      `SELECT target, offer_id, value, detail FROM delivery.ledger
       WHERE ${lane} AND dirty_since IS NOT NULL ORDER BY dirty_since LIMIT $2`,
      [seller, items],
    );
    if (rows.length === 0) return;
    const stocks = rows.map((row) => ({
      offer_id: row.offer_id,
      warehouse_id: Number(row.detail.location),
      stock: row.value,
    }));
    const reply = await fetch(`${stack.addresses.sandboxUrl}/api-seller.ozon.ru/v2/products/stocks`, {
      method: "POST",
      headers: { "Client-Id": credentials.clientId, "Api-Key": credentials.apiKey },
      body: JSON.stringify({ stocks }),
    });
    await reply.arrayBuffer();
    if (reply.ok) {
      await stack.database.rows(
        `UPDATE delivery.ledger l SET dirty_since = NULL FROM unnest($2::text[], $3::bigint[]) AS sent(target, value)
         WHERE ${lane} AND (l.target, l.value) = (sent.target, sent.value)`,
        [seller, rows.map((row) => row.target), rows.map((row) => row.value)],
      );
    }
    await token;
  }
}

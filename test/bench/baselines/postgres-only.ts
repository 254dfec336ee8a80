// Baseline (b): no Kafka. A trigger notes changed SKUs in a table, and workers take them in batches: sell-outs first, then
// the oldest. It has Shelfsync's catalog, read, rules and ledger. Its sender has no order gate, breaker, lease or audit trail.
import { setTimeout as delay } from "node:timers/promises";

import { readSnapshot } from "@shelfsync/catalog";
import { foldDesired, skuRecords, stockValue } from "@shelfsync/ledger";

/** One per core, each with sellers of its own, so that they never wait for each other. */
const WORKERS = 2;
const BATCH = 5000;
const IDLE_REST_MS = 10;
const SENDERS = 8;
const ITEMS_PER_REQUEST = 100;

export async function installDirtyTable(stack) {
  await stack.removeConnector("catalog");
  const statements = [
    "DROP TRIGGER hint_fall ON catalog.stock_levels",
    `CREATE TABLE dirty (
       worker int, priority int, id bigint GENERATED ALWAYS AS IDENTITY, tenant_id text, sku text, PRIMARY KEY (worker, priority, id))`,
    `CREATE FUNCTION note_dirty() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       INSERT INTO dirty (worker, priority, tenant_id, sku)
       SELECT abs(hashtext(tenant_id) % ${WORKERS}), least(on_hand, 1), tenant_id, sku FROM changed;
       RETURN NULL;
     END $$`,
    "CREATE TRIGGER note_dirty AFTER UPDATE ON catalog.stock_levels REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_dirty()",
  ];
  for (const statement of statements) await stack.database.rows(statement);
}

function foldBatch(database, worker) {
  return database.transaction(async (sql) => {
    const taken = await sql.rows(
      `DELETE FROM dirty WHERE ctid = ANY(ARRAY(SELECT ctid FROM dirty WHERE worker = $1 ORDER BY priority, id LIMIT ${BATCH}))
       RETURNING tenant_id AS "tenantId", sku`,
      [worker],
    );
    if (taken.length === 0) return taken;
    const changes = taken.map((key) => ({ ...key, cause: "stock_levels", changedAtMs: Date.now() }));
    const snapshot = await readSnapshot(sql, [...new Set(changes.map(({ tenantId }) => tenantId))], changes);
    await foldDesired(sql, "stock", skuRecords(snapshot, changes).stock, stockValue);
    return taken;
  });
}

/** Resolves once this many changes are in the ledger. */
export async function foldChanges(database, count, onFolded) {
  let folded = 0;
  await Promise.all(
    Array.from({ length: WORKERS }, async (_, worker) => {
      while (folded < count) {
        const taken = await foldBatch(database, worker);
        folded += taken.length;
        onFolded?.(taken);
        if (taken.length === 0) await delay(IDLE_REST_MS);
      }
    }),
  );
}

const LANE = "(kind, tenant_id, account) = ('stock', $1, $1)";

/** Gives a function that sends one request of an Ozon account's dirty rows, and says whether it may have left some. */
export async function openSender(stack) {
  const { database } = stack;
  const accounts = new Map(
    (await stack.sandbox("GET", "accounts")).map((account) => [account.name, account]),
  );
  return async (seller) => {
    const rows = await database.rows(
      `SELECT target, offer_id, value, detail FROM delivery.ledger
       WHERE ${LANE} AND dirty_since IS NOT NULL ORDER BY priority, dirty_since LIMIT ${ITEMS_PER_REQUEST}`,
      [seller],
    );
    if (rows.length === 0) return false;
    const { clientId, apiKey } = accounts.get(seller).credentials;
    const stocks = rows.map((row) => ({
      offer_id: row.offer_id,
      warehouse_id: Number(row.detail.location),
      stock: row.value,
    }));
    const reply = await fetch(`${stack.addresses.sandboxUrl}/api-seller.ozon.ru/v2/products/stocks`, {
      method: "POST",
      headers: { "Client-Id": clientId, "Api-Key": apiKey },
      body: JSON.stringify({ stocks }),
    });
    const { result = [] } = await reply.json();
    const updated = rows.filter((_, index) => result[index]?.updated);
    // Locked in the fold's order, or the two would deadlock.
    await database.rows(
      `WITH locked AS MATERIALIZED (
         SELECT l.target, l.value = sent.value AS is_current
         FROM (SELECT * FROM unnest($2::text[], $3::bigint[]) AS n(target, value) ORDER BY target) sent,
           LATERAL (SELECT target, value FROM delivery.ledger WHERE ${LANE} AND target = sent.target FOR UPDATE) l)
       UPDATE delivery.ledger SET dirty_since = NULL WHERE ${LANE} AND target = ANY(ARRAY(SELECT target FROM locked WHERE is_current))`,
      [seller, updated.map((row) => row.target), updated.map((row) => row.value)],
    );
    return rows.length === ITEMS_PER_REQUEST || updated.length < rows.length;
  };
}

/** Resolves once this many changes are at the marketplace. It keeps to no limit, and serves sellers in turn. */
export async function deliverChanges(database, send, count) {
  const [waiting, sending] = [new Set(), new Set()];
  let isFolded = false;
  async function sendWaiting() {
    while (!isFolded || waiting.size > 0) {
      const seller = waiting.values().find((each) => !sending.has(each));
      if (seller === undefined) {
        await delay(IDLE_REST_MS);
        continue;
      }
      waiting.delete(seller);
      sending.add(seller);
      if (await send(seller)) waiting.add(seller);
      sending.delete(seller);
    }
  }
  const folding = foldChanges(database, count, (taken) =>
    taken.forEach(({ tenantId }) => waiting.add(tenantId)),
  );
  await Promise.all([
    folding.finally(() => (isFolded = true)),
    ...Array.from({ length: SENDERS }, sendWaiting),
  ]);
}

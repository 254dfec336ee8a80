// Records every version of the rows that the checker judges, by triggers in a schema of the run's own.
// The end state alone would hide whatever a later write or the reconciler has put right.
import type { Era } from "../checker/evidence.ts";
import { TENANT_PREFIX } from "../plan/cast.ts";
import { FIRST_SKU } from "../plan/renames.ts";
import type { Database } from "./database.ts";
import { MIGRATION } from "./stack.ts";

const ms = (time: string): string => `extract(epoch FROM ${time}) * 1000`;

export const SKU = `${FIRST_SKU} AS sku`;

export const LEDGER_COLUMNS = `kind, account, ${SKU}, mode, version, changed_version AS "changedVersion", value,
  dirty_since IS NOT NULL AS dirty, stage, ${ms("greatest(due_at, writable_at)")} AS "readyMs", lease_id AS "leaseId",
  sent_version AS "sentVersion", sent_value AS "sentValue", ${ms("sent_at")} AS "sentMs", status, vendor_code AS code,
  confirmed_version AS "confirmedVersion", confirmed_value AS "confirmedValue", ${ms("confirmed_at")} AS "confirmedMs",
  shown_at_most AS "shownAtMost", ${ms("resend_after")} AS "resendAfterMs", ${ms("observed_at")} AS "observedMs"`;

export const LINE_COLUMNS = `account, order_id AS "orderId", ${SKU}, ordered_quantity AS ordered, open_quantity AS open, shipped_quantity AS shipped`;

const RECORDED = {
  ledger: ["delivery.ledger", LEDGER_COLUMNS],
  levels: ["catalog.stock_levels", `${SKU}, on_hand AS "onHand"`],
  reservations: [
    "catalog.reservations",
    `concat_ws('/', account, order_id, line_id) AS key, ${SKU}, quantity AS units`,
  ],
  orders: ["catalog.orders", `account, order_id AS "orderId", status`],
  lines: ["catalog.order_lines", LINE_COLUMNS],
  polls: ["catalog.order_feeds", `account, coalesce(${ms("covered_until")}, 0) AS "coveredMs"`],
} as const;

export async function startRecording(database: Database): Promise<void> {
  await database.rows(`
    CREATE SCHEMA IF NOT EXISTS chaos;
    CREATE TABLE IF NOT EXISTS chaos.receipts (id uuid PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS chaos.versions (
      id bigint GENERATED ALWAYS AS IDENTITY, source text, transaction bigint, begun timestamptz, committed timestamptz, content jsonb);
    CREATE OR REPLACE FUNCTION chaos.record() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
    BEGIN
      INSERT INTO chaos.versions (source, transaction, begun, committed, content)
      VALUES (TG_TABLE_SCHEMA || '.' || TG_TABLE_NAME, txid_current(), now(), clock_timestamp(), to_jsonb(NEW));
      RETURN NULL;
    END $$`);
  // Deferred, so that the time is that of the commit even if a process froze in mid-transaction.
  // Migrations are left out, since Postgres alters no table that has deferred triggers waiting.
  for (const [table] of Object.values(RECORDED)) {
    await database.rows(`
      DROP TRIGGER IF EXISTS chaos ON ${table};
      CREATE CONSTRAINT TRIGGER chaos AFTER INSERT OR UPDATE ON ${table} DEFERRABLE INITIALLY DEFERRED
      FOR EACH ROW WHEN (starts_with(NEW.tenant_id, '${TENANT_PREFIX}') AND current_setting('application_name') <> '${MIGRATION}')
      EXECUTE FUNCTION chaos.record()`);
  }
}

/** For a stack that lives on. A run that was cut short may have left a control in force. */
export async function leaveNoTrace(database: Database): Promise<void> {
  await database.rows("DELETE FROM catalog.controls WHERE starts_with(reason, $1)", [TENANT_PREFIX]);
  await database.rows("DELETE FROM catalog.account_credentials WHERE starts_with(tenant_id, $1)", [
    TENANT_PREFIX,
  ]);
  for (const [table] of Object.values(RECORDED))
    await database.rows(`DROP TRIGGER IF EXISTS chaos ON ${table}`);
  await database.rows("DROP SCHEMA IF EXISTS chaos CASCADE");
}

/** Ends an era now. */
export async function readEra(database: Database, tenants: readonly string[], fromMs: number): Promise<Era> {
  const untilMs = Date.now();
  const read = <Name extends keyof typeof RECORDED>(name: Name): Promise<Era[Name][number][]> => {
    const [table, columns] = RECORDED[name];
    return database.rows<Era[Name][number]>(
      `SELECT v.transaction, ${ms("v.begun")} AS "begunMs", ${ms("v.committed")} AS "committedMs", ${columns}
       FROM chaos.versions v, jsonb_populate_record(NULL::${table}, v.content)
       WHERE v.source = '${table}' AND tenant_id = ANY($1) AND v.committed <= to_timestamp($2::float8 / 1000) ORDER BY v.id`,
      [tenants, untilMs],
    );
  };
  return {
    fromMs,
    untilMs,
    ledger: await read("ledger"),
    levels: await read("levels"),
    reservations: await read("reservations"),
    orders: await read("orders"),
    lines: await read("lines"),
    polls: await read("polls"),
  };
}

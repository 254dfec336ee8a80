// What the bridge asks Postgres about the change stream itself.

import { backoffMs, sleep } from "@shelfsync/runtime";

import { each, only, type Sql } from "./database";
import { skuArrays, type SkuKey } from "./sku-key";

/** Sell-outs and orders are announced there as they commit, as migration 0021 says. Sellers must not learn its name. */
export async function readHintsChannel(sql: Sql): Promise<string> {
  return only(await sql.rows<{ name: string }>("SELECT hints_channel AS name FROM catalog.random_names"))
    .name;
}

/** Those of the SKUs that an order of the last minute has reserved. */
export function readJustReserved(sql: Sql, skus: readonly SkuKey[]): Promise<SkuKey[]> {
  return sql.rows(
    `SELECT k.tenant_id AS "tenantId", k.sku FROM ${each("$1::text[]", "$2::text[]")} AS k(tenant_id, sku), LATERAL (
       SELECT FROM catalog.reservations r JOIN catalog.orders o USING (tenant_id, account, order_id)
       WHERE (r.tenant_id, r.sku) = (k.tenant_id, k.sku) AND r.quantity > 0 AND o.received_at > now() - interval '1 minute' LIMIT 1) found`,
    skuArrays(skus),
  );
}

/** The stream can deliver a commit before other sessions see it. Reading then would publish the old state for good. */
export async function awaitVisibility(
  sql: Sql,
  transactionIds: readonly number[],
  signal: AbortSignal,
): Promise<void> {
  const ids = [...new Set(transactionIds)];
  for (let tries = 1; !(await areVisible(sql, ids)); tries++) {
    signal.throwIfAborted();
    await sleep(backoffMs(tries, 1, 200), signal);
  }
}

/**
 * Whether all these committed transactions are visible to the next snapshot. A transaction holds the lock on
 * its own id until then, which also lets through ids that a database restored from backup has never issued.
 */
async function areVisible(sql: Sql, transactionIds: readonly number[]): Promise<boolean> {
  // The change stream's ids have 32 bits, so each is widened to the 64-bit id nearest the present one.
  const unfinished = await sql.rows(
    `WITH present AS (SELECT s AS snapshot, pg_snapshot_xmax(s)::text::bigint AS next FROM pg_current_snapshot() s),
     unseen AS MATERIALIZED (
       SELECT id FROM present, ${each("$1::bigint[]")} id
       WHERE NOT pg_visible_in_snapshot(
         greatest(0, next + ((id - next + 2147483648) & 4294967295) - 2147483648)::text::xid8, snapshot))
     SELECT FROM unseen
     WHERE EXISTS (SELECT FROM pg_locks WHERE locktype = 'transactionid' AND transactionid::text::bigint = unseen.id & 4294967295)`,
    [transactionIds],
  );
  return unfinished.length === 0;
}

export interface SlotState {
  readonly slot: string;
  readonly active: number;
  readonly lagBytes: number;
  readonly retainedBytes: number;
  readonly heartbeatSeconds: number;
}

export function readSlots(sql: Sql, names: readonly string[]): Promise<SlotState[]> {
  return sql.rows<SlotState>(
    `SELECT name AS slot, coalesce(s.active, false)::int AS active,
       coalesce(pg_current_wal_lsn() - s.confirmed_flush_lsn, 0)::float8 AS "lagBytes",
       coalesce(pg_current_wal_lsn() - s.restart_lsn, 0)::float8 AS "retainedBytes",
       coalesce(extract(epoch FROM now() - h.at), 0)::float8 AS "heartbeatSeconds"
     FROM unnest($1::text[]) name
     LEFT JOIN pg_replication_slots s ON s.slot_name = name LEFT JOIN catalog.heartbeats h ON h.slot = name`,
    [names],
  );
}

/** These columns of an event's row as text, or null if they have more than `maxBytes`. The names are ours. */
export async function readEventColumns(
  sql: Sql,
  table: string,
  id: number,
  columns: readonly string[],
  maxBytes: number,
): Promise<{ bytes: number; columns: object | null } | undefined> {
  const [stored] = await sql.rows<{ bytes: number; columns: object | null }>(
    `SELECT bytes, CASE WHEN bytes <= $2
       THEN json_build_object(${columns.map((column) => `'${column}', ${column}::text`).join(", ")}) END AS columns
     FROM catalog.${table}, octet_length(concat(${columns.join(", ")})) bytes WHERE id = $1`,
    [id, maxBytes],
  );
  return stored;
}

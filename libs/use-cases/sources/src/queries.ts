// api.sources.

import { columnsOf, storableText, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import type { Outcome, SourceKey } from "./kind";

export const sourceStatus = z.object({
  id: z.string(),
  kind: z.string(),
  settings: z.record(z.string(), z.unknown()).describe("Without its secrets"),
  health: z.enum(["waiting", "ok", "quiet", "failing", "paused"]),
  running: z.boolean(),
  lastRunAt: z.date().nullable(),
  summary: z
    .string()
    .nullable()
    .describe("Of the last good run. `GET imports?source=` lists what it has changed"),
  freshAt: z.date().nullable().describe("Its data was current then"),
  nextRunAt: z.date().nullable(),
  fault: z.string().nullable(),
  failingSince: z.date().nullable(),
});
export type SourceStatus = z.infer<typeof sourceStatus>;

export interface SourceRow extends SourceKey {
  readonly kind: string;
  readonly settings: Readonly<Record<string, unknown>>;
  readonly sealedSecrets: Buffer;
}

export interface Lease extends SourceRow {
  readonly leaseId: string;
  readonly state: unknown;
  readonly formerState: unknown;
  readonly failures: number;
  readonly startedAt: Date;
}

const THIS_SOURCE = "(tenant_id, id) = ($1, $2)";
const LEASED = "(tenant_id, id, lease_id) = ($1, $2, $3)";
const LEASED_UNTIL = "now() + interval '1 minute'";
const ROW = `s.tenant_id AS "tenantId", s.id, kind, settings, sealed_secrets AS "sealedSecrets"`;
const FAULT = "failures = failures + 1, failing_since = coalesce(failing_since, now())";

export function readSourceStatuses(sql: Sql, tenantId: string, id?: string): Promise<SourceStatus[]> {
  return sql.rows(
    `SELECT ${columnsOf(sourceStatus)} FROM api.source_statuses WHERE tenant_id = $1 AND id = coalesce($2, id) ORDER BY id`,
    [tenantId, id],
  );
}

export function readSourceRows(sql: Sql, tenantId: string): Promise<SourceRow[]> {
  return sql.rows(`SELECT ${ROW} FROM api.sources s WHERE tenant_id = $1 ORDER BY created_at`, [tenantId]);
}

/** Until the transaction ends, nobody else adds a source for this seller. */
export async function lockSources(transaction: Sql, tenantId: string): Promise<void> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.sources/' || $1, 0))", [
    tenantId,
  ]);
}

/** It starts afresh, unless it `keepsState`. A run that is under way loses its lease, but is waited for. */
export async function saveSourceRow(
  sql: Sql,
  { tenantId, id, kind, settings, sealedSecrets }: SourceRow,
  keepsState: boolean,
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.sources AS s (tenant_id, id, kind, settings, sealed_secrets, every, quiet_after, paused, due_at)
     SELECT $1, $2, $3, $4, $5, "everySeconds" * interval '1 s', "quietAfterSeconds" * interval '1 s', paused, now()
     FROM jsonb_to_record($4) AS n("everySeconds" int, "quietAfterSeconds" int, paused boolean)
     ON CONFLICT (tenant_id, id) DO UPDATE SET (settings, sealed_secrets, every, quiet_after, paused, due_at, lease_id, state, former_state)
       = (excluded.settings, excluded.sealed_secrets, excluded.every, excluded.quiet_after, excluded.paused, now(), NULL,
          CASE WHEN $6 THEN s.state END, coalesce(nullif(s.state, 'null'), s.former_state))`,
    [tenantId, id, kind, JSON.stringify(settings), sealedSecrets, keepsState],
  );
}

export async function deleteSourceRow(
  sql: Sql,
  { tenantId, id }: SourceKey,
): Promise<{ id: string } | undefined> {
  return (
    await sql.rows<{ id: string }>(`DELETE FROM api.sources WHERE ${THIS_SOURCE} RETURNING id`, [
      tenantId,
      id,
    ])
  )[0];
}

/** Has it run soon, but no sooner than `leastGapMs` after its last run began. A cue during a run brings another. */
export async function cueSource(sql: Sql, { tenantId, id }: SourceKey, leastGapMs = 0): Promise<void> {
  await sql.rows(
    `UPDATE api.sources SET due_at = least(due_at, greatest(now(), last_run_at + $3 * interval '1 ms')) WHERE ${THIS_SOURCE}`,
    [tenantId, id, leastGapMs],
  );
}

/** For a fault outside a run, as in a call from the source. The next good run clears it. */
export async function noteFault(sql: Sql, { tenantId, id }: SourceKey, fault: string): Promise<void> {
  await sql.rows(`UPDATE api.sources SET ${FAULT}, fault = $3 WHERE ${THIS_SOURCE}`, [
    tenantId,
    id,
    storableText(fault),
  ]);
}

/** At most one of each seller's, and none of a seller that has three under way, so that hanging sources leave room (G8). */
export function leaseDueSources(sql: Sql, limit: number): Promise<Lease[]> {
  const isDue = "NOT paused AND CASE WHEN leased_until IS NULL THEN due_at ELSE leased_until END <= now()";
  return sql.rows(
    `WITH due AS MATERIALIZED (
       SELECT tenant_id, id FROM api.sources s
       WHERE ${isDue} AND (tenant_id, id) IN (
           SELECT DISTINCT ON (tenant_id) tenant_id, id FROM api.sources WHERE ${isDue} ORDER BY tenant_id, due_at)
         AND (SELECT count(*) FROM api.sources o WHERE o.tenant_id = s.tenant_id AND o.leased_until > now()) < 3
       ORDER BY due_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
     UPDATE api.sources s SET lease_id = gen_random_uuid(), leased_until = ${LEASED_UNTIL}, last_run_at = now(),
       due_at = coalesce(now() + every, 'infinity')
     FROM due WHERE (s.tenant_id, s.id) = (due.tenant_id, due.id)
     RETURNING ${ROW}, lease_id AS "leaseId", state, former_state AS "formerState", failures,
       date_trunc('milliseconds', now()) AS "startedAt"`,
    [limit],
  );
}

export async function renewLease(sql: Sql, { tenantId, id, leaseId }: Lease): Promise<boolean> {
  const text = `UPDATE api.sources SET leased_until = ${LEASED_UNTIL} WHERE ${LEASED} RETURNING 1`;
  return (await sql.rows(text, [tenantId, id, leaseId])).length > 0;
}

export async function saveOutcome(
  sql: Sql,
  lease: Lease,
  { summary, state = lease.state, freshAt }: Outcome,
): Promise<void> {
  await sql.rows(
    `UPDATE api.sources SET summary = $4, state = $5, fresh_at = greatest(fresh_at, $6), failures = 0, failing_since = NULL, fault = NULL
     WHERE ${LEASED}`,
    [lease.tenantId, lease.id, lease.leaseId, storableText(summary), JSON.stringify(state), freshAt],
  );
}

export async function saveFault(sql: Sql, { tenantId, id, leaseId }: Lease, fault: string): Promise<void> {
  await sql.rows(`UPDATE api.sources SET ${FAULT}, fault = $4 WHERE ${LEASED}`, [
    tenantId,
    id,
    leaseId,
    storableText(fault),
  ]);
}

/** Also after new settings took the lease, so that their first run need not wait for it to run out. */
export async function releaseLease(
  sql: Sql,
  { tenantId, id, leaseId }: Lease,
  againInMs: number | undefined,
): Promise<void> {
  await sql.rows(
    `UPDATE api.sources SET lease_id = NULL, leased_until = NULL, due_at = least(due_at, now() + $4 * interval '1 ms')
     WHERE ${THIS_SOURCE} AND coalesce(lease_id, $3) = $3`,
    [tenantId, id, leaseId, againInMs],
  );
}

export async function countAilingSources(sql: Sql): Promise<number> {
  return (await sql.rows("SELECT FROM api.source_attention WHERE cause <> 'source-skipping'")).length;
}

// `api.account_jobs` has each account's latest job of each kind. While a job has a lease, `due_at` is when that ends.

import { only, type AccountKey, type AccountSql, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

const FIRST_STEPS = {
  pull: "listing",
  creation: "creating",
  "dry-run": "first-reading",
  doctor: "probing",
  "new-offers": "matching",
};
export type JobKind = keyof typeof FIRST_STEPS;

export const LEASE_MS = 30_000;
/** Per process. It is high because jobs mostly wait for a marketplace. */
const MAX_RUNNING = 50;
/** So that one tenant cannot take every slot (G8). */
const MAX_RUNNING_PER_TENANT = 10;
const LEASE_IS_OURS = "(tenant_id, account, kind, lease_id) = ($1, $2, $3, $4)";

export interface Progress {
  readonly step: string;
  /** Where in the step to carry on. */
  readonly position: string;
  readonly progress: number;
}

export interface ClaimedJob extends AccountKey, Progress {
  readonly kind: JobKind;
  readonly leaseId: string;
  readonly createProducts: boolean;
  readonly requestedBy: string;
  readonly failures: number;
}

export const jobState = z.object({
  state: z.enum(["none", "running", "done", "failed"]),
  progress: z.int().describe("Items done in this step"),
  error: z.string().nullable().describe("Why it failed, or why a running job is trying again"),
  startedAt: z.date().nullable(),
  finishedAt: z.date().nullable(),
});
type JobState = z.infer<typeof jobState> & { step: string | null; dueAt: Date | null };

/** Replaces the account's former job of this kind, finished or not. */
export async function enqueueJob(db: AccountSql, kind: JobKind, createProducts = false): Promise<void> {
  await db.query(
    `INSERT INTO api.account_jobs (tenant_id, account, kind, step, create_products) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (tenant_id, account, kind) DO UPDATE SET step = $4, create_products = $5,
       (position, progress, requested_by, started_at, due_at, lease_id, failures, error, finished_at) =
       (DEFAULT, DEFAULT, DEFAULT, DEFAULT, DEFAULT, NULL, DEFAULT, NULL, NULL)`,
    kind,
    FIRST_STEPS[kind],
    createProducts,
  );
}

export const deleteFinishedJob = (db: AccountSql, kind: JobKind): Promise<unknown> =>
  db.query(
    "DELETE FROM api.account_jobs WHERE (tenant_id, account, kind) = ($1, $2, $3) AND finished_at IS NOT NULL",
    kind,
  );

export async function readJob(db: AccountSql, kind: JobKind): Promise<JobState> {
  const rows = await db.query<JobState>(
    `SELECT CASE WHEN j.kind IS NULL THEN 'none' WHEN finished_at IS NULL THEN 'running' WHEN error IS NULL THEN 'done' ELSE 'failed' END AS state,
       step, coalesce(progress, 0) AS progress, error, started_at AS "startedAt", finished_at AS "finishedAt",
       CASE WHEN lease_id IS NULL AND finished_at IS NULL THEN due_at END AS "dueAt"
     FROM (SELECT) always LEFT JOIN api.account_jobs j ON (j.tenant_id, j.account, j.kind) = ($1, $2, $3)`,
    kind,
  );
  return only(rows);
}

/** Leases due jobs, fairly among tenants and with the doctor last. `busyTenantIds` has an entry for each job that this process is running. */
export function claimJobs(sql: Sql, busyTenantIds: readonly string[]): Promise<ClaimedJob[]> {
  return sql.rows(
    `WITH queue AS (
       SELECT tenant_id, account, kind,
         cardinality(array_positions($3::text[], tenant_id)) + row_number() OVER (PARTITION BY tenant_id ORDER BY kind = 'doctor', due_at) AS tenant_slot
       FROM api.account_jobs WHERE finished_at IS NULL AND due_at <= now()),
     due AS MATERIALIZED (
       SELECT tenant_id, account, kind FROM api.account_jobs j JOIN queue USING (tenant_id, account, kind)
       WHERE finished_at IS NULL AND due_at <= now() AND tenant_slot <= $4
       ORDER BY kind = 'doctor', tenant_slot, due_at LIMIT $1 FOR UPDATE OF j SKIP LOCKED)
     UPDATE api.account_jobs SET lease_id = gen_random_uuid(), due_at = now() + $2 * interval '1 ms'
     WHERE (tenant_id, account, kind) IN (TABLE due)
     RETURNING tenant_id AS "tenantId", account, kind, step, position, progress, lease_id AS "leaseId",
       create_products AS "createProducts", requested_by AS "requestedBy", failures`,
    [MAX_RUNNING - busyTenantIds.length, LEASE_MS, busyTenantIds, MAX_RUNNING_PER_TENANT],
  );
}

/** Also renews the lease. False if the job has been started anew or taken over. */
export async function saveProgress(sql: Sql, job: ClaimedJob, reached: Partial<Progress>): Promise<boolean> {
  const saved = await sql.rows(
    `UPDATE api.account_jobs SET step = coalesce($5, step), position = coalesce($6, position), progress = coalesce($7, progress),
       due_at = now() + interval '${LEASE_MS} ms' WHERE ${LEASE_IS_OURS} RETURNING 1`,
    [job.tenantId, job.account, job.kind, job.leaseId, reached.step, reached.position, reached.progress],
  );
  return saved.length > 0;
}

export interface JobOutcome {
  /** The delay before it runs again, in milliseconds. */
  readonly next: number | "done";
  readonly failures: number;
  readonly error?: string;
}

export async function releaseJob(
  sql: Sql,
  job: ClaimedJob,
  { next, failures, error }: JobOutcome,
): Promise<void> {
  await sql.rows(
    `UPDATE api.account_jobs SET lease_id = NULL, due_at = now() + coalesce($5::float8, 0) * interval '1 ms', failures = $6, error = $7,
       finished_at = CASE WHEN $5 IS NULL THEN now() END WHERE ${LEASE_IS_OURS}`,
    [job.tenantId, job.account, job.kind, job.leaseId, next === "done" ? null : next, failures, error],
  );
}

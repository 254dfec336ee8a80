// Long work on one account. A job is a row with a lease, so it outlives a restart and any replica may carry it on.
// All that it writes commits together with its progress, and only while it still holds the lease.

import { setMaxListeners } from "node:events";

import {
  only,
  outwaitingLocks,
  POLL_WANTED_CHANNEL,
  storableText,
  type AccountKey,
  type Sql,
} from "@shelfsync/catalog";
import { actingAs, asRefusal, type Context } from "@shelfsync/context";
import { accountKey } from "@shelfsync/events";
import { Alarm, backoffMs, Refusal, repeat, sleep } from "@shelfsync/runtime";
import { z } from "zod";

const FIRST_STEPS = {
  pull: "listing",
  creation: "creating",
  "dry-run": "first-reading",
  doctor: "probing",
} as const;
type Kind = keyof typeof FIRST_STEPS;

const LEASE_MS = 30_000;
/** They mostly wait for a marketplace. */
const AT_ONCE = 50;
/** So that one seller cannot take them all (G8). */
const AT_ONCE_PER_TENANT = 10;
const ATTEMPTS = 10;
const ORDERS_DEADLINE_MS = 600_000;
const HELD = "(tenant_id, account, kind, lease_id) = ($1, $2, $3, $4)";

interface Progress {
  readonly step: string;
  /** Where in the step to carry on. */
  readonly position: string;
  readonly progress: number;
}

interface Claim extends AccountKey, Progress {
  readonly kind: Kind;
  readonly leaseId: string;
  readonly createProducts: boolean;
  readonly requestedBy: string;
  readonly failures: number;
}

export interface Job extends Context, Claim {
  /** Throws if the job has been started anew or taken over. */
  commit(progress: Partial<Progress>, work?: (transaction: Sql) => Promise<unknown>): Promise<void>;
}

/** Gives how long to rest before it is run again, or "done". */
export type Work = (job: Job) => Promise<number | "done">;

export const jobState = z.object({
  state: z.enum(["none", "running", "done", "failed"]),
  progress: z.int().describe("Items done in this step"),
  error: z.string().nullable().describe("Why it failed, or why a running job is trying again"),
  startedAt: z.date().nullable(),
  finishedAt: z.date().nullable(),
});
export type JobState = z.infer<typeof jobState> & { step: string | null; dueAt: Date | null };

/** Spares a new job the wait for the next look. Ring it after the commit. */
export const jobAlarm = new Alarm();

/** Takes the place of the account's former job of this kind, finished or not. */
export async function startJob(
  sql: Sql,
  { tenantId, account }: AccountKey,
  kind: Kind,
  createProducts = false,
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.account_jobs (tenant_id, account, kind, step, create_products) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (tenant_id, account, kind) DO UPDATE SET step = $4, create_products = $5,
       (position, progress, requested_by, started_at, due_at, lease_id, failures, error, finished_at) =
       (DEFAULT, DEFAULT, DEFAULT, DEFAULT, DEFAULT, NULL, DEFAULT, NULL, NULL)`,
    [tenantId, account, kind, FIRST_STEPS[kind], createProducts],
  );
}

export async function readJob(sql: Sql, { tenantId, account }: AccountKey, kind: Kind): Promise<JobState> {
  return only(
    await sql.rows<JobState>(
      `SELECT CASE WHEN j.kind IS NULL THEN 'none' WHEN finished_at IS NULL THEN 'running' WHEN error IS NULL THEN 'done' ELSE 'failed' END AS state,
         step, coalesce(progress, 0) AS progress, error, started_at AS "startedAt", finished_at AS "finishedAt",
         CASE WHEN lease_id IS NULL AND finished_at IS NULL THEN due_at END AS "dueAt"
       FROM (SELECT) always LEFT JOIN api.account_jobs j ON (j.tenant_id, j.account, j.kind) = ($1, $2, $3)`,
      [tenantId, account, kind],
    ),
  );
}

export async function runJobs(context: Context, works: Readonly<Record<Kind, Work>>): Promise<void> {
  const { database, log, signal } = context;
  const running = new Map<Promise<void>, string>();
  await repeat({ name: "starting accounts' jobs", log, signal, alarm: jobAlarm }, async () => {
    for (const claim of await claimJobs(database, [...running.values()])) {
      const run: Promise<void> = runJob(context, claim, works[claim.kind])
        .catch((error: unknown) => log.error({ err: error }, "could not settle a job; its lease will expire"))
        .finally(() => {
          running.delete(run);
          jobAlarm.ring();
        });
      running.set(run, claim.tenantId);
    }
    return 1000;
  });
  await Promise.all(running.keys());
}

/** `busyTenantIds` has an entry for each job that this process is running. A doctor waits behind other work. */
export function claimJobs(sql: Sql, busyTenantIds: readonly string[]): Promise<Claim[]> {
  return sql.rows(
    `WITH queue AS (
       SELECT tenant_id, account, kind,
         cardinality(array_positions($3::text[], tenant_id)) + row_number() OVER (PARTITION BY tenant_id ORDER BY kind = 'doctor', due_at) AS place
       FROM api.account_jobs WHERE finished_at IS NULL AND due_at <= now()),
     due AS MATERIALIZED (
       SELECT tenant_id, account, kind FROM api.account_jobs j JOIN queue USING (tenant_id, account, kind)
       WHERE finished_at IS NULL AND due_at <= now() AND place <= $4
       ORDER BY kind = 'doctor', place, due_at LIMIT $1 FOR UPDATE OF j SKIP LOCKED)
     UPDATE api.account_jobs SET lease_id = gen_random_uuid(), due_at = now() + $2 * interval '1 ms'
     WHERE (tenant_id, account, kind) IN (TABLE due)
     RETURNING tenant_id AS "tenantId", account, kind, step, position, progress, lease_id AS "leaseId",
       create_products AS "createProducts", requested_by AS "requestedBy", failures`,
    [AT_ONCE - busyTenantIds.length, LEASE_MS, busyTenantIds, AT_ONCE_PER_TENANT],
  );
}

async function runJob(context: Context, claim: Claim, work: Work): Promise<void> {
  const log = context.log.child({ tenant: claim.tenantId, account: claim.account, job: claim.kind });
  const database = actingAs(context.database, claim.requestedBy);
  const held = [claim.tenantId, claim.account, claim.kind, claim.leaseId];
  const stop = new AbortController();
  const signal = AbortSignal.any([context.signal, stop.signal]);
  setMaxListeners(0, signal);

  const commit: Job["commit"] = ({ step, position, progress }, alongside) =>
    outwaitingLocks(() =>
      database.transaction(async (sql) => {
        const kept = await sql.rows(
          `UPDATE api.account_jobs SET step = coalesce($5, step), position = coalesce($6, position), progress = coalesce($7, progress),
             due_at = now() + $8 * interval '1 ms' WHERE ${HELD} RETURNING 1`,
          [...held, step, position, progress, LEASE_MS],
        );
        if (kept.length === 0) stop.abort();
        signal.throwIfAborted();
        await alongside?.(sql);
      }),
    );
  const release = (restMs: number | "done", failures: number, error: string | null): Promise<unknown> =>
    context.database.rows(
      `UPDATE api.account_jobs SET lease_id = NULL, due_at = now() + coalesce($5::float8, 0) * interval '1 ms', failures = $6, error = $7,
         finished_at = CASE WHEN $5 IS NULL THEN now() END WHERE ${HELD}`,
      [...held, restMs === "done" ? null : restMs, failures, error],
    );

  const renewing = repeat({ name: "renewing a job's lease", log, signal }, async () => {
    await sleep(LEASE_MS / 3, signal);
    if (!signal.aborted) await commit({});
    return 0;
  });
  try {
    await release(await work({ ...context, ...claim, database, log, signal, commit }), 0, null);
  } catch (error) {
    if (signal.aborted) await release(0, claim.failures, null);
    else {
      const problem = asRefusal(error);
      log[problem ? "warn" : "error"]({ err: error }, "a job failed");
      const failures = claim.failures + 1;
      const isHopeless =
        failures >= ATTEMPTS || (problem && problem.kind !== "upstream" && problem.kind !== "unavailable");
      const message = storableText(problem?.message ?? "It failed on our side. The API's log has the cause.");
      await release(isHopeless ? "done" : backoffMs(failures, 1000, 300_000), failures, message);
    }
  } finally {
    stop.abort();
    await renewing;
  }
}

/** Returns once every order placed up to `until` is stored. */
export async function awaitOrders(job: Job, until: Date): Promise<void> {
  for (let waitedMs = 0; waitedMs < ORDERS_DEADLINE_MS;) {
    const covered = await job.database.rows(
      "SELECT FROM catalog.order_feeds WHERE (tenant_id, account) = ($1, $2) AND covered_until >= $3",
      [job.tenantId, job.account, until],
    );
    if (covered.length > 0) return;
    await job.database.rows("SELECT pg_notify($1, $2)", [POLL_WANTED_CHANNEL, accountKey(job)]);
    const restMs = Math.min(5000, 200 + waitedMs / 4);
    await sleep(restMs, job.signal);
    job.signal.throwIfAborted();
    waitedMs += restMs;
  }
  throw new Refusal("unavailable", "orders-behind", "The account's orders are not coming in.");
}

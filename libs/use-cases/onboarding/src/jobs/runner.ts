// Runs long work on one account. A job is a row with a lease, so it outlives a restart and any replica may carry it on.
// All that it writes commits together with its progress, and only while it still has the lease.

import { setMaxListeners } from "node:events";

import * as catalog from "@shelfsync/catalog";
import { actingAs, type AccountDatabase, type AccountSql } from "@shelfsync/catalog";
import { asRefusal, type Context } from "@shelfsync/context";
import { Alarm, backoffMs, Refusal, repeat, sleep } from "@shelfsync/runtime";

import {
  claimJobs,
  LEASE_MS,
  releaseJob,
  saveProgress,
  type ClaimedJob,
  type JobKind,
  type JobOutcome,
  type Progress,
} from "./queries";

const MAX_ATTEMPTS = 10;
const ORDERS_DEADLINE_MS = 600_000;

type Write = (tx: AccountSql) => Promise<unknown>;

export interface Job extends Context, ClaimedJob {
  readonly db: AccountSql;
  /** Throws if the job has been started anew or taken over. */
  commit(progress: Partial<Progress>, write?: Write): Promise<void>;
}

export type JobHandler = (job: Job) => Promise<JobOutcome["next"]>;

/** Wakes the runner before its next poll. Use it after the commit that adds a job. */
export const jobAlarm = new Alarm();

/** For a job that a person asks for. `enqueue` adds it, and clears what the last one left. */
export async function startJob(db: AccountDatabase, enqueue: Write): Promise<void> {
  const { detached } = await catalog.accountOf(db);
  if (detached) throw new Refusal("conflict", "detached", `The account ${db.account} is detached.`);
  if (!(await catalog.readConnectedAccount(db.sql, db)))
    throw new Refusal("conflict", "not-connected", `The account ${db.account} has no credentials.`);
  await db.transaction(enqueue);
  jobAlarm.ring();
}

export async function runJobs(context: Context, handlers: Record<JobKind, JobHandler>): Promise<void> {
  const { database, log, signal } = context;
  const tenantsByRun = new Map<Promise<void>, string>();
  await repeat({ name: "starting accounts' jobs", log, signal, alarm: jobAlarm }, async () => {
    for (const claimed of await claimJobs(database, [...tenantsByRun.values()])) {
      const run: Promise<void> = runJob(context, claimed, handlers[claimed.kind])
        .catch((error: unknown) => log.error({ err: error }, "could not settle a job; its lease will expire"))
        .finally(() => {
          tenantsByRun.delete(run);
          jobAlarm.ring();
        });
      tenantsByRun.set(run, claimed.tenantId);
    }
    return 1000;
  });
  await Promise.all(tenantsByRun.keys());
}

async function runJob(context: Context, claimed: ClaimedJob, handle: JobHandler): Promise<void> {
  const log = context.log.child({ tenant: claimed.tenantId, account: claimed.account, job: claimed.kind });
  const db = catalog.accountDatabase(actingAs(context.database, claimed.requestedBy), claimed);
  const stop = new AbortController();
  const signal = AbortSignal.any([context.signal, stop.signal]);
  setMaxListeners(0, signal);

  const commit: Job["commit"] = (progress, write) =>
    catalog.outwaitingLocks(() =>
      db.transaction(async (tx) => {
        if (!(await saveProgress(tx.sql, claimed, progress))) stop.abort();
        signal.throwIfAborted();
        await write?.(tx);
      }),
    );
  const renewing = repeat({ name: "renewing a job's lease", log, signal }, async () => {
    await sleep(LEASE_MS / 3, signal);
    if (!signal.aborted) await commit({});
    return 0;
  });
  const job = { ...context, ...claimed, database: db.sql, db, log, signal, commit };
  try {
    await releaseJob(context.database, job, { next: await handle(job), failures: 0 });
  } catch (error) {
    await releaseJob(context.database, job, outcomeOfError(job, error));
  } finally {
    stop.abort();
    await renewing;
  }
}

function outcomeOfError(job: Job, error: unknown): JobOutcome {
  // A shutdown or a lost lease is no fault of the job's.
  if (job.signal.aborted) return { next: 0, failures: job.failures };
  const refusal = asRefusal(error);
  job.log[refusal ? "warn" : "error"]({ err: error }, "a job failed");
  const failures = job.failures + 1;
  const isTransient = !refusal || refusal.kind === "upstream" || refusal.kind === "unavailable";
  return {
    next: isTransient && failures < MAX_ATTEMPTS ? backoffMs(failures, 1000, 300_000) : "done",
    failures,
    error: catalog.storableText(refusal?.message ?? "It failed on our side. The API's log has the cause."),
  };
}

/** Returns once every order placed up to `until` is stored. */
export async function awaitOrders({ db, signal }: Job, until: Date): Promise<void> {
  for (let waitedMs = 0; waitedMs < ORDERS_DEADLINE_MS;) {
    if (await catalog.hasOrdersUntil(db, until)) return;
    await catalog.requestOrderPoll(db.sql, db);
    const delayMs = Math.min(5000, 200 + waitedMs / 4);
    await sleep(delayMs, signal);
    signal.throwIfAborted();
    waitedMs += delayMs;
  }
  throw new Refusal("unavailable", "orders-behind", "The account's orders are not coming in.");
}

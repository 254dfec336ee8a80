// Says when a lane takes its next step: at once while it is busy, after a backoff when its account fails,
// and else when it is woken or its next row is ready. Between steps it settles expired leases and dry runs.

import { findExpiredLeases, readLaneStatus, settleDryRuns, type LaneStatus } from "@shelfsync/ledger";
import { VendorError, type AnyVerdict, type Write } from "@shelfsync/ports";
import { repeat, sleep } from "@shelfsync/runtime";
import { AccountFaults } from "@shelfsync/workers";

import { idleDelay } from "./delay";
import type { Lane } from "./types";

export interface StepResult {
  /** It checked changed rows, and there may be more. */
  readonly checked: boolean;
  /** It found due rows and leased none, so it is not the order gate that keeps them back. */
  readonly claimMissed?: true;
  /** The write that it started. Gives the fault, if that fails as a whole. */
  readonly write?: Promise<VendorError | undefined>;
}

const CLEANUP_INTERVAL_MS = 1000;
/** Reading the status scans the whole backlog. Over this many rows, a busy lane reuses it for a while. */
const LARGE_BACKLOG_ROWS = 1000;
const STATUS_LASTS_MS_PER_ROW = 0.05;
/** Laid over a reused status, so that the step finds by index whatever has come since. */
const MAY_HAVE_WORK = { anyPending: true, anyUnchecked: true, anyReady: true, stopped: false };

const LOST: AnyVerdict = { status: "unknown", code: "lease-expired", message: "No verdict came in time" };

export async function scheduleLane<W extends Write>(
  lane: Lane<W>,
  step: (status: LaneStatus) => Promise<StepResult>,
): Promise<void> {
  const { context, policy } = lane;
  const { database, account, log, signal, alarm, urgentAlarm } = context;
  const faults = new AccountFaults(database, log, account, policy.kind);
  const writes = new Set<Promise<void>>();
  let backoffUntilMs = 0;
  let cleanedAtMs = -Infinity;
  let reusable: { status: LaneStatus; untilMs: number } | undefined;

  await repeat({ name: `the ${policy.kind} lane`, log, signal, alarm }, async () => {
    if (backoffUntilMs > performance.now()) await sleep(backoffUntilMs - performance.now(), signal);
    signal.throwIfAborted();
    return stepAndWait().catch(async (error: unknown) => {
      if (!(error instanceof VendorError)) throw error;
      await backOff(error);
      return 0;
    });
  });
  await Promise.all(writes);

  /** Gives the milliseconds that are left until the next step. */
  async function stepAndWait(): Promise<number> {
    // This step will see whatever has woken the lane so far.
    alarm.reset();
    urgentAlarm.reset();
    const reused = reusable && reusable.untilMs > performance.now() ? reusable.status : undefined;
    const status = reused ?? (await readStatus());
    context.interest.inPolls = status.anyReady;
    const { checked, claimMissed, write } = await step(status);
    if (write) await awaitRoomBeside(write);

    const busy = checked || write !== undefined;
    if (busy && performance.now() - cleanedAtMs < CLEANUP_INTERVAL_MS) return 0;
    cleanedAtMs = performance.now();
    if ((await cleanUp(lane, status)) || busy) return 0;
    reusable = undefined;
    if (reused) return 0;

    const { delayMs, urgentOnlyMs } = idleDelay(
      status,
      !!policy.isWokenWhenDue && !claimMissed,
      Math.random(),
    );
    const untilMs = performance.now() + delayMs;
    if (urgentOnlyMs > 0 && (await urgentAlarm.sleep(urgentOnlyMs, signal))) return 0;
    return Math.ceil(untilMs - performance.now());
  }

  async function readStatus(): Promise<LaneStatus> {
    const status = await readLaneStatus(database, lane.key);
    const untilMs = performance.now() + status.rows * STATUS_LASTS_MS_PER_ROW;
    reusable =
      status.rows > LARGE_BACKLOG_ROWS ? { status: { ...status, ...MAY_HAVE_WORK }, untilMs } : undefined;
    return status;
  }

  /** Lets a write run on, and returns once the writer's concurrency allows another. */
  async function awaitRoomBeside(started: Promise<VendorError | undefined>): Promise<void> {
    const write: Promise<void> = started
      .then((fault) => (fault ? backOff(fault) : faults.succeeded()))
      .catch((error: unknown) => log.error({ err: error }, "could not settle a write; its lease will expire"))
      .finally(() => writes.delete(write));
    writes.add(write);
    if (writes.size >= (policy.writer.concurrency ?? 1)) await Promise.race(writes);
    // A row that changed meanwhile is ready once this write ends, when the lane may be asleep.
    if (writes.has(write)) void write.then(() => urgentAlarm.ring());
  }

  async function backOff(fault: VendorError): Promise<void> {
    backoffUntilMs = performance.now() + (await faults.failed(fault));
  }
}

/** Settles expired leases and some dry-run rows. Says whether there were any. */
async function cleanUp<W extends Write>(lane: Lane<W>, status: LaneStatus): Promise<boolean> {
  const { context, policy, key } = lane;
  const expired = status.anyExpired ? await findExpiredLeases(context.database, key) : [];
  for (const { leaseId, targets } of expired)
    await lane.settle({ leaseId, verdicts: new Map(targets.map((target) => [target, LOST])) });
  const anyDryRun = status.anyDryRun && (await (policy.dryRun?.() ?? settleDryRuns(context, key.kind)));
  return anyDryRun || expired.length > 0;
}

// A lane delivers one account's dirty rows of one kind. Its step reads what the lane has to do, starts one write,
// and says when the next step is due. Next: send.ts.

import { LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL, type Sql } from "@shelfsync/catalog";
import {
  findExpiredLeases,
  findOpenLanes,
  readLaneStatus,
  reportEntries,
  settleDryRuns,
  settleLease,
  startItemCounts,
  type LaneStatus,
  type LedgerKind,
} from "@shelfsync/ledger";
import type { AnyVerdict, VendorError, Write } from "@shelfsync/ports";
import { spreadMs } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import {
  RECORD,
  type AccountContext,
  type AccountFaults,
  type Activity,
  type DueActivity,
} from "@shelfsync/workers";

import { startWrite } from "./send";
import { followTickets, overtakePendingWrites, ticketActivity } from "./tickets";
import type { Lane, LanePolicy } from "./types";

export const LANE_CHANNELS = [LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL];

/** While every row is held, or not yet due. */
const IDLE_MS = 30_000;
/** While a ready row waits for something that no event announces. */
const BLOCKED_MS = 500;
/** While it waits for a poll or the kill switch. Those are announced, but notifications can be lost. */
const AWAITING_MS = 4000;
const CLEANUP_INTERVAL_MS = 1000;

// Reading the status scans the whole backlog. So a lane with a long one stays out of other accounts' batches (G8),
// reuses its status while it is busy, and does not read it again for every routine record.
const LONG_BACKLOG_ROWS = 1000;
const STATUS_LASTS_MS_PER_ROW = 0.05;
const RECORD_WAITS_MS_PER_ROW = 0.02;
/** Laid over a reused status, so that the step finds by index whatever has come since. */
const MAY_HAVE_WORK = { anyPending: true, anyUnchecked: true, anyReady: true, stopped: false };

const LOST: AnyVerdict = { status: "unknown", code: "lease-expired", message: "No verdict came in time" };

export async function findDueLanes(sql: Sql, kind: LedgerKind): Promise<DueActivity[]> {
  return (await findOpenLanes(sql, kind)).flatMap(({ tickets, ...account }) =>
    (tickets ? [kind, ticketActivity(kind)] : [kind]).map((activity) => ({ ...account, activity })),
  );
}

export function laneActivities<W extends Write>(
  context: AccountContext,
  link: VendorLink,
  policy: LanePolicy<W>,
): Activity[] {
  const { database, account, log } = context;
  const timing = { ...policy.writer, speed: account.speed };
  const lane: Lane<W> = {
    context,
    link,
    policy,
    key: { ...account, kind: policy.kind },
    events: 0,
    async settle(settlement, kind = policy.kind) {
      const entries = await settleLease(database, { ...account, kind }, timing, settlement);
      reportEntries(log, account.marketplace, entries);
    },
  };
  startItemCounts(lane.key);
  return [sending(lane), ...followTickets(lane)];
}

function sending<W extends Write>(lane: Lane<W>): Activity {
  const { context, policy, key } = lane;
  const { database, clock, log } = context;
  let writesUnderWay = 0;
  let mayAwaitPoll = false;
  let cleanedAtMs = -Infinity;
  let backlogRows = 0;
  let reusable: { status: LaneStatus; untilMs: number } | undefined;

  async function step(faults: AccountFaults): Promise<number> {
    if (writesUnderWay >= (policy.writer.concurrency ?? 1)) return Infinity;
    const eventsSeen = lane.events;
    const reused = reusable && reusable.untilMs > clock.nowMs() ? reusable.status : undefined;
    const status = reused ?? (await readStatus());
    mayAwaitPoll = status.anyReady;
    if (lane.events === eventsSeen) context.setUrgent(status.anyZero);
    if (status.rows === 0) return Infinity;

    const mayWrite = !status.anyPending || (await overtakePendingWrites(lane));
    const checked = status.anyUnchecked && (await policy.check());
    const mayBeDue = mayWrite && !status.stopped && (status.anyReady || status.anyPending);
    const attempt = mayBeDue ? await startWrite(lane, eventsSeen) : "nothing-due";
    if (typeof attempt === "object") {
      context.runOn(finish(attempt.write, faults));
      if (attempt.rows >= status.rows && !reused) return Infinity;
    }

    const isBusy = checked || typeof attempt === "object";
    if (isBusy && clock.nowMs() - cleanedAtMs < CLEANUP_INTERVAL_MS) return 0;
    cleanedAtMs = clock.nowMs();
    if ((await cleanUp(lane, status)) || isBusy) return 0;
    reusable = undefined;
    if (reused) return 0;

    const isWokenWhenDue = !!policy.isWokenWhenDue && attempt !== "claim-missed";
    const awaits = status.anyReady && !status.anyUnchecked && (status.stopped || isWokenWhenDue);
    const longestMs = awaits ? AWAITING_MS : status.anyReady ? BLOCKED_MS : IDLE_MS;
    return Math.min(spreadMs(longestMs), status.nextMs ?? Infinity);
  }

  async function readStatus(): Promise<LaneStatus> {
    const status = await readLaneStatus(database, key);
    backlogRows = status.rows;
    const untilMs = clock.nowMs() + status.rows * STATUS_LASTS_MS_PER_ROW;
    reusable =
      status.rows > LONG_BACKLOG_ROWS ? { status: { ...status, ...MAY_HAVE_WORK }, untilMs } : undefined;
    if (reusable) context.standApart(2 * IDLE_MS);
    return status;
  }

  async function finish(write: Promise<VendorError | undefined>, faults: AccountFaults): Promise<void> {
    writesUnderWay++;
    await write
      .then((fault) => (fault ? faults.record(fault) : faults.clear()))
      .catch((error: unknown) =>
        log.error({ err: error }, "could not settle a write; its lease will expire"),
      );
    writesUnderWay--;
    context.wake(key.kind);
  }

  return {
    name: key.kind,
    step,
    hears(event) {
      if (event === ORDERS_POLLED_CHANNEL && !mayAwaitPoll) return Infinity;
      lane.events++;
      return event === RECORD ? Math.min(BLOCKED_MS, Math.floor(backlogRows * RECORD_WAITS_MS_PER_ROW)) : 0;
    },
  };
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

// A lane delivers one account's dirty rows of one kind: select, take budget, claim, send, settle.
// No transaction is open while it waits for a marketplace.
// Next: ledger/src/order-gate.ts, which selects the stock rows that are due.

import { wakeLanes } from "@shelfsync/catalog";
import {
  claimRows,
  claimWithStock,
  reportDeliveryTimes,
  reportEntries,
  settleLease,
  startItemCounts,
  type DueRow,
  type LaneStatus,
} from "@shelfsync/ledger";
import {
  asWriteFault,
  verdictOfFault,
  type AnyVerdict,
  type VendorError,
  type Write,
} from "@shelfsync/ports";
import { Alarm, inBatchSpan } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import type { AccountContext } from "@shelfsync/workers";

import { leasedSend, requestLeaseMs } from "./permit";
import { scheduleLane, type StepResult } from "./scheduler";
import { followTickets, overtakePendingWrites } from "./tickets";
import type { Batch, Lane, LanePolicy } from "./types";

/** Unless the lane was woken meanwhile, a selection this young is not repeated. */
const SELECTION_LASTS_MS = 50;
/** G4: after this long a batch's values are too old to send, however often its permit was renewed. */
const FRESH_MS = 15_000;

/** Silence is never success (G3). */
const NOT_MENTIONED: AnyVerdict = {
  status: "unknown",
  code: "no-verdict",
  message: "The reply does not mention this item",
};
const NOT_CARRIED: AnyVerdict = {
  status: "deferred",
  code: "coupled-write",
  message: "The write that carried it was not confirmed",
  retryInMs: 0,
};

/** Runs until the account's worker stops. */
export async function runLane<W extends Write>(
  context: AccountContext,
  link: VendorLink,
  policy: LanePolicy<W>,
): Promise<void> {
  const { database, account, log } = context;
  const timing = { ...policy.writer, speed: account.speed };
  const lane: Lane<W> = {
    context,
    link,
    policy,
    key: { ...account, kind: policy.kind },
    ticketAlarm: new Alarm(),
    async settle(settlement, kind = policy.kind) {
      const entries = await settleLease(database, { ...account, kind }, timing, settlement);
      reportEntries(log, account.marketplace, entries);
    },
  };
  startItemCounts(lane.key);
  await Promise.all([followTickets(lane), scheduleLane(lane, (status) => step(lane, status))]);
}

/** Starts one write, if any row is due. */
async function step<W extends Write>(lane: Lane<W>, status: LaneStatus): Promise<StepResult> {
  const { context, link, policy, key } = lane;
  const mayWrite = !status.anyPending || (await overtakePendingWrites(lane));
  const checked = status.anyUnchecked && (await policy.check());
  if (status.stopped || !mayWrite || !(status.anyReady || status.anyPending)) return { checked };

  let selectedAt = performance.now();
  let due = await (policy.prepare ?? policy.due)();
  if (due.length === 0) return { checked };

  await link.budget.take(policy.writer.limits);
  // Select again after a wait, so that a sell-out that came meanwhile goes in this request (G7).
  if (performance.now() - selectedAt >= SELECTION_LASTS_MS || context.alarm.isRung) {
    selectedAt = performance.now();
    due = await policy.due();
  }
  const batch = due.length > 0 && (await claimBatch(lane, due, selectedAt));
  if (!batch) return { checked, claimMissed: true };

  const write = inBatchSpan(
    `write ${key.kind}`,
    { tenant: key.tenantId, account: key.account, marketplace: key.marketplace, items: batch.rows.length },
    batch.rows.flatMap((row) => row.traceparent ?? []),
    () => sendAndSettle(lane, batch),
  );
  return { checked, write };
}

/** Lets the marketplace's writer pick what fits in one write, and leases those rows. */
async function claimBatch<W extends Write>(
  { context, link, policy, key }: Lane<W>,
  due: readonly DueRow[],
  selectedAt: number,
): Promise<Batch<W> | undefined> {
  const { writer } = policy;
  const picked = writer.pick(
    due.map((row) => ({ ...policy.toWrite(row), ...(row.stock && { stock: row.stock.value }) })),
  );
  const pickedTargets = new Set(picked.map((write) => write.target));
  const rows = due.filter((row) => pickedTargets.has(row.target));

  const freshMs = FRESH_MS + (writer.preparationMs?.(picked) ?? 0) / context.account.speed;
  const leaseMs = Math.max(freshMs, requestLeaseMs(link));
  const claim = writer.coupled ? claimWithStock : claimRows;
  const claimedAt = performance.now();
  const lease = await claim(context.directDatabase, key, context.fence, rows, leaseMs);
  if (lease.targets.size === 0) return undefined;

  const isLeased = ({ target }: Write | DueRow): boolean => lease.targets.has(target);
  const staleAt = selectedAt + freshMs;
  return {
    leaseId: lease.id,
    rows: rows.filter(isLeased),
    writes: picked.filter(isLeased),
    claimedAt,
    staleAt,
  };
}

/** Stores a verdict for every row, whatever happens. Gives the fault, if the write failed as a whole. */
async function sendAndSettle<W extends Write>(
  lane: Lane<W>,
  batch: Batch<W>,
): Promise<VendorError | undefined> {
  const sentAt = performance.now();
  let verdicts: ReadonlyMap<string, AnyVerdict>;
  let fault: VendorError | undefined;
  try {
    const given = await lane.policy.writer.write(batch.writes, leasedSend(lane, batch));
    verdicts = new Map(batch.writes.map(({ target }) => [target, given.get(target) ?? NOT_MENTIONED]));
  } catch (error) {
    fault = asWriteFault(error);
    const verdict = verdictOfFault(fault);
    verdicts = new Map(batch.writes.map(({ target }) => [target, verdict]));
  }

  const settlement = { leaseId: batch.leaseId, latencyMs: Math.round(performance.now() - sentAt) };
  await lane.settle({ ...settlement, verdicts });
  const carried = verdictsForCarriedStock(batch.rows, verdicts);
  if (carried.size > 0) {
    await lane.settle({ ...settlement, verdicts: carried }, "stock");
    await wakeLanes(lane.context.database, lane.context.account);
  }
  reportDeliveryTimes(lane.key, batch.rows, verdicts);
  if (verdicts.values().some(({ status }) => status === "pending")) lane.ticketAlarm.ring();
  return fault;
}

/** For the stock rows of a coupled write. Unless it was confirmed, the stock lane sends the figure again. */
function verdictsForCarriedStock(
  rows: readonly DueRow[],
  verdicts: ReadonlyMap<string, AnyVerdict>,
): Map<string, AnyVerdict> {
  const carried = new Map<string, AnyVerdict>();
  for (const { stock, target } of rows) {
    const verdict = verdicts.get(target);
    const isShared = verdict?.status === "confirmed" || verdict?.status === "unknown";
    if (stock) carried.set(stock.target, isShared ? verdict : NOT_CARRIED);
  }
  return carried;
}

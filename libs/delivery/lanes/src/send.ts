// One write: select the due rows, take budget, claim, send, settle. No transaction is open while it waits for a marketplace.
// Next: ledger/src/order-gate.ts, which selects the stock rows that are due.

import { wakeLanes } from "@shelfsync/catalog";
import { claimRows, claimWithStock, reportDeliveryTimes, type DueRow } from "@shelfsync/ledger";
import {
  asWriteFault,
  verdictOfFault,
  type AnyVerdict,
  type VendorError,
  type Write,
} from "@shelfsync/ports";
import { inBatchSpan } from "@shelfsync/runtime";

import { leasedSend, requestLeaseMs } from "./permit";
import { ticketActivity } from "./tickets";
import type { Batch, Lane } from "./types";

/** Unless an event came meanwhile, a selection this young is not repeated. */
const SELECTION_LASTS_MS = 200;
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

/** `write` gives the fault, if the write fails as a whole. After a missed claim it is not the gate that keeps rows back. */
type Attempt =
  | { readonly write: Promise<VendorError | undefined>; readonly rows: number }
  | "nothing-due"
  | "claim-missed";

/** `eventsSeen` is the lane's count from before its rows were checked. */
export async function startWrite<W extends Write>(lane: Lane<W>, eventsSeen: number): Promise<Attempt> {
  const { context, link, policy, key } = lane;
  let selectedAt = context.clock.nowMs();
  let due = await (policy.prepare ?? policy.due)();
  if (due.length === 0) return "nothing-due";

  await link.budget.take(policy.writer.limits);
  // Select again after a wait, so that a sell-out that came meanwhile goes in this request (G7).
  if (context.clock.nowMs() - selectedAt >= SELECTION_LASTS_MS || lane.events > eventsSeen) {
    selectedAt = context.clock.nowMs();
    due = await policy.due();
  }
  const batch = due.length > 0 && (await claimBatch(lane, due, selectedAt));
  if (!batch) return "claim-missed";

  const write = inBatchSpan(
    `write ${key.kind}`,
    { tenant: key.tenantId, account: key.account, marketplace: key.marketplace, items: batch.rows.length },
    batch.rows.flatMap((row) => row.traceparent ?? []),
    () => sendAndSettle(lane, batch),
  );
  return { write, rows: batch.rows.length };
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
  const claimedAt = context.clock.nowMs();
  const lease = await claim(context.database, key, context.fence, rows, leaseMs);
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
  const { database, account, clock } = lane.context;
  const sentAt = clock.nowMs();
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

  const settlement = { leaseId: batch.leaseId, latencyMs: Math.round(clock.nowMs() - sentAt) };
  await lane.settle({ ...settlement, verdicts });
  const carried = verdictsForCarriedStock(batch.rows, verdicts);
  if (carried.size > 0) {
    await lane.settle({ ...settlement, verdicts: carried }, "stock");
    await wakeLanes(database, account);
  }
  reportDeliveryTimes(lane.key, batch.rows, verdicts);
  if (verdicts.values().some(({ status }) => status === "pending"))
    lane.context.wake(ticketActivity(lane.key.kind));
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

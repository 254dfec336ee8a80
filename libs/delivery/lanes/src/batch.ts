// One write, from choosing its rows to storing its verdicts.

import { wakeLanes } from "@shelfsync/catalog";
import { claimRows, claimWithStock, renewLease, type DueRow, type Lease } from "@shelfsync/ledger";
import {
  asWriteFault,
  VendorError,
  verdictOfFault,
  type AnyVerdict,
  type Send,
  type Write,
} from "@shelfsync/ports";
import { inBatchSpan, meter, SECONDS_BUCKETS } from "@shelfsync/runtime";

import type { OpenLane } from "./policy";

/** G11: a request starts within this long of the look that permitted it, or not at all. */
export const PERMISSION_MS = 900;
/** G4: after this long a batch's values are too old to send, however often its permission was renewed. */
const FRESH_MS = 15_000;
const LEASE_MARGIN_MS = 5000;

const deliverySeconds = meter().createHistogram("shelfsync_delivery_seconds", {
  description:
    "The time from a catalog change to its confirmed write. For a change that waited as a wakeup, from when that was due.",
  advice: { explicitBucketBoundaries: SECONDS_BUCKETS },
});

export interface Batch<W> {
  readonly lease: Lease;
  readonly rows: readonly DueRow[];
  readonly writes: readonly W[];
  /** When the claim, which looks at the kill switch, was asked for. */
  readonly claimedAt: number;
  readonly staleAt: number;
}

/** Rows that were due at one moment. */
export interface Look {
  readonly due: readonly DueRow[];
  readonly atMs: number;
}

/** With no news meanwhile, a look this young is not repeated. */
const LOOK_LASTS_MS = 50;

export async function claimBatch<W extends Write>(
  { context, link, policy, key }: OpenLane<W>,
  look: Look,
): Promise<Batch<W> | undefined> {
  const { writer } = policy;
  // Rows are chosen after the wait for budget, so a sell-out that came meanwhile goes in this request (G7).
  await link.budget.take(writer.limits);
  const stands = performance.now() - look.atMs < LOOK_LASTS_MS && !context.alarm.isRung;
  const lookedAt = stands ? look.atMs : performance.now();
  const due = stands ? look.due : await policy.due();
  if (due.length === 0) return undefined;
  const picked = writer.pick(
    due.map((row) => ({ ...policy.toWrite(row), ...(row.stock && { stock: row.stock.value }) })),
  );
  const pickedTargets = new Set(picked.map((write) => write.target));
  const rows = due.filter((row) => pickedTargets.has(row.target));
  const freshMs = FRESH_MS + (writer.preparationMs?.(picked) ?? 0) / context.account.speed;
  const claim = writer.coupled ? claimWithStock : claimRows;
  const claimedAt = performance.now();
  const lease = await claim(
    context.directDatabase,
    key,
    context.fence,
    rows,
    Math.max(freshMs, link.timeoutMs + LEASE_MARGIN_MS),
  );
  const leased = ({ target }: Write | DueRow): boolean => lease.targets.has(target);
  return lease.targets.size > 0
    ? {
        lease,
        claimedAt,
        staleAt: lookedAt + freshMs,
        rows: rows.filter(leased),
        writes: picked.filter(leased),
      }
    : undefined;
}

interface Written {
  readonly fault?: VendorError;
  readonly anyPending: boolean;
}

export function writeBatch<W extends Write>(lane: OpenLane<W>, batch: Batch<W>): Promise<Written> {
  const { kind, tenantId, account, marketplace } = lane.key;
  return inBatchSpan(
    `write ${kind}`,
    { tenant: tenantId, account, marketplace, items: batch.rows.length },
    batch.rows.flatMap((row) => row.traceparent ?? []),
    () => writeAndSettle(lane, batch),
  );
}

async function writeAndSettle<W extends Write>(lane: OpenLane<W>, batch: Batch<W>): Promise<Written> {
  const { account, database } = lane.context;
  const sentAt = performance.now();
  const { verdicts, fault } = await attempt(batch.writes, () =>
    lane.policy.writer.write(batch.writes, sender(lane, batch)),
  );
  const settlement = { leaseId: batch.lease.id, latencyMs: Math.round(performance.now() - sentAt) };
  await lane.settle({ ...settlement, verdicts });

  const carried = batch.rows.flatMap(({ stock, target }) =>
    stock ? [[stock.target, verdictForStock(verdicts.get(target))] as const] : [],
  );
  if (carried.length > 0) {
    await lane.settle({ ...settlement, verdicts: new Map(carried) }, "stock");
    await wakeLanes(database, account);
  }
  recordDeliveries(lane, batch.rows, verdicts);
  return { fault, anyPending: verdicts.values().some((verdict) => verdict.status === "pending") };
}

export function recordDeliveries<W extends Write>(
  { key: { kind, marketplace } }: OpenLane<W>,
  rows: readonly DueRow[],
  verdicts: ReadonlyMap<string, AnyVerdict>,
): void {
  for (const row of rows.filter(({ target }) => verdicts.get(target)?.status === "confirmed"))
    deliverySeconds.record((Date.now() - row.changedAt.getTime()) / 1000, { kind, marketplace });
}

/** Short of a clear outcome, the stock lane writes the figure again by itself. */
function verdictForStock(verdict: AnyVerdict | undefined): AnyVerdict {
  return verdict?.status === "confirmed" || verdict?.status === "unknown"
    ? verdict
    : {
        status: "deferred",
        code: "coupled-write",
        message: "The write that carried it was not confirmed",
        retryInMs: 0,
      };
}

function sender<W extends Write>(
  { context, link, policy, key }: OpenLane<W>,
  { lease, rows, claimedAt, staleAt }: Batch<W>,
): Send {
  const prepaid = new Set(policy.writer.limits.map(({ name }) => name));
  // A claim looks at the kill switch but not at the orders, and may have come long after the look that did.
  let permittedAt = claimedAt > staleAt ? -Infinity : claimedAt;
  let renewal: Promise<void> | undefined;

  async function renew(): Promise<void> {
    const askedAt = performance.now();
    if (askedAt > staleAt) return;
    const leaseMs = link.timeoutMs + LEASE_MARGIN_MS;
    const renewed = await renewLease(context.directDatabase, key, context.fence, lease, rows, leaseMs);
    // A refusal also ends what is left of the earlier permission.
    permittedAt = renewed ? askedAt : -Infinity;
  }

  return (request) =>
    link.send(
      request,
      async () => {
        // A write of several requests, or one that had to wait, looks at the kill switch again.
        if (performance.now() - permittedAt > PERMISSION_MS / 2)
          await (renewal ??= renew().finally(() => (renewal = undefined)));
        return () => performance.now() - permittedAt < PERMISSION_MS;
      },
      request.limits.filter(({ name }) => !prepaid.delete(name)),
    );
}

/** A verdict for every item, whatever happens. Silence is never success (G3). */
async function attempt(
  batch: readonly Write[],
  write: () => Promise<ReadonlyMap<string, AnyVerdict>>,
): Promise<{ verdicts: ReadonlyMap<string, AnyVerdict>; fault?: VendorError }> {
  const forEachItem = (verdictOf: (target: string) => AnyVerdict): Map<string, AnyVerdict> =>
    new Map(batch.map(({ target }) => [target, verdictOf(target)]));
  try {
    const given = await write();
    const missing: AnyVerdict = {
      status: "unknown",
      code: "no-verdict",
      message: "The reply does not mention this item",
    };
    return { verdicts: forEachItem((target) => given.get(target) ?? missing) };
  } catch (error) {
    const fault = asWriteFault(error);
    return { verdicts: forEachItem(() => verdictOfFault(fault)), fault };
  }
}

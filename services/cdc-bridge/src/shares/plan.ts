// From the state of a tenant's targets to their next shares, and when to review them. Pure.

import type { SkuKey, StoredShare } from "@shelfsync/catalog";
import { allocate, poolsOf, reviewAfterMs, type Claimant, type Draw, type Share } from "@shelfsync/domain";
import type { DesiredStockRecord } from "@shelfsync/events";
import type { TargetFacts } from "@shelfsync/ledger";

export interface Contender extends Draw {
  /** As if it mirrored. */
  readonly record: DesiredStockRecord;
  readonly share: Share | null;
  readonly lastSaleId: number;
  readonly facts: TargetFacts;
}

export interface SharePlan {
  readonly shares: readonly StoredShare[];
  readonly wakeup: (SkuKey & { dueAtMs: number }) | undefined;
}

const SOONEST_MS = 1000;
const LONGEST_UNREAD_MS = 30_000;

/**
 * A listing that may only fall joins a split once its quantity is known. Before that, others could be zeroed for units
 * that it cannot show. Meanwhile it mirrors, which puts nothing more on sale.
 */
export function planShares(group: readonly Contender[], safety: number, nowMs: number): SharePlan {
  const plan = planAmong(group, safety, nowMs);
  const unread = plan.shares.length > 0 ? group.find(isUnread) : undefined;
  if (!unread) return plan;
  const { shares, wakeup } = planAmong(
    group.filter((each) => !isUnread(each)),
    safety,
    nowMs,
  );
  const { tenantId, sku } = wakeup ?? unread.record;
  const dueAtMs = nowMs + Math.min(LONGEST_UNREAD_MS, Math.max(SOONEST_MS, unread.facts.delayMs));
  return { shares, wakeup: { tenantId, sku, dueAtMs: Math.min(dueAtMs, wakeup?.dueAtMs ?? Infinity) } };
}

const isUnread = ({ record, share, facts }: Contender): boolean =>
  record.reason === "falls-only" &&
  record.mode === "live" &&
  !share &&
  facts.reachable &&
  facts.ceiling === null;

function planAmong(group: readonly Contender[], safety: number, nowMs: number): SharePlan {
  // One that is no longer ours counts for as long as it may show something.
  const rivals = group
    .filter(({ record, facts }) => (record.mode === "live" && !record.retired) || facts.mayShow !== 0)
    .sort((a, b) =>
      `${a.record.account}/${a.record.target}`.localeCompare(`${b.record.account}/${b.record.target}`),
    );
  // As under the kill switch. The lanes hold the writes back, and what they will send later should not be zero everywhere.
  const allStopped = rivals.every(({ facts }) => !facts.reachable);
  const claimants = rivals.map(({ record, share, facts }) => ({
    ...facts,
    ...claimOf({ record, share, facts }),
    empty: facts.empty && !share?.quantity,
    reachable: (facts.reachable || allStopped) && record.mode === "live",
  }));
  const delayMs = Math.max(0, ...rivals.map(({ facts }) => facts.delayMs));
  const draws = rivals.map((rival) => ({
    ...rival,
    salesElsewhere: { sku: rival.record.sku, sales: rival.facts.salesElsewhere },
  }));
  const allotted = allocate(claimants, poolsOf(draws), { delayMs, safety }, nowMs);
  const sharing = rivals.flatMap((rival, index) => {
    const next = allotted[index];
    return next ? [{ ...rival, next }] : [];
  });
  const dueAtMs = Math.min(...sharing.map((rival) => nextReviewAtMs(rival, rival.next, nowMs)));
  const [first] = sharing;
  return {
    shares: sharing.map(({ record: { tenantId, sku, account, target }, next, lastSaleId }) => ({
      ...next,
      tenantId,
      sku,
      account,
      target,
      lastSaleId,
    })),
    wakeup:
      first && dueAtMs < Infinity
        ? { tenantId: first.record.tenantId, sku: first.record.sku, dueAtMs }
        : undefined,
  };
}

/** A listing whose stock may only fall claims no more than it shows, or units would lie idle in its share. */
function claimOf({
  record,
  share,
  facts,
}: Pick<Contender, "record" | "share" | "facts">): Pick<Claimant, "share" | "mirrored"> {
  const mirrored = facts.offSale ? 0 : record.quantity;
  if (record.reason !== "falls-only" || facts.ceiling === null) return { share, mirrored };
  // Until then the reading may be net of sales that are yet to come off the share.
  const isKnown = facts.settled && facts.sold === 0;
  const kept = share && isKnown ? { ...share, quantity: Math.min(share.quantity, facts.ceiling) } : share;
  return { share: kept, mirrored: Math.min(mirrored, Math.max(facts.ceiling, kept?.quantity ?? 0)) };
}

function nextReviewAtMs({ record, share, facts }: Contender, next: Share, nowMs: number): number {
  // With nothing to sell there is nothing to hand over, and new stock is a change of its own.
  if (record.available === 0) return Infinity;
  if (next.settled || record.mode !== "live") return nowMs + reviewAfterMs(next);
  const maturesAtMs = next.writtenAtMs === share?.writtenAtMs ? facts.maturesAtMs : null;
  if (maturesAtMs === null) return nowMs + Math.max(SOONEST_MS, facts.delayMs);
  // After that it waits for the orders, and asks less often the longer they take.
  return maturesAtMs > nowMs
    ? maturesAtMs
    : nowMs + Math.min(reviewAfterMs(next), Math.max(SOONEST_MS, (nowMs - maturesAtMs) / 2));
}

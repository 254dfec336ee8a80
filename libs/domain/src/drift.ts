// When a difference between the ledger and a marketplace is drift, and what to do about it. Times are epoch ms.

export interface StockObservation {
  readonly wanted: number;
  readonly shown: number;
  /** When the marketplace was first seen to show this same wrong number, if this is a later read. */
  readonly firstSeenAtMs: number | null;
  /** Every order placed up to then is stored and reflected in `wanted`. */
  readonly ordersKnownUntilMs: number;
  /** How late the marketplace may list an order. */
  readonly settleMs: number;
  /** How long an order that was listed late may then go unnoticed. */
  readonly sweepMs: number;
}

/** Orders and cancellations move a marketplace's number too, so a difference is drift only once they are ruled out. */
export function judgeStock({
  wanted,
  shown,
  firstSeenAtMs,
  ordersKnownUntilMs,
  settleMs,
  sweepMs,
}: StockObservation): "agrees" | "unconfirmed" | "drift" {
  if (shown === wanted) return "agrees";
  if (wanted === 0) return "drift";
  if (firstSeenAtMs === null) return "unconfirmed";
  // Repairing too few puts units on sale, so it also waits for orders that are listed late.
  const lateMs = shown < wanted && settleMs > 0 ? settleMs + sweepMs : 0;
  return ordersKnownUntilMs >= firstSeenAtMs + lateMs ? "drift" : "unconfirmed";
}

export interface Repairs {
  /** In a row, with no long quiet between them. */
  readonly count: number;
  readonly lastAtMs: number | null;
}

/** A target that drifts again after this many repairs has another writer. */
const CONTESTED_AFTER_REPAIRS = 3;
const MAX_BACKOFF_PASSES = 16;
const QUIET_PASSES = 24;

/** Two writers that undo each other help nobody, so repairs slow down. A zero is always repaired. */
export function planRepair(
  repairs: Repairs,
  isZero: boolean,
  passMs: number,
  nowMs: number,
): { repair: boolean; contested: boolean; count: number } {
  const sinceMs = nowMs - (repairs.lastAtMs ?? -Infinity);
  const earlier = sinceMs > QUIET_PASSES * passMs ? 0 : repairs.count;
  const contested = earlier >= CONTESTED_AFTER_REPAIRS;
  const backoffMs = passMs * Math.min(MAX_BACKOFF_PASSES, 4 * 2 ** (earlier - CONTESTED_AFTER_REPAIRS));
  const repair = isZero || !contested || sinceMs >= backoffMs;
  return { repair, contested, count: earlier + Number(repair) };
}

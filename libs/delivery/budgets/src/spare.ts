// Budget that nobody else wants, for calls that can as well be left unmade.

import type { Limit } from "@shelfsync/ports";

import { burstMs, intervalMs, withoutLapsedWaiters, type BudgetState } from "./rule";

/** Real work does not notice a delay this short. Both are in vendor time. */
const BRIEF_MS = 5000;
/** A limit without a burst has nothing to keep in reserve, so its one slot is taken only if it is back within this. */
const LONGEST_DELAY_MS = 70_000;
/** Where a window holds one request, the one before may have been counted late. */
const WINDOW_MARGIN_MS = 500;
const RECHECK_MS = 100;

/**
 * How long it is at the least until `limit` has a request to spare: 0 for now, and Infinity for never.
 * `limit` is already scaled by `speed`, and a fast sandbox has no more to spare than the vendor has.
 */
export function spareInMs(state: BudgetState, limit: Limit, speed: number, nowMs: number): number {
  const [stepMs, roomMs] = [intervalMs(limit), burstMs(limit)];
  if (roomMs === 0 && stepMs * speed > LONGEST_DELAY_MS) return Infinity;
  // Half of a slow limit's bucket stays for the real work.
  const mayOweMs = stepMs * speed > BRIEF_MS ? Math.max(0, (roomMs - stepMs) / 2) : roomMs;
  const marginMs = limit.requests === 1 && roomMs === 0 ? WINDOW_MARGIN_MS : 0;
  const isWanted = Object.keys(withoutLapsedWaiters(state, nowMs).waiting).length > 0;
  return Math.max(isWanted ? RECHECK_MS : 0, state.paidAtMs + marginMs - mayOweMs - nowMs);
}

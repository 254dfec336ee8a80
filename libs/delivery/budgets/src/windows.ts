// The budget spaces requests evenly, but a vendor counts arrivals in a window. After a delay, here or on the way,
// too many would fall in the same window. So a caller puts no more requests in a window than the budget has just given it:
// the rest of the window may be another service's. Where the vendor has a bucket, late requests leave in no more than a burst.

import type { Limit } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";

import { intervalMs, isTightWindow } from "./rule";

/** As a share of the window. */
const MARGIN = 0.015;
/** Beyond this, waiting costs more than a 429 would. */
const LONGEST_DELAY_MS = 500;
/** So that a caller with few requests never waits. Those that share a window leave room for it (rule.ts). */
const SPARE_REQUESTS = 1;

interface Trip {
  readonly grantedAtMs: number;
  /** Our best guess at when the vendor counted it. Unknown while it has not left. */
  countedAtMs: number | undefined;
}

/** Runs `exchange` once the request fits in each limit's window. `exchange` says when the request really leaves. */
type InWindows = <T>(limits: readonly Limit[], exchange: (leaving: () => void) => Promise<T>) => Promise<T>;

export function openWindows(speed: number, signal: AbortSignal): InWindows {
  const trips = new Map<string, Trip[]>();
  const bucketsFullAtMs = new Map<string, number>();
  // Learnt from below, as the first replies, on new connections, are the likeliest to have been held up.
  let usualTripMs = 5;

  async function awaitRoom(limit: Limit, trip: Trip): Promise<void> {
    const latest = trips.get(limit.name) ?? [];
    trips.set(limit.name, latest);
    const sinceMs = trip.grantedAtMs - (limit.requests * intervalMs(limit)) / speed;
    const granted = 1 + latest.filter(({ grantedAtMs }) => grantedAtMs > sinceMs).length;
    const earlier = latest.at(-Math.min(limit.requests, granted + SPARE_REQUESTS));
    if (latest.push(trip) > limit.requests) latest.shift();
    const windowMs = (limit.perMs / speed) * (1 + MARGIN);
    const leftMs = (): number =>
      earlier ? (earlier.countedAtMs ?? performance.now()) + windowMs - performance.now() : 0;
    while (leftMs() > 0 && !signal.aborted) await sleep(leftMs(), signal);
  }

  async function awaitToken({ name, requests, perMs, burst }: Limit): Promise<void> {
    const [nowMs, stepMs] = [performance.now(), perMs / requests / speed];
    const fullAtMs = Math.max(nowMs, bucketsFullAtMs.get(name) ?? 0) + stepMs;
    bucketsFullAtMs.set(name, fullAtMs);
    const waitMs = fullAtMs - burst * stepMs - nowMs;
    if (waitMs > 0) await sleep(waitMs, signal);
  }

  return async (limits, exchange) => {
    const trip: Trip = { grantedAtMs: performance.now(), countedAtMs: undefined };
    try {
      await Promise.all([
        ...limits.filter(isTightWindow).map((limit) => awaitRoom(limit, trip)),
        ...limits.filter(({ burst, sharedBy }) => burst > 1 && !sharedBy).map(awaitToken),
      ]);
      signal.throwIfAborted();
      const result = await exchange(() => (trip.countedAtMs = performance.now()));
      const leftAtMs = trip.countedAtMs ?? performance.now();
      const tripMs = performance.now() - leftAtMs;
      // A reply that took longer than usual may have been held up before it was counted.
      trip.countedAtMs = leftAtMs + Math.min(LONGEST_DELAY_MS, Math.max(0, tripMs - usualTripMs));
      // Capped, or the replies of one stall would make the next seem shorter.
      usualTripMs = 0.98 * usualTripMs + 0.02 * Math.min(tripMs, 2 * usualTripMs);
      return result;
    } finally {
      trip.countedAtMs ??= -Infinity;
    }
  };
}

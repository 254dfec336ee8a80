// The budget spaces requests evenly, but a vendor counts arrivals in a window. After a delay, here or on the way,
// one too many would fall in the same window. So a request also waits for the one that went a whole limit earlier to leave the window.

import type { Limit } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";

import { isTightWindow } from "./rule";

/** As a share of the window. */
const MARGIN = 0.015;
/** Beyond this, waiting costs more than a 429 would. */
const LONGEST_DELAY_MS = 500;

interface Trip {
  /** Our best guess at when the vendor counted it. Unknown while it has not left. */
  countedAtMs: number | undefined;
}

/** Runs `exchange` once the request fits in each limit's window. `exchange` says when the request really leaves. */
type InWindows = <T>(limits: readonly Limit[], exchange: (leaving: () => void) => Promise<T>) => Promise<T>;

export function openWindows(speed: number, signal: AbortSignal): InWindows {
  const trips = new Map<string, Trip[]>();
  let usualTripMs: number | undefined;

  async function awaitRoom(limit: Limit, trip: Trip): Promise<void> {
    const latest = trips.get(limit.name) ?? [];
    trips.set(limit.name, latest);
    const earlier = latest.push(trip) > limit.requests ? latest.shift() : undefined;
    const windowMs = (limit.perMs / speed) * (1 + MARGIN);
    const leftMs = (): number =>
      earlier ? (earlier.countedAtMs ?? performance.now()) + windowMs - performance.now() : 0;
    while (leftMs() > 0 && !signal.aborted) await sleep(leftMs(), signal);
  }

  return async (limits, exchange) => {
    const trip: Trip = { countedAtMs: undefined };
    try {
      await Promise.all(limits.filter(isTightWindow).map((limit) => awaitRoom(limit, trip)));
      signal.throwIfAborted();
      const result = await exchange(() => (trip.countedAtMs = performance.now()));
      const leftAtMs = trip.countedAtMs ?? performance.now();
      const tripMs = performance.now() - leftAtMs;
      // A reply that took longer than usual may have been held up before it was counted.
      trip.countedAtMs = leftAtMs + Math.min(LONGEST_DELAY_MS, Math.max(0, tripMs - (usualTripMs ?? tripMs)));
      usualTripMs = 0.98 * (usualTripMs ?? tripMs) + 0.02 * tripMs;
      return result;
    } finally {
      trip.countedAtMs ??= -Infinity;
    }
  };
}

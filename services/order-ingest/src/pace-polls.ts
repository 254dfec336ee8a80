// Says when an account's orders are polled: at an interval, and as soon as the vendor permits when a lane waits (G4)
// or a cue has come.

import { ORDERS_CUED_CHANNEL, POLL_WANTED_CHANNEL } from "@shelfsync/catalog";
import type { OrderFeed } from "@shelfsync/ports";
import { spreadMs } from "@shelfsync/runtime";
import type { AccountContext, Activity } from "@shelfsync/workers";

/** However fast a sandbox runs, an idle account is not polled more often. */
const MIN_INTERVAL_MS = 500;
/** Nor one that is flooded with cues. */
const MIN_CUED_INTERVAL_MS = 250;

interface PollPace {
  readonly intervalMs: number;
  /** In real time, however fast a sandbox runs. */
  readonly leastIntervalMs: number;
}

/** Reads the feed to its end. It tells the lanes if one is waiting. */
export type Poll = (laneIsWaiting: () => boolean) => Promise<void>;

export function pacePolls(
  { account: { speed }, clock }: AccountContext,
  feed: Pick<OrderFeed, "minIntervalMs">,
  pace: PollPace,
  poll: Poll,
): Activity {
  const leastMs = Math.max(feed.minIntervalMs / speed, pace.leastIntervalMs);
  const usualMs = Math.max(pace.intervalMs / speed, MIN_INTERVAL_MS);
  let last = { startedAtMs: -Infinity, intervalMs: usualMs };
  /** Asked for since the last poll began, which may be too early for the row that asked. */
  let isWanted = false;
  /** Likewise: the poll that is under way may have begun before the order was placed. */
  let isCued = false;
  function msUntilDue(): number {
    const intervalMs = Math.min(last.intervalMs, isWanted ? 0 : isCued ? MIN_CUED_INTERVAL_MS : Infinity);
    return last.startedAtMs + Math.max(leastMs, intervalMs) - clock.nowMs();
  }

  return {
    name: "orders",
    hears(event) {
      if (event === POLL_WANTED_CHANNEL) isWanted = true;
      else if (event === ORDERS_CUED_CHANNEL) isCued = true;
      else return Infinity;
      return msUntilDue();
    },
    async step(faults) {
      if (msUntilDue() > 0) return msUntilDue();
      // The poll that failed may have been wanted.
      const wasWanted = isWanted || last.intervalMs === 0;
      isWanted = isCued = false;
      // Until it has worked, the next is due as soon as the vendor and the backoff permit.
      last = { startedAtMs: clock.nowMs(), intervalMs: 0 };
      await poll(() => wasWanted || isWanted);
      last.intervalMs = spreadMs(usualMs);
      await faults.clear();
      return msUntilDue();
    },
  };
}

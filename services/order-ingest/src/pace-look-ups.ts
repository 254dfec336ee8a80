// Says when the orders that cues name are read by id. Polls find whatever this leaves out.

import { cuedOrderIds, MOST_CUED_ORDERS, ORDERS_CUED_CHANNEL } from "@shelfsync/catalog";
import { VendorError } from "@shelfsync/ports";
import type { AccountContext, Activity } from "@shelfsync/workers";

const ORDERS_PER_LOOK_UP = 10;
// After a burst, one order in this much vendor time. That is about half of the tightest limit on such reads, which
// polls and requests to ship need too.
const BURST_ORDERS = 20;
const MS_PER_ORDER = 4000;

/** Reads these orders, and stores those that exist. */
export type LookUp = (orderIds: readonly string[]) => Promise<void>;

export function paceLookUps({ account: { speed }, clock, log }: AccountContext, lookUp: LookUp): Activity {
  const msPerOrder = MS_PER_ORDER / speed;
  /** The newest come last and go first, as a poll is nearer to finding the others. */
  let waiting: readonly string[] = [];
  /** The allowance has been growing from nothing since then. */
  let spentAtMs = -Infinity;
  const msUntilDue = (): number => (waiting.length > 0 ? spentAtMs + msPerOrder - clock.nowMs() : Infinity);

  return {
    name: "looking up orders",
    hears(event, detail) {
      if (event !== ORDERS_CUED_CHANNEL) return Infinity;
      const named = new Set(cuedOrderIds(detail));
      waiting = [...waiting.filter((id) => !named.has(id)), ...named].slice(-MOST_CUED_ORDERS);
      return msUntilDue();
    },
    async step() {
      if (msUntilDue() > 0) return msUntilDue();
      const nowMs = clock.nowMs();
      spentAtMs = Math.max(spentAtMs, nowMs - BURST_ORDERS * msPerOrder);
      const allowed = Math.max(1, Math.floor((nowMs - spentAtMs) / msPerOrder));
      const orderIds = waiting.slice(-Math.min(allowed, ORDERS_PER_LOOK_UP));
      waiting = waiting.slice(0, -orderIds.length);
      spentAtMs += orderIds.length * msPerOrder;
      try {
        await lookUp(orderIds);
      } catch (error) {
        if (!(error instanceof VendorError)) throw error;
        // No fault is shown, as only another cue would clear it. The poll shows the account's own.
        log.warn({ vendor_code: error.code }, "could not look up orders");
        spentAtMs = clock.nowMs();
      }
      return msUntilDue();
    },
  };
}

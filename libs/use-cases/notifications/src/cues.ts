// However many notifications come, an account costs a replica a few statements a second.

import { cueOrders, isCueableId, MOST_CUED_ORDERS, type AccountKey, type Sql } from "@shelfsync/catalog";
import { accountKey } from "@shelfsync/events";
import { meter, type Clock, type Log } from "@shelfsync/runtime";

import { saveNotified } from "./queries";

const CUE_GAP_MS = 250;
const NOTE_GAP_MS = 60_000;

const cueCount = meter().createCounter("shelfsync_cues", {
  description:
    "Marketplaces' notifications, by `outcome`: `cued`, `ignored`, `refused`, `limited`, `failed` or `unknown-seller`.",
});

export function countCue(
  marketplace: string,
  outcome: "cued" | "ignored" | "refused" | "limited" | "failed" | "unknown-seller",
): void {
  cueCount.add(1, { marketplace, outcome });
}

/** Neither waits nor throws. */
export interface Cues {
  /** The first goes at once. Those that follow it closely go as one, with the newest ids. */
  cue(account: AccountKey, orderIds: readonly string[]): void;
  /** Keeps the time of the hook's last notification. */
  note(hash: Buffer): void;
}

export function openCues(sql: Sql, clock: Clock, log: Log): Cues {
  /** An account is here during the gap after its last cue, with the ids of any that came since. */
  const gaps = new Map<string, readonly string[] | undefined>();
  const notedAtMs = new Map<string, number>();
  const warn = (error: unknown): void => log.warn({ err: error }, "could not pass on a notification");

  async function send(account: AccountKey, orderIds: readonly string[]): Promise<void> {
    const key = accountKey(account);
    gaps.set(key, undefined);
    await cueOrders(sql, account, orderIds).catch(warn);
    clock.after(CUE_GAP_MS, () => {
      const gathered = gaps.get(key);
      if (gathered) void send(account, gathered);
      else gaps.delete(key);
    });
  }

  return {
    cue(account, orderIds) {
      const key = accountKey(account);
      const all = new Set([...(gaps.get(key) ?? []), ...orderIds.filter(isCueableId)]);
      const newest = [...all].slice(-MOST_CUED_ORDERS);
      if (gaps.has(key)) gaps.set(key, newest);
      else void send(account, newest);
    },
    note(hash) {
      const key = hash.toString("base64");
      if ((notedAtMs.get(key) ?? -Infinity) > clock.nowMs() - NOTE_GAP_MS) return;
      notedAtMs.set(key, clock.nowMs());
      saveNotified(sql, hash).catch(warn);
    },
  };
}

import type { LaneStatus } from "@shelfsync/ledger";
import { backoffMs } from "@shelfsync/runtime";

const IDLE_MS = 30_000;
/** While a ready row waits for something that does not wake the lane. */
const BLOCKED_MS = 500;
/** While it waits for a poll or the kill switch, which do. Notifications can be lost. */
const AWAITING_MS = 4000;
/** Reading the status scans the whole backlog, so a long one is not scanned again for every record. */
const URGENT_ONLY_MS_PER_ROW = 0.2;

interface Delay {
  readonly delayMs: number;
  /** For this much of it, only an urgent record or a notification wakes the lane. */
  readonly urgentOnlyMs: number;
}

/** How long a lane sleeps after a step that found nothing to do. `jitter` is from 0 to 1. */
export function idleDelay(status: LaneStatus, isWokenWhenDue: boolean, jitter: number): Delay {
  const { anyReady, anyUnchecked, stopped, rows, nextMs } = status;
  const awaits = anyReady && !anyUnchecked && (stopped || isWokenWhenDue);
  const longestMs = awaits ? AWAITING_MS : anyReady ? BLOCKED_MS : IDLE_MS;
  const delayMs = Math.min(backoffMs(1, longestMs, longestMs, jitter), nextMs ?? Infinity);
  const backlogMs = Math.floor(rows * URGENT_ONLY_MS_PER_ROW);
  return { delayMs, urgentOnlyMs: awaits ? delayMs : Math.min(delayMs, BLOCKED_MS, backlogMs) };
}

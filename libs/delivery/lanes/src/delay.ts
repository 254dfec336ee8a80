import { backoffMs } from "@shelfsync/runtime";

import type { LaneStatus } from "@shelfsync/ledger";

const IDLE_MS = 30_000;
/** While a ready row waits for something that does not wake the lane. */
const BLOCKED_MS = 500;
/** While it waits for a poll or the kill switch, which do. Notifications can be lost. */
const AWAITING_MS = 4000;
/** A look reads the whole backlog, so a long one is not looked at again for every record. */
const QUIET_MS_PER_ROW = 0.2;

export interface Rest {
  readonly restMs: number;
  /** For this much of it, only urgent news wakes the lane. */
  readonly quietMs: number;
}

/** After a look that found nothing to do. `jitter` is from 0 to 1. */
export function restAfter(survey: LaneStatus, isWokenWhenDue: boolean, jitter: number): Rest {
  const { anyReady, anyUnchecked, stopped, rows, nextMs } = survey;
  const awaits = anyReady && !anyUnchecked && (stopped || isWokenWhenDue);
  const longestMs = awaits ? AWAITING_MS : anyReady ? BLOCKED_MS : IDLE_MS;
  const restMs = Math.min(backoffMs(1, longestMs, longestMs, jitter), nextMs ?? Infinity);
  return {
    restMs,
    quietMs: awaits ? restMs : Math.min(restMs, BLOCKED_MS, Math.floor(rows * QUIET_MS_PER_ROW)),
  };
}

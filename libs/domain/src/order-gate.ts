// G4: any figure but zero can put sold units back on sale. Where orders are listed promptly, a figure therefore
// waits until they have been polled since its row became ready. This says how far the last poll opens that gate.

/** Times are epoch milliseconds on one clock. An account that has never been polled has nulls. */
export interface LastPoll {
  readonly nowMs: number;
  readonly polledAtMs: number | null;
  /** Every order placed up to then is stored. */
  readonly coveredUntilMs: number | null;
}

/** Both are times at which a row became ready, and 0 where no row qualifies. */
export interface GateOpening {
  /** Rows that were ready by then may go, if they reflect the stored orders. */
  readonly openUntilMs: number;
  /** A row that became ready after this should ask for an early poll. */
  readonly asksAfterMs: number;
}

/** A waiting lane asks for a poll before the last one goes stale, so that a backlog need not stop for the next. */
const ASK_AT_SHARE_OF_FRESHNESS = 0.6;
/** After a long outage a poll can be fresh and yet cover only old orders. */
const OLDEST_COVERAGE_MS = 60_000;

/** `freshMs` is how long one poll lets writes through. */
export function openingOf({ nowMs, polledAtMs, coveredUntilMs }: LastPoll, freshMs: number): GateOpening {
  const coverageIfYounger = (ms: number): number =>
    polledAtMs !== null &&
    coveredUntilMs !== null &&
    nowMs - polledAtMs < ms &&
    nowMs - coveredUntilMs < OLDEST_COVERAGE_MS
      ? coveredUntilMs
      : 0;
  return {
    openUntilMs: coverageIfYounger(freshMs),
    asksAfterMs: coverageIfYounger(freshMs * ASK_AT_SHARE_OF_FRESHNESS),
  };
}

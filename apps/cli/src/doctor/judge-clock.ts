import { failed, judged, warning, type Finding } from "./finding";

/** Another machine's time, read at some moment between two of this one's. */
export interface ClockReading {
  readonly askedAtMs: number;
  readonly answeredAtMs: number;
  /** Undefined if it does not tell. */
  readonly theirMs: number | undefined;
  /** How much of it may have been cut off: an HTTP date has whole seconds. */
  readonly stepMs: number;
}

const NOTICEABLE_MS = 1000;
/** As long as one poll of orders counts as fresh, by default. */
const HARMFUL_MS = 5000;

export function judgeClock(
  check: string,
  { askedAtMs, answeredAtMs, theirMs, stepMs }: ClockReading,
): Finding[] {
  if (theirMs === undefined)
    return [{ check, verdict: "not-checked", found: "It does not tell its time.", remedy: null }];
  // Only the difference that is certain, so that a slow reply is never taken for a wrong clock.
  const [aheadMs, behindMs] = [theirMs - answeredAtMs, askedAtMs - (theirMs + stepMs)];
  const offMs = Math.max(aheadMs, behindMs);
  const found = `It is at least ${(offMs / 1000).toFixed(1)} s ${aheadMs > 0 ? "ahead of" : "behind"} this machine's.`;
  const remedy = "Keep both machines' clocks by NTP.";
  return judged(check, "It agrees with this machine's.", [
    offMs > HARMFUL_MS ? failed(found, remedy) : offMs > NOTICEABLE_MS && warning(found, remedy),
  ]);
}

import { DAY_MS, isoDate, MINUTE_MS } from "@shelfsync/ports";

/** How long after `now` a request may reach bol, and its interval still reach back far enough. */
export const SLACK_MS = MINUTE_MS;
/** The search without a filter: all open orders, and those handled in the last 48 hours. */
export const EVERYTHING = "everything";

const MAX_INTERVAL_MINUTES = 60;
/** Within the shortest three months. */
const HISTORY_MS = 88 * DAY_MS;
const AMSTERDAM_LEAD_MS = 120 * MINUTE_MS;

/** Undefined if no interval is long enough. */
export function intervalMinutes(sinceMs: number, nowMs: number): number | undefined {
  const minutes = Math.ceil((nowMs - sinceMs + SLACK_MS) / MINUTE_MS);
  return minutes <= MAX_INTERVAL_MINUTES ? minutes : undefined;
}

/**
 * Oldest first, as an order that changes meanwhile moves to a later date. bol does not say whether its dates
 * are those of UTC or of Amsterdam, so both are covered.
 */
export function catchUpSearches(sinceMs: number, nowMs: number): string[] {
  const fromMs = Math.max(sinceMs, nowMs - HISTORY_MS);
  const firstDay = Math.floor(fromMs / DAY_MS);
  const days = Math.floor((nowMs + AMSTERDAM_LEAD_MS) / DAY_MS) - firstDay + 1;
  const dates = Array.from({ length: days }, (_, index) => isoDate((firstDay + index) * DAY_MS));
  return fromMs > sinceMs ? [...dates, EVERYTHING] : dates;
}

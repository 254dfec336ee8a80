export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Where every contract test's clock starts, so that no result depends on the date or the time of day. */
export const START_MS = Date.parse("2026-06-01T12:00:00Z");

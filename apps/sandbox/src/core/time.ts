export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export type Clock = () => number;

export const iso = (timeMs: number): string => new Date(timeMs).toISOString();

export const wholeSeconds = (durationMs: number): string => String(Math.ceil(durationMs / SECOND_MS));

export const within = (timeMs: number | undefined, { from = -Infinity, to = Infinity } = {}): boolean =>
  timeMs !== undefined && timeMs >= from && timeMs <= to;

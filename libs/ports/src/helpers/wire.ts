// Ids, times and amounts, on the way to and from a vendor.
import { formatAmount } from "@shelfsync/domain";
import { z } from "zod";

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const isoTime = (timeMs: number): string => new Date(timeMs).toISOString();
export const isoSeconds = (timeMs: number): string => `${isoTime(timeMs).slice(0, 19)}Z`;
export const isoDate = (timeMs: number): string => isoTime(timeMs).slice(0, 10);

/** An amount as a JSON number. One that is parsed from a short decimal is written as that decimal again. */
export const toMajor = (amountMinor: number, currency: string): number =>
  Number(formatAmount(amountMinor, currency));

/** An int64 id as text. Vendors send numbers where they document strings, and the reverse. */
export const wireId = z.union([z.int(), z.string().min(1)]).transform(String);

/** An id for a request's body: a JSON number with exactly these digits, however many. */
export function jsonInteger(digits: string): unknown {
  return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(digits);
}

export const wireTime = z.iso.datetime({ offset: true }).transform((text) => new Date(text));

/** Whether text is the one spelling of a positive int64. */
export function isNumericId(text: string): boolean {
  return /^[1-9]\d{0,18}$/.test(text) && BigInt(text) < 2n ** 63n;
}

/** Cuts a vendor's words to a length fit for a log line. */
export function clip(text: string): string {
  return text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text;
}

/** The wait that a header gives in seconds. */
export function retryHeaderMs(header: string | undefined): number | undefined {
  const seconds = Number(header);
  return seconds > 0 && Number.isFinite(seconds) ? Math.ceil(seconds * 1000) : undefined;
}

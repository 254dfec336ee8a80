// Small things that every client needs on the way to and from a vendor.
import { z } from "zod";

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

// Values that YML and CommerceML write alike. One that cannot be trusted is left out, and `warn` is told why.
import { isCode } from "../codes";
import type { Currency } from "../currency";
import { readPriceMinor } from "../numbers";
import { quote } from "../problems";
import type { ProductFields } from "../rows";

const MAX_UNITS = 1e9;
const MAX_CHARACTERS = { title: 32_767, brand: 32_767, description: 100_000 };

/** `cause` is the same for every item that it applies to, and `value` is this one's. */
export type Warn = (cause: string, value?: string) => void;

export const NEGATIVE_STOCK = "Negative stock counts as 0";
export const ZERO_PRICE = "A price of 0 stands for none, and was left out";
export const OTHER_CURRENCY = "The price is not in the seller's currency, and was left out";

/** It may be negative or a fraction. */
export function readAmount(text: string | undefined, warn: Warn): number | undefined {
  const digits = text?.replaceAll(/\s/g, "").replace(",", ".");
  if (!digits) return undefined;
  if (/^[+-]?\d+(?:\.\d+)?$/.test(digits) && Math.abs(Number(digits)) <= MAX_UNITS) return Number(digits);
  warn("The stock is not a number up to a billion, and was left out", text);
  return undefined;
}

/** Rounds down, but not for the binary noise of a sum. */
export const wholeUnits = (amount: number): number =>
  Math.min(MAX_UNITS, Math.max(0, Math.floor(amount + 1e-7)));

export function readPrice(
  text: string | undefined,
  sign: string | undefined,
  currency: Currency,
  warn: Warn,
): number | undefined {
  if (text === undefined) return undefined;
  const reading = readPriceMinor(text, currency, text.includes(",") ? undefined : "point");
  if (sign !== undefined && !currency.signs.includes(sign.toLowerCase())) warn(OTHER_CURRENCY, sign);
  else if ("refusal" in reading)
    warn(`The price is not a clear amount in ${currency.code}, and was left out`, text);
  else if (reading.value === 0) warn(ZERO_PRICE);
  else return reading.value;
  return undefined;
}

export type Texts = Pick<ProductFields, "title" | "brand" | "description" | "barcode">;

/** Those that the catalog can hold. */
export function storableTexts(texts: Texts, warn: Warn): Texts {
  const kept: Record<string, string> = {};
  for (const field of ["title", "brand", "description", "barcode"] as const) {
    const text = texts[field];
    if (text === undefined) continue;
    if (field === "barcode" ? isCode(text) : text.length <= MAX_CHARACTERS[field]) kept[field] = text;
    else warn(`The ${field} is too long or has invisible characters, and was left out`, text);
  }
  return kept;
}

/** A file's own date. Without a zone, `local` is by its author's clock. */
export interface Stamp {
  /** As 2026-03-01T09:30:00, or only the day. */
  readonly local: string;
  readonly hasTime: boolean;
  /** Where it has a time and a zone. */
  readonly instant?: Date;
}

export function readStamp(text = ""): Stamp | undefined {
  const [, day, time, zone] =
    /^([12]\d{3}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(Z|[+-]\d\d:?\d\d)?$/.exec(
      text.trim(),
    ) ?? [];
  if (!day) return undefined;
  const local = `${day}T${time ?? "00:00"}`;
  const instant = new Date(local + (zone ?? "Z"));
  if (Number.isNaN(instant.getTime()) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return { local, hasTime: time !== undefined, instant: time && zone ? instant : undefined };
}

export const withValue = (cause: string, value: string | undefined): string =>
  value === undefined ? `${cause}.` : `${cause}: ${quote(value)}.`;

// Figures, dates and codes as the person's language writes them.

import { formatAmount, minorDigits } from "@shelfsync/domain";

import { language, t, translationOf } from "./language/text";

export const NONE = "–";

export const count = (value: number | null | undefined): string => value?.toLocaleString(language()) ?? NONE;

export const percent = (value: number, maximumFractionDigits = 1): string =>
  value.toLocaleString(language(), { style: "unit", unit: "percent", maximumFractionDigits });

export const signedPercent = (value: number): string =>
  `${value > 0 ? "+" : value < 0 ? "−" : ""}${percent(Math.abs(value))}`;

export const money = (amountMinor: number | null | undefined, currency: string | null | undefined): string =>
  amountMinor === null || amountMinor === undefined || !currency
    ? NONE
    : moneyOfDecimal(formatAmount(amountMinor, currency), currency);

/** Of a text such as "1299.50", which Intl formats exactly. */
export function moneyOfDecimal(decimal: string, currency: string): string {
  const amount = decimal as `${number}`;
  const minimumFractionDigits = minorDigits(currency);
  return language() === "en"
    ? `${new Intl.NumberFormat("en", { minimumFractionDigits }).format(amount)}\u00a0${currency}`
    : new Intl.NumberFormat(language(), { style: "currency", currency, minimumFractionDigits }).format(
        amount,
      );
}

/** `dry-run` and `stock_buffer` become "Dry run" and "Stock buffer", or what a catalog has under `code:dry-run`. */
export const words = (code: string): string =>
  translationOf(`code:${code.replaceAll("_", "-")}`) ??
  code.replaceAll(/[-_]/g, " ").replace(/^./, (first) => first.toUpperCase());

/** The API's sentences are English. In another language, what a catalog has under `code:problem-CODE` leads them. */
export const headed = (code: string | null | undefined, detail: string): string =>
  [translationOf(`code:problem-${code}`), detail].filter(Boolean).join(" ");

export function duration(seconds: number): string {
  if (seconds < 60) return t("{n} s", { n: Math.max(0, Math.round(seconds)) });
  if (seconds < 3600) return t("{n} min", { n: Math.floor(seconds / 60) });
  if (seconds < 2 * 86_400) return t("{n} h", { n: Math.floor(seconds / 3600) });
  return t("{n, plural, one {# day} other {# days}}", { n: Math.floor(seconds / 86_400) });
}

/** English dates put the day first, and have 24 hours. */
export const dateIn = (at: string | number, options: Intl.DateTimeFormatOptions): string =>
  new Date(at).toLocaleString(language() === "en" ? "en-GB" : language(), options);

/** In the browser's time zone, unless one is given. Russian and Dutch write a date in digits, which fits a table. */
export const dateTime = (at: string | number, timeZone?: string): string =>
  dateIn(at, { dateStyle: language() === "en" ? "medium" : "short", timeStyle: "short", timeZone });

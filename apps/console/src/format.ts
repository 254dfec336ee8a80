import { formatAmount, minorDigits } from "@shelfsync/domain";

export const NONE = "–";

export const count = (value: number | null | undefined): string => value?.toLocaleString("en") ?? NONE;

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (value: number): string =>
  `${value.toLocaleString("en", { maximumFractionDigits: 1 })}%`;

export const signedPercent = (value: number): string =>
  `${value > 0 ? "+" : value < 0 ? "−" : ""}${percent(Math.abs(value))}`;

export function money(amountMinor: number | null | undefined, currency: string | null | undefined): string {
  if (amountMinor === null || amountMinor === undefined || !currency) return NONE;
  const digits = new Intl.NumberFormat("en", { minimumFractionDigits: minorDigits(currency) });
  return `${digits.format(formatAmount(amountMinor, currency) as `${number}`)}\u00a0${currency}`;
}

/** `dry-run` and `stock_buffer` become "Dry run" and "Stock buffer". */
export const words = (name: string): string =>
  name.replaceAll(/[-_]/g, " ").replace(/^./, (first) => first.toUpperCase());

export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86_400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

/** In the browser's time zone, unless one is given. */
export const dateTime = (at: string | number, timeZone?: string): string =>
  new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone });

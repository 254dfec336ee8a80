import { formatAmount, minorDigits } from "@shelfsync/domain";

/** Undefined unless the amount is a whole number of minor units of a currency. */
export function toMinor(amount: string | number, currency: string): number | undefined {
  if (!/^[A-Z]{3}$/.test(currency)) return undefined;
  const digits = minorDigits(currency);
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d*?)0*)?$/.exec(String(amount)) ?? [];
  if (whole === undefined || fraction.length > digits) return undefined;
  const amountMinor = Number(whole + fraction.padEnd(digits, "0"));
  return Number.isSafeInteger(amountMinor) ? amountMinor : undefined;
}

/** Amazon wants a JSON number. One that is parsed from a short decimal is written as that decimal again. */
export const toMajor = (amountMinor: number, currency: string): number =>
  Number(formatAmount(amountMinor, currency));

import { minorDigits, type Money } from "@shelfsync/domain";
import { type PriceRules, roundingUp } from "@shelfsync/ports";
import { z } from "zod";

// Yandex still spells the rouble as it was before 1998.
export const isoCurrency = (code: string): string => (code === "RUR" ? "RUB" : code);
export const wireCurrency = (code: string): string => (code === "RUB" ? "RUR" : code);

/** Works on the digits, and rounds half up. Undefined for anything but a plain decimal that fits. */
export function toMinor(major: number | string, currency: string): number | undefined {
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d+))?$/.exec(String(major)) ?? [];
  if (whole === undefined) return undefined;
  const digits = minorDigits(currency);
  const minor =
    Number(whole + fraction.padEnd(digits, "0").slice(0, digits)) + Number(fraction.charAt(digits) >= "5");
  return Number.isSafeInteger(minor) ? minor : undefined;
}

export const moneySchema = z
  .object({ value: z.number(), currencyId: z.string() })
  .transform(({ value, currencyId }): Money | undefined => {
    const currency = isoCurrency(currencyId);
    const amountMinor = toMinor(value, currency);
    return amountMinor === undefined ? undefined : { amountMinor, currency };
  });

/** A crossed-out price must be whole. A whole price reads and shows the same however Yandex rounds. */
function wholeMinor(minor: number, currency: string): number {
  const unit = 10 ** minorDigits(currency);
  return minor + ((unit - (minor % unit)) % unit);
}

/** A discount of 5 to 99%, with no rounding in our favour. */
const mayCrossOut = (priceMinor: number, crossedOutMinor: number): boolean =>
  priceMinor * 20 <= crossedOutMinor * 19 && priceMinor * 100 >= crossedOutMinor;

export const priceRules: PriceRules = {
  ...roundingUp(wholeMinor, mayCrossOut),
  // An estimate: the seller sets the threshold, and the API does not tell it. No verdict relies on this.
  quarantines: (fromMinor, toMinor) => Math.abs(toMinor - fromMinor) * 2 > fromMinor,
};

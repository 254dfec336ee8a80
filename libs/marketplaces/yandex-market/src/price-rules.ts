import { keepBeside, minorDigits } from "@shelfsync/domain";
import type { PriceRules } from "@shelfsync/ports";

/** A crossed-out price must be whole. A whole price reads and shows the same however Yandex rounds. */
function wholeMinor(minor: number, currency: string): number {
  const unit = 10 ** minorDigits(currency);
  return minor + ((unit - (minor % unit)) % unit);
}

/** A discount of 5 to 99%, with no rounding in our favour. */
const mayCrossOut = (priceMinor: number, crossedOutMinor: number): boolean =>
  priceMinor * 20 <= crossedOutMinor * 19 && priceMinor * 100 >= crossedOutMinor;

export const priceRules: PriceRules = {
  round({ currency, ...asked }) {
    const priceMinor = wholeMinor(asked.priceMinor, currency);
    const crossedOutMinor =
      asked.crossedOutMinor === null ? null : wholeMinor(asked.crossedOutMinor, currency);
    const allowed = crossedOutMinor !== null && mayCrossOut(priceMinor, crossedOutMinor);
    return { priceMinor, crossedOutMinor: allowed ? crossedOutMinor : null, currency };
  },
  keep: keepBeside(mayCrossOut),
  // An estimate: the seller sets the threshold, and the API does not tell it. No verdict relies on this.
  quarantines: (fromMinor, toMinor) => Math.abs(toMinor - fromMinor) * 2 > fromMinor,
};

import { type PriceRules, roundingUp } from "@shelfsync/ports";

const LOW_BAND_TOP_MINOR = 400_00;
const MIDDLE_BAND_TOP_MINOR = 10_000_00;

/** Ozon does not say whether it keeps kopecks, and a whole price reads back the same either way. */
const wholeMinor = (minor: number): number => Math.ceil(minor / 100) * 100;

/**
 * Where Ozon's texts differ or are silent (the band of 400, what 5% is of), the stricter reading holds. They give the
 * sums in roubles, and other currencies get the same numbers.
 */
function mayCrossOut(priceMinor: number, crossedOutMinor: number): boolean {
  const gapMinor = crossedOutMinor - priceMinor;
  if (priceMinor * 10 <= crossedOutMinor) return false;
  if (priceMinor < LOW_BAND_TOP_MINOR) return gapMinor > 20_00;
  if (priceMinor <= MIDDLE_BAND_TOP_MINOR) return gapMinor * 20 > crossedOutMinor;
  return gapMinor > 500_00;
}

export const priceRules: PriceRules = {
  ...roundingUp(wholeMinor, mayCrossOut),
  // Ozon holds a change of more than half, up or down, until the seller releases it.
  quarantines: (fromMinor, toMinor) => Math.abs(toMinor - fromMinor) * 2 > fromMinor,
};

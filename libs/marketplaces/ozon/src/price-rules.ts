import { keepBeside } from "@shelfsync/domain";
import type { PriceRules } from "@shelfsync/ports";

const LOW_BAND_TOP_MINOR = 400_00;
const MIDDLE_BAND_TOP_MINOR = 10_000_00;

/** Ozon does not say whether it keeps kopecks, and a whole price reads back the same either way. */
const wholeMinor = (minor: number): number => Math.ceil(minor / 100) * 100;

/** Where Ozon's texts differ or are silent (the band of 400, what 5% is of), the stricter reading holds. */
function mayCrossOut(priceMinor: number, crossedOutMinor: number): boolean {
  const gapMinor = crossedOutMinor - priceMinor;
  if (priceMinor * 10 <= crossedOutMinor) return false;
  if (priceMinor < LOW_BAND_TOP_MINOR) return gapMinor > 20_00;
  if (priceMinor <= MIDDLE_BAND_TOP_MINOR) return gapMinor * 20 > crossedOutMinor;
  return gapMinor > 500_00;
}

export const priceRules: PriceRules = {
  round(asked) {
    const priceMinor = wholeMinor(asked.priceMinor);
    const crossedOutMinor = asked.crossedOutMinor === null ? null : wholeMinor(asked.crossedOutMinor);
    const allowed = crossedOutMinor !== null && mayCrossOut(priceMinor, crossedOutMinor);
    return { priceMinor, crossedOutMinor: allowed ? crossedOutMinor : null, currency: asked.currency };
  },
  keep: keepBeside(mayCrossOut),
  quarantines: (fromMinor, toMinor) => Math.abs(toMinor - fromMinor) * 2 > fromMinor,
};

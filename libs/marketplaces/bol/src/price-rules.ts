import { type ShownPrice, withExtras } from "@shelfsync/domain";
import type { Price, PriceRules, Problem } from "@shelfsync/ports";

import { CURRENCY, type Tier } from "./offers";

const MIN_PRICE_MINOR = 1_00;
const MAX_PRICE_MINOR = 9999_00;
const MAX_TIERS = 4;
const VOLUME = "volumeMinor:";

export const priceRules: PriceRules = {
  // A zero stays one, for the guards to stop. So does a price above bol's range, as it may not be lowered.
  round: ({ priceMinor, currency }) => ({
    priceMinor: priceMinor > 0 ? Math.max(priceMinor, MIN_PRICE_MINOR) : priceMinor,
    crossedOutMinor: null,
    currency,
  }),
  keep: ({ priceMinor, currency }, own) => ({
    priceMinor,
    crossedOutMinor: null,
    ...priceOfTiers(tiersOf({ priceMinor, extras: own })),
    currency,
  }),
  quarantines: () => false,
};

/** A price has no currency on the wire, so any other than euros would be taken as euros. */
export function priceProblem({ priceMinor, currency }: Price): Problem | undefined {
  if (currency !== CURRENCY)
    return { code: "invalid-currency", message: `bol sells in EUR, not ${currency}` };
  if (Number.isInteger(priceMinor) && priceMinor >= MIN_PRICE_MINOR && priceMinor <= MAX_PRICE_MINOR)
    return undefined;
  return { code: "invalid-price", message: "bol takes prices from 1.00 to 9999.00 EUR" };
}

/** Undefined for an offer without a single price. */
export function priceOfTiers(tiers: readonly Tier[]): ShownPrice | undefined {
  const single = tiers.find(({ quantity }) => quantity === 1);
  const volume = tiers
    .filter(({ quantity }) => quantity > 1)
    .map(({ quantity, priceMinor }) => [`${VOLUME}${quantity}`, priceMinor] as const);
  return (
    single && {
      priceMinor: single.priceMinor,
      crossedOutMinor: null,
      currency: CURRENCY,
      ...withExtras(Object.fromEntries(volume)),
    }
  );
}

/** The single price, then as many of the volume prices as bol takes: each must lie under the one before it. */
export function tiersOf({ priceMinor, extras = {} }: Pick<ShownPrice, "priceMinor" | "extras">): Tier[] {
  const volume = Object.entries(extras)
    .map(([name, minor = 0]) => ({ quantity: Number(name.slice(VOLUME.length)), priceMinor: minor }))
    .sort((a, b) => a.quantity - b.quantity);
  const tiers = [{ quantity: 1, priceMinor }];
  for (const tier of volume) if (tiers.every((each) => tier.priceMinor < each.priceMinor)) tiers.push(tier);
  // Too many means that the seller added some while the dearest were set aside. Those then stay aside.
  return tiers.toSpliced(1, Math.max(0, tiers.length - MAX_TIERS));
}

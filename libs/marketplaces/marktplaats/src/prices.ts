import { keepBeside } from "@shelfsync/domain";
import type { Price, PriceRules, Problem } from "@shelfsync/ports";

import type { AdBody } from "./ad";

const CURRENCY = "EUR";
const MAX_CENTS = 10_000_000_000;

const isCents = (minor: number): boolean => Number.isInteger(minor) && minor >= 1 && minor <= MAX_CENTS;

const mayCrossOut = ({ priceMinor, crossedOutMinor }: Price): boolean =>
  crossedOutMinor === null || (isCents(crossedOutMinor) && crossedOutMinor > priceMinor);

export const priceRules: PriceRules = {
  round: (price) => ({
    priceMinor: price.priceMinor,
    crossedOutMinor: mayCrossOut(price) ? price.crossedOutMinor : null,
    currency: price.currency,
  }),
  keep: keepBeside((priceMinor, crossedOutMinor) => crossedOutMinor > priceMinor),
  quarantines: () => false,
};

export function priceProblem(price: Price): Problem | undefined {
  // A price goes as a bare number, so Marktplaats could not notice another currency.
  if (price.currency !== CURRENCY)
    return { code: "invalid-currency", message: "Marktplaats prices are in EUR" };
  if (isCents(price.priceMinor) && mayCrossOut(price)) return undefined;
  return {
    code: "invalid-price",
    message: `Marktplaats takes 1 to ${MAX_CENTS} cents, and a crossed-out price only above the price`,
  };
}

/** Undefined for an ad that is free, open to bids or otherwise without a figure. */
export function priceOf({ price }: Pick<AdBody, "price">): Price | undefined {
  if (!price?.amountCents) return undefined;
  return {
    priceMinor: price.amountCents,
    crossedOutMinor: price.originalAmountCents ?? null,
    currency: CURRENCY,
  };
}

export const withPrice = (ad: AdBody, { priceMinor, crossedOutMinor }: Price): AdBody => ({
  ...ad,
  price: {
    priceType: ad.price?.priceType === "BIDDING_FROM" ? "BIDDING_FROM" : "FIXED_PRICE",
    priceUnit: ad.price?.priceUnit,
    amountCents: priceMinor,
    originalAmountCents: crossedOutMinor ?? undefined,
  },
});

/** The code of a confirmation for a seller without the discount feature. */
export const CROSSED_OUT_IGNORED = "original-price-ignored";

export function comparePrice(
  ad: Pick<AdBody, "price">,
  asked: Price,
): "same" | "differs" | typeof CROSSED_OUT_IGNORED {
  const shown = priceOf(ad);
  if (shown?.priceMinor !== asked.priceMinor) return "differs";
  if (shown.crossedOutMinor === asked.crossedOutMinor) return "same";
  return shown.crossedOutMinor === null ? CROSSED_OUT_IGNORED : "differs";
}

// From one list price to an account's price, in exact integer arithmetic (G9).

import { formatMoney } from "./money";

export interface Price {
  /** What the buyer pays, after any discount of the seller's and before any that the marketplace pays for. */
  readonly priceMinor: number;
  /** The higher price shown struck through, if any. */
  readonly crossedOutMinor: number | null;
  readonly currency: string;
}

export function formatPrice({ priceMinor, crossedOutMinor, currency }: Price): string {
  const paid = formatMoney(priceMinor, currency);
  return crossedOutMinor === null ? paid : `${paid} (${formatMoney(crossedOutMinor, currency)} crossed out)`;
}

/** A decimal number as text, such as "12.5", which a float could not hold exactly. */
export type Decimal = string;

export interface MarkupBand {
  /** Applies from this list price up to the next band's. */
  readonly fromMinor: number;
  readonly percent: Decimal;
  readonly plusMinor: number;
}

export interface AccountPricing {
  readonly currency: string;
  /** Minor units of the account's currency for one of the tenant's. Null if no rate is in force. */
  readonly minorRate: Decimal | null;
  readonly bands: readonly MarkupBand[];
  /** Prices rise to the next that leaves `endingMinor` over a multiple of `stepMinor`. */
  readonly ending: { readonly stepMinor: number; readonly endingMinor: number } | null;
  /** A standing crossed-out price, this far above the price. */
  readonly crossedOutPercent: Decimal | null;
  readonly minMarginPercent: Decimal;
  readonly floorRequired: boolean;
}

interface Promotion {
  readonly id: string;
  readonly percentOff: Decimal | null;
  /** Takes the place of the list price. */
  readonly listPriceMinor: number | null;
  /** Both its ends passed the checks when it was scheduled. */
  readonly checked: boolean;
}

export interface ListingPricing {
  readonly sku: string;
  /** These three are in the tenant's currency. */
  readonly listPriceMinor: number | null;
  readonly costMinor: number | null;
  readonly maxListPriceMinor: number | null;
  /** The listing's own, in the account's currency. */
  readonly fixedPriceMinor: number | null;
  readonly minPriceMinor: number | null;
  readonly maxPriceMinor: number | null;
  readonly markupPercent: Decimal | null;
  readonly promotions: readonly Promotion[];
}

export interface Hold {
  readonly code: string;
  readonly message: string;
}

export interface PriceDecision extends Price {
  /** What steps are measured on: the price, or during a checked promotion the price that it will return to. */
  readonly basisMinor: number;
  /** The price before the marketplace's rounding, if the guards judge that alike. A target that shows it needs no write. */
  readonly unroundedMinor?: number | null;
  readonly promotion: string | null;
  /** Why nothing may be sent. The price is 0 if there is none that a person could approve. */
  readonly hold: Hold | null;
}

/** The marketplace's own rounding. */
export type Round = (price: Price) => Price;

/** The one price of a target that these listings share. */
export function decidePrice(
  listings: readonly ListingPricing[],
  account: AccountPricing,
  round: Round,
): PriceDecision {
  const decisions = listings.map((listing) => decideListing(listing, account, round));
  const [first] = decisions;
  if (!first) return noPrice(account, "unlinked", "No listing has this target");
  const unpriced = decisions.find((decision) => decision.priceMinor === 0);
  if (unpriced) return unpriced;
  if (
    decisions.some(
      (other) => other.priceMinor !== first.priceMinor || other.crossedOutMinor !== first.crossedOutMinor,
    )
  ) {
    const prices = decisions.map(
      (decision, index) => `${listings[index]?.sku ?? ""} ${formatPrice(decision)}`,
    );
    return noPrice(
      account,
      "sizes-disagree",
      `Listings that share one price want different ones: ${prices.slice(0, 10).join(", ")}`,
    );
  }
  const decision = decisions.find(({ hold }) => hold) ?? first;
  return decisions.every(({ unroundedMinor }) => unroundedMinor === first.unroundedMinor)
    ? decision
    : { ...decision, unroundedMinor: null };
}

function decideListing(listing: ListingPricing, account: AccountPricing, round: Round): PriceDecision {
  const { listPriceMinor, fixedPriceMinor, costMinor, maxListPriceMinor, promotions } = listing;
  if (!(fixedPriceMinor ?? listPriceMinor))
    return noPrice(account, "no-price", `${listing.sku} has no price above zero`);
  const needsRate =
    fixedPriceMinor === null ||
    (costMinor ?? maxListPriceMinor) !== null ||
    promotions.some((each) => each.listPriceMinor !== null);
  if (account.minorRate === null && needsRate)
    return noPrice(account, "no-exchange-rate", `No exchange rate to ${account.currency} is in force`);

  const regularMinor = fixedPriceMinor ?? fromListPrice(listPriceMinor ?? 0, listing, account);
  const [best] = promotions
    .map((promotion) => ({ promotion, priceMinor: promotedPrice(regularMinor, promotion, listing, account) }))
    .filter(({ priceMinor }) => priceMinor < regularMinor)
    .sort((a, b) => a.priceMinor - b.priceMinor);
  const { currency, crossedOutPercent } = account;
  const standingMinor =
    crossedOutPercent === null ? null : scaleUp(regularMinor, [plusPercent(crossedOutPercent)]);
  if (Math.max(regularMinor, standingMinor ?? 0) > MAX_PRICE_MINOR)
    return noPrice(account, "absurd-price", `${listing.sku} would cost more than any marketplace takes`);

  const regular = round({ priceMinor: regularMinor, crossedOutMinor: standingMinor, currency });
  const price = best
    ? round({ priceMinor: best.priceMinor, crossedOutMinor: regularMinor, currency })
    : regular;
  const hold = guardBounds(price.priceMinor, listing, account);
  const unroundedMinor = best?.priceMinor ?? regularMinor;
  const mayStayUnrounded =
    unroundedMinor !== price.priceMinor && guardBounds(unroundedMinor, listing, account)?.code === hold?.code;
  return {
    ...price,
    ...(mayStayUnrounded && { unroundedMinor }),
    basisMinor: best?.promotion.checked ? regular.priceMinor : price.priceMinor,
    promotion: best?.promotion.id ?? null,
    hold,
  };
}

const MAX_PRICE_MINOR = 1e13;

/** The listing's own markup, or else that of the band which the list price falls in. */
export function markupOf(
  listMinor: number,
  { markupPercent }: ListingPricing,
  bands: readonly MarkupBand[],
): Omit<MarkupBand, "fromMinor"> | undefined {
  return markupPercent === null
    ? bands.filter(({ fromMinor }) => fromMinor <= listMinor).sort((a, b) => b.fromMinor - a.fromMinor)[0]
    : { percent: markupPercent, plusMinor: 0 };
}

/** Markup, then conversion, then the ending. */
function fromListPrice(listMinor: number, listing: ListingPricing, account: AccountPricing): number {
  const band = markupOf(listMinor, listing, account.bands);
  const markedUpMinor = band ? scaleUp(listMinor, [plusPercent(band.percent)]) + band.plusMinor : listMinor;
  return withEnding(scaleUp(markedUpMinor, [rateOf(account)]), account);
}

function promotedPrice(
  regularMinor: number,
  promotion: Promotion,
  listing: ListingPricing,
  account: AccountPricing,
): number {
  return promotion.listPriceMinor === null
    ? withEnding(scaleUp(regularMinor, [plusPercent(`-${promotion.percentOff ?? "0"}`)]), account)
    : fromListPrice(promotion.listPriceMinor, listing, account);
}

function withEnding(priceMinor: number, { ending }: AccountPricing): number {
  if (!ending) return priceMinor;
  const { stepMinor, endingMinor } = ending;
  return priceMinor + ((((endingMinor - priceMinor) % stepMinor) + stepMinor) % stepMinor);
}

/** In the account's currency, and 0 for none. A cost counts only while there is a rate to convert it. */
export function floorOf({ costMinor, minPriceMinor }: ListingPricing, account: AccountPricing): number {
  const overCostMinor =
    costMinor && account.minorRate !== null
      ? scaleUp(costMinor, [plusPercent(account.minMarginPercent), rateOf(account)])
      : 0;
  return Math.max(minPriceMinor ?? 0, overCostMinor);
}

/** Judges the price after the marketplace's rounding, which is what a buyer would pay. */
function guardBounds(priceMinor: number, listing: ListingPricing, account: AccountPricing): Hold | null {
  const { sku, maxListPriceMinor } = listing;
  const money = (amountMinor: number): string => formatMoney(amountMinor, account.currency);
  const ceilings = [
    listing.maxPriceMinor,
    maxListPriceMinor && scaleUp(maxListPriceMinor, [rateOf(account)]),
  ];
  const floorMinor = floorOf(listing, account);
  const ceilingMinor = Math.min(...ceilings.map((ceiling) => ceiling ?? Infinity));
  if (floorMinor === 0 && account.floorRequired)
    return { code: "no-floor", message: `${sku} has neither a cost nor a minimum price` };
  if (priceMinor < floorMinor)
    return {
      code: "below-floor",
      message: `${money(priceMinor)} is under ${sku}'s floor of ${money(floorMinor)}`,
    };
  if (priceMinor > ceilingMinor)
    return {
      code: "above-ceiling",
      message: `${money(priceMinor)} is over ${sku}'s ceiling of ${money(ceilingMinor)}`,
    };
  return null;
}

/** Whether the lower of two prices is within `percent` of the higher, so that a step allowed one way is allowed back. */
export function isWithinStep(fromMinor: number, toMinor: number, percent: number): boolean {
  const [low, high] = [BigInt(Math.min(fromMinor, toMinor)), BigInt(Math.max(fromMinor, toMinor))];
  return low * 100n >= high * BigInt(100 - percent);
}

function noPrice({ currency }: AccountPricing, code: string, message: string): PriceDecision {
  return {
    priceMinor: 0,
    crossedOutMinor: null,
    currency,
    basisMinor: 0,
    promotion: null,
    hold: { code, message },
  };
}

type Fraction = readonly [numerator: bigint, denominator: bigint];

function fractionOf(decimal: Decimal): Fraction {
  const [whole = "", digits = ""] = decimal.split(".");
  return [BigInt(whole + digits), 10n ** BigInt(digits.length)];
}

function plusPercent(percent: Decimal): Fraction {
  const [numerator, denominator] = fractionOf(percent);
  return [100n * denominator + numerator, 100n * denominator];
}

function rateOf({ minorRate }: AccountPricing): Fraction {
  if (minorRate === null) throw new Error("A price was converted without an exchange rate");
  return fractionOf(minorRate);
}

/** Rounds up, so that no rule ever costs the seller a fraction of a kopeck. */
function scaleUp(amountMinor: number, factors: readonly Fraction[]): number {
  const [numerator, denominator] = factors.reduce<Fraction>(
    (a, b) => [a[0] * b[0], a[1] * b[1]],
    [BigInt(amountMinor), 1n],
  );
  return Number((numerator + denominator - 1n) / denominator);
}

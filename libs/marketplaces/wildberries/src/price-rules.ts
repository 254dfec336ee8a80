// Wildberries takes a whole price and a whole percentage off it. The first is what shows crossed out, and
// `price * (100 - discount)` is the buyer's price in minor units, so few pairs of the two can be shown.
import { type ShownPrice, type WantedPrice, withExtras } from "@shelfsync/domain";
import type { Price, PriceRules } from "@shelfsync/ports";

/** The documents name no limit, and a discount that is refused fails its whole upload. */
const MAX_DISCOUNT_PERCENT = 95;
/** How far the crossed-out price gives way to bring the buyer's price nearer. */
const LEEWAY_PERCENT = 5;

interface Pair {
  /** In major units, before the discount. */
  readonly price: number;
  /** In percent. */
  readonly discount: number;
}

const buyerMinor = ({ price, discount }: Pair): number => price * (100 - discount);

function priceOf(pair: Pair, currency: string): Price {
  return {
    priceMinor: buyerMinor(pair),
    crossedOutMinor: pair.discount > 0 ? pair.price * 100 : null,
    currency,
  };
}

/** The lowest base price at which this discount leaves the buyer paying no less. */
const baseFor = (priceMinor: number, discount: number): number => Math.ceil(priceMinor / (100 - discount));

export function shownOf(pair: Pair, currency: string): ShownPrice {
  const price = priceOf(pair, currency);
  const nominalMinor = price.priceMinor - (price.priceMinor % 100);
  const isNearest = nominalMinor < price.priceMinor && baseFor(nominalMinor, pair.discount) === pair.price;
  return { ...price, ...withExtras({ discountPercent: pair.discount }), ...(isNearest && { nominalMinor }) };
}

export const pairOf = ({ priceMinor, crossedOutMinor, extras }: ShownPrice): Pair => ({
  price: (crossedOutMinor ?? priceMinor) / 100,
  discount: extras?.discountPercent ?? 0,
});

/** The base price moves and the discount stays. The buyer pays the price, or less than a rouble more. */
function pairAt({ priceMinor, unroundedMinor }: WantedPrice, discount: number): Pair {
  const isExact = unroundedMinor && unroundedMinor % (100 - discount) === 0;
  return { price: baseFor(isExact ? unroundedMinor : priceMinor, discount), discount };
}

/** The smaller discount at which the base price that shows would give our price. A promotion changes only that. */
export function formerDiscount(shown: ShownPrice, wanted: WantedPrice): number | undefined {
  const { price, discount } = pairOf(shown);
  const ours = wanted.crossedOutMinor === null ? undefined : exactPair(wanted);
  return Array.from({ length: discount }, (_, each) => ours ?? pairAt(wanted, each)).findLast(
    (pair) => pair.price === price,
  )?.discount;
}

/** The pair that gives exactly this positive price, if there is one. */
export function exactPair({ priceMinor, crossedOutMinor }: Price): Pair | undefined {
  const price = (crossedOutMinor ?? priceMinor) / 100;
  if (!Number.isSafeInteger(priceMinor) || !Number.isSafeInteger(price) || price <= 0) return undefined;
  if (priceMinor % price !== 0) return undefined;
  const discount = 100 - priceMinor / price;
  const least = crossedOutMinor === null ? 0 : 1;
  return discount >= least && discount <= MAX_DISCOUNT_PERCENT ? { price, discount } : undefined;
}

function nearestPair({ priceMinor, crossedOutMinor }: Price): Pair {
  // Aiming at the whole rouble keeps the buyer's price high enough even if Wildberries cuts off kopecks.
  const plain: Pair = { price: Math.ceil(priceMinor / 100), discount: 0 };
  if (crossedOutMinor === null || priceMinor * 100 < crossedOutMinor * (100 - MAX_DISCOUNT_PERCENT)) {
    return plain;
  }
  // A higher crossed-out price than asked would advertise a saving that the seller never offered.
  const ceiling = Math.ceil(crossedOutMinor / 100);
  const deepestFirst = Array.from({ length: MAX_DISCOUNT_PERCENT }, (_, index): Pair => {
    const discount = MAX_DISCOUNT_PERCENT - index;
    return { price: Math.ceil(buyerMinor(plain) / (100 - discount)), discount };
  }).filter((pair) => pair.price <= ceiling && buyerMinor(pair) < priceMinor + 100);
  const [nearest] = deepestFirst
    .filter((pair) => pair.price * 100 >= ceiling * (100 - LEEWAY_PERCENT))
    .sort((a, b) => buyerMinor(a) - buyerMinor(b));
  return nearest ?? deepestFirst[0] ?? plain;
}

export const priceRules: PriceRules = {
  round(asked) {
    if (asked.priceMinor <= 0) {
      return { priceMinor: asked.priceMinor, crossedOutMinor: null, currency: asked.currency };
    }
    return priceOf(exactPair(asked) ?? nearestPair(asked), asked.currency);
  },
  keep(wanted, { discountPercent = 0 }) {
    const ours = wanted.crossedOutMinor === null ? undefined : exactPair(wanted);
    return shownOf(ours ?? pairAt(wanted, discountPercent), wanted.currency);
  },
  beforePromotion(shown, wanted) {
    const discountPercent = formerDiscount(shown, wanted);
    return discountPercent === undefined ? undefined : (withExtras({ discountPercent }).extras ?? {});
  },
  // The default threshold, a fall of a third. The seller can change it, and the API does not tell.
  // A fall of half is refused outright, so it does not go on sale either.
  quarantines: (fromMinor, toMinor) => toMinor * 3 <= fromMinor * 2,
};

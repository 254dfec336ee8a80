// Works back from the price that a marketplace shows to the list price of a new product. Pure.

import type { PricedAccount } from "@shelfsync/catalog";
import { priceOn } from "@shelfsync/ledger";
import type { HasPrices, LivePrice } from "@shelfsync/ports";
import { minBy, uniq } from "es-toolkit";

import type { TriageReason } from "../pull/match";

const MAX_MINOR = 1e13;

const LISTING_WITHOUT_RULES = {
  sku: "",
  costMinor: null,
  maxListPriceMinor: null,
  fixedPriceMinor: null,
  minPriceMinor: null,
  maxPriceMinor: null,
  markupPercent: null,
  tags: [],
  brand: null,
  promotions: [],
};

/** With a `reason`, no product is created. With neither field, it is created without a price. */
export interface ListPrice {
  readonly listPriceMinor?: number;
  readonly reason?: TriageReason;
}

export function listPriceOf(
  live: LivePrice | undefined,
  account: PricedAccount,
  marketplace: HasPrices,
): ListPrice {
  if (!live) return {};
  if (live.currency !== account.currency) return { reason: "other-currency" };
  if (account.rate === null) return { reason: "no-exchange-rate" };
  if (live.mixed) return { reason: "mixed-prices" };
  const priceOf = (listPriceMinor: number): number => {
    const price = priceOn(account, [{ ...LISTING_WITHOUT_RULES, listPriceMinor }], marketplace);
    // The rules give 0 for a price beyond all limits.
    return (price.unroundedMinor ?? price.priceMinor) || Infinity;
  };
  const bandStarts = account.bands.map(({ fromMinor }) => fromMinor);
  return { listPriceMinor: listPriceFor(live.priceMinor, bandStarts, priceOf) };
}

/**
 * The list price that an account's rules turn into `liveMinor`; where none does, into the nearest price above.
 * `priceOf` never falls between one band's start and the next. Undefined if the rules give no such price.
 */
export function listPriceFor(
  liveMinor: number,
  bandStartsMinor: readonly number[],
  priceOf: (listMinor: number) => number,
): number | undefined {
  const starts = uniq([1, ...bandStartsMinor.filter((start) => start > 1)]).sort((a, b) => a - b);
  const nearest = starts.flatMap((start, index) => {
    const end = (starts[index + 1] ?? MAX_MINOR + 1) - 1;
    // Search for the highest list price that does not overshoot, so that an ending of .99 gives 12.99 for 12.99 and not 12.00.
    let [low, high] = [start, end];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (priceOf(middle) <= liveMinor) low = middle;
      else high = middle - 1;
    }
    return [low, Math.min(low + 1, end)].map((listMinor) => ({ listMinor, priceMinor: priceOf(listMinor) }));
  });
  const highEnough = nearest.filter(({ priceMinor }) => priceMinor >= liveMinor && priceMinor < Infinity);
  return minBy(highEnough, ({ priceMinor }) => priceMinor)?.listMinor;
}

// What a bank's file means for one pair of currencies.

import type { FetchedRate, RatePair } from "@shelfsync/catalog";

import type { Sheet } from "./banks";
import { differsBy, divide, readFraction, toDecimal } from "./fractions";

const WILD_PERCENT = 10;

export type RatePlan =
  | { readonly is: "unchanged" | "unpublished" }
  /** The seller's own rate is in force, or another source's. */
  | { readonly is: "another's"; readonly until: Date | null }
  | { readonly is: "new"; readonly row: FetchedRate };

export interface Occasion {
  readonly source: string;
  /** The seller's sources that exist. */
  readonly sources: readonly string[];
  readonly now: Date;
}

/**
 * A row is added only once it has begun. One for tomorrow would replace, unseen, a rate that the seller entered tonight.
 */
export function planRate(pair: RatePair, sheet: Sheet, { source, sources, now }: Occasion): RatePlan {
  const { fromCurrency, toCurrency, latest, lastTaken } = pair;
  const isAnothers =
    latest && latest.source !== source && (latest.source === null || sources.includes(latest.source));
  if (isAnothers && (latest.validUntil === null || latest.validUntil > now))
    return { is: "another's", until: latest.validUntil };
  const [from, to] = [sheet.worths.get(fromCurrency), sheet.worths.get(toCurrency)];
  if (!from || !to) return { is: "unpublished" };
  const exact = divide(from, to);
  const rate = toDecimal(exact);
  const { validUntil } = sheet;
  if (
    latest?.source === source &&
    latest.rate === rate &&
    latest.validUntil?.getTime() === validUntil.getTime()
  )
    return { is: "unchanged" };

  // After the latest row, or it would not apply. It is later than the bank says for a correction, or after another's.
  const fits = !latest || (latest.source === source && latest.validFrom < sheet.validFrom);
  const validFrom = fits && sheet.validFrom < now ? sheet.validFrom : now;
  const before = readFraction(lastTaken ?? undefined);
  const doubt =
    before && differsBy(WILD_PERCENT, exact, before)
      ? `The rate from ${fromCurrency} to ${toCurrency} of ${sheet.date} is ${rate}, more than ${WILD_PERCENT}% from the last one, ${toDecimal(before)}`
      : null;
  return { is: "new", row: { fromCurrency, toCurrency, rate, validFrom, validUntil, source, doubt } };
}

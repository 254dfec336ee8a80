// Prices the recorded sales by each side's rules, with today's list prices, costs and rates, and no promotions. Pure.

import type { PriceState } from "@shelfsync/catalog";
import { minorRate } from "@shelfsync/domain";
import { priceTargets } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";

import type { RecordedSale } from "./record";

export interface Margins {
  /** In the seller's currency, and not yet rounded. */
  presentMinor: number;
  proposedMinor: number;
  /** Order lines: those left out of the sums, by why. */
  noListing: number;
  noCost: number;
  noPrice: number;
  /** Of those in the sums, the lines whose proposed price would not be sent. */
  unsent: number;
}

interface OfferPrice {
  readonly costMinor: number | null;
  /** Undefined where it is unmanaged or held. */
  readonly priceMinor: number | undefined;
  readonly currency: string;
  /** Minor units of that currency for one of the seller's. */
  readonly rate: number | undefined;
}

const keyOf = (account: string, offerId: string, sku: string): string => `${account}\n${offerId}\n${sku}`;

function* pricesByOffer({ accounts, targets }: PriceState): Generator<void, Map<string, OfferPrice>> {
  const prices = new Map<string, OfferPrice>();
  for (const target of targets) {
    const listings = target.listings.map((listing) => ({ ...listing, promotions: [] }));
    const [decided] = priceTargets({ accounts, targets: [{ ...target, listings }] }, MARKETPLACES);
    const account = accounts.find((each) => each.account === target.account);
    if (!decided || !account) continue;
    const { rate, tenantCurrency, currency } = account;
    for (const { offerId, sku, costMinor } of listings)
      prices.set(keyOf(target.account, offerId, sku), {
        costMinor,
        priceMinor: decided.hold || decided.mode === "unmanaged" ? undefined : decided.priceMinor,
        currency,
        rate: rate === null ? undefined : Number(minorRate(rate, tenantCurrency, currency)),
      });
    yield;
  }
  return prices;
}

const converted = (amountMinor: number | null | undefined, { rate }: OfferPrice): number | undefined =>
  typeof amountMinor === "number" && rate !== undefined ? amountMinor / rate : undefined;

/** A price that is not sent leaves the one before it: the present price, or else what the buyer paid. */
export function* addMargins(
  margins: Margins,
  sales: readonly RecordedSale[],
  states: Readonly<Record<"present" | "proposed", PriceState>>,
): Generator<void, void> {
  const [present, proposed] = [yield* pricesByOffer(states.present), yield* pricesByOffer(states.proposed)];
  for (const { account, offerId, sku, paidMinor, currency, items, cancelledItems } of sales) {
    if (items === cancelledItems) continue;
    const key = keyOf(account, offerId, sku);
    const [before, after] = [present.get(key), proposed.get(key)];
    if (!before || !after) {
      margins.noListing += 1;
      continue;
    }
    const beforeMinor = converted(
      before.priceMinor ?? (currency === before.currency ? paidMinor : null),
      before,
    );
    const afterMinor = converted(after.priceMinor, after);
    if (before.costMinor === null) margins.noCost += 1;
    else if (beforeMinor === undefined) margins.noPrice += 1;
    else {
      if (afterMinor === undefined) margins.unsent += 1;
      margins.presentMinor += (items - cancelledItems) * (beforeMinor - before.costMinor);
      margins.proposedMinor += (items - cancelledItems) * ((afterMinor ?? beforeMinor) - before.costMinor);
    }
  }
}

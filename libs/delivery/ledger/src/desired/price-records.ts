// From the catalog's price state to the records that it implies. Pure.

import type { PricedAccount, PriceState, PriceTargetState } from "@shelfsync/catalog";
import {
  decidePrice,
  minorRate,
  type AccountPricing,
  type ListingPricing,
  type Mode,
  type PriceDecision,
} from "@shelfsync/domain";
import { accountKey, type DesiredPriceRecord } from "@shelfsync/events";
import type { HasPrices, PriceRules } from "@shelfsync/ports";

export type PricedTarget = Omit<DesiredPriceRecord, "version" | "cause" | "changedAt"> & {
  readonly askedSku: string;
};

const MOST_CAREFUL_FIRST: readonly Mode[] = ["unmanaged", "dry-run", "live"];

export function priceTargets(
  state: PriceState,
  marketplaces: Readonly<Record<string, Pick<HasPrices, "priceRules">>>,
): PricedTarget[] {
  const accounts = new Map(state.accounts.map((account) => [accountKey(account), account]));
  return state.targets.flatMap((target) => {
    const account = accounts.get(accountKey(target));
    const marketplace = account && marketplaces[account.marketplace];
    return marketplace ? [priceTarget(target, account, marketplace)] : [];
  });
}

export function priceOn(
  account: PricedAccount,
  listings: readonly ListingPricing[],
  { priceRules }: { readonly priceRules: Pick<PriceRules, "round"> },
): PriceDecision {
  return decidePrice(listings, pricingOf(account), (price) => priceRules.round(price));
}

export function pricingOf(account: PricedAccount): AccountPricing {
  return {
    ...account,
    minorRate: account.rate && minorRate(account.rate, account.tenantCurrency, account.currency),
  };
}

function priceTarget(
  { listings, ...target }: PriceTargetState,
  account: PricedAccount,
  marketplace: Pick<HasPrices, "priceRules">,
): PricedTarget {
  const decision = priceOn(account, listings, marketplace);
  const retiredAs = account.detached ? "detached" : listings.length === 0 ? "unlinked" : undefined;
  // One write sets the price of every listing on the target, so each of them has to allow it.
  const mode = MOST_CAREFUL_FIRST.find((each) =>
    listings.some((listing) => (listing.mode ?? account.mode) === each),
  );
  return {
    ...target,
    ...decision,
    marketplace: account.marketplace,
    sku: listings[0]?.sku ?? target.askedSku,
    offerId: listings[0]?.offerId ?? "",
    maxStepPercent: account.maxStepPercent,
    mode: retiredAs || !mode ? "unmanaged" : mode,
    retired: retiredAs !== undefined,
    reason: retiredAs ?? (decision.hold ? "held" : decision.promotion ? "promotion" : "regular"),
  };
}

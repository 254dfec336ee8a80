// From the catalog's price state to the records that it implies. Pure.

import type { PricedAccount, PricedListing, PriceState, PriceTargetState } from "@shelfsync/catalog";
import {
  decidePrice,
  minorRate,
  productOverrides,
  type AccountPricing,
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
  listings: readonly PricedListing[],
  { priceRules }: { readonly priceRules: Pick<PriceRules, "round"> },
): PriceDecision {
  const markedUp = listings.map((listing) => withRuleMarkup(listing, account));
  return decidePrice(markedUp, pricingOf(account), (price) => priceRules.round(price));
}

/** A listing with no markup of its own takes that of its product's tags or brand. */
export function withRuleMarkup(listing: PricedListing, { productRules }: PricedAccount): PricedListing {
  if (listing.markupPercent !== null) return listing;
  const rule = productOverrides(listing, productRules).markupPercent;
  return rule ? { ...listing, markupPercent: rule.markupPercent } : listing;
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

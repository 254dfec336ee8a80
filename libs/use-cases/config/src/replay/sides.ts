// The bridge's state as one side of a replay has it: under the present settings, or under the proposed ones.

import {
  readRateTo,
  type AccountState,
  type PriceState,
  type ProductState,
  type Sql,
} from "@shelfsync/catalog";
import type { Decimal } from "@shelfsync/domain";

import type { SellerSettings } from "../file/schema";
import { offerWith, pricedAccountWith, priceTargetWith, stockAccountWith } from "../plan/overlay";
import type { SellerProposal } from "../run";
import { child } from "../tree";

/** Without the detached ones, and never off sale. */
export const accountsUnder = (settings: SellerSettings, accounts: readonly AccountState[]): AccountState[] =>
  accounts.flatMap((account) => {
    const own = child(settings.accounts, account.account);
    return own ? [stockAccountWith(account, own, false)] : [];
  });

export const productsUnder = (settings: SellerSettings, products: readonly ProductState[]): ProductState[] =>
  products.map((product) => ({
    ...product,
    offers: product.offers.map((offer) =>
      offerWith(offer, child(child(settings.accounts, offer.account)?.listings, offer.offerId)),
    ),
  }));

/** By account, for those that the file gives another currency. */
export type OtherRates = ReadonlyMap<string, Decimal | null>;

export async function readOtherRates(
  sql: Sql,
  { tenantId, before, after }: SellerProposal,
): Promise<OtherRates> {
  const rates = new Map<string, Decimal | null>();
  for (const [account, { currency }] of Object.entries(after.accounts))
    if (currency !== before.accounts[account]?.currency)
      rates.set(account, await readRateTo(sql, tenantId, currency ?? after.currency));
  return rates;
}

export function pricesUnder(settings: SellerSettings, state: PriceState, otherRates: OtherRates): PriceState {
  const sides = state.accounts.flatMap((present) => {
    const own = child(settings.accounts, present.account);
    return own
      ? [{ own, account: pricedAccountWith(present, own, otherRates.get(present.account) ?? null) }]
      : [];
  });
  return {
    accounts: sides.map(({ account }) => account),
    targets: sides.flatMap(({ own, account }) =>
      state.targets
        .filter((target) => target.account === account.account)
        .map((target) => priceTargetWith(target, account, own, new Map())),
    ),
  };
}

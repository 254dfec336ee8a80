// Lays a seller's settings over the bridge's state, in memory. Pure.

import type { AccountState, PriceState, ProductState } from "@shelfsync/catalog";
import type { ProductRule } from "@shelfsync/domain";
import { isNull, omitBy, uniq } from "es-toolkit";

import type { AccountSettings, SellerSettings } from "../file/schema";
import { child } from "../tree";

const decimal = (value: number | null | undefined): string | null => value?.toFixed(6) ?? null;

const productRulesOf = ({ tags, brands }: AccountSettings): ProductRule[] =>
  (["tag", "brand"] as const).flatMap((kind) =>
    Object.entries(kind === "tag" ? tags : brands).map(([name, rule]) => ({
      ...{ kind, name, stockBuffer: null, stockPercent: null, stockCap: null, ...rule },
      markupPercent: decimal(rule.markupPercent),
    })),
  );

export function overlayAccount(account: AccountState, settings: SellerSettings): AccountState {
  const own = child(settings.accounts, account.account);
  if (!own) return account;
  return {
    ...account,
    stockMode: own.stockMode,
    stockRules: { buffer: own.stockBuffer, percent: own.stockPercent, cap: own.stockCap },
    productRules: productRulesOf(own),
    locations: uniq([...account.locations, ...own.mappings].map(({ location }) => location)).map(
      (location) => ({
        location,
        warehouses: own.mappings
          .filter((each) => each.location === location)
          .map(({ warehouse }) => warehouse),
      }),
    ),
  };
}

export function overlayProduct(product: ProductState, settings: SellerSettings): ProductState {
  const offers = product.offers.map((offer): typeof offer => {
    const own = child(child(settings.accounts, offer.account)?.listings, offer.offerId);
    if (!own) return offer;
    const stockRules = omitBy(
      { buffer: own.stockBuffer, percent: own.stockPercent, cap: own.stockCap },
      isNull,
    );
    return {
      ...offer,
      listing: own.paused ? "paused" : "active",
      stockMode: own.stockMode,
      stockRules: stockRules as never,
    };
  });
  return { ...product, offers };
}

export function overlayPrices({ accounts, targets }: PriceState, settings: SellerSettings): PriceState {
  return {
    accounts: accounts.map((account) => {
      const own = child(settings.accounts, account.account);
      if (!own) return account;
      const currency = own.currency ?? settings.currency;
      return {
        ...account,
        mode: own.priceMode,
        currency,
        rate: currency === account.currency ? account.rate : currency === settings.currency ? "1" : null,
        bands: own.markupBands.map((band) => ({ ...band, percent: band.percent.toFixed(6) })),
        ending:
          own.priceStepMinor === null
            ? null
            : { stepMinor: own.priceStepMinor, endingMinor: own.priceEndingMinor ?? 0 },
        minMarginPercent: own.minMarginPercent.toFixed(6),
        floorRequired: own.floorRequired,
        productRules: productRulesOf(own),
      };
    }),
    targets: targets.map((target) => ({
      ...target,
      listings: target.listings.map((listing) => {
        const own = child(child(settings.accounts, target.account)?.listings, listing.offerId);
        if (!own) return listing;
        const { priceMode: mode, priceMinor: fixedPriceMinor, minPriceMinor, maxPriceMinor } = own;
        return {
          ...listing,
          mode,
          fixedPriceMinor,
          minPriceMinor,
          maxPriceMinor,
          markupPercent: decimal(own.markupPercent),
        };
      }),
    })),
  };
}

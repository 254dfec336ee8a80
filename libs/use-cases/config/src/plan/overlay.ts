// The state that the bridge would read once the settings were written. Pure.

import type { AccountState, OfferState, PricedAccount, PriceTargetState } from "@shelfsync/catalog";
import { markupOf, type Decimal, type ProductRule, type StockRules } from "@shelfsync/domain";
import { withRuleMarkup } from "@shelfsync/ledger";
import { omitBy, uniq } from "es-toolkit";

import type { AccountSettings, ListingSettings } from "../file/schema";
import { child } from "../tree";
import type { CheckedPrices } from "./queries";

const decimal = (value: number | null | undefined): Decimal | null => value?.toString() ?? null;

function productRulesOf({ tags, brands }: AccountSettings): ProductRule[] {
  const rules = (kind: ProductRule["kind"], byName: AccountSettings["tags"]): ProductRule[] =>
    Object.entries(byName).map(([name, rule]) => ({
      kind,
      name,
      stockBuffer: rule.stockBuffer ?? null,
      stockPercent: rule.stockPercent ?? null,
      stockCap: rule.stockCap ?? null,
      markupPercent: decimal(rule.markupPercent),
    }));
  return [...rules("tag", tags), ...rules("brand", brands)];
}

export function stockAccountWith(
  account: AccountState,
  settings: AccountSettings,
  offSale: boolean,
): AccountState {
  const { mappings } = settings;
  const locations = uniq([...account.locations, ...mappings].map(({ location }) => location));
  return {
    ...account,
    offSale,
    stockMode: settings.stockMode,
    stockRules: { buffer: settings.stockBuffer, percent: settings.stockPercent, cap: settings.stockCap },
    productRules: productRulesOf(settings),
    locations: locations.map((location) => ({
      location,
      warehouses: mappings.filter((each) => each.location === location).map(({ warehouse }) => warehouse),
    })),
  };
}

export function offerWith(offer: OfferState, own: ListingSettings | undefined): OfferState {
  if (!own || offer.listing === "removed") return offer;
  const rules: Record<keyof StockRules, number | null> = {
    buffer: own.stockBuffer,
    percent: own.stockPercent,
    cap: own.stockCap,
  };
  return {
    ...offer,
    listing: own.paused ? "paused" : "active",
    stockMode: own.stockMode,
    stockRules: omitBy(rules, (value) => value === null) as Partial<StockRules>,
  };
}

/** `otherRate` is for the proposed currency, and is used only if that is not the present one. */
export function pricedAccountWith(
  account: PricedAccount,
  settings: AccountSettings,
  otherRate: Decimal | null,
): PricedAccount {
  const { priceStepMinor: stepMinor, priceEndingMinor: endingMinor } = settings;
  const currency = settings.currency ?? account.tenantCurrency;
  return {
    ...account,
    currency,
    rate: currency === account.currency ? account.rate : otherRate,
    mode: settings.priceMode,
    maxStepPercent: settings.maxStepPercent,
    crossedOutPercent: decimal(settings.crossedOutPercent),
    minMarginPercent: settings.minMarginPercent.toString(),
    floorRequired: settings.floorRequired,
    ending: stepMinor === null || endingMinor === null ? null : { stepMinor, endingMinor },
    bands: settings.markupBands.map((band) => ({ ...band, percent: band.percent.toString() })),
    productRules: productRulesOf(settings),
  };
}

type Listing = PriceTargetState["listings"][number];

/** `account` has the proposed settings already. */
export function priceTargetWith(
  target: PriceTargetState,
  account: PricedAccount,
  settings: AccountSettings,
  checkedPrices: ReadonlyMap<string, CheckedPrices>,
): PriceTargetState {
  const listings = target.listings
    .map((listing) => listingWith(listing, child(settings.listings, listing.offerId)))
    .map((listing) => (checkedPrices.size > 0 ? rechecked(listing, account, checkedPrices) : listing));
  return { ...target, listings };
}

const listingWith = (listing: Listing, own: ListingSettings | undefined): Listing =>
  own
    ? {
        ...listing,
        mode: own.priceMode,
        markupPercent: decimal(own.markupPercent),
        fixedPriceMinor: own.priceMinor,
        minPriceMinor: own.minPriceMinor,
        maxPriceMinor: own.maxPriceMinor,
      }
    : listing;

/** Postgres compares exact decimals, so a price exactly one step lower must not fail by a float's last digit. */
const FLOAT_SLACK = 1 + 1e-12;

/** `readPriceState` decides this in SQL, from the stored markup: a promotion's own price stays checked for one step down. */
function rechecked(
  listing: Listing,
  account: PricedAccount,
  checkedPrices: ReadonlyMap<string, CheckedPrices>,
): Listing {
  const promotions = listing.promotions.map((promotion) => {
    const { id, listPriceMinor } = promotion;
    const checkedMinor = checkedPrices.get(`${id}/${listing.sku}`)?.[`${account.account}/${listing.offerId}`];
    if (listPriceMinor === null || checkedMinor === undefined || checkedMinor === null) return promotion;
    const markup = markupOf(listPriceMinor, withRuleMarkup(listing, account), account.bands);
    const markedUpMinor =
      listPriceMinor * (1 + Number(markup?.percent ?? 0) / 100) + (markup?.plusMinor ?? 0);
    const priceMinor = markedUpMinor * Number(account.rate) * FLOAT_SLACK;
    return { ...promotion, checked: 100 * priceMinor >= (100 - account.maxStepPercent) * checkedMinor };
  });
  return { ...listing, promotions };
}

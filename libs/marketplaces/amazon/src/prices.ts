import { keepBeside, withExtras } from "@shelfsync/domain";
import {
  byTarget,
  type LivePrice,
  mapDefined,
  type Price,
  type PriceReader,
  type PriceRules,
  type PriceWrite,
  type PriceWriter,
  rejected,
  targetsOf,
  toMajor,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { ceiling, LIMITS } from "./limits";
import { createListingWriter } from "./listing-writer";
import {
  entriesOf,
  type Entry,
  errorsOn,
  isUnreadable,
  type Listing,
  readListings,
  SKUS_PER_READ,
  UNREADABLE,
} from "./listings";
import { skuRefInStore, type Store, toMinor } from "./stores";
import { patch } from "./submit";

export const OFFER = "purchasable_offer";

export const priceRules: PriceRules = {
  // Amazon chooses for itself which former price to strike through.
  round: ({ priceMinor, currency }) => ({ priceMinor, crossedOutMinor: null, currency }),
  keep: keepBeside(() => false),
  quarantines: () => false,
};

const scheduleSchema = z.array(
  z.object({ schedule: z.array(z.object({ value_with_tax: z.union([z.number(), z.string()]) })) }),
);

function scheduledMinor(value: unknown, currency: string): number | undefined {
  const amount = scheduleSchema.safeParse(value).data?.[0]?.schedule[0]?.value_with_tax;
  return amount === undefined ? undefined : toMinor(amount, currency);
}

const consumerEntry = (listing: Listing): Entry | undefined =>
  entriesOf(listing, OFFER).find(
    ({ audience, currency }) =>
      (audience ?? "ALL") === "ALL" && (currency ?? listing.store.currency) === listing.store.currency,
  );

export const offerEntry = (store: Store, { priceMinor, currency }: Price): Entry => ({
  marketplace_id: store.id,
  currency,
  audience: "ALL",
  our_price: [{ schedule: [{ value_with_tax: toMajor(priceMinor, currency) }] }],
});

export const currencyProblem = (store: Store, { currency }: Price): string | undefined =>
  currency === store.currency
    ? undefined
    : `This store sells in ${store.currency}, and the price is in ${currency}`;

function livePrice(listing: Listing): LivePrice | undefined {
  const { offers, store } = listing;
  const price = offers.find(
    ({ marketplaceId, offerType, audience }) =>
      marketplaceId === store.id && offerType === "B2C" && (audience?.value ?? "ALL") === "ALL",
  )?.price;
  const priceMinor = price && toMinor(price.amount, price.currencyCode);
  if (!price || priceMinor === undefined) return undefined;
  const [entry, currency] = [consumerEntry(listing), price.currencyCode];
  const extras = withExtras({
    minimumMinor: scheduledMinor(entry?.minimum_seller_allowed_price, currency),
    maximumMinor: scheduledMinor(entry?.maximum_seller_allowed_price, currency),
    saleMinor: scheduledMinor(entry?.discounted_price, currency),
  });
  return { priceMinor, crossedOutMinor: null, currency, mixed: false, ...extras };
}

export function createPriceWriter(api: Api): PriceWriter {
  const writer = createListingWriter<PriceWrite>(api, {
    name: "price",
    limits: [LIMITS.patch, ceiling("patch", api.clientId)],
    mayGoByFeed: () => true,
    skuRefOf: ({ target }) => skuRefInStore(target, api.home),
    plan(write, listing) {
      const { priceMinor, currency } = write;
      const problem = currencyProblem(listing.store, write);
      if (problem) return rejected("wrong-currency", problem);
      if (isUnreadable(listing, OFFER)) return UNREADABLE;
      const entry = consumerEntry(listing);
      const lowestMinor = scheduledMinor(entry?.minimum_seller_allowed_price, currency) ?? 0;
      const highestMinor = scheduledMinor(entry?.maximum_seller_allowed_price, currency) ?? Infinity;
      if (priceMinor < lowestMinor || priceMinor > highestMinor)
        return rejected(
          "outside-allowed-prices",
          "The price is outside the minimum and maximum set in Seller Central",
        );
      // `merge` may not work on a price, and `replace` erases what it leaves out. So all the rest goes back.
      const others = entriesOf(listing, OFFER).filter((other) => other !== entry);
      const value = [{ ...entry, ...offerEntry(listing.store, write) }, ...others];
      return { productType: "PRODUCT", patches: [patch("replace", OFFER, value)] };
    },
    observe({ priceMinor, currency }, listing) {
      const entry = consumerEntry(listing);
      const live = livePrice(listing);
      const recorded = scheduledMinor(entry?.our_price, currency) === priceMinor;
      const onSale =
        live !== undefined && live.priceMinor === scheduledMinor(entry?.discounted_price, currency);
      const sale = { code: "sale-price", message: "A sale price set in Seller Central overrides this price" };
      const right = live?.priceMinor === priceMinor && live.currency === currency;
      return {
        recorded,
        live: right ? "right" : "wrong",
        errors: [...errorsOn(listing, [OFFER]), ...(recorded && onSale && !right ? [sale] : [])],
      };
    },
  });
  return { ...writer, writesPerHour: null, callsPerBatch: 4 };
}

export function createPriceReader(api: Api): PriceReader {
  const listingsOf = (targets: readonly string[]): Promise<Map<string, Listing>> =>
    readListings(api, targets, (id) => skuRefInStore(id, api.home));
  return {
    maxItems: SKUS_PER_READ,
    read: async (targets) => mapDefined(await listingsOf(targets), livePrice),
    quarantined: () => Promise.resolve(new Set()),
    // The seller's sale price over our own is no drift. It ends by itself, and no write of ours would end it.
    async promoted(differences) {
      const onSale = differences.filter(({ shown }) => shown.priceMinor === shown.extras?.saleMinor);
      const listings = await listingsOf(targetsOf(onSale));
      return byTarget(onSale, ({ target, wanted }) => {
        const listing = listings.get(target);
        const oursMinor = listing && scheduledMinor(consumerEntry(listing)?.our_price, wanted.currency);
        return oursMinor === wanted.priceMinor ? "Sale price in Seller Central" : undefined;
      });
    },
  };
}

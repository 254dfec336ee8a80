// A SKU has one live quantity, which the core keeps, and attributes of its own in each store.
import { mapValues } from "es-toolkit";
import { z } from "zod";

import { type Offer, totalOf } from "../core/offers";
import type { Table } from "../core/store";
import { type Attributes, type Entry, type Issue, SUPPLY_SOURCE } from "./product-types";
import { type AmazonAccount, type Country, STORES, type Traits } from "./settings";

export interface Page {
  readonly attributes: Attributes;
  issues: Issue[];
  updatedMs: number;
}

export interface Listing {
  readonly productType: string;
  readonly createdMs: number;
  readonly pages: Partial<Record<Country, Page>>;
  /** The submission that last set each attribute. An older one that comes later loses. */
  readonly stamps: Record<string, number>;
  fba?: boolean;
  besideFba?: Traits["besideFba"];
  /** What can be bought from the supply source. The core keeps only the `DEFAULT` quantity. */
  supplySourceQuantity?: number;
  alwaysAvailable?: boolean;
  suppressed?: boolean;
  stuckQuantity?: boolean;
}

const scheduled = z.tuple([z.object({ schedule: z.tuple([z.object({ value_with_tax: z.number() })]) })]);

/** What a buyer pays. A sale price counts whatever its dates. */
export function priceMinorOf(page: Page | undefined, audience = "ALL"): number | undefined {
  const offer = page?.attributes.purchasable_offer?.find((entry) => (entry.audience ?? "ALL") === audience);
  const price = scheduled.safeParse(offer?.discounted_price ?? offer?.our_price).data;
  return price && Math.round(price[0].schedule[0].value_with_tax * 100);
}

const SALE_DATES = { start_at: "2020-01-01", end_at: "2099-01-01" };

const priced = (amountMinor: number, dates = {}): Entry[] => [
  { schedule: [{ value_with_tax: amountMinor / 100, ...dates }] },
];

export const isFbaOnly = (listing: Listing | undefined): boolean =>
  Boolean(listing?.fba && !listing.besideFba);

function editChannels(listing: Listing, page: Page, edit: Traits): void {
  const { besideFba, supplySourceQuantity, alwaysAvailable, handlingDays } = edit;
  let channels = page.attributes.fulfillment_availability ?? [];
  if (besideFba || edit.fba !== undefined) {
    Object.assign(listing, { fba: edit.fba ?? true, besideFba });
    channels = [{ fulfillment_channel_code: listing.fba ? "AMAZON_EU" : "DEFAULT" }];
    if (besideFba) channels.unshift({ fulfillment_channel_code: "DEFAULT" });
  }
  if (supplySourceQuantity !== undefined) {
    listing.supplySourceQuantity = supplySourceQuantity;
    if (!channels.some((entry) => entry.fulfillment_channel_code === SUPPLY_SOURCE))
      channels.push({ fulfillment_channel_code: SUPPLY_SOURCE, quantity: supplySourceQuantity });
  }
  const [first = {}] = channels;
  if (alwaysAvailable !== undefined) {
    listing.alwaysAvailable = alwaysAvailable;
    Object.assign(first, { quantity: undefined, is_inventory_available: alwaysAvailable || undefined });
  }
  if (handlingDays) first.lead_time_to_ship_max_days = handlingDays;
  page.attributes.fulfillment_availability = channels;
}

export class Listings {
  private readonly table: Table<Listing>;

  constructor(private readonly account: AmazonAccount) {
    this.table = account.table("listings");
  }

  get(sku: string): Listing | undefined {
    return this.table.rows.get(sku);
  }

  find(sku: string, country: Country): { offer: Offer; listing: Listing; page: Page } | undefined {
    const offer = this.account.offers.bySku.get(sku);
    const listing = this.get(sku);
    const page = listing?.pages[country];
    return offer && listing && page && !offer.archived ? { offer, listing, page } : undefined;
  }

  /** The store whose price and title the control API shows. */
  firstStore(sku: string): Country {
    const { stores } = this.account.behaviour;
    return stores.find((country) => this.get(sku)?.pages[country]) ?? stores[0];
  }

  save(offer: Offer, listing: Listing, cause: "api" | "portal", atMs: number): void {
    this.table.put(offer.sku, listing);
    const priceMinor = priceMinorOf(listing.pages[this.firstStore(offer.sku)]) ?? offer.priceMinor;
    if (priceMinor !== offer.priceMinor) this.account.offers.setPrice(offer, priceMinor, cause, atMs);
  }

  edit(offer: Offer, edit: Traits & { priceMinor?: number }): void {
    const listing = this.get(offer.sku) ?? this.create(offer, edit.stores ?? this.account.behaviour.stores);
    const country = edit.store ?? this.firstStore(offer.sku);
    const page = (listing.pages[country] ??= this.newPage(offer, country));
    Object.assign(page.attributes, edit.attributes);
    const offers = page.attributes.purchasable_offer ?? [];
    page.attributes.purchasable_offer = offers;
    const [consumers = {}] = offers;
    const { id, currency } = STORES[country];
    if (edit.title) Object.assign(page.attributes.item_name?.[0] ?? {}, { value: edit.title });
    if (edit.priceMinor) consumers.our_price = priced(edit.priceMinor);
    if (edit.minPriceMinor) consumers.minimum_seller_allowed_price = priced(edit.minPriceMinor);
    if (edit.salePriceMinor) consumers.discounted_price = priced(edit.salePriceMinor, SALE_DATES);
    const business = edit.businessPriceMinor && priced(edit.businessPriceMinor);
    if (business) offers[1] = { marketplace_id: id, currency, audience: "B2B", our_price: business };
    for (const flag of ["suppressed", "stuckQuantity"] as const) listing[flag] = edit[flag] ?? listing[flag];
    editChannels(listing, page, edit);
    page.updatedMs = this.account.now();
    this.save(offer, listing, "portal", page.updatedMs);
  }

  describe(offer: Offer): object {
    const listing = this.get(offer.sku);
    const attributes = listing?.pages[this.firstStore(offer.sku)]?.attributes;
    return {
      ids: { offerId: offer.sku, asin: asinOf(offer) },
      quantity: offer.archived || listing?.suppressed ? 0 : totalOf(offer, "quantity"),
      title: attributes?.item_name?.[0]?.value,
      fba: listing?.fba ?? false,
      supplySourceQuantity: listing?.supplySourceQuantity,
      stores: mapValues(listing?.pages ?? {}, (page) => ({
        priceMinor: priceMinorOf(page),
        attributes: page?.attributes,
      })),
    };
  }

  private create(offer: Offer, countries: readonly Country[]): Listing {
    const pages = Object.fromEntries(countries.map((country) => [country, this.newPage(offer, country)]));
    const listing = { productType: "HOME", createdMs: this.account.now(), pages, stamps: {} };
    this.table.put(offer.sku, listing);
    return listing;
  }

  private newPage({ sku, priceMinor }: Offer, country: Country): Page {
    const { id, currency, languages } = STORES[country];
    const attributes = {
      item_name: [{ value: sku, language_tag: languages[0], marketplace_id: id }],
      purchasable_offer: [{ marketplace_id: id, currency, audience: "ALL", our_price: priced(priceMinor) }],
      fulfillment_availability: [{ fulfillment_channel_code: "DEFAULT" }],
    };
    return { attributes, issues: [], updatedMs: this.account.now() };
  }
}

export const asinOf = (offer: Offer): string => `B${String(offer.key).padStart(9, "0")}`;

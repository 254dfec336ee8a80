import {
  type AccountDirectory,
  accountError,
  hasStatus,
  ignore,
  MINUTE_MS,
  type Offer,
  readCache,
  unknownError,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, concernsOneItem } from "./api";
import { fetchStoreIds, findListing, furtherStores, type Listing, search } from "./listings";
import { runReport } from "./reports";
import { skuRefOf, stockOfferId, type Store, storeOfferId } from "./stores";

export const LOCATION = "default";

/** Amazon makes one report a minute, and returns need theirs too. */
const KEPT_MS_PER_STORE = 2 * MINUTE_MS;

export const skusKey = (store: Store): string => `skus/${store.id}`;

export const stockOffer = (sku: string, home: Store, listedAtHome: boolean): Offer => ({
  offerId: stockOfferId(sku, home),
  sellerSku: sku,
  priceTarget: listedAtHome ? storeOfferId(sku, home) : null,
});

const LAYOUT = {
  columns: ["seller-sku", "item-name?", "product-id-type?", "product-id?"],
  row: z.object({
    "seller-sku": z.string().min(1),
    "item-name": z.string(),
    "product-id-type": z.string(),
    "product-id": z.string(),
  }),
};
/** ISBN, UPC and EAN. Type 1 is an ASIN. */
const BARCODE_TYPES = ["2", "3", "4"];

const listedSchema = z.object({ sku: z.string(), title: z.string(), barcodes: z.array(z.string()) });

async function listedIn(api: Api, store: Store, keptMs: number): Promise<z.infer<typeof listedSchema>[]> {
  const cached = await readCache(api.connection, skusKey(store), z.array(listedSchema));
  if (cached) return cached;
  const request = { reportType: "GET_MERCHANT_LISTINGS_ALL_DATA" };
  const { items: rows } = await runReport(api, store, request, LAYOUT);
  if (rows.length === 0 && (await search(api, store)).listings.length > 0)
    throw unknownError(
      "CANCELLED",
      "Amazon gave no rows in the listings report of a store that has listings",
    );
  const bySku = new Map(
    rows.map(({ "seller-sku": sku, "item-name": title, "product-id-type": idType, "product-id": id }) => [
      sku,
      { sku, title, barcodes: id !== "" && BARCODE_TYPES.includes(idType) ? [id] : [] },
    ]),
  );
  const listed = [...bySku.values()];
  await api.connection.cache.set(skusKey(store), listed, keptMs);
  return listed;
}

const valuesOf = ({ attributes }: Listing, name: string): string[] =>
  (attributes[name] ?? []).map(({ value }) => value).filter((value) => typeof value === "string");

export function createDirectory(api: Api): AccountDirectory {
  const { home } = api;
  return {
    async identify() {
      try {
        const storeIds = await fetchStoreIds(api);
        // The sandbox names an American store for everyone, and has no listings to search.
        if (api.isTest) return { sellerId: api.sellerId };
        if (!storeIds.includes(home.id))
          throw accountError("not-participating", `The seller does not sell in the store ${home.id}`);
        // No call tells whose token this is, but a listings call fails with another seller's id.
        await search(api, home);
      } catch (error) {
        if (!hasStatus(error, 400, 401, 403, 404)) throw error;
        throw accountError(error.code, `Check the sellerId and the application's roles. ${error.message}`);
      }
      return { sellerId: api.sellerId };
    },

    locations: () => Promise.resolve([{ id: LOCATION, name: "Fulfilled by the seller" }]),

    async *offers() {
      const further = await furtherStores(api);
      const keptMs = KEPT_MS_PER_STORE * (further.length + 1);
      const atHome = await listedIn(api, home, keptMs);
      const seen = new Set(atHome.map(({ sku }) => sku));
      const homeOffers = atHome.map(({ sku, ...details }) => ({
        ...stockOffer(sku, home, true),
        ...details,
      }));
      yield* chunk(homeOffers, 1000);
      for (const store of further) {
        const offers: Offer[] = [];
        for (const { sku, ...details } of await listedIn(api, store, keptMs)) {
          if (!seen.has(sku)) offers.push({ ...stockOffer(sku, home, false), ...details });
          seen.add(sku);
          const offerId = storeOfferId(sku, store);
          offers.push({ offerId, sellerSku: sku, priceTarget: offerId, sharesStock: true });
        }
        yield* chunk(offers, 1000);
      }
    },

    // Orders name only the offer that has the stock. Those of further stores come with the next whole list.
    async lookUp(offerIds) {
      const offers: Offer[] = [];
      for (const offerId of offerIds) {
        const { sku } = skuRefOf(offerId);
        if (stockOfferId(sku, home) !== offerId) continue;
        const listing = await findListing(api, { sku }).catch(ignore(concernsOneItem));
        if (!listing) continue;
        offers.push({
          ...stockOffer(sku, home, listing.store.id === home.id),
          title: valuesOf(listing, "item_name")[0],
          barcodes: valuesOf(listing, "externally_assigned_product_identifier"),
        });
      }
      return offers;
    },
  };
}

import { type AccountDirectory, type Offer, wireId } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, LOCATION } from "./api";
import { LIMITS } from "./limits";
import { isFulfilledByBol, listOffers, type LiveOffer, readOfferPage, readOffers, toOffer } from "./offers";

const retailerSchema = z.object({ retailerId: wireId });

export const getRetailerId = async (api: Api): Promise<string> =>
  (await api.read({ path: "/retailer/retailers/current", limit: LIMITS.retailer }, retailerSchema))
    .retailerId;

/** An offer has no title: that is the product's, at one call each. */
const ownOffers = (offers: readonly LiveOffer[]): Offer[] =>
  offers
    .filter((offer) => !isFulfilledByBol(offer))
    .map((offer) => ({ ...toOffer(offer), barcodes: offer.ean ? [offer.ean] : [] }));

export function createDirectory(api: Api): AccountDirectory {
  return {
    async identify() {
      if (!api.isDemo) return { sellerId: await getRetailerId(api) };
      // Canned replies cannot tell one seller from another, so a read only proves the credentials.
      await readOfferPage(api, {});
      return { sellerId: api.connection.credentials.clientId?.trim() ?? "" };
    },

    locations: () => Promise.resolve([{ id: LOCATION, name: "Fulfilled by the retailer" }]),

    async *offers() {
      const { items: offers } = await listOffers(api, {});
      yield* chunk(ownOffers(offers), 1000);
    },

    async lookUp(offerIds) {
      // One that bol will not show has no EAN, and nothing else to match it by.
      return ownOffers([...(await readOffers(api, offerIds)).values()].filter(({ ean }) => ean));
    },
  };
}

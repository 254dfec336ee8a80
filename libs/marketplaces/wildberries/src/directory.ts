import {
  type AccountDirectory,
  isNumericId,
  lenient,
  listOf,
  type Location,
  type Offer,
  VendorError,
  wireId,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import type { Api } from "./api";
import { offerPages } from "./cards";
import { amountsOf, unlessGone } from "./stock-reader";

export const FBS = 1;

const warehouseSchema = z.object({
  id: wireId.refine(isNumericId),
  name: lenient(z.string()),
  deliveryType: z.int(),
  isDeleting: lenient(z.boolean()),
});
const warehousesSchema = listOf(warehouseSchema);

export async function warehouses(api: Api): Promise<z.infer<typeof warehouseSchema>[]> {
  const call = { group: "marketplace", method: "GET", path: "/api/v3/warehouses" } as const;
  return (await api.read(call, warehousesSchema)).items.filter(({ isDeleting }) => !isDeleting);
}

export function createDirectory(api: Api): AccountDirectory {
  /** Orders of the other delivery types come through other methods, so their sales would go unseen. */
  async function locations(): Promise<Location[]> {
    return (await warehouses(api))
      .filter(({ deliveryType }) => deliveryType === FBS)
      .map(({ id, name }) => ({ id, name: name ?? id }));
  }

  /** A card in the bin sells while it has stock. One that has none is left out, or linking would put it on sale. */
  async function binnedOnSale(): Promise<Offer[]> {
    const binned: Offer[] = [];
    for await (const offers of offerPages(api, "trash")) binned.push(...offers);
    if (binned.length === 0) return [];
    const stocked = new Set<string>();
    for (const { id } of await locations()) {
      for (const chrtIds of chunk(binned.map((offer) => offer.offerId).filter(isNumericId), 1000)) {
        const amounts = await amountsOf(api, id, chrtIds).catch(unlessGone);
        for (const [chrtId, amount] of amounts ?? []) if (amount !== 0) stocked.add(chrtId);
      }
    }
    return binned.filter((offer) => stocked.has(offer.offerId));
  }

  return {
    locations,

    async identify(now) {
      const { sellerId, expiresAt } = api.token;
      if (expiresAt <= now) {
        const message = `The Wildberries token expired on ${expiresAt.toISOString()}`;
        throw new VendorError("account", "token-expired", message);
      }
      // Proves the signature. /ping may not be automated, and a base token gets one seller-info call a day.
      await warehouses(api);
      return { sellerId, credentialsExpireAt: expiresAt };
    },

    async *offers() {
      for await (const offers of offerPages(api, "list")) if (offers.length > 0) yield offers;
      yield* chunk(await binnedOnSale(), 1000);
    },
  };
}

import {
  type AccountDirectory,
  accountError,
  listOf,
  type Offer,
  orEmpty,
  VendorError,
} from "@shelfsync/ports";
import { z } from "zod";

import { allOf, type Api, pages, type Request, resultOf } from "./api";
import { catalogueRead, type Entry, lookUpOffers, settingsOf } from "./catalogue";
import { isOpen, isOurs, layoutOf, shopsRead } from "./layout";
import { LIMITS } from "./limits";

/** The key's scopes. */
export const tokenRead: Request<string[]> = {
  path: "/v2/auth/token",
  limit: LIMITS.token,
  schema: resultOf(z.object({ apiKey: orEmpty(z.object({ authScopes: listOf(z.string()) })) })).transform(
    ({ apiKey }) => apiKey.authScopes.items,
  ),
};

/** For stock, and for warehouses and orders. The first of each is the one to ask for. */
const NEEDED_SCOPES = [
  ["OFFERS_AND_CARDS_MANAGEMENT", "ALL_METHODS"],
  [
    "INVENTORY_AND_ORDER_PROCESSING_READ_ONLY",
    "INVENTORY_AND_ORDER_PROCESSING",
    "ALL_METHODS_READ_ONLY",
    "ALL_METHODS",
  ],
] as const;

export function missingScopes(held: readonly string[]): VendorError | undefined {
  const missing = NEEDED_SCOPES.filter((any) => !any.some((scope) => held.includes(scope)));
  if (missing.length === 0) return undefined;
  const names = missing.map(([scope]) => scope).join(" and ");
  return accountError("missing-scope", `The Yandex Market key lacks ${names}`);
}

async function checkShops(api: Api): Promise<void> {
  const { items: shops } = await allOf(api, shopsRead);
  const ours = shops.filter((shop) => isOurs(api, shop));
  if (ours.some(isOpen)) return;
  if (ours[0]) {
    const message = `Yandex Market has switched off the API of every shop of business ${api.businessId}`;
    throw accountError(ours[0].availability, message);
  }
  const hint = shops[0]?.businessId ? `; it belongs to business ${shops[0].businessId}` : "";
  throw accountError("wrong-business", `The key has no shop in business ${api.businessId}${hint}`);
}

const offersOf = (entries: readonly Entry[]): Offer[] =>
  entries
    .filter((entry) => !entry.archived)
    .map(({ offerId: id, name, barcodes }) => ({
      offerId: id,
      sellerSku: id,
      priceTarget: id,
      title: name,
      barcodes,
    }));

export function createDirectory(api: Api): AccountDirectory {
  return {
    async identify() {
      const missing = missingScopes(await api.call(tokenRead));
      if (missing) throw missing;
      await checkShops(api);
      return { sellerId: api.businessId };
    },

    async locations() {
      const { places } = await layoutOf(api).fetch();
      return places.map(({ id, name }) => ({ id, name }));
    },

    async *offers() {
      for await (const { list } of pages(api, catalogueRead(api, await settingsOf(api).get()))) {
        yield offersOf(list.items);
      }
    },

    async lookUp(offerIds) {
      const entries = [...(await lookUpOffers(api, offerIds)).values()];
      return offersOf(entries.filter((entry) => entry !== "not-found"));
    },
  };
}

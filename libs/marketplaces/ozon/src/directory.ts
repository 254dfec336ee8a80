import {
  type AccountDirectory,
  lenient,
  listOf,
  type Location,
  type Offer,
  VendorError,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, pagedSchema, pages, STOCK_PATH } from "./api";
import { productPages } from "./product-list";

const rolesSchema = z.object({
  expires_at: lenient(wireTime),
  roles: listOf(z.object({ name: lenient(z.string()), methods: listOf(z.string()) })),
});

const warehousesSchema = pagedSchema.extend({
  warehouses: listOf(z.object({ warehouse_id: wireId, name: lenient(z.string()) })),
});

const detailsSchema = z.object({
  items: listOf(
    z.object({ offer_id: z.string(), name: lenient(z.string()), barcodes: lenient(z.array(z.string())) }),
  ),
});

/** Without the version, as a role's list can lag behind the API. */
const unversioned = (path: string): string => path.replace(/^\/v\d+/, "");

function missingMethods({ items: roles, unreadable }: z.infer<typeof rolesSchema>["roles"]): string[] {
  const saysNothing = roles.some(
    ({ methods }) => methods.items.length === 0 || methods.unreadable.length > 0,
  );
  // Where the list does not tell, the calls themselves will have to.
  if (roles.length === 0 || unreadable.length > 0 || saysNothing) return [];
  if (roles.some((role) => role.name === "Admin")) return [];
  // An entry is a whole path or the start of some, such as /v1/posting.
  const prefixes = roles.flatMap((role) => role.methods.items.map(unversioned));
  return [STOCK_PATH, "/v4/posting/fbs/list"].filter(
    (path) => !prefixes.some((prefix) => unversioned(path).startsWith(prefix)),
  );
}

export function warehousePages(api: Api): AsyncGenerator<z.infer<typeof warehousesSchema>> {
  return pages(api, "/v2/warehouse/list", { limit: 200 }, warehousesSchema);
}

export async function readDetails(
  api: Api,
  offerIds: readonly string[],
): Promise<Map<string, Pick<Offer, "title" | "barcodes">>> {
  const { items } = await api.post("/v3/product/info/list", { offer_id: offerIds }, detailsSchema);
  return new Map(items.items.map(({ offer_id: id, name, barcodes }) => [id, { title: name, barcodes }]));
}

export function createDirectory(api: Api): AccountDirectory {
  return {
    async identify(now) {
      const { expires_at: expiresAt, roles } = await api.post("/v1/roles", undefined, rolesSchema);
      if (expiresAt && expiresAt <= now) {
        throw new VendorError("account", "key-expired", `The Ozon key expired on ${expiresAt.toISOString()}`);
      }
      const missing = missingMethods(roles);
      if (missing.length > 0) {
        throw new VendorError(
          "account",
          "missing-role",
          `The Ozon key has no role for ${missing.join(", ")}`,
        );
      }
      // 042 and 42 are one seller, who must not get two budgets.
      return { sellerId: api.clientId.replace(/^0+(?=\d)/, ""), credentialsExpireAt: expiresAt };
    },

    async locations() {
      const locations: Location[] = [];
      for await (const { warehouses } of warehousePages(api)) {
        locations.push(...warehouses.items.map(({ warehouse_id: id, name }) => ({ id, name: name ?? id })));
      }
      return locations;
    },

    async *offers() {
      for await (const products of productPages(api, "ALL")) {
        const offerIds = products.items.filter((item) => !item.archived).map((item) => item.offer_id);
        if (offerIds.length === 0) continue;
        const details = await readDetails(api, offerIds);
        yield offerIds.map((offerId) => ({
          offerId,
          sellerSku: offerId,
          priceTarget: offerId,
          ...details.get(offerId),
        }));
      }
    },
  };
}

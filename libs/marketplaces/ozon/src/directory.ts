// The seller, its warehouses and its products.
import {
  type AccountDirectory,
  accountError,
  allPages,
  joinLists,
  lenient,
  type List,
  listOf,
  type Offer,
  orEmpty,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, pagedSchema, pages, pagesUntilEmpty } from "./api";
import { STOCK_PATH } from "./limits";

const productSchema = z.object({ offer_id: z.string().min(1), archived: lenient(z.boolean()) });
const pageSchema = z.object({
  result: orEmpty(z.object({ items: listOf(productSchema), last_id: z.string().nullish() })),
});

/** Never narrowed by id, as Ozon then ignores the visibility. */
export function productPages(
  api: Api,
  visibility: "ALL" | "QUARANTINE",
  limit = 1000,
): AsyncGenerator<List<z.infer<typeof productSchema>>, undefined> {
  return pagesUntilEmpty(async (lastId) => {
    const body = { filter: { visibility }, limit, last_id: lastId };
    const { result } = await api.post("/v3/product/list", body, pageSchema);
    return { list: result.items, next: result.last_id };
  });
}

/** `whole` is false if a product in it could not be read. */
export async function readQuarantine(api: Api): Promise<{ offerIds: Set<string>; whole: boolean }> {
  const { items, unreadable } = joinLists(await allPages(productPages(api, "QUARANTINE")));
  return { offerIds: new Set(items.map((product) => product.offer_id)), whole: unreadable.length === 0 };
}

const rolesSchema = z.object({
  expires_at: lenient(wireTime),
  roles: listOf(z.object({ name: lenient(z.string()), methods: listOf(z.string()) })),
});

const warehousesSchema = pagedSchema.extend({
  warehouses: listOf(z.object({ warehouse_id: wireId, name: lenient(z.string()) })),
});

const detailsSchema = z.object({
  items: listOf(
    z.object({
      offer_id: z.string(),
      name: lenient(z.string()),
      barcodes: lenient(z.array(z.string())),
      is_archived: lenient(z.boolean()),
    }),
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

const offerOf = (id: string): Offer => ({ offerId: id, sellerSku: id, priceTarget: id });

export function createDirectory(api: Api): AccountDirectory {
  return {
    async identify(now) {
      const { expires_at: expiresAt, roles } = await api.post("/v1/roles", undefined, rolesSchema);
      if (expiresAt && expiresAt <= now)
        throw accountError("key-expired", `The Ozon key expired on ${expiresAt.toISOString()}`);
      const missing = missingMethods(roles);
      if (missing.length > 0)
        throw accountError("missing-role", `The Ozon key has no role for ${missing.join(", ")}`);
      // 042 and 42 are one seller, who must not get two budgets.
      return { sellerId: api.clientId.replace(/^0+(?=\d)/, ""), credentialsExpireAt: expiresAt };
    },

    async locations() {
      const warehouses = (await allPages(warehousePages(api))).flatMap((page) => page.warehouses.items);
      return warehouses.map(({ warehouse_id: id, name = id }) => ({ id, name }));
    },

    async *offers() {
      for await (const products of productPages(api, "ALL")) {
        const offerIds = products.items.filter((item) => !item.archived).map((item) => item.offer_id);
        if (offerIds.length === 0) continue;
        const details = await readDetails(api, offerIds);
        yield offerIds.map((id) => ({ ...offerOf(id), ...details.get(id) }));
      }
    },

    async lookUp(offerIds) {
      const { items } = await api.post("/v3/product/info/list", { offer_id: offerIds }, detailsSchema);
      return items.items
        .filter((item) => !item.is_archived)
        .map(({ offer_id: id, name, barcodes }) => ({ ...offerOf(id), title: name, barcodes }));
    },
  };
}

import { lenient, type List, listOf, orEmpty } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, pagesUntilEmpty } from "./api";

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
    const { result } = await api.post(
      "/v3/product/list",
      { filter: { visibility }, limit, last_id: lastId },
      pageSchema,
    );
    return { list: result.items, next: result.last_id };
  });
}

/** `whole` is false if a product in it could not be told. */
export async function readQuarantine(api: Api): Promise<{ offerIds: Set<string>; whole: boolean }> {
  const offerIds = new Set<string>();
  let whole = true;
  for await (const { items, unreadable } of productPages(api, "QUARANTINE")) {
    for (const product of items) offerIds.add(product.offer_id);
    whole &&= unreadable.length === 0;
  }
  return { offerIds, whole };
}

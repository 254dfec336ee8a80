import { lenient, listOf, wireId } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, pagesUntilEmpty } from "./api";
import { rejectOfferId } from "./offer-id";
import { shownSchema } from "./price-wire";

export const MAX_READ_ITEMS = 1000;

const itemSchema = z.object({
  offer_id: z.string(),
  product_id: lenient(wireId),
  price: shownSchema.nullish(),
  marketing_actions: lenient(z.object({ actions: z.array(z.object({ title: lenient(z.string().min(1)) })) })),
});
const pageSchema = z.object({ items: listOf(itemSchema), cursor: z.string().nullish() });

/** Each offer once at most. */
export async function* priceItems(
  api: Api,
  targets: readonly string[],
): AsyncGenerator<z.infer<typeof itemSchema>> {
  const wellFormed = [...new Set(targets)].filter((target) => !rejectOfferId(target));
  for (const offerIds of chunk(wellFormed, MAX_READ_ITEMS)) {
    const unseen = new Set(offerIds);
    const body = { filter: { offer_id: offerIds, visibility: "ALL" }, limit: MAX_READ_ITEMS };
    const pages = pagesUntilEmpty(async (cursor) => {
      const page = await api.post("/v5/product/info/prices", { ...body, cursor }, pageSchema);
      return { list: page.items, next: page.cursor };
    });
    for await (const { items } of pages) {
      yield* items.filter((item) => unseen.delete(item.offer_id));
      if (unseen.size === 0) break;
    }
  }
}

import { lenient, listOf } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { allOf, type Api, flag, type PagedRead, pagedSchema, resultOf } from "./api";
import { planLimits } from "./quotas";
import { type Settings, settingsOf } from "./settings";

const PAGE_ITEMS = 100;

const entrySchema = z.object({
  offerId: z.string(),
  name: lenient(z.string()),
  barcodes: lenient(z.array(z.string())),
  archived: flag,
  basicPrice: z.object({}).nullish(),
});
export type Entry = z.infer<typeof entrySchema>;

const pageSchema = resultOf(
  pagedSchema.extend({
    offerMappings: listOf(z.object({ offer: entrySchema }).transform(({ offer }) => offer)),
  }),
).transform(({ paging, offerMappings }) => ({ paging, list: offerMappings }));

/** The offers with these ids, archived or not; or else all that are not archived. */
export function catalogueRead(
  api: Api,
  { subscription }: Settings,
  offerIds?: readonly string[],
): PagedRead<Entry> {
  return {
    path: `/v2/${api.business}/offer-mappings`,
    query: offerIds ? undefined : { limit: PAGE_ITEMS },
    body: { offerIds },
    limit: planLimits(subscription).catalogue,
    schema: pageSchema,
  };
}

/** An offer that may be among the unreadable entries is left out. */
export async function lookUpOffers(
  api: Api,
  offerIds: readonly string[],
): Promise<Map<string, Entry | "not-found">> {
  const entries = new Map<string, Entry | "not-found">();
  for (const some of chunk([...new Set(offerIds)], PAGE_ITEMS)) {
    const { items, unreadable } = await allOf(api, catalogueRead(api, await settingsOf(api).get(), some));
    if (unreadable.length === 0) for (const id of some) entries.set(id, "not-found");
    for (const entry of items) entries.set(entry.offerId, entry);
  }
  return entries;
}

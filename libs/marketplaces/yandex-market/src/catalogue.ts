// A business's settings and its offers.
import { lenient } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { allOf, type Api, flag, type PagedRead, pageOf, type Request, resultOf } from "./api";
import { type Cached, cached } from "./cached";
import { LIMITS, planLimits } from "./limits";
import { isoCurrency } from "./price-rules";

const replySchema = resultOf(
  z.object({
    settings: lenient(z.object({ onlyDefaultPrice: flag, currency: lenient(z.string()) })),
    subscriptionLevel: lenient(z.string()),
  }),
);

const settingsSchema = z.object({
  /** Whether a shop may have prices of its own. */
  shopPrices: z.boolean(),
  currency: z.string().optional(),
  subscription: z.string(),
});
export type Settings = z.infer<typeof settingsSchema>;

export function settingsRead(api: Api): Request<Settings> {
  return {
    path: `/v2/${api.business}/settings`,
    limit: LIMITS.settings,
    schema: replySchema.transform(({ settings, subscriptionLevel = "NONE" }) => ({
      shopPrices: settings?.onlyDefaultPrice !== true,
      currency: settings?.currency && isoCurrency(settings.currency),
      subscription: subscriptionLevel,
    })),
  };
}

export const settingsOf = (api: Api): Cached<Settings> =>
  cached(api, "settings", settingsSchema, () => api.call(settingsRead(api)));

const PAGE_ITEMS = 100;

const entrySchema = z.object({
  offerId: z.string(),
  name: lenient(z.string()),
  barcodes: lenient(z.array(z.string())),
  archived: flag,
  basicPrice: z.object({}).nullish(),
});
export type Entry = z.infer<typeof entrySchema>;

const mappingSchema = z.object({ offer: entrySchema }).transform(({ offer }) => offer);
const pageSchema = resultOf(pageOf("offerMappings", mappingSchema));

/** The offers with these ids, archived or not; or else all that are not archived. */
export function catalogueRead(api: Api, settings: Settings, offerIds?: readonly string[]): PagedRead<Entry> {
  return {
    path: `/v2/${api.business}/offer-mappings`,
    query: offerIds ? undefined : { limit: PAGE_ITEMS },
    body: { offerIds },
    limit: planLimits(settings.subscription).catalogue,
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

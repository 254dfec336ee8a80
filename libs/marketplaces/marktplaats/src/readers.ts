// Reads stock, prices and content back from the ads.
import {
  byTarget,
  type ContentReader,
  lenient,
  listOf,
  type LiveStock,
  mapDefined,
  type PriceReader,
  type StockReader,
  targetsOf,
  Unreadable,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { adSchema, pricedAdSchema, stockAdSchema } from "./ad";
import { AdFinder } from "./ad-finder";
import { type Api, type Call, everyPage, isDenied, nextPageToken } from "./api";
import { fieldsOf } from "./fields";
import { PAGE_ITEMS } from "./limits";
import { priceOf } from "./prices";
import { stockOf } from "./status";

// A campaign that is paused or out of budget hides its ads, and leaves their status ACTIVE.

const campaignSchema = z.object({ id: wireId, status: z.string(), isDefault: lenient(z.boolean()) });
const pageSchema = z.object({ campaigns: listOf(campaignSchema), nextPageToken });

export const readCampaignPage = (api: Api, query: Call["query"]): Promise<z.infer<typeof pageSchema>> =>
  api.get("/campaigns", "campaign.list-v5", pageSchema, query);

export async function readCampaigns(api: Api): Promise<z.infer<typeof campaignSchema>[]> {
  const all: z.infer<typeof campaignSchema>[] = [];
  try {
    for await (const { campaigns } of everyPage((query) => readCampaignPage(api, query)))
      all.push(...campaigns.items);
  } catch (error) {
    // A lasting refusal must not end the read-back that finds sold-out ads still running.
    if (!isDenied(error)) throw error;
  }
  return all;
}

/** Statuses by campaign id, where undefined stands for the default campaign. */
async function readCampaignStatuses(api: Api): Promise<Map<string | undefined, string>> {
  const statuses = new Map<string | undefined, string>();
  for (const { id, status, isDefault } of await readCampaigns(api)) {
    statuses.set(id, status);
    if (isDefault) statuses.set(undefined, status);
  }
  return statuses;
}

export function createStockReader(api: Api): StockReader {
  const finder = new AdFinder(api, stockAdSchema);
  return {
    async read(targets) {
      const ads = await finder.many(targets.map(({ offerId }) => offerId));
      const anyRuns = [...ads.values()].some((ad) => !(ad instanceof Unreadable) && ad.status === "ACTIVE");
      const campaigns = anyRuns ? await readCampaignStatuses(api) : undefined;
      return byTarget(targets, ({ offerId }): LiveStock | undefined => {
        const ad = ads.get(offerId);
        if (ad instanceof Unreadable) return { quantity: null };
        return ad && stockOf(ad.status, campaigns?.get(ad.campaignId));
      });
    },
  };
}

export function createPriceReader(api: Api): PriceReader {
  const finder = new AdFinder(api, pricedAdSchema);
  return {
    maxItems: PAGE_ITEMS,
    read: async (targets) =>
      mapDefined(await finder.many(targets), (ad) => {
        const price = ad instanceof Unreadable ? undefined : priceOf(ad);
        return price && { ...price, mixed: false };
      }),
    quarantined: () => Promise.resolve(new Set()),
  };
}

export function createContentReader(api: Api): ContentReader {
  const finder = new AdFinder(api, adSchema);
  return {
    maxItems: PAGE_ITEMS,
    async read(listings) {
      const ads = await finder.many(targetsOf(listings));
      return byTarget(listings, ({ target, fields }) => {
        const ad = ads.get(target);
        return !ad || ad instanceof Unreadable ? undefined : fieldsOf(ad, fields, api.via);
      });
    },
  };
}

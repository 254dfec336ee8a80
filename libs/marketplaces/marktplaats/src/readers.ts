import {
  type ContentReader,
  type LiveStock,
  type PriceReader,
  type StockReader,
  Unreadable,
} from "@shelfsync/ports";

import { adSchema, pricedAdSchema, stockAdSchema } from "./ad";
import { AdFinder } from "./ad-finder";
import type { Api } from "./api";
import { readCampaignStatuses } from "./campaigns";
import { fieldsOf } from "./fields";
import { priceOf } from "./prices";
import { stockOf } from "./status";

const MAX_ITEMS = 100;

export function createStockReader(api: Api): StockReader {
  const finder = new AdFinder(api, stockAdSchema);
  return {
    async read(targets) {
      const ads = await finder.many(targets.map(({ offerId }) => offerId));
      const anyRuns = [...ads.values()].some((ad) => !(ad instanceof Unreadable) && ad.status === "ACTIVE");
      const campaigns = anyRuns ? await readCampaignStatuses(api) : undefined;
      const live = new Map<string, LiveStock>();
      for (const { target, offerId } of targets) {
        const ad = ads.get(offerId);
        if (ad instanceof Unreadable) live.set(target, { quantity: null });
        else if (ad) live.set(target, stockOf(ad.status, campaigns?.get(ad.campaignId)));
      }
      return live;
    },
  };
}

export function createPriceReader(api: Api): PriceReader {
  const finder = new AdFinder(api, pricedAdSchema);
  return {
    maxItems: MAX_ITEMS,
    read: async (targets) =>
      new Map(
        [...(await finder.many(targets))].flatMap(([target, ad]) => {
          const price = ad instanceof Unreadable ? undefined : priceOf(ad);
          return price ? [[target, { ...price, mixed: false }]] : [];
        }),
      ),
    quarantined: () => Promise.resolve(new Set()),
  };
}

export function createContentReader(api: Api): ContentReader {
  const finder = new AdFinder(api, adSchema);
  return {
    maxItems: MAX_ITEMS,
    async read(listings) {
      const ads = await finder.many(listings.map(({ target }) => target));
      return new Map(
        listings.flatMap(({ target, fields }) => {
          const ad = ads.get(target);
          return !ad || ad instanceof Unreadable ? [] : [[target, fieldsOf(ad, fields, api.via)]];
        }),
      );
    },
  };
}

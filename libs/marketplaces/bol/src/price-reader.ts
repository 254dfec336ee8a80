import type { LivePrice, PriceReader } from "@shelfsync/ports";

import type { Api } from "./api";
import { IDS_PER_CALL, readOffers } from "./offers";
import { priceOfTiers } from "./price-rules";

export function createPriceReader(api: Api): PriceReader {
  return {
    maxItems: IDS_PER_CALL,

    async read(targets) {
      const prices = new Map<string, LivePrice>();
      for (const [offerId, { pricing }] of await readOffers(api, targets)) {
        const live = priceOfTiers(pricing?.bundlePrices ?? []);
        if (live) prices.set(offerId, { ...live, mixed: false });
      }
      return prices;
    },

    // bol applies any price, and takes the offer off sale if it objects. The stock reader reports that.
    quarantined: () => Promise.resolve(new Set()),
  };
}

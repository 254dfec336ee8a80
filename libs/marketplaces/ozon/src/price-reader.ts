import type { LivePrice, PriceReader } from "@shelfsync/ports";

import type { Api } from "./api";
import { MAX_READ_ITEMS, priceItems } from "./price-list";
import { fromWire } from "./price-wire";
import { readQuarantine } from "./product-list";
import { findPromoted } from "./promotions";

export function createPriceReader(api: Api): Required<PriceReader> {
  return {
    maxItems: MAX_READ_ITEMS,

    async read(targets) {
      const prices = new Map<string, LivePrice>();
      for await (const item of priceItems(api, targets)) {
        const live = item.price && fromWire(item.price);
        if (live) prices.set(item.offer_id, live);
      }
      return prices;
    },

    quarantined: async () => (await readQuarantine(api)).offerIds,
    promoted: (differences, now) => findPromoted(api, differences, now),
  };
}

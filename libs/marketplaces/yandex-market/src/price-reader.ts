import type { LivePrice, PriceReader } from "@shelfsync/ports";
import { chunk } from "es-toolkit";

import type { Api } from "./api";
import { rejectOfferId } from "./offer-id";
import { defaultPrices, fromWire, holds, shopPrices } from "./price-queries";
import { isHeld, livePrice, type Sighting } from "./price-sighting";
import { PRICE_ITEMS } from "./quotas";
import { settingsOf } from "./settings";

/** An offer that an unreadable or nameless entry may concern is left out. */
export async function sightPrices(api: Api, targets: readonly string[]): Promise<Map<string, Sighting>> {
  const wellFormed = [...new Set(targets)].filter((target) => !rejectOfferId(target));
  const sightings = new Map<string, Sighting>();
  for (const offerIds of chunk(wellFormed, PRICE_ITEMS)) {
    const settings = await settingsOf(api).get();
    const prices = await defaultPrices(api, settings, offerIds);
    const ofShops = await shopPrices(api, settings, offerIds);
    // Last, or a price that is held between the two reads would look live.
    const held = Map.groupBy(await holds(api, settings, offerIds), (hold) => hold.offerId);
    for (const id of offerIds) {
      const stored = fromWire(prices.get(id), settings);
      const [hold] = held.get(id) ?? [];
      const own = ofShops.get(id);
      const mayBeHeld =
        !hold && stored && held.get(undefined)?.some((nameless) => isHeld(stored, nameless, stored));
      if (own && !mayBeHeld) sightings.set(id, { stored, hold, ofShops: own });
    }
  }
  return sightings;
}

export function createPriceReader(api: Api): PriceReader {
  return {
    maxItems: PRICE_ITEMS,

    async read(targets) {
      const prices = new Map<string, LivePrice>();
      for (const [target, sighting] of await sightPrices(api, targets)) {
        const live = livePrice(sighting);
        if (live) prices.set(target, live);
      }
      return prices;
    },

    async quarantined() {
      return new Set((await holds(api, await settingsOf(api).get())).flatMap((hold) => hold.offerId ?? []));
    },
  };
}

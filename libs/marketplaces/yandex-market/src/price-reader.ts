// What an offer's price, its quarantine and its shops' prices mean together. During a quarantine Yandex may
// read back the held price or the former one, so the price alone proves nothing.
import { type ShownPrice, showsOurPart } from "@shelfsync/domain";
import {
  clip,
  type LivePrice,
  mapDefined,
  type Price,
  type PriceReader,
  type PriceVerdict,
  rejected,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";

import type { Api } from "./api";
import { settingsOf } from "./catalogue";
import { PRICE_ITEMS } from "./limits";
import { defaultPrices, fromWire, type Hold, holds, shopPrices } from "./price-queries";
import { toMinor } from "./price-rules";
import { rejectOfferId } from "./refusals";

interface Observation {
  /** The price for all shops, as it reads back. */
  readonly stored: ShownPrice | undefined;
  readonly hold: Hold | undefined;
  readonly ofShops: readonly Price[];
}

function amountsIn(hold: Hold, name: "CURRENT_PRICE" | "LAST_VALID_PRICE", currency: string): number[] {
  const params = hold.verdicts.flatMap((verdict) => verdict.params).filter((param) => param.name === name);
  const deprecated = name === "CURRENT_PRICE" ? hold.currentPrice : hold.lastValidPrice;
  return [...params, ...(deprecated ? [deprecated] : [])].flatMap(
    ({ value }) => toMinor(value, currency) ?? [],
  );
}

/** False if the hold is about another price, such as a mistake that this one corrects. */
function isHeld(price: Price, hold: Hold, stored: Price | undefined): boolean {
  const heldMinor = amountsIn(hold, "CURRENT_PRICE", price.currency);
  if (heldMinor.includes(price.priceMinor)) return true;
  // This verdict gives the price after promotions, which is not one that anybody set.
  const unnamed = heldMinor.length === 0 || hold.verdicts.some(({ type }) => type === "LOW_PRICE_PROMO");
  return unnamed && stored?.priceMinor === price.priceMinor;
}

/** Never a held price. Undefined if Yandex gives no other. */
export function livePrice({ stored, hold, ofShops }: Observation): LivePrice | undefined {
  if (!stored) return undefined;
  let shown = stored;
  if (hold && isHeld(stored, hold, stored)) {
    const [priceMinor] = amountsIn(hold, "LAST_VALID_PRICE", stored.currency);
    if (priceMinor === undefined) return undefined;
    shown = { priceMinor, crossedOutMinor: null, currency: stored.currency };
  }
  const others = ofShops.filter((own) => !showsOurPart(own, { ...stored, crossedOutMinor: null }));
  const cheapest = others.reduce((low, own) => (own.priceMinor < low.priceMinor ? own : low), shown);
  return { ...cheapest, mixed: others.length > 0 };
}

/** Undefined while the write may still be on its way. */
export function verdictOn<W extends Price>(
  written: W,
  { stored, hold, ofShops }: Observation,
  shows: (written: W, stored: ShownPrice) => boolean,
): PriceVerdict | undefined {
  if (hold) {
    if (!isHeld(written, hold, stored)) return undefined;
    const code = clip(hold.verdicts[0]?.type ?? "quarantine");
    const message = "Yandex Market holds this price until the seller confirms it";
    return { status: "quarantined", code, message };
  }
  if (!stored || !shows(written, stored)) return undefined;
  return ofShops.every((own) => showsOurPart(own, written))
    ? { status: "confirmed" }
    : rejected("shop-price-differs", "A shop has a price of its own, which overrides the one for all shops");
}

/** An offer that an unreadable or nameless entry may concern is left out. */
export async function observePrices(api: Api, targets: readonly string[]): Promise<Map<string, Observation>> {
  const wellFormed = [...new Set(targets)].filter((target) => !rejectOfferId(target));
  const observations = new Map<string, Observation>();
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
      if (own && !mayBeHeld) observations.set(id, { stored, hold, ofShops: own });
    }
  }
  return observations;
}

export function createPriceReader(api: Api): PriceReader {
  return {
    maxItems: PRICE_ITEMS,

    read: async (targets) => mapDefined(await observePrices(api, targets), livePrice),

    async quarantined() {
      return new Set((await holds(api, await settingsOf(api).get())).flatMap((hold) => hold.offerId ?? []));
    },
  };
}

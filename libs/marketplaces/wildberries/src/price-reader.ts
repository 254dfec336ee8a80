import { withExtras } from "@shelfsync/domain";
import {
  isNumericId,
  jsonInteger,
  lenient,
  type List,
  listOf,
  type LivePrice,
  orEmpty,
  type PriceReader,
  type Send,
  wireId,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { sizeOf, stuckCursor } from "./api";
import type { PriceApi } from "./price-api";
import { shownOf } from "./price-rules";
import { promoted } from "./promotions";

const PAGE_ITEMS = 1000;

const cardSchema = z.object({
  nmID: wireId,
  discount: lenient(z.int()),
  currencyIsoCode4217: lenient(z.string().min(1)),
  sizes: listOf(z.object({ price: z.number(), discountedPrice: z.number() })),
});
const cardsSchema = z.object({ data: orEmpty(z.object({ listGoods: listOf(cardSchema) })) });

const quarantineSchema = z.object({
  data: orEmpty(z.object({ quarantineGoods: listOf(z.object({ nmID: wireId })) })),
});

/** Undefined for a card that has no price yet, or a size whose price cannot be read. */
export function livePriceOf(card: z.infer<typeof cardSchema>): LivePrice | undefined {
  if (card.sizes.unreadable.length > 0) return undefined;
  // ISO 4217's "no currency", which matches no price of ours.
  const { discount = 0, currencyIsoCode4217: currency = "XXX" } = card;
  const prices = card.sizes.items
    .filter((size) => size.price > 0)
    .map(({ price, discountedPrice }) => {
      const computed = shownOf({ price, discount }, currency);
      const reportedMinor = Math.round(discountedPrice * 100);
      // A difference of less than a rouble is Wildberries' rounding, and must not look like drift.
      if (Number.isInteger(price) && Math.abs(reportedMinor - computed.priceMinor) < 100) return computed;
      const crossedOutMinor = price > discountedPrice ? Math.round(price * 100) : null;
      const discountPercent =
        card.discount ?? Math.min(99, Math.max(0, Math.round(100 - reportedMinor / price)));
      return { priceMinor: reportedMinor, crossedOutMinor, currency, ...withExtras({ discountPercent }) };
    })
    .sort((a, b) => a.priceMinor - b.priceMinor);
  const [cheapest] = prices;
  return cheapest && { ...cheapest, mixed: prices.some((size) => size.priceMinor !== cheapest.priceMinor) };
}

export interface Card {
  /** Undefined without a readable price. */
  readonly live: LivePrice | undefined;
  readonly discount: number;
}

/** One request for each 1000 targets. */
export async function readCards(
  api: PriceApi,
  targets: readonly string[],
  send?: Send,
): Promise<Map<string, Card>> {
  const cards = new Map<string, Card>();
  for (const nmIds of chunk([...new Set(targets)].filter(isNumericId), PAGE_ITEMS)) {
    const body = { nmList: nmIds.map(jsonInteger) };
    const call = { method: "POST", path: "/api/v2/list/goods/filter", body } as const;
    for (const card of (await api.read(call, cardsSchema, send)).data.listGoods.items) {
      cards.set(card.nmID, { live: livePriceOf(card), discount: card.discount ?? 0 });
      if (card.currencyIsoCode4217 === undefined) continue;
      api.currency.lastRead = card.currencyIsoCode4217;
      api.currency.inDoubt = false;
    }
  }
  return cards;
}

export async function quarantinePage(api: PriceApi, offset: number): Promise<List<{ nmID: string }>> {
  const call = {
    method: "GET",
    path: "/api/v2/quarantine/goods",
    query: { limit: PAGE_ITEMS, offset },
  } as const;
  return (await api.read(call, quarantineSchema)).data.quarantineGoods;
}

export function createPriceReader(api: PriceApi): PriceReader {
  return {
    maxItems: PAGE_ITEMS,

    async read(targets) {
      const cards = [...(await readCards(api, targets))];
      return new Map(cards.flatMap(([nmId, { live }]) => (live ? [[nmId, live] as const] : [])));
    },

    async quarantined() {
      const nmIds = new Set<string>();
      for (let offset = 0; ; offset += PAGE_ITEMS) {
        const cards = await quarantinePage(api, offset);
        const sizeBefore = nmIds.size;
        for (const card of cards.items) nmIds.add(card.nmID);
        if (sizeOf(cards) < PAGE_ITEMS) return nmIds;
        if (nmIds.size === sizeBefore) throw stuckCursor("the quarantine");
      }
    },

    promoted: (differences, now) => promoted(api.base, differences, now),
  };
}

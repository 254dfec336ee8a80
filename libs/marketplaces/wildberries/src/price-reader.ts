import { withExtras } from "@shelfsync/domain";
import {
  type Connection,
  isNumericId,
  jsonInteger,
  lenient,
  type List,
  listOf,
  type LivePrice,
  mapDefined,
  orEmpty,
  type PriceReader,
  type Send,
  wireId,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, createApi, readByOffset } from "./api";
import { MAX_ITEMS } from "./limits";
import { shownOf } from "./price-rules";
import { promoted } from "./promotions";
import { missingScope } from "./token";

/** An upload names no currency, so all that we know of the account's comes from reading prices. */
interface AccountCurrency {
  lastRead?: string;
  /** An upload was refused because the currency is being changed, and nothing has been read since. */
  inDoubt: boolean;
}

export interface PriceApi extends Api {
  /** Shared by the readers and writers of one connection. */
  readonly currency: AccountCurrency;
}

const currencies = new WeakMap<Connection, AccountCurrency>();

export function createPriceApi(connection: Connection): PriceApi {
  const api = createApi(connection);
  if (!api.token.setsPrices) throw missingScope("Prices and discounts");
  const currency = currencies.get(connection) ?? { inDoubt: false };
  currencies.set(connection, currency);

  return { ...api, currency };
}

const cardSchema = z.object({
  nmID: wireId,
  discount: lenient(z.int()),
  currencyIsoCode4217: lenient(z.string().min(1)),
  sizes: listOf(z.object({ price: z.number(), discountedPrice: z.number() })),
});
const cardsSchema = z.object({ data: orEmpty(z.object({ listGoods: listOf(cardSchema) })) });

const quarantineSchema = z.object({
  data: orEmpty(
    z.object({ quarantineGoods: listOf(z.object({ nmID: wireId }).transform(({ nmID }) => ({ id: nmID }))) }),
  ),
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
  for (const nmIds of chunk([...new Set(targets)].filter(isNumericId), MAX_ITEMS)) {
    const body = { nmList: nmIds.map(jsonInteger) };
    const { data } = await api.post("/api/v2/list/goods/filter", body, cardsSchema, send);
    for (const card of data.listGoods.items) {
      cards.set(card.nmID, { live: livePriceOf(card), discount: card.discount ?? 0 });
      if (card.currencyIsoCode4217 === undefined) continue;
      api.currency.lastRead = card.currencyIsoCode4217;
      api.currency.inDoubt = false;
    }
  }
  return cards;
}

export async function quarantinePage(api: PriceApi, offset: number): Promise<List<{ id: string }>> {
  const query = { limit: MAX_ITEMS, offset };
  return (await api.get("/api/v2/quarantine/goods", quarantineSchema, query)).data.quarantineGoods;
}

export function createPriceReader(api: PriceApi): PriceReader {
  return {
    maxItems: MAX_ITEMS,
    read: async (targets) => mapDefined(await readCards(api, targets), ({ live }) => live),
    async quarantined() {
      const cards = await readByOffset("the quarantine", (offset) => quarantinePage(api, offset));
      return new Set(cards.keys());
    },
    promoted: (differences, now) => promoted(api, differences, now),
  };
}

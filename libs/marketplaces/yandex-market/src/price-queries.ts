import { type ShownPrice, withExtras } from "@shelfsync/domain";
import { ignore, lenient, type Price } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { allOf, type Api, isShopClosed, type PagedRead, pageOf, resultOf } from "./api";
import type { Settings } from "./catalogue";
import { isOpen, layoutOf } from "./layout";
import { DEFAULT_PRICE_READ_ITEMS, planLimits, PRICE_ITEMS } from "./limits";
import { isoCurrency, toMinor } from "./price-rules";

const amount = z.number().nullish();
const wirePriceSchema = z.object({
  value: amount,
  currencyId: z.string().nullish(),
  discountBase: amount,
  minimumForBestseller: amount,
});
export type WirePrice = z.infer<typeof wirePriceSchema>;

const offerSchema = z.object({ offerId: z.string() });
const priceRowSchema = offerSchema.extend({ price: wirePriceSchema.nullish() });
type PriceRow = z.infer<typeof priceRowSchema>;

const pricesSchema = resultOf(pageOf("offers", priceRowSchema));

const bareAmount = lenient(z.object({ value: z.number() }));
const paramSchema = z.object({ name: z.string(), value: z.string() });
const holdSchema = z.object({
  offerId: lenient(z.string()),
  currentPrice: bareAmount,
  lastValidPrice: bareAmount,
  verdicts: z.array(z.object({ type: lenient(z.string()), params: z.array(paramSchema) })).catch([]),
});
export type Hold = z.infer<typeof holdSchema>;
const quarantineSchema = resultOf(pageOf("offers", holdSchema));

export function fromWire(wire: WirePrice | undefined, settings: Settings): ShownPrice | undefined {
  const currency = wire?.currencyId ? isoCurrency(wire.currencyId) : settings.currency;
  if (!wire?.value || currency === undefined) return undefined;
  const priceMinor = toMinor(wire.value, currency);
  const crossedOutMinor = wire.discountBase ? toMinor(wire.discountBase, currency) : undefined;
  const bestsellerMinor = wire.minimumForBestseller && toMinor(wire.minimumForBestseller, currency);
  return priceMinor === undefined
    ? undefined
    : { priceMinor, crossedOutMinor: crossedOutMinor ?? null, currency, ...withExtras({ bestsellerMinor }) };
}

export function defaultPricesRead(
  api: Api,
  settings: Settings,
  offerIds: readonly string[],
): PagedRead<PriceRow> {
  return {
    path: `/v2/${api.business}/offer-prices`,
    query: { limit: PRICE_ITEMS },
    body: { offerIds },
    limit: planLimits(settings.subscription).priceReadItems,
    items: offerIds.length,
    schema: pricesSchema,
  };
}

/** The prices for all shops, of one batch of offers. An offer that has none yet is empty or left out. */
export async function defaultPrices(
  api: Api,
  settings: Settings,
  offerIds: readonly string[],
): Promise<Map<string, WirePrice>> {
  const prices = new Map<string, WirePrice>();
  for (const some of chunk(offerIds, DEFAULT_PRICE_READ_ITEMS)) {
    const { items } = await allOf(api, defaultPricesRead(api, settings, some));
    for (const { offerId, price } of items) prices.set(offerId, price ?? {});
  }
  return prices;
}

export function shopPricesRead(
  shopId: string,
  settings: Settings,
  offerIds: readonly string[],
): PagedRead<PriceRow> {
  return {
    path: `/v2/campaigns/${shopId}/offer-prices`,
    body: { offerIds },
    limit: planLimits(settings.subscription).shopPriceReadItems,
    items: offerIds.length,
    schema: pricesSchema,
  };
}

/** The prices that single shops have instead. An offer that may have an unreadable one is left out. */
export async function shopPrices(
  api: Api,
  settings: Settings,
  offerIds: readonly string[],
): Promise<Map<string, Price[]>> {
  const prices = new Map<string, Price[]>(offerIds.map((id) => [id, []]));
  if (!settings.shopPrices) return prices;
  for (const shop of (await layoutOf(api).get()).shops.filter(isOpen)) {
    const list = await allOf(api, shopPricesRead(shop.id, settings, offerIds)).catch(ignore(isShopClosed));
    if (!list) continue;
    const { items, unreadable } = list;
    for (const { offerId, price } of items) {
      const own = fromWire(price ?? undefined, settings);
      if (own) prices.get(offerId)?.push(own);
    }
    for (const { raw } of unreadable) {
      const named = offerSchema.safeParse(raw).data?.offerId;
      const candidates = named ? [named] : offerIds.filter((id) => !items.some((row) => row.offerId === id));
      for (const id of candidates) prices.delete(id);
    }
  }
  return prices;
}

/** The business's quarantine of one batch of offers, or else all of it. Shops' own quarantines are not read. */
export function quarantineRead(api: Api, settings: Settings, offerIds?: readonly string[]): PagedRead<Hold> {
  return {
    path: `/v2/${api.business}/price-quarantine`,
    query: { limit: PRICE_ITEMS },
    body: { offerIds },
    limit: planLimits(settings.subscription).quarantine,
    schema: quarantineSchema,
  };
}

/** An unreadable entry is a hold that names neither its offer nor its price. */
export async function holds(api: Api, settings: Settings, offerIds?: readonly string[]): Promise<Hold[]> {
  const { items, unreadable } = await allOf(api, quarantineRead(api, settings, offerIds));
  return [...items, ...unreadable.map(() => holdSchema.parse({}))];
}

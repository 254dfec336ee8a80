// Reads prices, and tells which of them a promotion has lowered.
import {
  byTarget,
  clip,
  hasKind,
  ignore,
  isCheaper,
  jsonInteger,
  lenient,
  type List,
  listOf,
  type LivePrice,
  type PriceDifference,
  type PriceReader,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId, pagesUntilEmpty } from "./api";
import { readQuarantine } from "./directory";
import { MAX_ITEMS } from "./limits";
import { amountMinor, fromWire, priceItems } from "./price-list";

// A product's price and its promotion price are one value. Joining lowers it, and a higher price removes the product.

const promotionSchema = z.object({
  id: numericId,
  title: lenient(z.string().min(1)),
  date_end: lenient(wireTime),
  is_voucher_action: lenient(z.boolean()),
  participating_products_count: lenient(z.number()),
});
const promotionsSchema = z.object({ result: listOf(promotionSchema) });

const memberSchema = z.object({ id: numericId, action_price: lenient(z.object({ amount: amountMinor })) });
const membersSchema = z.object({ products: listOf(memberSchema), last_id: z.string().nullish() });

type Promotion = z.infer<typeof promotionSchema>;

export async function readPromotions(api: Api): Promise<Promotion[]> {
  return (await api.get("/v1/actions", promotionsSchema)).result.items;
}

export function memberPages(
  api: Api,
  promotionId: string,
  limit = 100,
): AsyncGenerator<List<z.infer<typeof memberSchema>>, undefined> {
  return pagesUntilEmpty(async (lastId) => {
    const body = { action_id: jsonInteger(promotionId), limit, last_id: lastId };
    const page = await api.post("/v2/actions/products", body, membersSchema);
    return { list: page.products, next: page.last_id };
  });
}

function rewritesPrices(promotion: Promotion, now: Date): boolean {
  if (promotion.is_voucher_action || promotion.participating_products_count === 0) return false;
  return promotion.date_end === undefined || promotion.date_end > now;
}

/** For a key without the role for promotions. This list may lack some, and does not say which of them set the price. */
async function namedBesidePrices(api: Api, targets: readonly string[]): Promise<Map<string, string>> {
  const promoted = new Map<string, string>();
  for await (const { offer_id: target, marketing_actions: marketing } of priceItems(api, targets)) {
    const [first] = marketing?.actions ?? [];
    if (first) promoted.set(target, clip(first.title ?? "A promotion"));
  }
  return promoted;
}

async function findPromoted(
  api: Api,
  differences: readonly PriceDifference[],
  now: Date,
): Promise<Map<string, string>> {
  const promoted = new Map<string, string>();
  // Writing a price that is no higher ends no promotion.
  const lowered = byTarget(differences.filter(isCheaper), (difference) => difference);
  if (lowered.size === 0) return promoted;
  const promotions = await readPromotions(api).catch(ignore((error) => hasKind(error, "account")));
  if (!promotions) return namedBesidePrices(api, [...lowered.keys()]);
  const running = promotions.filter((promotion) => rewritesPrices(promotion, now));
  if (running.length === 0) return promoted;

  const unexplained = new Map<string, { target: string; pricesMinor: (number | undefined)[] }>();
  for await (const { offer_id: target, product_id: id, price } of priceItems(api, [...lowered.keys()])) {
    const difference = lowered.get(target);
    // The promotion may have moved the price again since the difference was read.
    if (id && difference)
      unexplained.set(id, { target, pricesMinor: [difference.shown.priceMinor, price?.price] });
  }

  for (const { id, title = `Promotion ${id}` } of running) {
    if (unexplained.size === 0) break;
    for await (const { items } of memberPages(api, id)) {
      for (const member of items) {
        const product = unexplained.get(member.id);
        const promotionMinor = member.action_price?.amount ?? 0;
        if (!product || (promotionMinor > 0 && !product.pricesMinor.includes(promotionMinor))) continue;
        promoted.set(product.target, clip(title));
        unexplained.delete(member.id);
      }
      if (unexplained.size === 0) break;
    }
  }
  return promoted;
}

export function createPriceReader(api: Api): PriceReader {
  return {
    maxItems: MAX_ITEMS,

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

// A product's price and its promotion price are one value. Joining lowers it, and a higher price removes the product.
import {
  clip,
  jsonInteger,
  lenient,
  type List,
  listOf,
  type PriceDifference,
  VendorError,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId, pagesUntilEmpty } from "./api";
import { priceItems } from "./price-list";
import { amountMinor } from "./price-wire";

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

export async function findPromoted(
  api: Api,
  differences: readonly PriceDifference[],
  now: Date,
): Promise<Map<string, string>> {
  const promoted = new Map<string, string>();
  // Writing a price that is no higher ends no promotion.
  const lowered = new Map(
    differences
      .filter(
        ({ wanted, shown }) => shown.currency === wanted.currency && shown.priceMinor < wanted.priceMinor,
      )
      .map((difference) => [difference.target, difference]),
  );
  if (lowered.size === 0) return promoted;
  const promotions = await readPromotions(api).catch((error: unknown) => {
    if (error instanceof VendorError && error.kind === "account") return undefined;
    throw error;
  });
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

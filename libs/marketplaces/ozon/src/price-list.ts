// A price goes out as decimal strings in major units, and comes back as JSON numbers.
import { type ShownPrice, withExtras } from "@shelfsync/domain";
import { lenient, listOf, type LivePrice, wireId } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, pagesUntilEmpty } from "./api";
import { rejectOfferId } from "./items";
import { MAX_ITEMS } from "./limits";

export interface WirePrice {
  readonly price: string;
  readonly old_price?: string;
  readonly min_price?: string;
  readonly currency_code: string;
}

export function toWire({ priceMinor, crossedOutMinor, currency, extras }: ShownPrice): WirePrice {
  return {
    price: String(priceMinor / 100),
    // Zero is what clears a former one.
    old_price: String((crossedOutMinor ?? 0) / 100),
    ...(extras?.minimumMinor && { min_price: String(extras.minimumMinor / 100) }),
    currency_code: currency,
  };
}

export const amountMinor = z
  .union([z.number().nonnegative(), z.string().regex(/^(\d+(\.\d+)?)?$/)])
  .nullish()
  .transform((major) => Math.round(Number(major ?? 0) * 100));

export const shownSchema = z.object({
  price: amountMinor,
  old_price: amountMinor,
  min_price: lenient(amountMinor),
  currency_code: lenient(z.string().min(1)),
});

/** Undefined for a product that has no price yet. */
export function fromWire(shown: z.infer<typeof shownSchema>): LivePrice | undefined {
  if (shown.price === 0) return undefined;
  return {
    priceMinor: shown.price,
    crossedOutMinor: shown.old_price > shown.price ? shown.old_price : null,
    // ISO 4217's "no currency", which matches no price of ours.
    currency: shown.currency_code ?? "XXX",
    mixed: false,
    ...withExtras({ minimumMinor: shown.min_price }),
  };
}

const itemSchema = z.object({
  offer_id: z.string(),
  product_id: lenient(wireId),
  price: shownSchema.nullish(),
  marketing_actions: lenient(z.object({ actions: z.array(z.object({ title: lenient(z.string().min(1)) })) })),
});
const pageSchema = z.object({ items: listOf(itemSchema), cursor: z.string().nullish() });

/** Each offer once at most. */
export async function* priceItems(
  api: Api,
  targets: readonly string[],
): AsyncGenerator<z.infer<typeof itemSchema>> {
  const wellFormed = [...new Set(targets)].filter((target) => !rejectOfferId(target));
  for (const offerIds of chunk(wellFormed, MAX_ITEMS)) {
    const unseen = new Set(offerIds);
    const body = { filter: { offer_id: offerIds, visibility: "ALL" }, limit: MAX_ITEMS };
    const pages = pagesUntilEmpty(async (cursor) => {
      const page = await api.post("/v5/product/info/prices", { ...body, cursor }, pageSchema);
      return { list: page.items, next: page.cursor };
    });
    for await (const { items } of pages) {
      yield* items.filter((item) => unseen.delete(item.offer_id));
      if (unseen.size === 0) break;
    }
  }
}

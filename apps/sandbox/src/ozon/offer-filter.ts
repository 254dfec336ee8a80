import { z } from "zod";

import { type Offer, totalOf } from "../core/offers";
import { type Position, takePage } from "../core/sorted-index";
import type { OzonAccount } from "./settings";
import { badRequest, int64, keyOf, offerWithSku } from "./wire";

export const idLists = z.object({
  offer_id: z.array(z.string()).max(1000).default([]),
  product_id: z.array(int64).max(1000).default([]),
  sku: z.array(int64).max(1000).default([]),
});

export const offerFilter = idLists.omit({ sku: true }).extend({ visibility: z.string().default("ALL") });

const onSale = (offer: Offer): boolean => !offer.archived && totalOf(offer, "quantity") > 0;
const soldOut = (offer: Offer): boolean => !offer.archived && !onSale(offer);

const VISIBILITIES: Record<string, (offer: Offer) => boolean> = {
  ALL: (offer) => !offer.archived,
  ARCHIVED: (offer) => offer.archived,
  QUARANTINE: (offer) => offer.quarantinedPriceMinor !== undefined,
  VISIBLE: onSale,
  IN_SALE: onSale,
  INVISIBLE: soldOut,
  EMPTY_STOCK: soldOut,
};

/** The offers that the lists name, in key order, or nothing if they are all empty. */
export function offersNamed(
  account: OzonAccount,
  lists: Partial<z.infer<typeof idLists>>,
): Offer[] | undefined {
  const [found, ...others] = [
    lists.offer_id?.map((id) => account.offers.bySku.get(id)),
    lists.product_id?.map((id) => account.offers.byKey(keyOf(account, id))),
    lists.sku?.map((id) => offerWithSku(account, id)),
  ].filter((list) => list?.length);
  if (others.length > 0) throw badRequest("Request validation error: give ids of one kind only");
  return found && [...new Set(found)].filter((offer) => offer !== undefined).sort((a, b) => a.key - b.key);
}

export function pageOfOffers(
  account: OzonAccount,
  filter: z.infer<typeof offerFilter>,
  after: Position | undefined,
  limit: number,
): Offer[] {
  const isVisible = VISIBILITIES[filter.visibility];
  if (!isVisible) return [];
  const { active, archived, quarantined } = account.offers;
  const index = { ARCHIVED: archived, QUARANTINE: quarantined }[filter.visibility] ?? active;
  const named = offersNamed(account, filter)?.filter((offer) => offer.key > (after?.[0] ?? 0));
  return takePage(Iterator.from(named ?? index.range({ after })).filter(isVisible), limit).items;
}

import { z } from "zod";

import type { Offer } from "../core/offers";
import type { Call } from "../core/simulator";
import { MINUTE_MS } from "../core/time";
import type { Business } from "./settings";
import {
  badRequest,
  distinct,
  type Excess,
  money,
  moscowTime,
  ok,
  type Operations,
  type Page,
  pageOf,
  pagingOf,
  parseInput,
  sku,
} from "./wire";

interface Selection {
  readonly maxIds: number;
  readonly maxLimit: number;
  readonly excess?: Excess;
  /** A list asked for by id comes whole, archive included, and takes no paging. */
  readonly wholeByIds?: true;
  readonly matches?: (offer: Offer) => boolean;
}

/** The page of offers that a read asks for. */
export function selectOffers({ offers }: Business, call: Call, selection: Selection): Page<Offer> {
  const { maxIds, maxLimit, excess = "cut", wholeByIds, matches = () => true } = selection;
  const filter = z.object({ offerIds: distinct(sku, maxIds), archived: z.boolean().optional() });
  const { offerIds, archived } = parseInput(filter, call.body);
  const { limit, after } = pagingOf(call, maxLimit, maxLimit / 2, excess);
  const named = offerIds?.flatMap((id) => offers.bySku.get(id) ?? []).sort((a, b) => a.key - b.key);
  const surviving = (items: Offer[]): Offer[] => call.surviving(items, (offer) => offer.sku);

  if (named && wholeByIds) {
    if ((call.query.limit ?? call.query.pageToken ?? archived) !== undefined)
      throw badRequest("limit, pageToken and archived cannot be used with offerIds");
    return { items: surviving(named.filter(matches)), paging: {} };
  }
  const found =
    named
      ?.values()
      .filter((offer) => offer.archived === Boolean(archived) && offer.key > (after?.[0] ?? 0)) ??
    (archived ? offers.archived : offers.active).range({ after });
  const { items, paging } = pageOf(found.filter(matches), limit, (offer) => [offer.key, 0]);
  return { items: surviving(items), paging };
}

export const catalogueOperations = (account: Business): Operations => ({
  "POST /v2/businesses/{id}/offer-mappings": {
    scope: "OFFERS_AND_CARDS_MANAGEMENT",
    quota: { amount: 100, medium: 600, perMs: MINUTE_MS },
    run(call) {
      const { items, paging } = selectOffers(account, call, { maxIds: 100, maxLimit: 100, wholeByIds: true });
      const offerMappings = items.map((offer) => ({
        offer: {
          offerId: offer.sku,
          name: offer.sku,
          barcodes: [offer.barcode],
          archived: offer.archived,
          basicPrice: { ...money(offer.priceMinor), updatedAt: moscowTime(account.now()) },
        },
      }));
      return ok({ offerMappings, paging });
    },
  },
});

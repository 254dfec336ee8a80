// The offers that a read selects, and that a write applies to.
import { z } from "zod";

import { type Call, Refusal } from "../core/call";
import type { Offer } from "../core/offers";
import { MINUTE_MS } from "../core/time";
import type { Business } from "./settings";
import {
  badRequest,
  distinct,
  type Excess,
  failure,
  money,
  moscowTime,
  type Operations,
  type Page,
  pageOf,
  pagingOf,
  parseInput,
  sku,
  success,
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

  if (named && wholeByIds) {
    if ((call.query.limit ?? call.query.pageToken ?? archived) !== undefined)
      throw badRequest("limit, pageToken and archived cannot be used with offerIds");
    return { items: call.surviving(named.filter(matches)), paging: {} };
  }
  const found =
    named
      ?.values()
      .filter((offer) => offer.archived === Boolean(archived) && offer.key > (after?.[0] ?? 0)) ??
    (archived ? offers.archived : offers.active).range({ after });
  const { items, paging } = pageOf(found.filter(matches), limit, (offer) => [offer.key, 0]);
  return { items: call.surviving(items), paging };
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
      return success({ offerMappings, paging });
    },
  },
});

export interface Objection {
  readonly code?: string;
  /** Reads on from the item's name. */
  readonly text: string;
}

interface BatchRules<Item> {
  readonly skuOf: (item: Item) => string;
  /** What may appear only once; the SKU by default. */
  readonly keyOf?: (item: Item) => string;
  readonly objection: (item: Item, offer: Offer) => Objection | undefined;
  readonly apply: (item: Item, offer: Offer) => void;
}

export const refusedWith = (code: string | undefined): Objection | undefined =>
  code === undefined ? undefined : { code, text: "cannot be updated" };

/** A write has no verdict per item. The first bad one fails the request, and only the text can tell which. */
export function applyBatch<Item>(
  account: Business,
  call: Call,
  items: Item[],
  rules: BatchRules<Item>,
): void {
  const { unknownOffers, refusalAppliesRest, culprit } = account.behaviour;
  const seen = new Set<string>();
  const judged = call.surviving(items, rules.skuOf).map((item) => {
    const sku = rules.skuOf(item);
    const key = rules.keyOf?.(item) ?? sku;
    if (seen.has(key)) throw badRequest(`Duplicate offer in request: offerId = '${sku}'`);
    seen.add(key);
    const offer = account.offers.bySku.get(sku);
    const unknown: Objection | undefined = unknownOffers === "refused" ? { text: "is not found" } : undefined;
    return { item, offer, objection: offer ? rules.objection(item, offer) : unknown };
  });

  const bad = judged.find(({ objection }) => objection);
  if (!bad || refusalAppliesRest) {
    for (const { item, offer, objection } of judged) if (offer && !objection) rules.apply(item, offer);
  }
  if (!bad?.objection) return;
  const index = items.indexOf(bad.item);
  const name = {
    "offer-id": `offerId = '${rules.skuOf(bad.item)}'`,
    "index-from-0": `Offer at index ${index}`,
    "index-from-1": `Offer at index ${index + 1}`,
    unnamed: "An offer",
  }[culprit];
  throw new Refusal(failure(400, `${name} ${bad.objection.text}`, bad.objection.code));
}

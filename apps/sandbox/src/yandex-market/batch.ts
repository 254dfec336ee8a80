import type { Offer } from "../core/offers";
import { type Call, Refusal } from "../core/simulator";
import type { Business } from "./settings";
import { badRequest, failure } from "./wire";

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

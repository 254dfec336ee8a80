// Finds the offer that an order item sold. Its offer id, its reference and its EAN can each be missing.
import { lenient, type UnclearItem, type Unreadable, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, readEach } from "./api";
import { asItemFault } from "./faults";
import { isFulfilledByBol, listOffers } from "./offers";
import type { Item } from "./order";

export type Candidates = UnclearItem["offerIds"];
type Clues = Pick<Item, "offerId" | "reference" | "ean">;

const NO_OFFER = "unknown-offer";
const BY_EAN = "ean:";

/** An id that no listing has, so that the line is parked for a person. */
export const parkedId = ({ ean }: Clues): string => (ean === undefined ? NO_OFFER : BY_EAN + ean);
export const isParkedId = (offerId: string): boolean => offerId === NO_OFFER || offerId.startsWith(BY_EAN);

export function allOf(candidates: readonly Candidates[]): Candidates {
  return candidates.includes("any") ? "any" : [...new Set(candidates.flat())];
}

/** The offers that the item may have sold. Undefined if bol cannot be asked now. */
export async function candidatesOf(
  api: Api,
  { offerId, reference, ean }: Clues,
): Promise<Candidates | undefined> {
  if (offerId !== undefined) return [offerId];
  if (ean === undefined) return "any";
  const found = await listOffers(api, { eans: [ean] }).catch(asItemFault);
  if (found instanceof VendorError || found.unreadable.length > 0) return undefined;
  const own = found.items.filter((offer) => (offer.ean ?? ean) === ean && !isFulfilledByBol(offer));
  const named = own.filter((offer) => reference !== undefined && offer.reference === reference);
  const candidates = named.length > 0 ? named : own;
  // An offer that shows no EAN may have come from a search that bol ignored.
  return candidates.some((offer) => offer.ean === undefined)
    ? undefined
    : candidates.map((each) => each.offerId);
}

const text = lenient(z.string().min(1));
const cluesSchema = z
  .object({
    ean: text,
    offer: lenient(z.object({ offerId: text })),
    product: lenient(z.object({ ean: text })),
  })
  .transform(({ ean, offer, product }): Clues => ({ offerId: offer?.offerId, ean: ean ?? product?.ean }))
  .catch({ ean: undefined });
const orderCluesSchema = z.object({ orderItems: z.array(z.unknown()).min(1) });

/** For an order, or an item of one, that cannot be read. */
export async function salvageCandidates(api: Api, { raw }: Unreadable): Promise<Candidates> {
  const items = orderCluesSchema.safeParse(raw).data?.orderItems ?? [raw];
  return allOf(
    await readEach(items, async (item) => (await candidatesOf(api, cluesSchema.parse(item))) ?? "any"),
  );
}

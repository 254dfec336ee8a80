// The catalogue: cards, and the bin.
import { isNumericId, jsonInteger, lenient, listOf, type Offer, orEmpty, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, sizeOf, stuckCursor } from "./api";

const CARDS_PER_PAGE = 100;
/** Wildberries takes no stock or price for half an hour after a card is created or edited. */
export const CARD_LOCK_OVERDUE_MS = 35 * 60_000;

export const cardSchema = z.object({
  nmID: wireId,
  vendorCode: z.string(),
  title: lenient(z.string()),
  characteristics: lenient(z.array(z.object({ name: lenient(z.string()), value: z.unknown().optional() }))),
  sizes: listOf(
    z.object({ chrtID: wireId, techSize: lenient(z.string().min(1)), skus: lenient(z.array(z.string())) }),
  ),
});

const pageSchema = z.object({
  cards: listOf(cardSchema),
  cursor: orEmpty(
    z.object({
      total: lenient(z.int()),
      nmID: lenient(wireId.refine(isNumericId)),
      updatedAt: lenient(z.string()),
      trashedAt: lenient(z.string()),
    }),
  ),
});

const LISTS = {
  // The default filter has left out cards by whether they have photos.
  list: { timeField: "updatedAt", filter: { withPhoto: -1 } },
  trash: { timeField: "trashedAt", filter: undefined },
} as const;

type Card = z.infer<typeof cardSchema>;

/** The seller types it, as a number or as words such as "3 шт.". */
function packSizeOf({ characteristics }: Card): number | undefined {
  const value = characteristics?.find(({ name }) => name === "Количество предметов в упаковке")?.value;
  const [, count] = /^([1-9]\d{0,3})\s*(шт\.?)?$/.exec([value].flat().join()) ?? [];
  return count === undefined ? undefined : Number(count);
}

/** A card has one vendorCode for all its sizes, so with several sizes each adds its own name. */
export function offersOf(card: Card): Offer[] {
  const namesakes = Map.groupBy(card.sizes.items, (size) => size.techSize);
  return card.sizes.items.map(({ chrtID, techSize, skus }) => {
    const size = techSize !== undefined && namesakes.get(techSize)?.length === 1 ? techSize : chrtID;
    return {
      offerId: chrtID,
      sellerSku: sizeOf(card.sizes) === 1 ? card.vendorCode : `${card.vendorCode}/${size}`,
      priceTarget: card.nmID,
      title: card.title,
      barcodes: skus,
      packSize: packSizeOf(card),
    };
  });
}

/** The offers of each page, which may be none. */
export async function* offerPages(api: Api, list: keyof typeof LISTS): AsyncGenerator<Offer[], void> {
  const { timeField, filter } = LISTS[list];
  const path = `/content/v2/get/cards/${list}`;
  for (let after: { time: string; nmID: string } | undefined; ;) {
    const position = after && { [timeField]: after.time, nmID: jsonInteger(after.nmID) };
    const settings = { sort: { ascending: true }, filter, cursor: { limit: CARDS_PER_PAGE, ...position } };
    const { cards, cursor } = await api.read(
      { group: "content", method: "POST", path, body: { settings } },
      pageSchema,
    );
    yield cards.items.flatMap(offersOf);
    if (sizeOf(cards) === 0 || (cursor.total ?? sizeOf(cards)) < CARDS_PER_PAGE) return;
    const { [timeField]: time, nmID } = cursor;
    if (!time || !nmID || (time === after?.time && nmID === after.nmID)) throw stuckCursor("cards");
    after = { time, nmID };
  }
}

// The seller, its warehouses and its cards, with those in the bin.
import {
  type AccountDirectory,
  accountError,
  allPages,
  isNumericId,
  jsonInteger,
  lenient,
  listOf,
  type Location,
  type Offer,
  orEmpty,
  sizeOf,
  wireId,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, noNextPage } from "./api";
import { MAX_ITEMS } from "./limits";
import { amountsOf, unlessGone } from "./stock";

// The catalogue: cards, and the bin.

const CARDS_PER_PAGE = 100;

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
    const { cards, cursor } = await api.post(path, { settings }, pageSchema);
    yield cards.items.flatMap(offersOf);
    if (sizeOf(cards) === 0 || (cursor.total ?? sizeOf(cards)) < CARDS_PER_PAGE) return;
    const { [timeField]: time, nmID } = cursor;
    if (!time || !nmID || (time === after?.time && nmID === after.nmID)) throw noNextPage("cards");
    after = { time, nmID };
  }
}

const FBS = 1;
/** DBS, and its express kind. */
const DBS = [2, 6];

export const isDbsWarehouse = ({ deliveryType }: { deliveryType: number }): boolean =>
  DBS.includes(deliveryType);

/** Orders of the other delivery types come through other methods, so their sales would go unseen. */
export const hasOrderFeed = (warehouse: { deliveryType: number }): boolean =>
  warehouse.deliveryType === FBS || isDbsWarehouse(warehouse);

const warehouseSchema = z.object({
  id: wireId.refine(isNumericId),
  name: lenient(z.string()),
  deliveryType: z.int(),
  isDeleting: lenient(z.boolean()),
});
const warehousesSchema = listOf(warehouseSchema);

export async function warehouses(api: Api): Promise<z.infer<typeof warehouseSchema>[]> {
  return (await api.get("/api/v3/warehouses", warehousesSchema)).items.filter(
    ({ isDeleting }) => !isDeleting,
  );
}

export function createDirectory(api: Api): AccountDirectory {
  async function locations(): Promise<Location[]> {
    return (await warehouses(api)).filter(hasOrderFeed).map(({ id, name }) => ({ id, name: name ?? id }));
  }

  /** A card in the bin sells while it has stock. One that has none is left out, or linking would put it on sale. */
  async function binnedOnSale(): Promise<Offer[]> {
    const binned = (await allPages(offerPages(api, "trash"))).flat();
    if (binned.length === 0) return [];
    const stocked = new Set<string>();
    for (const { id } of await locations()) {
      for (const chrtIds of chunk(binned.map((offer) => offer.offerId).filter(isNumericId), MAX_ITEMS)) {
        const amounts = await amountsOf(api, id, chrtIds).catch(unlessGone);
        for (const [chrtId, amount] of amounts ?? []) if (amount !== 0) stocked.add(chrtId);
      }
    }
    return binned.filter((offer) => stocked.has(offer.offerId));
  }

  return {
    locations,

    async identify(now) {
      const { sellerId, expiresAt } = api.token;
      if (expiresAt <= now)
        throw accountError("token-expired", `The Wildberries token expired on ${expiresAt.toISOString()}`);
      // Proves the signature. /ping may not be automated, and a base token gets one seller-info call a day.
      await warehouses(api);
      return { sellerId, credentialsExpireAt: expiresAt };
    },

    async *offers() {
      for await (const offers of offerPages(api, "list")) if (offers.length > 0) yield offers;
      yield* chunk(await binnedOnSale(), 1000);
    },
  };
}

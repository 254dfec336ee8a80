// Reading stock back, and writing it.
import {
  byTarget,
  clip,
  isQuantity,
  lenient,
  listOf,
  type LiveStock,
  type Send,
  type StockReader,
  type StockWrite,
  type StockWriter,
  VendorError,
  type Verdict,
  writeEach,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, readEach } from "./api";
import { asItemFault, isForbidden } from "./faults";
import { LIMITS } from "./limits";
import {
  BAD_QUANTITY,
  createPatchOffer,
  FULFILLED_BY_BOL,
  MALFORMED_ID,
  MAX_QUANTITY,
  netStock,
  OFFER_WRITER,
} from "./offer-patch";
import { isFulfilledByBol, isOfferId, type LiveOffer, OFFERS_PATH, readOffers, sellable } from "./offers";

const reasonSchema = z.object({ code: z.string(), description: lenient(z.string()) });
const reasonsSchema = z.object({ countries: listOf(z.object({ reasons: listOf(reasonSchema) })) });

const NO_STOCK = "4003-3";

const isOffSale = ({ countryAvailabilities: countries = [] }: LiveOffer): boolean =>
  countries.length > 0 && countries.every(({ forSale }) => forSale === false);

const UNEXPLAINED = { code: "not-for-sale", message: "bol keeps the offer off sale, and did not say why" };

export async function getReasons(api: Api, offerId: string): Promise<z.infer<typeof reasonSchema>[]> {
  const request = { path: `${OFFERS_PATH}/${offerId}/not-for-sale-reasons`, limit: LIMITS.offer };
  return (await api.read(request, reasonsSchema)).countries.items.flatMap((country) => country.reasons.items);
}

async function whyOffSale(api: Api, offerId: string): Promise<LiveStock["offSale"]> {
  // The figures matter more than the explanation.
  const given = await getReasons(api, offerId).catch((error: unknown) =>
    isForbidden(error) ? error : asItemFault(error),
  );
  if (given instanceof VendorError || given.length === 0) return UNEXPLAINED;
  // A lack of stock, in an offer that has some, only shows that bol's checks run after a write.
  const reasons = given.filter(({ code }) => code !== NO_STOCK);
  const words = new Set(reasons.map(({ code, description }) => description ?? code));
  return reasons[0] && { code: clip(reasons[0].code), message: clip([...words].join("; ")) };
}

export function createStockReader(api: Api): StockReader {
  async function liveStock(offer: LiveOffer): Promise<LiveStock | undefined> {
    const { stock } = offer;
    if (isFulfilledByBol(offer)) return undefined;
    if (!stock) return { quantity: null };
    const quantity = sellable(stock);
    const offSale = quantity > 0 && isOffSale(offer) ? await whyOffSale(api, offer.offerId) : undefined;
    return {
      quantity,
      setTo: stock.amount,
      ...(stock.managedByRetailer === false && {
        wrongSetting: "managedByRetailer is false, so bol subtracts open orders a second time",
      }),
      ...(offSale && { offSale }),
    };
  }

  return {
    async read(targets) {
      const offerIds = targets.map(({ offerId }) => offerId);
      const offers = [...(await readOffers(api, offerIds)).values()];
      const stocks = new Map(
        await readEach(offers, async (offer) => [offer.offerId, await liveStock(offer)] as const),
      );
      return byTarget(targets, ({ offerId }) => stocks.get(offerId));
    },
  };
}

export function createStockWriter(api: Api): StockWriter {
  const patchOffer = createPatchOffer(api);

  async function writeOne(
    { offerId, quantity }: StockWrite,
    reading: Promise<ReadonlyMap<string, LiveOffer>>,
    send: Send,
  ): Promise<Verdict> {
    if (!isOfferId(offerId)) return MALFORMED_ID;
    if (!isQuantity(quantity)) return BAD_QUANTITY;
    const stock = netStock(quantity);
    const live = quantity === 0 ? undefined : (await reading).get(offerId);
    if (live && isFulfilledByBol(live)) return FULFILLED_BY_BOL;

    // bol may take an unchanged amount for no update, and go on subtracting orders that ours is already net of.
    // No comparison of amounts would ever show that, so step through a lower figure.
    if (live?.stock?.amount === stock.amount && sellable(live.stock) < stock.amount) {
      const verdict = await patchOffer(offerId, { stock: netStock(stock.amount - 1) }, send);
      if (verdict.status !== "confirmed") return verdict;
    }
    return patchOffer(offerId, { stock }, send);
  }

  return {
    ...OFFER_WRITER,
    maxQuantity: MAX_QUANTITY,
    async write(batch, send) {
      const offerIds = batch.filter(({ quantity }) => quantity > 0).map(({ offerId }) => offerId);
      // The read only guards against offering too few, so its failure must not hold a fall back.
      const reading = readOffers(api, offerIds).catch(() => new Map<string, LiveOffer>());
      return writeEach(batch, (write) => writeOne(write, reading, send));
    },
  };
}

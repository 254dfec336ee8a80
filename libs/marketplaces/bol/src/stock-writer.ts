import { type Send, type StockWrite, type StockWriter, type Verdict, writeEach } from "@shelfsync/ports";

import type { Api } from "./api";
import {
  BAD_QUANTITY,
  createPatchOffer,
  FULFILLED_BY_BOL,
  isQuantity,
  MALFORMED_ID,
  MAX_QUANTITY,
  netStock,
  OFFER_WRITER,
} from "./offer-patch";
import { isFulfilledByBol, isOfferId, type LiveOffer, readOffers, sellable } from "./offers";

export function createStockWriter(api: Api): StockWriter {
  const patchOffer = createPatchOffer(api);

  async function writeOne(
    { offerId, quantity }: StockWrite,
    looking: Promise<ReadonlyMap<string, LiveOffer>>,
    send: Send,
  ): Promise<Verdict> {
    if (!isOfferId(offerId)) return MALFORMED_ID;
    if (!isQuantity(quantity)) return BAD_QUANTITY;
    const stock = netStock(quantity);
    const live = quantity === 0 ? undefined : (await looking).get(offerId);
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
      // The look only guards against offering too few, so its failure must not hold a fall back.
      const looking = readOffers(api, offerIds).catch(() => new Map<string, LiveOffer>());
      return writeEach(batch, (write) => writeOne(write, looking, send));
    },
  };
}

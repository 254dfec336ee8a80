import {
  lenient,
  type NewOffer,
  type Offer,
  parseReply,
  type Publisher,
  VendorError,
  type VendorRequest,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { asNotSent, isRefusal } from "./faults";
import { LIMITS } from "./limits";
import { conditionOf, creationOf, eanToPublish, refusal } from "./new-offer";
import { isFulfilledByBol, isOfferId, listOffers, type LiveOffer, OFFERS_PATH, toOffer } from "./offers";

const createdSchema = z.object({ offerId: lenient(z.string().refine(isOfferId)) });

export function createPublisher(api: Api): Publisher {
  const search = async (filter: VendorRequest["query"]): Promise<LiveOffer[]> =>
    (await listOffers(api, filter).catch(asNotSent)).items;

  /** bol has no idempotency key, so this look is what makes publishing safe to repeat. */
  async function existing({ sku, content }: NewOffer): Promise<Offer | undefined> {
    const ean = eanToPublish(content);
    const { category, state } = conditionOf(content.terms);
    const offers = (await search({ eans: [ean] })).filter((offer) => offer.ean === ean);
    const own = offers.find((offer) => toOffer(offer).sellerSku === sku && !isFulfilledByBol(offer));
    if (own) return toOffer(own);

    const rival = offers.find(
      ({ condition }) => condition?.category === category && condition.state === state,
    );
    if (rival) {
      const whose = isFulfilledByBol(rival) ? "bol fulfils" : `goes by ${toOffer(rival).sellerSku}`;
      throw refusal("ean-taken", `EAN ${ean} already has the offer ${rival.offerId}, which ${whose}`);
    }
    const namesakes = await search({ reference: sku });
    const namesake = namesakes.find((offer) => offer.reference === sku && !isFulfilledByBol(offer));
    if (namesake && namesake.ean !== ean)
      throw refusal("ean-mismatch", `${sku} already has the offer ${namesake.offerId}, for another EAN`);
    return namesake && toOffer(namesake);
  }

  return {
    async publish(offer, send) {
      const found = await existing(offer);
      if (found) return found;
      const request = {
        method: "POST",
        path: OFFERS_PATH,
        body: creationOf(offer),
        limit: LIMITS.offer,
      } as const;
      try {
        const { offerId } = parseReply(createdSchema, await api.write(request, send));
        if (offerId !== undefined) return { offerId, sellerSku: offer.sku, priceTarget: offerId };
        if (api.isDemo) throw refusal("demo", "bol's demo environment creates no offers");
        // The id is optional in bol's reply. The next look finds it.
        return "pending";
      } catch (error) {
        if (!isRefusal(error, 409)) throw error;
        // An earlier attempt may have landed since the look, and the list may not show it yet.
        const late = await existing(offer);
        if (late) return late;
        throw new VendorError("unknown", error.code, error.message);
      }
    },
  };
}

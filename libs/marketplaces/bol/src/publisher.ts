// Creates an offer, unless there is one. It throws `refused` for whatever a person must put right first.
import {
  asNotSent,
  type Content,
  isRefusal,
  lenient,
  type NewOffer,
  type Offer,
  parseReply,
  type Publisher,
  refuse,
  refusedError,
  unknownError,
  type VendorRequest,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { eanOf, oneLine } from "./content-fields";
import { LIMITS } from "./limits";
import { netStock } from "./offer-patch";
import {
  isFulfilledByBol,
  isOfferId,
  listOffers,
  type LiveOffer,
  OFFERS_PATH,
  toEuros,
  toOffer,
} from "./offers";
import { priceProblem } from "./price-rules";

const MAX_REFERENCE_LENGTH = 100;
const MAX_TITLE_LENGTH = 500;
/** Refurbished offers are not supported. */
const SECONDHAND_STATES = ["AS_NEW", "GOOD", "REASONABLE", "MODERATE"];
const COUNTRIES = ["NL", "BE"];
const OWN_SCHEDULES = ["MY_DELIVERY_PROMISE", "SHIPPING_VIA_BOL"];

function eanToPublish({ barcode }: Content): string {
  const ean = eanOf(barcode ?? "");
  if (ean === undefined)
    throw refusedError("invalid-barcode", "A bol offer needs the product's EAN as its barcode");
  return ean;
}

function conditionOf({ condition = "NEW" }: Content["terms"]): { category: string; state?: string } {
  if (condition === "NEW") return { category: "NEW" };
  if (SECONDHAND_STATES.includes(condition)) return { category: "SECONDHAND", state: condition };
  throw refusedError("invalid-terms", `The term condition is NEW or one of ${SECONDHAND_STATES.join(", ")}`);
}

/** There is no default, as a delivery promise binds the seller. */
function fulfilmentOf({ schedule, profileId, deliveryDays, orderBy }: Content["terms"]): object {
  if (schedule !== undefined && schedule !== "BOL_DELIVERY_PROMISE") {
    if (OWN_SCHEDULES.includes(schedule)) return { method: "FBR", schedule, profileId };
    throw refusedError("invalid-terms", `bol has no schedule ${schedule}`);
  }
  const [, least, most] = /^(\d{1,2})-(\d{1,2})$/.exec(deliveryDays ?? "") ?? [];
  if (least === undefined || Number(least) > Number(most))
    throw refusedError(
      "invalid-terms",
      "A bol offer needs the term deliveryDays, such as 1-2, or a schedule",
    );
  if (orderBy !== undefined && !/^([01]\d|2[0-3]):[0-5]\d$/.test(orderBy))
    throw refusedError("invalid-terms", "The term orderBy is a time such as 14:00");
  const deliveryPromise = {
    minimumDaysToCustomer: Number(least),
    maximumDaysToCustomer: Number(most),
    ultimateOrderTime: orderBy,
  };
  return { method: "FBR", schedule: "BOL_DELIVERY_PROMISE", deliveryPromise };
}

function countriesOf({ countries }: Content["terms"]): object[] | undefined {
  const codes = countries?.split(",").map((code) => code.trim());
  if (codes?.some((code) => !COUNTRIES.includes(code)))
    throw refusedError("invalid-terms", "The term countries is NL, BE or NL,BE");
  return codes && [...new Set(codes)].map((countryCode) => ({ countryCode }));
}

function creationOf({ sku, content, price }: NewOffer): object {
  const { economicOperatorId } = content.terms;
  const title = oneLine(content.title);
  refuse(priceProblem(price));
  if (sku.length > MAX_REFERENCE_LENGTH)
    throw refusedError("invalid-sku", `A bol reference has at most ${MAX_REFERENCE_LENGTH} characters`);
  if (!economicOperatorId)
    throw refusedError("invalid-terms", "A bol offer needs the term economicOperatorId, or it stays offline");
  return {
    ean: eanToPublish(content),
    reference: sku,
    economicOperatorId,
    // Only a label for the portal. The title proper goes with the content.
    unknownProductTitle: title !== "" && title.length <= MAX_TITLE_LENGTH ? title : undefined,
    condition: conditionOf(content.terms),
    pricing: { bundlePrices: [{ quantity: 1, unitPrice: toEuros(price.priceMinor) }] },
    countryAvailabilities: countriesOf(content.terms),
    fulfilment: fulfilmentOf(content.terms),
    stock: netStock(0),
  };
}

const createdSchema = z.object({ offerId: lenient(z.string().refine(isOfferId)) });

export function createPublisher(api: Api): Publisher {
  const search = async (filter: VendorRequest["query"]): Promise<LiveOffer[]> =>
    (await listOffers(api, filter).catch(asNotSent)).items;

  /** bol has no idempotency key, so this search is what makes publishing safe to repeat. */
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
      throw refusedError("ean-taken", `EAN ${ean} already has the offer ${rival.offerId}, which ${whose}`);
    }
    const namesakes = await search({ reference: sku });
    const namesake = namesakes.find((offer) => offer.reference === sku && !isFulfilledByBol(offer));
    if (namesake && namesake.ean !== ean)
      throw refusedError("ean-mismatch", `${sku} already has the offer ${namesake.offerId}, for another EAN`);
    return namesake && toOffer(namesake);
  }

  return {
    async publish(offer, send) {
      const found = await existing(offer);
      if (found) return found;
      const body = creationOf(offer);
      try {
        const reply = await api.write({ method: "POST", path: OFFERS_PATH, body, limit: LIMITS.offer }, send);
        const { offerId } = parseReply(createdSchema, reply);
        if (offerId !== undefined) return { offerId, sellerSku: offer.sku, priceTarget: offerId };
        if (api.isDemo) throw refusedError("demo", "bol's demo environment creates no offers");
        // The id is optional in bol's reply. The next search finds it.
        return "pending";
      } catch (error) {
        if (!isRefusal(error, 409)) throw error;
        // An earlier attempt may have landed since the search, and the list may not show it yet.
        const late = await existing(offer);
        if (late) return late;
        throw unknownError(error.code, error.message);
      }
    },
  };
}

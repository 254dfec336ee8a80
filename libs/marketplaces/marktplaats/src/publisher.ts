import {
  type Fields,
  isRefusal,
  type NewOffer,
  type Offer,
  type Publisher,
  refuse,
  refusedError,
  type Send,
  unknownError,
} from "@shelfsync/ports";

import { type AdBody, BLANK_AD, type NamedAd, namedAdSchema, readable, requestBodyOf } from "./ad";
import { AdFinder } from "./ad-finder";
import { type Api, beforeWriting } from "./api";
import { categoryProblem } from "./categories";
import { readUser } from "./directory";
import { rowOf } from "./feed-row";
import { newAdProblem, withFields } from "./fields";
import { isAddressable, markedVendorId, offerAt, skuOf, vendorIdOf } from "./offer-id";
import { priceProblem, withPrice } from "./prices";
import { renderContent } from "./render-content";
import { isDeleted } from "./status";

const DUPLICATE_VENDOR_ID = "2025";

interface Slot {
  readonly vendorId: string;
  readonly ad?: NamedAd;
}

/** The ad that this SKU has, or else the vendor id that it would get. */
async function slotOf(finder: AdFinder<NamedAd>, sku: string): Promise<Slot> {
  let vendorId = vendorIdOf(sku);
  // Another tool will have used the bare SKU, and may have done so for one that differs only in case.
  if (isAddressable(sku) && skuOf(sku) === sku) {
    const ad = readable(await finder.one({ vendorId: sku }));
    if (ad?.vendorId === sku || (!ad && vendorId === sku)) return { vendorId: sku, ad };
    vendorId = markedVendorId(sku);
  }
  return { vendorId, ad: readable(await finder.one({ vendorId })) };
}

function offerOf(sku: string, { vendorId, ad }: Slot): Offer {
  if (ad?.status && isDeleted(ad.status))
    throw refusedError(
      ad.status,
      `The ad with the vendor id ${vendorId} was deleted, and its id cannot be used again`,
    );
  return { ...offerAt({ vendorId }), sellerSku: sku };
}

async function checkedFields(api: Api, { content, price }: NewOffer): Promise<Fields> {
  const rendered = renderContent(content);
  if ("problem" in rendered) throw refusedError(rendered.problem.code, rendered.problem.message);
  const { fields } = rendered;
  refuse(newAdProblem(fields, api.via));
  if (api.via === "feed") rowOf(withFields(BLANK_AD, fields));
  refuse(priceProblem(price) ?? (await categoryProblem(api, fields.category ?? "", fields)));
  return fields;
}

async function newAd(api: Api, vendorId: string, fields: Fields): Promise<AdBody> {
  const sellerName = fields.sellerName ?? (await readUser(api)).sellerName;
  if (sellerName === undefined) throw refusedError("missing-field", "A new ad needs these too: sellerName");
  return withFields({ ...BLANK_AD, vendorId, sellerName }, fields);
}

export function createPublisher(api: Api): Publisher {
  async function publish(offer: NewOffer, send: Send): Promise<Offer> {
    const finder = new AdFinder(api, namedAdSchema);
    const slot = await beforeWriting(slotOf(finder, offer.sku));
    if (slot.ad) return offerOf(offer.sku, slot);
    const fields = await beforeWriting(checkedFields(api, offer));
    // The first import that has its row creates the ad.
    if (api.via === "feed") return offerOf(offer.sku, slot);

    const body = requestBodyOf(
      withPrice(await beforeWriting(newAd(api, slot.vendorId, fields)), offer.price),
    );
    try {
      await api.request({ method: "POST", path: "/ad", media: "ad-v5", body }, send);
    } catch (error) {
      if (!isRefusal(error) || error.code !== DUPLICATE_VENDOR_ID) throw error;
    }
    // The reply has no body, and a duplicate may be another tool's ad for a SKU in another case.
    const ad = readable(await finder.one({ vendorId: slot.vendorId }));
    if (ad?.vendorId === slot.vendorId) return offerOf(offer.sku, { ...slot, ad });
    throw unknownError("not-created", `Marktplaats does not show an ad ${slot.vendorId} yet`);
  }

  return { publish };
}

// An offer id is the vendor id, which both the API and a feed know, and which exists before the ad does.
// An ad without one is `ad:` and its number. A vendor id that looks like that gets `vendor:` in front.
import { isNumericId, type Offer } from "@shelfsync/ports";

import type { NamedAd } from "./ad";
import { isVendorId, skuOf } from "./vendor-id";

export type Address = { readonly vendorId: string } | { readonly adId: string };

export function offerAt(address: Address): Offer {
  if ("adId" in address) {
    const offerId = `ad:${address.adId}`;
    return { offerId, sellerSku: offerId, priceTarget: offerId };
  }
  const { vendorId } = address;
  const offerId = /^(ad|vendor):/.test(vendorId) ? `vendor:${vendorId}` : vendorId;
  return { offerId, sellerSku: skuOf(vendorId), priceTarget: offerId };
}

/** A URL cannot name "." or "..", so such an ad goes by its number. */
export const isAddressable = (vendorId: string): boolean => isVendorId(vendorId) && !/^\.\.?$/.test(vendorId);

export const offerOf = ({ id, vendorId = "" }: Pick<NamedAd, "id" | "vendorId">): Offer =>
  offerAt(isAddressable(vendorId) ? { vendorId } : { adId: id });

export function addressOf(offerId: string): Address | undefined {
  if (offerId.startsWith("ad:"))
    return isNumericId(offerId.slice(3)) ? { adId: offerId.slice(3) } : undefined;
  const vendorId = offerId.replace(/^vendor:/, "");
  return isAddressable(vendorId) ? { vendorId } : undefined;
}

// Marktplaats ignores case in a vendor id, and takes 64 Latin-1 characters. A SKU that could collide or
// would not fit gets a marked id: its text with `=XXXX` escapes, then `~` and which letters are lower case.
import { createHash } from "node:crypto";

import { isNumericId, type Offer } from "@shelfsync/ports";

import type { NamedAd } from "./ad";

const MAX_LENGTH = 64;
const HASH_DIGITS = 24;

export const isVendorId = (text: string): boolean => /^[ -~\u00a0-\u00ff]{1,64}$/.test(text);

export const folded = (vendorId: string): string => vendorId.toLowerCase();

/** Differs, even ignoring case, from the plain or marked id of every other SKU. */
export function markedVendorId(sku: string): string {
  const text = sku.replace(/[^\w.-]/g, (unit) => `=${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const lowerBits = (sku.match(/[a-zA-Z]/g) ?? []).map((letter) => Number(letter >= "a")).reverse();
  const marked = `${text}~${BigInt(`0b0${lowerBits.join("")}`).toString(16)}`;
  if (marked.length <= MAX_LENGTH) return marked;
  const hash = createHash("sha256").update(sku, "utf16le").digest("hex").slice(0, HASH_DIGITS);
  return `${text.slice(0, MAX_LENGTH - HASH_DIGITS - 2)}~~${hash}`;
}

export const vendorIdOf = (sku: string): string =>
  /^[A-Z\d][A-Z\d_.-]{0,63}$/.test(sku) ? sku : markedVendorId(sku);

/** The SKU behind a marked id. Any other id, and one that ends in a hash, stands for itself. */
export function skuOf(vendorId: string): string {
  const [, text, mask] = /^([\w.=-]+)~([\da-f]+)$/i.exec(vendorId) ?? [];
  if (text === undefined || mask === undefined) return vendorId;
  const lowerBits = BigInt(`0x${mask}`);
  let letters = 0n;
  const sku = text.replace(/=([\da-f]{4})|[a-z]/gi, (letter, hex: string | undefined) => {
    if (hex !== undefined) return String.fromCharCode(parseInt(hex, 16));
    return (lowerBits >> letters++) & 1n ? letter.toLowerCase() : letter.toUpperCase();
  });
  return folded(markedVendorId(sku)) === folded(vendorId) ? sku : vendorId;
}

// An offer id is the vendor id, which both the API and a feed know, and which exists before the ad does.
// An ad without one is `ad:` and its number. A vendor id that looks like that gets `vendor:` in front.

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

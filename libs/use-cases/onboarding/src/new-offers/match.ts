// Which new offers are linked with nobody looking. Pure, and stricter than a pull.

import type { ProductFacts } from "@shelfsync/catalog";

import { differingPackSize, doubt, matchOffers, type Doubt, type Link, type OfferFacts } from "../pull/match";

export interface NewOfferFacts extends OfferFacts {
  /** It had a listing once. */
  readonly wasUnlinked: boolean;
  /** Another of the account's offers has its SKU, is linked to it, or is being published under it. Newer than the products' facts. */
  readonly hasNamesake: boolean;
}

export function matchUnattended(
  offers: readonly NewOfferFacts[],
  products: readonly ProductFacts[],
): (Link | Doubt)[] {
  const bySku = new Map(products.map((product) => [product.sku, product]));
  const matches = matchOffers(offers, products);
  const claims = Map.groupBy(matches, (match) => ("sku" in match ? match.sku : undefined));
  return offers.flatMap((offer, index) => {
    const match = matches[index];
    if (offer.wasUnlinked) return doubt(offer, "unlinked");
    const product = match && "sku" in match ? bySku.get(match.sku) : undefined;
    if (!product) return match ?? [];
    if (product.sku !== offer.sellerSku)
      return doubt(offer, product.formerSkus.includes(offer.sellerSku) ? "similar-sku" : "barcode-only", [
        product,
      ]);
    if (product.listed || offer.hasNamesake || claims.get(product.sku)?.length !== 1)
      return doubt(offer, "product-taken", [product]);
    if (differingPackSize(offer, product) !== undefined) return doubt(offer, "pack-size", [product]);
    return { offerId: offer.offerId, sku: product.sku };
  });
}

// Which product an offer sells. Pure. A wrong link sells goods that are not there, so any doubt goes to a person.

import type { ProductFacts } from "@shelfsync/catalog";
import { union, uniq } from "es-toolkit";

import { barcodeKey, isGtin, packSizeIn } from "./identifiers";

/** Public codes. apps/console/src/onboarding/triage.tsx says what each means. */
export const TRIAGE_REASONS = [
  "unmatched",
  "similar-sku",
  "sku-and-barcode-disagree",
  "several-products",
  "pack-size",
  "invalid-barcode",
  "product-taken",
  "unusable-id",
  "unlinked",
  "barcode-only",
  // Why no product could be created from it.
  "sku-taken",
  "other-currency",
  "no-exchange-rate",
  "mixed-prices",
] as const;
export type TriageReason = (typeof TRIAGE_REASONS)[number];

const MAX_CANDIDATES = 10;

export interface OfferFacts {
  readonly offerId: string;
  readonly sellerSku: string;
  readonly title: string;
  readonly barcodes: readonly string[];
  readonly packSize: number | null;
}

export interface Link {
  readonly offerId: string;
  readonly sku: string;
}

export interface Doubt {
  readonly offerId: string;
  readonly reason: TriageReason;
  readonly candidates: readonly { sku: string; title: string }[];
}

type Match = (Link & { readonly by: "sku" | "barcode" }) | Doubt;

const isCode = (text: string): boolean =>
  text.length <= 200 && text === text.trim() && /^\P{Cc}+$/u.test(text);
const looseSku = (sku: string): string => sku.toLowerCase().replaceAll(/[\s_./-]/g, "");

/** A multipack without a barcode of its own is sold under its part's. */
const barcodeOf = ({ barcode, part }: ProductFacts): string => barcodeKey(barcode ?? part?.barcode ?? "");

function sizeOf({ title, part }: Pick<ProductFacts, "title" | "part">): number | "unclear" {
  const size = packSizeIn(part?.title ?? title) ?? 1;
  return size === "unclear" ? size : size * (part?.quantity ?? 1);
}

/** The size of an offer that says it is a multipack, unless the product says the same of itself. */
export function differingPackSize(
  offer: Pick<OfferFacts, "sellerSku" | "title" | "packSize">,
  product: Pick<ProductFacts, "title" | "part">,
): number | "unclear" | undefined {
  const sizes = [offer.packSize ?? 1, packSizeIn(`${offer.title} | ${offer.sellerSku}`) ?? 1];
  return sizes.find((size) => size !== 1 && size !== sizeOf(product));
}

export function doubt(
  { offerId }: OfferFacts,
  reason: TriageReason,
  products: readonly ProductFacts[] = [],
): Doubt {
  const sorted = products.toSorted((a, b) => (a.sku < b.sku ? -1 : 1));
  const candidates = sorted.slice(0, MAX_CANDIDATES).map(({ sku, title }) => ({ sku, title }));
  return { offerId, reason, candidates };
}

/** One match for each of an account's unlinked offers, whatever their order. */
export function matchOffers(offers: readonly OfferFacts[], products: readonly ProductFacts[]): Match[] {
  const bySku = new Map(
    products.flatMap((product) => [product.sku, ...product.formerSkus].map((sku) => [sku, product] as const)),
  );
  const byLooseSku = Map.groupBy(products, ({ sku }) => looseSku(sku));
  const byBarcode = Map.groupBy(products, barcodeOf);
  byBarcode.delete("");

  function matchOne(offer: OfferFacts): Match {
    if (!isCode(offer.offerId)) return doubt(offer, "unusable-id");
    const candidates = uniq(offer.barcodes.map(barcodeKey)).flatMap((key) => byBarcode.get(key) ?? []);
    const named = bySku.get(offer.sellerSku);
    if (named) return matchBySku(offer, named, candidates);
    const similar = byLooseSku.get(looseSku(offer.sellerSku)) ?? [];
    if (candidates.length === 0)
      return doubt(offer, similar.length > 0 ? "similar-sku" : "unmatched", similar);
    const match = matchByBarcode(offer, candidates);
    const isDisputed = "sku" in match && similar.length > 0 && !similar.some(({ sku }) => sku === match.sku);
    return isDisputed ? doubt(offer, "sku-and-barcode-disagree", union(similar, candidates)) : match;
  }

  // Two offers under one barcode are seldom the same goods: one is used, or is a multipack that does not say so.
  const matched = offers.map((offer) => ({ offer, match: matchOne(offer) }));
  const claims = Map.groupBy(matched, ({ match }) => ("sku" in match ? match.sku : undefined));
  return matched.map(({ offer, match }) => {
    const product = "sku" in match ? bySku.get(match.sku) : undefined;
    if (!product) return match;
    const rivals = (claims.get(product.sku) ?? [])
      .map((claim) => claim.offer)
      .filter((each) => each !== offer);
    const isTaken =
      bySku.get(offer.sellerSku) === product
        ? isOtherGoods(offer, rivals, product)
        : product.listed || rivals.length > 0;
    return isTaken ? doubt(offer, "product-taken", [product]) : match;
  });
}

/** A marketplace may let offers of different goods share a SKU. Then only the product's own barcode tells which is it. */
function isOtherGoods(offer: OfferFacts, rivals: readonly OfferFacts[], product: ProductFacts): boolean {
  const keys = offer.barcodes.map(barcodeKey);
  if (keys.length === 0 || keys.includes(barcodeOf(product))) return false;
  return rivals.some(
    ({ sellerSku, barcodes }) =>
      sellerSku === offer.sellerSku && !barcodes.some((barcode) => keys.includes(barcodeKey(barcode))),
  );
}

function matchBySku(offer: OfferFacts, named: ProductFacts, candidates: readonly ProductFacts[]): Match {
  const others = candidates.filter((product) => isGtin(barcodeOf(product)));
  const partKey = barcodeKey(named.part?.barcode ?? "");
  const agrees =
    others.length === 0 || others.some((other) => other === named || barcodeOf(other) === partKey);
  return agrees
    ? { offerId: offer.offerId, sku: named.sku, by: "sku" }
    : doubt(offer, "sku-and-barcode-disagree", [named, ...others]);
}

function matchByBarcode(offer: OfferFacts, candidates: readonly ProductFacts[]): Match {
  const sizeInWords = packSizeIn(`${offer.title} | ${offer.sellerSku}`);
  const size = offer.packSize ?? sizeInWords;
  if (size === "unclear" || (sizeInWords !== undefined && sizeInWords !== size))
    return doubt(offer, "pack-size", candidates);
  const [product, ...rivals] = candidates.filter((each) => size === undefined || sizeOf(each) === size);
  if (!product) return doubt(offer, "pack-size", candidates);
  if (rivals.some((rival) => sizeOf(rival) !== sizeOf(product))) return doubt(offer, "pack-size", candidates);
  if (rivals.length > 0) return doubt(offer, "several-products", candidates);
  if (!isGtin(barcodeOf(product))) return doubt(offer, "invalid-barcode", candidates);
  // "4-pack" in a title may be four of the part, or may describe the part itself.
  if (product.barcode === null && offer.packSize === null) return doubt(offer, "pack-size", candidates);
  return { offerId: offer.offerId, sku: product.sku, by: "barcode" };
}

// Which product an offer sells. Pure. A wrong link sells goods that are not there, so any doubt goes to a person.

import { barcodeKey, isGtin, packSizeIn } from "./identifiers";

export const REASONS = [
  "unmatched",
  "similar-sku",
  "sku-and-barcode-disagree",
  "several-products",
  "pack-size",
  "invalid-barcode",
  "product-taken",
  "unusable-id",
  "unlinked",
] as const;
type Reason = (typeof REASONS)[number];

const CANDIDATES_KEPT = 10;

export interface OfferFacts {
  readonly offerId: string;
  readonly sellerSku: string;
  readonly title: string;
  readonly barcodes: readonly string[];
  readonly packSize: number | null;
}

export interface ProductFacts {
  readonly sku: string;
  /** A rename changes nothing on a marketplace, so its offers still have these. */
  readonly formerSkus: readonly string[];
  readonly title: string;
  readonly barcode: string | null;
  /** For a bundle of one part. */
  readonly part: {
    readonly title: string;
    readonly barcode: string | null;
    readonly quantity: number;
  } | null;
  /** It has a listing on this account already. */
  readonly listed: boolean;
}

export type Match =
  | { readonly offerId: string; readonly sku: string; readonly by: "sku" | "barcode" }
  | {
      readonly offerId: string;
      readonly reason: Reason;
      readonly candidates: readonly { sku: string; title: string }[];
    };

const isCode = (text: string): boolean =>
  text.length <= 200 && text === text.trim() && /^\P{Cc}+$/u.test(text);
const looseSku = (sku: string): string => sku.toLowerCase().replaceAll(/[\s_./-]/g, "");

/** A multipack without a barcode of its own is sold under its part's. */
const keyOf = ({ barcode, part }: ProductFacts): string => barcodeKey(barcode ?? part?.barcode ?? "");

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

function doubt({ offerId }: OfferFacts, reason: Reason, products: readonly ProductFacts[] = []): Match {
  const sorted = products.toSorted((a, b) => (a.sku < b.sku ? -1 : 1));
  return {
    offerId,
    reason,
    candidates: sorted.slice(0, CANDIDATES_KEPT).map(({ sku, title }) => ({ sku, title })),
  };
}

/** One match for each of an account's unlinked offers, whatever their order. */
export function matchOffers(offers: readonly OfferFacts[], products: readonly ProductFacts[]): Match[] {
  const bySku = new Map(
    products.flatMap((product) => [product.sku, ...product.formerSkus].map((sku) => [sku, product] as const)),
  );
  const byLooseSku = Map.groupBy(products, ({ sku }) => looseSku(sku));
  const byBarcode = Map.groupBy(products, keyOf);
  byBarcode.delete("");

  function matchAlone(offer: OfferFacts): Match {
    if (!isCode(offer.offerId)) return doubt(offer, "unusable-id");
    const candidates = [...new Set(offer.barcodes.map(barcodeKey))].flatMap(
      (key) => byBarcode.get(key) ?? [],
    );
    const named = bySku.get(offer.sellerSku);
    if (named) return matchBySku(offer, named, candidates);
    const similar = byLooseSku.get(looseSku(offer.sellerSku)) ?? [];
    if (candidates.length === 0)
      return doubt(offer, similar.length > 0 ? "similar-sku" : "unmatched", similar);
    const match = matchByBarcode(offer, candidates);
    const isDisputed = "sku" in match && similar.length > 0 && !similar.some(({ sku }) => sku === match.sku);
    return isDisputed
      ? doubt(offer, "sku-and-barcode-disagree", [...new Set([...similar, ...candidates])])
      : match;
  }

  // Two offers under one barcode are seldom the same goods: one is used, or is a multipack that does not say so.
  const matched = offers.map((offer) => ({ offer, match: matchAlone(offer) }));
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
  if (keys.length === 0 || keys.includes(keyOf(product))) return false;
  return rivals.some(
    ({ sellerSku, barcodes }) =>
      sellerSku === offer.sellerSku && !barcodes.some((barcode) => keys.includes(barcodeKey(barcode))),
  );
}

function matchBySku(offer: OfferFacts, named: ProductFacts, candidates: readonly ProductFacts[]): Match {
  const others = candidates.filter((product) => isGtin(keyOf(product)));
  const partKey = barcodeKey(named.part?.barcode ?? "");
  const agrees = others.length === 0 || others.some((other) => other === named || keyOf(other) === partKey);
  return agrees
    ? { offerId: offer.offerId, sku: named.sku, by: "sku" }
    : doubt(offer, "sku-and-barcode-disagree", [named, ...others]);
}

function matchByBarcode(offer: OfferFacts, candidates: readonly ProductFacts[]): Match {
  const worded = packSizeIn(`${offer.title} | ${offer.sellerSku}`);
  const size = offer.packSize ?? worded;
  if (size === "unclear" || (worded !== undefined && worded !== size))
    return doubt(offer, "pack-size", candidates);
  const [product, ...rivals] = candidates.filter((each) => size === undefined || sizeOf(each) === size);
  if (!product) return doubt(offer, "pack-size", candidates);
  if (rivals.length > 0)
    return doubt(
      offer,
      new Set([product, ...rivals].map(sizeOf)).size > 1 ? "pack-size" : "several-products",
      candidates,
    );
  if (!isGtin(keyOf(product))) return doubt(offer, "invalid-barcode", candidates);
  // "4-pack" in a title may be four of the part, or may describe the part itself.
  if (product.barcode === null && offer.packSize === null) return doubt(offer, "pack-size", candidates);
  return { offerId: offer.offerId, sku: product.sku, by: "barcode" };
}

// Yandex's YML. An offer's `vendorCode` is its maker's code, which sizes share, and so is never the SKU.
import { sum } from "es-toolkit";

import { isCode } from "../codes";
import type { CatalogRow, RowSettings } from "../rows";
import { childOf, childrenOf, textIn, type Element } from "./elements";
import { NEGATIVE_STOCK, readAmount, readPrice, storableTexts, wholeUnits, type Warn } from "./values";

export const YML_ROOT = "yml_catalog";
export const YML_OFFER = "offers/offer";

export function readYmlOffer(
  offer: Element,
  { currency, warehouse }: RowSettings,
  warn: Warn,
): CatalogRow | undefined {
  const sku = textIn(offer, "shop-sku") ?? offer.attributes.id?.trim() ?? "";
  if (!isCode(sku)) {
    warn("An offer with no usable id has no SKU, and was skipped", textIn(offer, "name"));
    return undefined;
  }
  const model = ["typePrefix", "vendor", "model"].flatMap((name) => textIn(offer, name) ?? []).join(" ");
  const texts = {
    title: textIn(offer, "name") ?? (textIn(offer, "model") && model),
    brand: textIn(offer, "vendor"),
    // Markup that is not escaped has been parsed, and only scraps of its text are left here.
    description: childOf(offer, "description")?.children.length ? undefined : textIn(offer, "description"),
    barcode: textIn(offer, "barcode")?.split(/\s*,\s*/)[0],
  };
  const sizesCm = textIn(offer, "dimensions")?.split("/") ?? [];
  const [lengthMm, widthMm, heightMm] = sizesCm.length === 3 ? sizesCm.map((cm) => scaled(cm, 10)) : [];
  return {
    line: offer.line,
    sku,
    ...storableTexts(texts, warn),
    priceMinor: readPrice(textIn(offer, "price"), textIn(offer, "currencyId"), currency, warn),
    weightGrams: scaled(textIn(offer, "weight"), 1000),
    lengthMm,
    widthMm,
    heightMm,
    onHand: stockOf(offer, sku, warn),
    warehouse,
  };
}

function scaled(text: string | undefined, factor: number): number | undefined {
  const size = Math.round(Number(text?.replace(",", ".")) * factor);
  return size > 0 && size < 1e9 ? size : undefined;
}

function stockOf(offer: Element, sku: string, warn: Warn): number | undefined {
  const count = textIn(offer, "count");
  const texts = count
    ? [count]
    : childrenOf(childOf(offer, "outlets"), "outlet").flatMap(({ attributes }) => attributes.instock ?? []);
  if (texts.length === 0) {
    const { available } = offer.attributes;
    if (available === "false" || available === "0")
      warn("An offer that is not `available`, and has no count, keeps its stock and stays on sale", sku);
    else if (available)
      warn("`available` is a yes or a no, so an offer without a count keeps its stock", available);
    return undefined;
  }
  const amounts = texts.flatMap((text) => readAmount(text, warn) ?? []);
  if (amounts.length < texts.length) return undefined;
  if (sum(amounts) < 0) warn(NEGATIVE_STOCK);
  return wholeUnits(sum(amounts));
}

// What barcodes and titles say about goods. Pure.

import { sum } from "es-toolkit";

/** One spelling for an EAN, a UPC and a GTIN-14 of the same goods, also where a spreadsheet has dropped leading zeros. */
export function barcodeKey(barcode: string): string {
  const compact = barcode.replaceAll(/[\s-]/g, "");
  return /^\d{8,14}$/.test(compact) ? compact.padStart(14, "0") : compact;
}

/** Only a GTIN with a sound check digit identifies goods. Anything else may be a placeholder, or one shop's own number. */
export function isGtin(key: string): boolean {
  if (!/^\d{14}$/.test(key) || /^0*(\d)\1*$/.test(key)) return false;
  return sum(Array.from(key, (digit, index) => Number(digit) * (index % 2 === 0 ? 3 : 1))) % 10 === 0;
}

const COUNT = String.raw`(?<![\d.,])([1-9]\d{0,3})(?![.,]?\d)`;
const PACK_WORDS = [
  String.raw`${COUNT}(?:er)?[\s_-]*(?:pack|pak|pk|pcs?|pieces?|count|stuks?|stück|stk|set|delig|шт|штук[аи]?|уп|упаков(?:ки|ок))(?!\p{L})`,
  String.raw`(?<!\p{L})(?:(?:pack|pak|set|box|case|lot|doos)[\s_-]*(?:of|van|de)|pack|(?:набор|комплект|упаковка)(?:\s+из)?)[\s_-]*${COUNT}`,
  // "Mug x3" and "3 x mug", but not "30 x 40".
  String.raw`(?<!\d\s*)(?<!\p{L})[xх×]\s?${COUNT}(?!\p{L})`,
  String.raw`(?<![xх×]\s*)(?<!\p{L})${COUNT}\s?[xх×](?!\p{L})(?!\s*\d+(?:[.,]\d+)?\s*(?:[xх×]|[cm]m|[см]м|$))`,
].map((pattern) => new RegExp(pattern, "giu"));
const UNCOUNTED_PACK =
  /(?<!\p{L})(?:multi|twin|double|duo|triple|value|voordeel)[\s_-]?(?:pack|pak|verpakking)/iu;

/** The pack size that words such as "3-pack" give: undefined if there are none, and "unclear" if they give no one number. */
export function packSizeIn(text: string): number | "unclear" | undefined {
  const [size, ...others] = new Set(
    PACK_WORDS.flatMap((words) => [...text.matchAll(words)].map(([, count]) => Number(count))),
  );
  return others.length > 0 || (size === undefined && UNCOUNTED_PACK.test(text)) ? "unclear" : size;
}

// An ad as a row of the TSV feed. Whatever cannot be written so that it reads back the same throws.
import { refusedError } from "@shelfsync/ports";

import type { AdBody, Attribute } from "./ad";
import { addressOf } from "./offer-id";
import { ATTRIBUTE } from "./render-content";
import { TERMS } from "./terms";

// A later guide adds campaignVendorId, which is not sent, so rows are taken to land in the default campaign.
// Always the same, as Marktplaats downloads the images again for every row that changes.
const COLUMNS = [
  ...["vendor id", "status", "price type", "price", "original price"],
  ...["title", "description", "category id", "image link", "additional image link", "attributes"],
  ...["url", "vanity url", "seller name", "phone number", "email advertiser", "region id"],
  ...["shipping", "pickup location", "cpc", "autobid", "daily budget", "total budget"],
];
export const HEADER = COLUMNS.join("\t");

const PERSONAL_SALUTATIONS: unknown[] = ["MALE", "FEMALE", "FAMILY"];

function cell(column: string, text = ""): string {
  // The format has escapes that begin with a backslash, and none for the backslash itself.
  if (/\\([nrt"\\\n\t]|$)|\r/.test(text))
    throw refusedError("not-in-feed", `A feed would misread a backslash or a carriage return in "${column}"`);
  const escaped = text.replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  return escaped.startsWith('"') ? `"${escaped.replaceAll('"', '\\"')}"` : escaped;
}

/** Commas part a feed's images and an attribute's values, so those of the field itself are spelt otherwise. */
export function feedSpelling(name: string, value: string): string {
  if (name === "photos") return value.replaceAll(",", "%2C");
  return name.startsWith(ATTRIBUTE) ? value.replaceAll("\n", ",") : value;
}

function attributePairs({ key = "", value = "" }: Attribute): string[] {
  const part = (text: string, needsQuotes: RegExp): string => {
    if (!needsQuotes.test(text)) return text;
    if (!text.includes('"')) return `"${text}"`;
    throw refusedError("not-in-feed", `A feed cannot hold the quotes in the attribute "${key}"`);
  };
  const values = [value].flat().join(",");
  return values === "" ? [] : [`${part(key, /^"|[,:]/)}:${part(values, /^"|,/)}`];
}

export function rowOf(ad: AdBody): string {
  const [mainPhoto, ...otherPhotos] = ad.images.map(({ src = "" }) => src);
  const cells: Record<string, string | undefined> = {
    "vendor id": ad.vendorId,
    status: ad.status,
    "price type": ad.price?.priceType,
    price: String(ad.price?.amountCents || ""),
    "original price": ad.price?.originalAmountCents?.toString(),
    title: ad.title,
    // In HTML these have other spellings that look the same.
    description: ad.description.replace(/\r\n?/g, "\n").replaceAll("\\", "&#92;"),
    "category id": ad.categoryId,
    "image link": mainPhoto,
    "additional image link": otherPhotos.map((photo) => feedSpelling("photos", photo)).join(","),
    attributes: ad.attributes.flatMap(attributePairs).join(","),
    "email advertiser": ad.allowContactByEmail ? "TRUE" : "FALSE",
    "region id": ad.regionId,
  };
  for (const term of TERMS.values()) {
    const value = term.read(ad);
    if (value !== undefined) Object.assign(cells, term.cells?.(value));
  }
  return COLUMNS.map((column) => cell(column, cells[column])).join("\t");
}

/** In words, what the ad has and its row would lose. An empty budget cell would lift the limit. */
export function lostInRow(ad: AdBody): string[] {
  const isWhole = (term: string, unstated = ""): boolean =>
    /^(\d+|automatic|unlimited)$/.test(TERMS.get(term)?.read(ad) ?? unstated);
  const { images, attributes, shippingOptions, price } = ad;
  return [
    !isWhole("cpcCents") && "a bid that is not given in whole cents",
    !(isWhole("totalBudgetCents") && isWhole("dailyBudgetCents", "unlimited")) &&
      "a budget that is not given in whole cents",
    !price?.priceType && "a price of no type",
    Boolean(price?.priceUnit) && "the price's unit",
    PERSONAL_SALUTATIONS.includes(ad.salutation) && "a personal salutation",
    images.some(({ src }) => !src) && "a photo without an address",
    shippingOptions.some(({ type, costCents, time }) => type !== "PICKUP" && !(costCents && time)) &&
      "shipping without a cost or a time",
    ...attributes.map(({ key = "", label, locale = "nl" }) => {
      if (!locale.startsWith("nl")) return `the attribute "${key}" in ${locale}`;
      return label && label !== key && `the label "${label}" of the attribute "${key}"`;
    }),
  ].filter((loss): loss is string => Boolean(loss));
}

export function feedVendorId(offerId: string): string {
  const address = addressOf(offerId);
  if (!address || !("vendorId" in address))
    throw refusedError("no-vendor-id", `A feed names an ad by its vendor id, and ${offerId} has none`);
  cell("vendor id", address.vendorId);
  return address.vendorId;
}

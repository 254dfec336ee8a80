// Content as fields. Most are named after the attribute that they set; a list has one value a line.
import type { Content, Problem, RenderContent } from "@shelfsync/ports";

export const DIMENSIONS = "item_package_dimensions";
export const PHOTO_ATTRIBUTES = [
  "main_product_image_locator",
  ...Array.from({ length: 8 }, (_, index) => `other_product_image_locator_${index + 1}`),
];

/** Set from other parts of a product, or by stock and prices, which content must not get round. */
const RESERVED = new Set([
  ...["product_type", "language", "photos", "item_name", "product_description", "brand"],
  ...[
    "item_package_weight",
    "purchasable_offer",
    "fulfillment_availability",
    DIMENSIONS,
    ...PHOTO_ATTRIBUTES,
  ],
]);

const asHtml = (text: string): string =>
  text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/\r\n?|\n/g, "<br>");

function problemOf(content: Content, sides: readonly (number | null)[]): Problem | undefined {
  const { photos, attributes, title, brand } = content;
  if (sides.includes(null) && sides.some((side) => side !== null))
    return { code: "partial-dimensions", message: "Amazon needs length, width and height together" };
  if (photos.length > PHOTO_ATTRIBUTES.length)
    return {
      code: "too-many-photos",
      message: `Amazon takes ${PHOTO_ATTRIBUTES.length} photos, not ${photos.length}`,
    };
  const name = Object.keys(attributes).find((key) => !/^[a-z][a-z0-9_]*$/.test(key) || RESERVED.has(key));
  if (name !== undefined)
    return { code: "bad-attribute", message: `"${name}" is not an Amazon attribute that content can set` };
  if (
    [title, brand ?? "", ...photos, ...Object.values(attributes).flat()].some((text) => /[\r\n]/.test(text))
  )
    return { code: "line-break", message: "On Amazon only the description can hold a line break" };
  return undefined;
}

export const renderContent: RenderContent = (content) => {
  const sides = [content.lengthMm, content.widthMm, content.heightMm];
  const problem = problemOf(content, sides);
  if (problem) return { problem };
  const fields = {
    ...Object.fromEntries(
      Object.entries(content.attributes).map(([name, values]) => [name, values.filter(Boolean).join("\n")]),
    ),
    product_type: content.category ?? "",
    language: content.language?.split("-")[0]?.toLowerCase() ?? "",
    item_name: content.title,
    product_description: asHtml(content.description),
    brand: content.brand ?? "",
    [DIMENSIONS]: sides.includes(null) ? "" : `${sides.join(" x ")} millimeters`,
    item_package_weight: content.weightGrams === null ? "" : `${content.weightGrams} grams`,
    photos: content.photos.join("\n"),
  };
  return { fields: Object.fromEntries(Object.entries(fields).filter(([, text]) => text !== "")) };
};

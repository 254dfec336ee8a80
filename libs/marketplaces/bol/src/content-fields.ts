// How our content fields map to bol's attributes.
import type { Fields } from "@shelfsync/ports";

// A description is plain text to us and HTML to bol. It is compared as text, since bol may respell the HTML.

const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " }));

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Keeps line and paragraph breaks, and drops the white space that HTML would not show. */
export const tidy = (text: string): string =>
  text
    .split(/\r\n?|\n/)
    .map(oneLine)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();

export const toHtml = (tidyText: string): string =>
  tidyText
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .split("\n\n")
    .map((paragraph) => `<p>${paragraph.replaceAll("\n", "<br>")}</p>`)
    .join("");

function decode(entity: string, name: string): string {
  if (!name.startsWith("#")) return ENTITIES.get(name) ?? entity;
  const codePoint = Number(`0${name.slice(1)}`);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : entity;
}

export const fromHtml = (html: string): string =>
  tidy(
    oneLine(html)
      .replace(/<(br|\/li)\s*\/?>/gi, "\n")
      .replace(/<\/?(p|h3|ul|ol)>/gi, "\n\n")
      .replace(/<\/?[a-z][^<>]*>/gi, "")
      .replace(/&(#?\w+);/g, decode),
  );

// A number with a unit is one piece of text to us ("4 L"), and a value with a `unitId` to bol.

export interface Value {
  readonly value: string;
  readonly unitId?: string;
}

const PREFIX = "unece.unit.";

/** Symbol, UN/ECE code, what it measures, and its size as a power of ten. */
const UNITS = [
  ["mm", "MMT", "length", -3],
  ["cm", "CMT", "length", -2],
  ["m", "MTR", "length", 0],
  ["mg", "MGM", "mass", -3],
  ["g", "GRM", "mass", 0],
  ["kg", "KGM", "mass", 3],
  ["ml", "MLT", "volume", -3],
  ["cl", "CLT", "volume", -2],
  ["L", "LTR", "volume", 0],
  ["W", "WTT", "power", 0],
  ["V", "VLT", "voltage", 0],
] as const;

const unitWithId = (unitId: string | undefined): (typeof UNITS)[number] | undefined =>
  UNITS.find(([, code]) => PREFIX + code === unitId);

/** Only a number, a space and a unit, with nothing else, is a measure. Any other text is sent whole. */
export function toValue(text: string): Value {
  // "1,000 g" could be one gram or a thousand, so a comma before three digits is not read as a point.
  const [, number, symbol = ""] = /^(\d+(?:\.\d+|,\d{1,2})?) (\S+)$/.exec(text) ?? [];
  const code = UNITS.find(([known]) => known === (symbol === "l" ? "L" : symbol))?.[1];
  const unitId = code ? PREFIX + code : symbol;
  const isUnit = unitId.startsWith(PREFIX) || unitId === "Pieces";
  return number !== undefined && isUnit ? { value: number.replace(",", "."), unitId } : { value: text };
}

export const toText = ({ value, unitId }: Value): string =>
  unitId ? `${value} ${unitWithId(unitId)?.[0] ?? unitId}` : value;

/** The same for two values that mean the same, such as 30 cm and 300.0 mm. */
export function meaningOf(given: Value): string {
  const unit = unitWithId(given.unitId);
  if (!unit || !/^\d+(\.\d+)?$/.test(given.value)) return toText(given);
  const [, , quantity, exponent] = unit;
  return `${Number(`${given.value}e${exponent}`)} of ${quantity}`;
}

// How our fields map to bol's attributes. A field with several values has one on each line.

export const DEFAULT_LANGUAGE = "nl";
/** Starts the name of a field that is one of the seller's own attributes. */
export const OWN = "attribute:";

// These ids, the unit codes and the photo labels come from integrators' notes, and not from bol's data model.
const TEXTS = { title: "Name", description: "Description", brand: "Brand", category: "GPC Code" };
const MEASURES = { length: "Length", width: "Width", height: "Height", weight: "Weight" };

const ATTRIBUTE_IDS: ReadonlyMap<string, string> = new Map(Object.entries({ ...TEXTS, ...MEASURES }));

export interface Attribute {
  readonly id: string;
  readonly values: readonly Value[];
}

/** Undefined for the fields that are not attributes: language, barcode and photos. */
export const attributeIdOf = (field: string): string | undefined =>
  field.startsWith(OWN) ? field.slice(OWN.length) : ATTRIBUTE_IDS.get(field);

/** The title is `Name` in an upload and `Title` in the catalogue. */
export const isAttribute = (id: string, shownId: string): boolean =>
  shownId === id || (id === "Name" && shownId === "Title");

export function valuesOf(field: string, text: string): Value[] {
  if (field === "description") return [{ value: toHtml(text) }];
  return Object.hasOwn(TEXTS, field) ? [{ value: text }] : text.split("\n").map(toValue);
}

export const attributesOf = (fields: Fields): Attribute[] =>
  Object.entries(fields).flatMap(([field, text]) => {
    const id = attributeIdOf(field);
    return id === undefined ? [] : [{ id, values: valuesOf(field, text) }];
  });

export const photosOf = (fields: Fields): string[] => fields.photos?.split("\n") ?? [];

/** bol knows a product by 13 digits. Undefined if the barcode has no such spelling. */
export const eanOf = (barcode: string): string | undefined =>
  /^(\d{8}|\d{12,13}|0\d{13})$/.test(barcode) ? barcode.padStart(14, "0").slice(1) : undefined;

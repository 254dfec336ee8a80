// Fields to attributes, in the shapes that a product type asks for, and attributes back to fields.
import type { Fields } from "@shelfsync/ports";
import { z } from "zod";

import { type Attributes, entriesOf, type Entry, isUnreadable, type Listing } from "./listings";
import { DIMENSIONS, PHOTO_ATTRIBUTES } from "./render";
import type { Shape } from "./schema-check";
import type { Store } from "./stores";

const SIDES = ["length", "width", "height"];
const MILLIMETERS: Record<string, number> = { millimeters: 1, centimeters: 10, meters: 1000 };
const GRAMS: Record<string, number> = { grams: 1, kilograms: 1000 };

const measureSchema = z.object({
  value: z.union([z.string(), z.number(), z.boolean()]),
  unit: z.string().optional(),
});

export const languageTag = ({ language }: Fields, { locale }: Store): string =>
  language ? language + locale.slice(2) : locale;

/** Photos are not among them: Amazon may answer with the address of its own copy. */
export const comparableNames = (fields: Fields): string[] =>
  Object.keys(fields).filter((name) => !["product_type", "language", "photos"].includes(name));

/** Text that would not read back the same stays text, for the schema to refuse. */
function typed(text: string, type: unknown): unknown {
  if (type === "boolean" && (text === "true" || text === "false")) return text === "true";
  const isNumber = (type === "number" || type === "integer") && String(Number(text)) === text;
  return isNumber ? Number(text) : text;
}

function entryOf(name: string, text: string, shape: Shape, tag: string): Entry {
  if (name === DIMENSIONS) {
    const millimeters = text.split(" x ").map((side) => Number.parseFloat(side));
    return Object.fromEntries(
      SIDES.map((side, index) => [side, { value: (millimeters[index] ?? 0) / 10, unit: "centimeters" }]),
    );
  }
  const [, value = text, unit] = (shape.unit && /^(\S+) (.+)$/.exec(text)) ?? [];
  return {
    value: typed(value, shape.value?.type),
    ...(unit && { unit }),
    ...(shape.language_tag && { language_tag: tag }),
  };
}

export function toAttributes(fields: Fields, store: Store, shapeOf: (name: string) => Shape): Attributes {
  const inStore = (entry: Entry): Entry => ({ ...entry, marketplace_id: store.id });
  const attributes: Attributes = {};
  for (const name of comparableNames(fields)) {
    const texts = fields[name]?.split("\n") ?? [];
    attributes[name] = texts.map((text) =>
      inStore(entryOf(name, text, shapeOf(name), languageTag(fields, store))),
    );
  }
  const photos = fields.photos?.split("\n") ?? [];
  for (const [index, name] of PHOTO_ATTRIBUTES.slice(0, photos.length).entries())
    attributes[name] = [inStore({ media_location: photos[index] })];
  return attributes;
}

function inBaseUnit(measure: unknown, factors: Record<string, number>): number | undefined {
  const { value, unit = "" } = measureSchema.safeParse(measure).data ?? {};
  const factor = factors[unit];
  return factor === undefined ? undefined : Number((Number(value) * factor).toFixed(3));
}

function plain(measure: unknown): string {
  const { value = "", unit } = measureSchema.safeParse(measure).data ?? {};
  return unit === undefined ? String(value) : `${String(value)} ${unit}`;
}

function textOf(name: string, entry: Entry): string {
  if (name === DIMENSIONS) {
    const sides = SIDES.map((side) => inBaseUnit(entry[side], MILLIMETERS));
    return sides.includes(undefined)
      ? SIDES.map((side) => plain(entry[side])).join(" x ")
      : `${sides.join(" x ")} millimeters`;
  }
  const grams = name === "item_package_weight" ? inBaseUnit(entry, GRAMS) : undefined;
  return grams === undefined ? plain(entry) : `${grams} grams`;
}

/** What the listing holds for those of the fields that can be compared. */
export function shownFields(fields: Fields, listing: Listing): Fields {
  const tag = languageTag(fields, listing.store);
  return Object.fromEntries(
    comparableNames(fields)
      .filter((name) => !isUnreadable(listing, name))
      .map((name) => {
        const entries = entriesOf(listing, name).filter((entry) => (entry.language_tag ?? tag) === tag);
        return [name, entries.map((entry) => textOf(name, entry)).join("\n")];
      }),
  );
}

// Puts rendered fields into an ad, and reads them out of one.
import type { Fields, Problem } from "@shelfsync/ports";

import type { AdBody, Attribute } from "./ad";
import { respell } from "./description";
import { feedSpelling } from "./feed-row";
import { ATTRIBUTE } from "./render-content";
import { TERMS } from "./terms";

const DOWNLOAD_FAILED = "ERROR";
/** Every click costs the seller money, so neither the bid nor the budget has a default. */
const REQUIRED = ["title", "description", "category", "cpcCents", "totalBudgetCents"];

/** Its translations are left alone. */
const isOurs = ({ key = "", locale = "nl" }: Attribute, name: string): boolean =>
  ATTRIBUTE + key === name && locale.startsWith("nl");

function withAttribute({ attributes }: AdBody, name: string, text: string): Attribute[] {
  const key = name.slice(ATTRIBUTE.length);
  const typed = text.includes("\n")
    ? { type: "LIST", value: text.split("\n") }
    : { type: "STRING", value: text };
  const index = attributes.findIndex((attribute) => isOurs(attribute, name));
  const { label = key, locale = "nl" } = attributes[index] ?? {};
  return attributes.toSpliced(index < 0 ? attributes.length : index, 1, { key, label, locale, ...typed });
}

function change(ad: AdBody, name: string, value: string): Partial<AdBody> | undefined {
  if (name === "title" || name === "description") return { [name]: value };
  if (name === "category") return { categoryId: value };
  if (name === "photos") return { images: value.split("\n").map((src) => ({ src })) };
  if (name.startsWith(ATTRIBUTE)) return { attributes: withAttribute(ad, name, value) };
  return TERMS.get(name)?.write(ad, value);
}

/** A field that the ad shows already stays in the seller's spelling. */
export const withFields = (ad: AdBody, fields: Fields): AdBody =>
  Object.entries(fields).reduce(
    (body, [name, value]) => (shown(body, name) === value ? body : { ...body, ...change(body, name, value) }),
    ad,
  );

export const categoryChange = (
  { categoryId }: AdBody,
  { category = categoryId }: Fields,
): Problem | undefined =>
  category === categoryId
    ? undefined
    : { code: "2012", message: `The ad is in category ${categoryId}, which cannot change` };

export function newAdProblem(fields: Fields, via: "api" | "feed"): Problem | undefined {
  const missing = [...REQUIRED, ...(via === "api" ? ["postcode"] : [])].filter((name) => !fields[name]);
  if (missing.length === 0) return undefined;
  return { code: "missing-field", message: `A new ad needs these too: ${missing.join(", ")}` };
}

function shown(ad: AdBody, name: string): string {
  if (name === "title") return ad.title;
  if (name === "description") return respell(ad.description);
  if (name === "category") return ad.categoryId;
  if (name === "photos")
    return ad.images.flatMap(({ src, status }) => (status === DOWNLOAD_FAILED ? [] : [src])).join("\n");
  if (name.startsWith(ATTRIBUTE))
    return [ad.attributes.find((attribute) => isOurs(attribute, name))?.value ?? ""].flat().join("\n");
  return TERMS.get(name)?.read(ad) ?? "";
}

/** What the ad shows for the fields asked. A difference that a feed cannot express is none. */
export function fieldsOf(ad: AdBody, asked: Fields, via: "api" | "feed"): Fields {
  return Object.fromEntries(
    Object.entries(asked).flatMap(([name, value]) => {
      const live = shown(ad, name);
      if (via === "api") return [[name, live]];
      if (TERMS.has(name) && !TERMS.get(name)?.cells) return [];
      return [[name, feedSpelling(name, live) === feedSpelling(name, value) ? value : live]];
    }),
  );
}

/** Marktplaats downloads photos after it has taken an ad, and shows the ad without those that fail. */
export function photoProblem(ad: AdBody, asked: Fields): Problem | undefined {
  const spelt = (address = ""): string => feedSpelling("photos", address);
  const failed = ad.images.filter(({ status }) => status === DOWNLOAD_FAILED).map(({ src }) => spelt(src));
  const index = asked.photos?.split("\n").findIndex((photo) => failed.includes(spelt(photo))) ?? -1;
  if (index < 0) return undefined;
  const message = `Marktplaats could not download photo ${index + 1}. Give it a new address that works`;
  return { code: DOWNLOAD_FAILED, message };
}

export const differingFields = (ad: AdBody, asked: Fields, via: "api" | "feed"): string[] =>
  Object.entries(fieldsOf(ad, asked, via)).flatMap(([name, live]) => (live === asked[name] ? [] : name));

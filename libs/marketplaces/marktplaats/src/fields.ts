// Puts rendered fields into an ad, and reads them out of one.
import type { Fields, Problem } from "@shelfsync/ports";

import type { AdBody, Attribute } from "./ad";
import { respell } from "./description";
import { feedSpelling } from "./feed-row";
import { ATTRIBUTE } from "./render-content";
import { TERMS } from "./terms";

const DOWNLOAD_FAILED = "ERROR";

/** Its translations are left alone. */
const isOurs = ({ key = "", locale = "nl" }: Attribute, name: string): boolean =>
  ATTRIBUTE + key === name && locale.startsWith("nl");

function withAttribute(ad: AdBody, name: string, text: string): Attribute[] {
  const key = name.slice(ATTRIBUTE.length);
  const label = ad.attributes.find((attribute) => isOurs(attribute, name))?.label ?? key;
  const typed = text.includes("\n")
    ? { type: "LIST", value: text.split("\n") }
    : { type: "STRING", value: text };
  return [
    ...ad.attributes.filter((attribute) => !isOurs(attribute, name)),
    { key, label, locale: "nl", ...typed },
  ];
}

function change(ad: AdBody, name: string, value: string): Partial<AdBody> | undefined {
  if (name === "title" || name === "description") return { [name]: value };
  if (name === "category") return { categoryId: value };
  if (name === "photos") return { images: value.split("\n").map((src) => ({ src })) };
  if (name.startsWith(ATTRIBUTE)) return { attributes: withAttribute(ad, name, value) };
  return TERMS.get(name)?.write(ad, value);
}

export const withFields = (ad: AdBody, fields: Fields): AdBody =>
  Object.entries(fields).reduce((body, [name, value]) => ({ ...body, ...change(body, name, value) }), ad);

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

import type { Content, Fields, Problem, RenderContent } from "@shelfsync/ports";

import { attributesOf, eanOf, oneLine, OWN, photosOf, tidy } from "./content-fields";

const MAX_TITLE_LENGTH = 250;
const MAX_VALUE_LENGTH = 10_000;
const MAX_ID_LENGTH = 100;
const MAX_VALUES = 300;
/** Of bol's 150, one is the EAN. */
const MAX_ATTRIBUTES = 149;
const MAX_PHOTOS = 30;

const LANGUAGES = new Map(
  Object.entries({ nl: "nl", "nl-nl": "nl", "nl-be": "nl-BE", fr: "fr", "fr-fr": "fr", "fr-be": "fr-BE" }),
);

const measure = (amount: number | null, symbol: string): string =>
  amount === null ? "" : `${amount} ${symbol}`;

function fieldsOf(content: Content): Fields {
  const own = Object.entries(content.attributes)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, values]): [string, string] => [OWN + id, values.map(oneLine).filter(Boolean).join("\n")]);
  const all = {
    language: LANGUAGES.get(content.language?.toLowerCase() ?? "") ?? "",
    barcode: eanOf(content.barcode ?? "") ?? "",
    title: oneLine(content.title),
    description: tidy(content.description),
    brand: oneLine(content.brand ?? ""),
    category: oneLine(content.category ?? ""),
    length: measure(content.lengthMm, "mm"),
    width: measure(content.widthMm, "mm"),
    height: measure(content.heightMm, "mm"),
    weight: measure(content.weightGrams, "g"),
    photos: [...new Set(content.photos)].join("\n"),
    ...Object.fromEntries(own),
  };
  return Object.fromEntries(Object.entries(all).filter(([, text]) => text !== ""));
}

function attributeProblem(fields: Fields): Problem | undefined {
  const attributes = attributesOf(fields);
  if (attributes.length > MAX_ATTRIBUTES)
    return { code: "too-many-attributes", message: `bol takes ${MAX_ATTRIBUTES} attributes beside the EAN` };
  const ids = new Set(["EAN"]);
  for (const { id, values } of attributes) {
    if (ids.has(id))
      return { code: "duplicate-attribute", message: `The attribute ${id} is already set from the product` };
    ids.add(id);
    if (id === "" || id.length > MAX_ID_LENGTH)
      return { code: "invalid-attribute", message: `An attribute's id has 1 to ${MAX_ID_LENGTH} characters` };
    if (values.length > MAX_VALUES)
      return { code: "too-many-values", message: `${id} has more than ${MAX_VALUES} values` };
    const maxLength = id === "Name" ? MAX_TITLE_LENGTH : MAX_VALUE_LENGTH;
    if (values.some(({ value }) => value.length > maxLength))
      return { code: "too-long", message: `${id} has more than ${maxLength} characters, with any markup` };
  }
  return undefined;
}

function problemOf({ language, barcode, photos }: Content, fields: Fields): Problem | undefined {
  if (language && !fields.language)
    return { code: "unsupported-language", message: `bol takes nl, nl-BE, fr and fr-BE, not ${language}` };
  if (barcode && !fields.barcode) return { code: "invalid-barcode", message: `${barcode} is not an EAN` };
  if (!photos.every((url) => /^https?:\/\/\S+$/.test(url)))
    return { code: "invalid-photo", message: "A photo needs an http or https address without spaces" };
  if (photosOf(fields).length > MAX_PHOTOS)
    return { code: "too-many-photos", message: `bol takes ${MAX_PHOTOS} photos` };
  return attributeProblem(fields);
}

export const renderContent: RenderContent = (content) => {
  const fields = fieldsOf(content);
  const problem = problemOf(content, fields);
  return problem ? { problem } : { fields };
};

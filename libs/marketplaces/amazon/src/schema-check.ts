// A product type's schema is JSON Schema 2019-09 with keywords of Amazon's own, which a stock validator would skip.
import { clip, unknownError } from "@shelfsync/ports";
import addFormats from "ajv-formats";
import Ajv2019, { type ErrorObject, type KeywordDefinition } from "ajv/dist/2019";
import { z } from "zod";

import type { Attributes, Entry } from "./listings";

const shapeSchema = z.record(z.string(), z.object({ type: z.unknown().optional() }).optional());
const attributeSchema = z.object({ items: z.object({ properties: shapeSchema }) });
const choicesSchema = z.object({ enum: z.array(z.string()), enumNames: z.array(z.string()).optional() });
const valueSchema = z.object({
  items: z.object({
    properties: z.object({ value: z.looseObject({ anyOf: z.array(z.unknown()).default([]) }) }),
  }),
});
const documentSchema = z.looseObject({ properties: z.record(z.string(), z.unknown()) });

/** The properties of one entry of an attribute. */
export type Shape = z.infer<typeof shapeSchema>;

export interface ProductSchema {
  readonly shapeOf: (name: string) => Shape;
  /** The values that it lists for an attribute, with the names that people know them by. */
  choicesOf(name: string): { value: string; name: string }[];
  /** Whether these attributes cannot do without that one, which they lack. */
  demands(attributes: Attributes, name: string): boolean;
  /** What is wrong, in words, if anything is. */
  check(attributes: Attributes): string | undefined;
}

const bytesKeyword = (
  keyword: string,
  words: string,
  holds: (bytes: number, bound: number) => boolean,
): KeywordDefinition => ({
  keyword,
  type: "string",
  errors: false,
  error: { message: ({ schema }) => `must have ${words} ${String(schema)} bytes` },
  validate: (bound: number, text: string) => holds(Buffer.byteLength(text), bound),
});

/** These bound how often one combination of the `selectors` may occur, such as bullet points per language. */
const countKeyword = (
  keyword: string,
  words: string,
  holds: (count: number, bound: number) => boolean,
): KeywordDefinition => ({
  keyword,
  type: "array",
  errors: false,
  error: { message: ({ schema }) => `must have ${words} ${String(schema)} values` },
  validate(bound: number, entries: Entry[], parent?: Entry) {
    const selectors = parent?.selectors as string[] | undefined;
    const groups = Map.groupBy(entries, (entry) =>
      JSON.stringify(selectors?.map((name) => entry[name]) ?? entry),
    );
    return groups.values().every((group) => holds(group.length, bound));
  },
});

const KEYWORDS = [
  bytesKeyword("maxUtf8ByteLength", "at most", (bytes, bound) => bytes <= bound),
  bytesKeyword("minUtf8ByteLength", "at least", (bytes, bound) => bytes >= bound),
  countKeyword("maxUniqueItems", "at most", (count, bound) => count <= bound),
  countKeyword("minUniqueItems", "at least", (count, bound) => count >= bound),
];

function describe({ instancePath, message = "", params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues;
  return `${instancePath.slice(1) || "The listing"} ${message}${detail ? `: ${JSON.stringify(detail)}` : ""}`;
}

export function compileSchema(text: string): ProductSchema {
  try {
    const document = documentSchema.parse(JSON.parse(text));
    const ajv = new Ajv2019({
      strict: false,
      validateSchema: false,
      allErrors: true,
      multipleOfPrecision: 6,
      logger: false,
      keywords: KEYWORDS,
    });
    const validate = addFormats(ajv).compile(document);
    return {
      shapeOf: (name) => attributeSchema.safeParse(document.properties[name]).data?.items.properties ?? {},
      choicesOf(name) {
        const field = valueSchema.safeParse(document.properties[name]).data?.items.properties.value;
        const [choices] = [field, ...(field?.anyOf ?? [])].flatMap(
          (each) => choicesSchema.safeParse(each).data ?? [],
        );
        return (
          choices?.enum.map((value, index) => ({ value, name: choices.enumNames?.[index] ?? value })) ?? []
        );
      },
      demands: (attributes, name) =>
        !validate(attributes) &&
        Boolean(validate.errors?.some(({ params }) => params.missingProperty === name)),
      check: (attributes) =>
        validate(attributes)
          ? undefined
          : [...new Set(validate.errors?.filter(({ keyword }) => keyword !== "if").map(describe))]
              .slice(0, 10)
              .map(clip)
              .join("; "),
    };
  } catch {
    throw unknownError("unreadable-schema", "Amazon's product type schema could not be compiled");
  }
}

// Compares a reply with the client's schema as JSON Schema, which has none of the client's leniency.
// A difference names fields and types, and never a value (G12).

import type { ReplyParse } from "@shelfsync/ports";
import { Ajv2020, type ErrorObject } from "ajv/dist/2020";
import { uniq } from "es-toolkit";
import { z } from "zod";

const OPTIONS = {
  allErrors: true,
  verbose: true,
  strict: false,
  // Zod gives each format a pattern as well, written without the flag for Unicode.
  validateFormats: false,
  unicodeRegExp: false,
  meta: false,
  validateSchema: false,
};

export function differencesOf({ schema, json, problems }: ReplyParse): string[] {
  if (json === undefined) return ["the reply: expected JSON, found other text"];
  const expected = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  // A shared Ajv would leak: it keeps all that it has compiled, and some schemas are made anew for each call.
  const validate = new Ajv2020(OPTIONS).compile(expected);
  validate(json);
  const names = fieldNamesIn(expected);
  const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== "anyOf");
  const errorsByPointer = Map.groupBy(errors, ({ instancePath }) => instancePath);
  const parents = new Set([...errorsByPointer.keys()].flatMap(parentsOf));
  const lines = [...errorsByPointer].flatMap(([pointer, here]) => {
    const path = pointer.split("/").slice(1);
    const missing = here.filter(({ keyword }) => keyword === "required");
    // Every branch of a union reports errors. The deepest error is from the branch that the vendor meant.
    if (missing.length > 0 || parents.has(pointer))
      return missing.map(({ params, parentSchema }) => {
        const { missingProperty: name } = params as { missingProperty: string };
        const field = (parentSchema as Shape).properties?.[name];
        return `${nameOf([...path, name], names)}: expected ${inWords(typesOf(field))}, found nothing`;
      });
    return isBlank(here) ? [] : [`${nameOf(path, names)}: ${mismatchOf(here)}`];
  });
  // JSON Schema cannot say all that a client checks.
  return uniq(lines.length > 0 ? lines : problems.map((problem) => `an item was left out: ${problem}`));
}

/** Many vendors spell "none" as an empty string, which is no difference where null would be none. */
const isBlank = (errors: readonly ErrorObject[]): boolean =>
  errors.some(({ data, parentSchema }) => data === "" && typesOf(parentSchema as Shape).includes("null"));

interface Shape {
  readonly type?: string | string[];
  readonly anyOf?: readonly Shape[];
  readonly properties?: Readonly<Record<string, Shape>>;
}

function mismatchOf(errors: readonly ErrorObject[]): string {
  const found = typeOf(errors[0]?.data);
  const otherTypes = errors.filter(({ keyword }) => keyword === "type");
  const isOfRightType = ({ parentSchema }: ErrorObject): boolean =>
    !otherTypes.some((each) => each.parentSchema === parentSchema);
  // An empty list may come as `{}`, which does not make any other object nearly right.
  const unmet = errors.find((error) => isOfRightType(error) && error.keyword !== "additionalProperties");
  if (unmet)
    return `expected ${demandOf(unmet)}, found ${unmet.data === "" ? "an empty" : "another"} ${found}`;
  if (otherTypes.length === 0) return "expected no further fields, found some";
  return `expected ${inWords(otherTypes.flatMap(({ parentSchema }) => typesOf(parentSchema as Shape)))}, found ${found}`;
}

function demandOf({ keyword, schema, parentSchema, message = keyword }: ErrorObject): string {
  const { format } = parentSchema as { format?: string };
  if (keyword === "enum" || keyword === "const")
    return inWords([schema].flat().map((each) => JSON.stringify(each)));
  if (keyword === "minLength" && schema === 1) return "some text";
  return keyword === "pattern" && format ? `a ${format}` : `one that ${message}`;
}

const typesOf = (shape: Shape = {}): string[] =>
  [shape.type ?? [], ...(shape.anyOf ?? []).map(typesOf)].flat();

const inWords = (choices: readonly string[]): string => uniq(choices).join(" or ") || "a value";

const typeOf = (value: unknown): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

const parentsOf = (pointer: string): string[] =>
  [...pointer.matchAll(/\//g)].map(({ index }) => pointer.slice(0, index));

function fieldNamesIn(schema: unknown): Set<string> {
  if (typeof schema !== "object" || schema === null) return new Set();
  const within = Object.values(schema).flatMap((part) => [...fieldNamesIn(part)]);
  return new Set([...Object.keys((schema as Shape).properties ?? {}), ...within]);
}

/** The keys of a map are data, so only the names that the schema has are spelled out. */
function nameOf(path: readonly string[], names: ReadonlySet<string>): string {
  const steps = path.map((step) => (names.has(step) ? `.${step}` : /^\d+$/.test(step) ? "[]" : ".*"));
  return steps.join("").replace(/^\./, "") || "the reply";
}

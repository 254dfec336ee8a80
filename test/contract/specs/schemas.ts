import Ajv, { type ValidateFunction } from "ajv";
import addFormats from "ajv-formats";

import { type Operation, resolve } from "./documents";
import type { Json } from "./vendor";

const CHECKED_FORMATS = ["date-time", "date", "int32"];
const PLAIN_KEYWORDS = [
  "type",
  "enum",
  "required",
  "minimum",
  "maximum",
  "minItems",
  "maxItems",
  "minLength",
  "maxLength",
  "pattern",
];

const ajvFor = (coerceTypes: false | "array"): Ajv =>
  addFormats(new Ajv({ strict: false, allErrors: true, coerceTypes }));
// A URL carries only strings, so its parameters are read as the declared type first.
const validators = { body: ajvFor(false), url: ajvFor("array") };
const compiled = new WeakMap<Json, ValidateFunction>();

/** Merges an `allOf`, whose parts would otherwise each refuse the others' fields. */
function flatten(operation: Operation, node: Json): Json {
  const source = structuredClone(resolve(operation.document, node));
  for (const { repair } of operation.vendor.schemaRepairs ?? []) repair(source);
  const { allOf = [], ...own } = source;
  return [...allOf.map((part: Json) => flatten(operation, part)), own].reduce((merged, part) => ({
    ...merged,
    ...part,
    ...(merged.properties && { properties: { ...merged.properties, ...part.properties } }),
    ...(merged.required && { required: [...new Set([...merged.required, ...(part.required ?? [])])] }),
  }));
}

/** Turns an OpenAPI 3.0 schema into a JSON Schema that allows no undeclared field. */
export function toJsonSchema(operation: Operation, node: Json): Json {
  const source = flatten(operation, node);
  const convert = (child: Json): Json => toJsonSchema(operation, child);

  const schema: Json = Object.fromEntries(
    Object.entries(source).filter(([keyword]) => PLAIN_KEYWORDS.includes(keyword)),
  );
  if (CHECKED_FORMATS.includes(source.format)) schema.format = source.format;
  if (source.items) schema.items = convert(source.items);
  for (const keyword of ["oneOf", "anyOf"])
    if (source[keyword]) schema[keyword] = source[keyword].map(convert);
  if (source.properties) {
    schema.type ??= "object";
    schema.properties = Object.fromEntries(
      Object.entries<Json>(source.properties).map(([name, child]) => [name, convert(child)]),
    );
    schema.additionalProperties = Boolean(source.additionalProperties);
  }
  if (source.nullable && schema.type) schema.nullable = true;
  return schema;
}

export function schemaViolations(
  operation: Operation,
  node: Json,
  value: unknown,
  label: string,
  carrier: "body" | "url" = "body",
): string[] {
  const validate = compiled.get(node) ?? validators[carrier].compile(toJsonSchema(operation, node));
  compiled.set(node, validate);
  if (validate(value)) return [];
  return (validate.errors ?? []).map(({ instancePath, message, params }) =>
    params.additionalProperty === undefined
      ? `${label}${instancePath} ${message}`
      : `${label}${instancePath} has the undeclared field ${params.additionalProperty}`,
  );
}

import type { Json, Vendor } from "../vendor";

const BASE_PATH = "/api/sellside";

/** Some parameters point at a schema, or have a parameter for their schema. */
function mendParameter(document: Json, parameter: Json): Json {
  const { $ref, ...own } = parameter;
  if ($ref?.includes("/schemas/")) return { ...own, schema: { $ref } };
  const [, name] = parameter.schema?.$ref?.split("/parameters/") ?? [];
  return name ? { ...own, schema: document.components.parameters[name].schema } : parameter;
}

export const vendor: Vendor = {
  documents: /^marktplaats-sellside\.openapi\.json$/,
  prepare(document) {
    const { schemas } = document.components;
    for (const item of Object.values<Json>(document.paths))
      for (const operation of Object.values<Json>(item))
        operation.parameters = operation.parameters?.map((each: Json) => mendParameter(document, each));
    // The category call declares only a parent with leaves, though it starts at the root or at a leaf too.
    const leaf = schemas["categories.responses.LeafV5"].properties;
    const parent = schemas["categories.responses.NonLeafV5"].properties;
    parent.config = leaf.config;
    parent.id.minimum = 0;
    leaf.children = { type: "array" };
    // The servers carry the base path, and the sandbox logs it as part of the call's.
    const paths = Object.entries(document.paths).map(([path, item]) => [BASE_PATH + path, item]);
    return { ...document, paths: Object.fromEntries(paths) };
  },
  schemaRepairs: [
    {
      reason: "The status filter is declared as a repeated parameter, and described as a list with commas.",
      repair(schema) {
        if (!schema.uniqueItems || !schema.items?.enum) return;
        const status = `(${schema.items.enum.join("|")})`;
        schema.items = { type: "string", pattern: `^${status}(,${status})*$` };
      },
    },
    {
      reason: "The filter adIds is declared as a repeated parameter, and its example is a list with commas.",
      repair(schema) {
        if (schema.items?.format === "int64") schema.items = { type: "string", pattern: "^\\d+(,\\d+)*$" };
      },
    },
    {
      reason: "An ad requires priceType and currency, which version 5 moved and dropped.",
      repair(schema) {
        if (schema.properties?.bidMicros && schema.required)
          schema.required = schema.required.filter((name: string) => name in schema.properties);
      },
    },
    {
      reason: "An attribute's value is wrapped in a property `schema`, which no example has.",
      repair(schema) {
        if (!schema.properties?.schema?.oneOf) return;
        schema.oneOf = schema.properties.schema.oneOf;
        delete schema.properties;
      },
    },
    {
      reason: "A reply's shipping option has `cost` in the schema and `costCents` in the example.",
      repair(schema) {
        if (schema.properties?.cost) schema.properties.costCents = schema.properties.cost;
      },
    },
    {
      reason: "The examples of errors have a `field`, which their schema lacks.",
      repair(schema) {
        if (schema.properties?.msg) schema.properties.field = { type: "string" };
      },
    },
    {
      reason: "A category's label is keyed by locale, as its example shows.",
      repair(schema) {
        if (schema.example?.nl_NL) schema.additionalProperties = true;
      },
    },
    {
      reason: "The examples of a rejected import's detail have the counters of the list.",
      repair(schema) {
        if (!schema.properties?.totalRecordsRead) return;
        for (const name of ["totalCount", "okCount", "errorCount", "warningCount"])
          schema.properties[name] = { type: "number" };
      },
    },
  ],
  extraStatuses: [
    { status: 401, reason: "The guide's error codes apply to every call, but only some declare this." },
    { status: 403, reason: "The guide has error 1003, which no operation declares." },
    { status: 429, reason: "No limit is documented. The sandbox has one on request, in case there is one." },
  ],
  undocumented: [
    {
      address: /^admarkt\.(marktplaats\.nl|demo\.qa-mp\.so)\/accounts\/oauth\/token$/,
      reason: "Only the guide describes the token endpoint.",
    },
  ],
};

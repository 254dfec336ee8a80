import type { Vendor } from "../vendor";

export const vendor: Vendor = {
  documents: /^ozon(-[a-z-]+)?\.openapi\.json$/,
  schemaRepairs: [
    {
      reason:
        "A stock item requires quant_size, which it does not define, and product_id, though offer_id alone is allowed.",
      repair(schema) {
        if (
          !Array.isArray(schema.required) ||
          !schema.required.includes("quant_size") ||
          !schema.properties?.stock
        )
          return;
        schema.required = ["stock", "warehouse_id"];
        schema.anyOf = [{ required: ["offer_id"] }, { required: ["product_id"] }];
      },
    },
    {
      reason: "The warehouse list's limit has a `required` that is not a list.",
      repair(schema) {
        if (!Array.isArray(schema.required)) delete schema.required;
      },
    },
    {
      reason: "Several lists have `items` but no type, and one has a type that does not exist.",
      repair(schema) {
        if (schema.items || schema.type === "array of strings") schema.type = "array";
      },
    },
    {
      reason:
        "The rFBS list is paged, but its `returns` is declared as one object, and its `last_id` as narrower than a `return_id`.",
      repair({ properties }) {
        if (properties?.returns?.$ref?.includes("RfbsList"))
          properties.returns = { type: "array", items: properties.returns };
        if (properties?.filter?.$ref?.includes("Rfbs")) properties.last_id.format = "int64";
      },
    },
    {
      reason: "The `pattern` of a phone number or a time is a mask for people, which no real value matches.",
      repair(schema) {
        if (/XXX|YYYY/.test(schema.pattern ?? "")) delete schema.pattern;
      },
    },
    {
      reason: "A file is declared as an object, under the media type of the file itself.",
      repair(schema) {
        if (schema.properties?.file_content) schema.type = "string";
      },
    },
  ],
  undocumented: [
    { address: /^ir\.ozone\.ru\//, reason: "Labels are fetched from a link that a reply gives." },
  ],
  extraStatuses: [
    { status: 429, reason: "The limits section promises 429, but the operations do not declare it." },
  ],
};

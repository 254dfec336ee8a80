import type { Json, Vendor } from "../vendor";

const ANY_OBJECT = { "application/json": { schema: { type: "object" } } };

/** The documents name no server, and the v11 error replies point to a file that is not to be had. */
function prepare(document: Json): Json {
  const responses = Object.values<Json>(document.paths)
    .flatMap((item) => Object.values<Json>(item))
    .flatMap((operation) => Object.values<Json>(operation.responses ?? {}));
  for (const response of responses) if (response["x-original-ref"]) response.content = ANY_OBJECT;
  return { ...document, servers: [{ url: "https://api.bol.com" }] };
}

export const vendor: Vendor = {
  documents: /^bol-(offers-v11|retailer-v10|fulfilment-v10|shared-v10)\.openapi\.json$/,
  prepare,
  schemaRepairs: [
    {
      reason: "The kinds of not-for-sale reason share one shape; only the discriminator tells them apart.",
      repair(schema) {
        if (!schema.discriminator?.mapping?.PRICE) return;
        schema.anyOf = schema.oneOf;
        delete schema.oneOf;
      },
    },
    {
      reason: "An attribute's value requires unitId, but bol's own examples give text without one.",
      repair(schema) {
        if (schema.required?.includes("unitId")) schema.required = ["value"];
      },
    },
    {
      reason: "Live accounts give {} for an empty order list, and the other lists are taken to do the same.",
      repair(schema) {
        if (
          ["orders", "returns", "shipments", "subscriptions", "offers,page", "page,offers"].includes(
            String(schema.required),
          )
        )
          delete schema.required;
      },
    },
  ],
  extraStatuses: [
    { status: 400, reason: "The order list declares no error, though a date can be out of its range." },
    { status: 401, reason: "Any call can meet an expired token, but no operation declares it." },
    { status: 404, reason: "PATCH declares no reply for an offer that is gone; integrators meet a 404." },
    { status: 406, reason: "The media type picks the version, but few operations declare its refusal." },
    { status: 429, reason: "bol's page on rate limits promises 429, but the operations do not declare it." },
  ],
  undocumented: [{ address: /^login\.bol\.com\/token$/, reason: "bol's OAuth has no OpenAPI document." }],
};

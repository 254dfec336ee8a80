import type { Json, Vendor } from "../vendor";

export const vendor: Vendor = {
  documents: /^yandex-market(-fulfilment)?\.openapi\.json$/,
  schemaRepairs: [
    {
      reason:
        "A search for shipments types its dates as ISO, and describes them as DD-MM-YYYY. Either may hold.",
      repair({ properties }) {
        if (!properties?.cancelledOrders || !properties.dateFrom) return;
        const date = { type: "string", pattern: "^(\\d{4}-\\d\\d-\\d\\d|\\d\\d-\\d\\d-\\d{4})$" };
        Object.assign(properties, { dateFrom: date, dateTo: date });
      },
    },
    {
      reason:
        "A region's parent is a region, without end. The check unfolds every schema, so it stops at the first.",
      repair(schema) {
        if (JSON.stringify(schema.properties?.parent ?? "").includes("/RegionDTO"))
          schema.properties.parent = { type: "object" };
      },
    },
    {
      reason:
        "Results share their status with errors, but a reply that says ERROR is an error and has no result.",
      repair(schema) {
        if (schema.allOf?.some((part: Json) => part.properties?.result))
          schema.allOf.push({ properties: { status: { type: "string", enum: ["OK"] } } });
      },
    },
  ],
};

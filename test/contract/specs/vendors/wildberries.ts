import type { Vendor } from "../vendor";

export const vendor: Vendor = {
  // The one method of the analytics file has been withdrawn.
  documents: /^(wildberries-(?!analytics).+|wb-(item-returns|promotions|fulfilment))\.openapi\.json$/,
  schemaRepairs: [
    {
      reason: "The two carrier cancellations are described in the text but missing from the enums.",
      repair(schema) {
        if (schema.enum?.includes("confirm")) schema.enum.push("cancel_carrier");
        if (schema.enum?.includes("declined_by_client")) schema.enum.push("canceled_by_carrier");
      },
    },
  ],
  extraHosts: [
    {
      path: "/ping",
      host: /\.wildberries\.ru$/,
      reason: "Its text lists a ping on every host; `servers` names one.",
    },
  ],
};

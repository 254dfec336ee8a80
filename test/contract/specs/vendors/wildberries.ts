import type { Vendor } from "../vendor";

export const vendor: Vendor = {
  // The one method of the analytics file has been withdrawn.
  documents:
    /^(wildberries-(?!analytics).+|wb-(item-returns|promotions|fulfilment|dbs|supply-shipping))\.openapi\.json$/,
  schemaRepairs: [
    {
      reason: "The two carrier cancellations are described in the text but missing from the enums.",
      repair(schema) {
        if (schema.enum?.includes("confirm")) schema.enum.push("cancel_carrier");
        if (schema.enum?.includes("declined_by_client")) schema.enum.push("canceled_by_carrier");
      },
    },
    {
      reason: "A supply has shown its shipping method since September, which is later than its document.",
      repair({ properties }) {
        if (!properties?.scanDt || !properties.done) return;
        properties.shippingPointId = { type: "integer" };
        properties.shippingDt = properties.shippingType = { type: "string" };
      },
    },
  ],
  undocumented: [
    {
      address: /wildberries\.ru\/api\/v3\/offices$/,
      reason: "Our cut of the documents leaves this method out.",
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

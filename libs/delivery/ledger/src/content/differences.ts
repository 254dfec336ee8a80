import { z } from "zod";

/** The fields in which listings, as last read back, differ from their desired content. */
export const contentDifferenceList = {
  from: "delivery.content_differences",
  schema: z.object({
    account: z.string(),
    sku: z.string(),
    offerId: z.string(),
    field: z.string(),
    shown: z.string(),
    wanted: z.string(),
  }),
  order: ["account", "offerId", "field"],
};

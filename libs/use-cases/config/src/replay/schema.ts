import { z } from "zod";

const outcome = z.object({
  soldUnits: z.int().describe("Without those oversold"),
  oversoldUnits: z.int(),
  refusedUnits: z.int().describe("Recorded sales that the offer would not have had the stock for"),
  hoursOutOfStock: z.number().describe("Summed over offers that showed zero with goods on the shelf"),
  marginMinor: z.int().describe("Price less cost on the same recorded sales, in the seller's currency"),
  stockWrites: z.int(),
});

const point = z.object({
  stockPolicy: z.enum(["mirror", "split"]),
  splitSafety: z.int().nullable(),
  oversoldUnits: z.int(),
  salesPercent: z.number().describe("Of the sales that the stock allowed"),
});

export const sellerReplay = z.object({
  tenant: z.string(),
  currency: z.string(),
  from: z.date().describe("Later than was asked for, if the records begin later"),
  until: z.date(),
  orderLines: z.int(),
  present: outcome,
  proposed: outcome,
  curve: z.array(point).describe("Under the proposed rules: mirroring, and then ever safer splits"),
  recommended: point.extend({ reason: z.string() }).nullable().describe("Null where the record is too thin"),
  unknowns: z.array(z.string()).describe("What these figures cannot know, and what they leave out"),
});
export type SellerReplay = z.infer<typeof sellerReplay>;

import { z } from "zod";

const shownTarget = z.object({
  account: z.string(),
  marketplace: z.string(),
  target: z.string(),
  soldHere: z.boolean(),
  confirmedQuantity: z
    .int()
    .nullable()
    .describe("The last figure that it had confirmed. Null if no such confirmation is kept"),
  confirmedAt: z.date().nullable(),
  state: z.enum([
    "up-to-date",
    "write-waiting",
    "write-held",
    "write-failed",
    "changed-outside",
    "not-live",
    "unknown",
  ]),
  owedQuantity: z.int().nullable().describe("Of the write that was waiting, held or failing"),
  owedSince: z.date().nullable(),
  code: z.string().nullable().describe("Of the hold, the failure or the finding"),
  message: z.string().nullable(),
});
export type ShownTarget = z.infer<typeof shownTarget>;

const oversoldLine = z.object({
  tenant: z.string(),
  account: z.string(),
  marketplace: z.string().nullable().describe("Null for a channel of the seller's own"),
  orderId: z.string(),
  lineId: z.string(),
  sku: z.string(),
  placedAt: z.date(),
  receivedAt: z.date().describe("When Shelfsync read the order"),
  orderedUnits: z.int(),
  oversoldUnits: z.int().describe("How many were missing when it was read"),
  openUnits: z.int().describe("Neither shipped nor cancelled yet"),
});
export type OversoldLine = z.infer<typeof oversoldLine>;

export const oversell = oversoldLine.extend({
  cause: z.enum([
    "own-channel",
    "not-live",
    "write-held",
    "write-failed",
    "write-waiting",
    "order-unread",
    "stock-fell",
    "changed-outside",
    "sold-beyond-figure",
    "unknown",
  ]),
  unreadUnits: z.int().describe("Taken by earlier orders that had not been read when this one was placed"),
  evidence: z
    .enum(["kept", "removed"])
    .describe("`removed` if the seller's audit no longer goes back to the order"),
  shown: z.array(shownTarget).describe("Each of the SKU's stock targets, when the order was placed"),
});
export type Oversell = z.infer<typeof oversell>;

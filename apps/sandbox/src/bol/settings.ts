import { z } from "zod";

import { type Account, commonSwitches } from "../core/account";

export const switches = commonSwitches.extend({
  /** An update without stock makes bol recount from `amount`. The next does so for an unchanged amount. */
  priceUpdateResetsStock: z.boolean().default(true),
  sameAmountResetsStock: z.boolean().default(true),
  correctedStock: z.enum(["always", "when-different"]).default("when-different"),
  /** With `kept`, a price at or under a kept volume price is rejected. */
  omittedTiers: z.enum(["erased", "kept"]).default("erased"),
  /** How many of a repeated `offer-ids` or `eans` count. */
  repeatedFilters: z.enum(["all", "first"]).default("all"),
  /** An empty list is `{}`, or `{page: {}}` for offers, or `[]`. */
  emptyLists: z.enum(["omitted", "bare-page", "present"]).default("omitted"),
  changeDateZone: z.enum(["Europe/Amsterdam", "UTC"]).default("Europe/Amsterdam"),
  /** The list shows all of an order's items, and not only those that match. */
  listsWholeOrders: z.boolean().default(false),
  orderLinesNameOffer: z.boolean().default(true),
  orderLinesNameProduct: z.boolean().default(true),
  /** How long an upload's process takes, and then its report. */
  processMs: z.int().nonnegative().default(5000),
  reportMs: z.int().nonnegative().default(30_000),
  processFate: z.enum(["SUCCESS", "FAILURE", "TIMEOUT"]).default("SUCCESS"),
  /** The same for a shipment, a cancellation or the handling of a return. */
  orderProcessMs: z.int().nonnegative().default(2000),
  orderProcessFate: z.enum(["SUCCESS", "FAILURE", "TIMEOUT"]).default("SUCCESS"),
  /** If false, a webhook can subscribe to ORDER events, and gets none. */
  webhooksGetOrders: z.boolean().default(true),
  /** If false, the report cannot be found. */
  entityIdIsUploadId: z.boolean().default(true),
  /** Attribute ids that an upload drops silently. */
  unknownAttributes: z.array(z.string()).default([]),
});
export type Switches = z.infer<typeof switches>;
export type BolAccount = Account<Switches>;

export const attribute = z.object({
  id: z.string().min(1).max(100),
  values: z
    .array(z.object({ value: z.string().min(1).max(10_000), unitId: z.string().optional() }))
    .min(1)
    .max(300),
});
export type Attribute = z.infer<typeof attribute>;

const tier = z.strictObject({ quantity: z.int().min(2), priceMinor: z.int().positive() });
export type Tier = z.infer<typeof tier>;

export const traits = z.strictObject({
  title: z.string().min(1).optional(),
  /** Of the product, in Dutch. */
  attributes: z.array(attribute).optional(),
  reference: z.string().max(100).optional(),
  fulfilment: z.enum(["FBR", "FBB"]).optional(),
  managedByRetailer: z.boolean().optional(),
  onHold: z.boolean().optional(),
  economicOperatorId: z.string().optional(),
  priceCeilingMinor: z.int().nonnegative().optional(),
  tiers: z.array(tier).max(3).optional(),
  /** By attribute id or photo address: the `subStatus` with which it is declined. */
  declines: z.record(z.string(), z.string()).optional(),
});
export type Traits = z.infer<typeof traits>;

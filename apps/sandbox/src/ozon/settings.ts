import { z } from "zod";

import { type Account, commonSwitches } from "../core/account";

const role = z.enum([
  "Admin",
  "Product",
  "Warehouse",
  "Posting FBS",
  "Returns",
  "Actions",
  "Company",
  "Notification",
]);
export type Role = z.infer<typeof role>;

export const switches = commonSwitches.extend({
  /** Which count a write sets. With `present`, reserved units come off it. */
  stockWrite: z.enum(["free", "present"]).default("free"),
  /** The verdict on a figure that Ozon already has. */
  unchangedStock: z.enum(["updated", "SKU_STOCK_NOT_CHANGE", "SKU_STOCK_NOT_CHANGED"]).default("updated"),
  skusPerOffer: z.literal([1, 2]).default(1),
  /** When an order leaves `present` and `reserved`. */
  presentDrops: z.enum(["on-ship", "on-deliver"]).default("on-ship"),
  /** The parent keeps the remaining units, or else is cancelled and two children hold them all. */
  split: z.enum(["keep-parent", "cancel-parent"]).default("keep-parent"),
  splitStatus: z
    .enum(["cancelled_from_split_pending", "cancelled_from_split"])
    .default("cancelled_from_split_pending"),
  /** The posting has fewer units, or else the cancelled ones move to a cancelled child. */
  partialCancel: z.enum(["shrink", "split"]).default("shrink"),
  partialCancelMovesStatusDate: z.boolean().default(true),
  /** With `fbs`, the locations in `sellerDeliversFrom` are still rFBS. */
  scheme: z.enum(["fbs", "rfbs"]).default("fbs"),
  /** Who carries rFBS postings: the seller, or a carrier with which the seller or Ozon registers them. */
  rfbsIntegration: z.enum(["non_integrated", "3pl_tracking", "aggregator"]).default("non_integrated"),
  /** The state of the new posting after a part is packed. */
  splitOffPart: z.enum(["packed", "unpacked"]).default("packed"),
  /** From packing until there is a label. */
  labelDelayMs: z.int().nonnegative().default(45_000),
  /** From a carriage's approval until Ozon has scanned its postings in. */
  scanInMs: z.int().nonnegative().default(120_000),
  /** Product ids, SKUs and return ids have 19 digits. Set it when the account is made. */
  largeIds: z.boolean().default(false),
  keepsKopecks: z.boolean().default(true),
  quarantineReply: z.enum(["updated", "error"]).default("updated"),
  roles: z.array(role).default(["Admin"]),
  /** With `prefixes`, /v1/roles lists starts of paths, such as /v4/posting. */
  roleMethods: z.enum(["paths", "prefixes"]).default("paths"),
  offerSigned: z.boolean().default(true),
  invalidKeyStatus: z.literal([400, 403, 404]).default(403),
});
export type Switches = z.infer<typeof switches>;
export type OzonAccount = Account<Switches>;

const promotion = z.strictObject({
  title: z.string().min(1).default("Elastic boosting"),
  priceMinor: z.int().positive(),
  promoCode: z.boolean().default(false),
});
export type Promotion = z.infer<typeof promotion>;

export const traits = z.strictObject({
  promotion: promotion.nullish(),
  oldPriceMinor: z.int().nonnegative().optional(),
  minPriceMinor: z.int().nonnegative().optional(),
});
export type Traits = z.infer<typeof traits>;

import { z } from "zod";

import type { Account } from "../core/account";
import { commonSwitches } from "../core/simulator";

const role = z.enum(["Admin", "Product", "Warehouse", "Posting FBS", "Returns", "Actions", "Company"]);
export type Role = z.infer<typeof role>;

export const switches = commonSwitches.extend({
  stockWrite: z.enum(["free", "present"]).default("free"),
  unchangedStock: z.enum(["updated", "SKU_STOCK_NOT_CHANGE", "SKU_STOCK_NOT_CHANGED"]).default("updated"),
  skusPerOffer: z.literal([1, 2]).default(1),
  presentDrops: z.enum(["on-ship", "on-deliver"]).default("on-ship"),
  split: z.enum(["keep-parent", "cancel-parent"]).default("keep-parent"),
  splitStatus: z
    .enum(["cancelled_from_split_pending", "cancelled_from_split"])
    .default("cancelled_from_split_pending"),
  partialCancel: z.enum(["shrink", "split"]).default("shrink"),
  partialCancelMovesStatusDate: z.boolean().default(true),
  scheme: z.enum(["fbs", "rfbs"]).default("fbs"),
  largeIds: z.boolean().default(false),
  keepsKopecks: z.boolean().default(true),
  quarantineReply: z.enum(["updated", "error"]).default("updated"),
  roles: z.array(role).default(["Admin"]),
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

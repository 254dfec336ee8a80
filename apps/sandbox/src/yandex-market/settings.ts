import { z } from "zod";

import type { Account } from "../core/account";
import { commonSwitches } from "../core/simulator";

const scope = z.enum([
  "ALL_METHODS",
  "ALL_METHODS_READ_ONLY",
  "INVENTORY_AND_ORDER_PROCESSING",
  "INVENTORY_AND_ORDER_PROCESSING_READ_ONLY",
  "OFFERS_AND_CARDS_MANAGEMENT",
  "OFFERS_AND_CARDS_MANAGEMENT_READ_ONLY",
  "PRICING",
  "PRICING_READ_ONLY",
]);

export const switches = commonSwitches.extend({
  scopes: z.array(scope).default(["ALL_METHODS"]),
  subscription: z.enum(["NONE", "LIGHT", "MEDIUM"]).default("NONE"),
  warehouseGroups: z.boolean().default(false),
  warehousesNameShops: z.boolean().default(true),
  disabledShops: z.int().nonnegative().default(0),
  migrating: z.boolean().default(false),
  zeroStockTypes: z.boolean().default(false),
  unknownOffers: z.enum(["ignored", "refused"]).default("ignored"),
  culprit: z.enum(["offer-id", "index-from-0", "index-from-1", "unnamed"]).default("offer-id"),
  refusalAppliesRest: z.boolean().default(false),
  onlyDefaultPrice: z.boolean().default(true),
  keepsKopecks: z.boolean().default(true),
  quarantinePercent: z.number().positive().default(50),
  quarantineReadBack: z.enum(["former", "held"]).default("former"),
  updatesOfOldOrders: z.enum(["hidden", "listed"]).default("hidden"),
  itemStatuses: z.enum(["in-count", "beside-count", "absent"]).default("in-count"),
  partialCancelMovesUpdateDate: z.boolean().default(true),
  cancelReason: z.string().min(1).nullable().default(null),
  largeIds: z.boolean().default(false),
});
export type Switches = z.infer<typeof switches>;
export type Business = Account<Switches>;

/** Zero takes one away. */
const amountMinor = z.int().nonnegative().optional();

export const traits = z.strictObject({
  discountBaseMinor: amountMinor,
  minimumForBestsellerMinor: amountMinor,
  shopPriceMinor: amountMinor,
  marketFloorMinor: amountMinor,
});
export type Traits = z.infer<typeof traits>;

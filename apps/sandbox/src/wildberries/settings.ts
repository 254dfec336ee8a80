import { z } from "zod";

import { type Account, commonSwitches } from "../core/account";

const scope = z.enum(["content", "analytics", "prices", "marketplace", "returns"]);
export type Scope = z.infer<typeof scope>;

export const switches = commonSwitches.extend({
  cancelRestocks: z.boolean().default(false),
  /** This and the next two are written into the token, so a change takes effect at the next rotation. */
  tokenType: z.enum(["personal", "service", "base", "base-with-secret", "test"]).default("personal"),
  scopes: z.array(scope).default(scope.options),
  readOnly: z.boolean().default(false),
  /** With 1, warehouses, stocks and orders share one limit. */
  marketplaceBuckets: z.literal([1, 3]).default(3),
  zerosInReadBack: z.boolean().default(true),
  /** By warehouse name, such as 5 for self-collection, whose orders are in neither the FBS nor the DBS lists. */
  deliveryTypes: z.record(z.string(), z.int()).default({}),
  /** The order list's cursor has 19 digits, or else is the last task's id. */
  longCursors: z.boolean().default(true),
  longTaskIds: z.boolean().default(false),
  scanPriceMinor: z.int().nonnegative().nullable().default(1500),
  /** From the closing of a supply to its scan, in vendor time. */
  scanDelayMs: z.int().nonnegative().default(120_000),
  /** How long the check of a marking code takes, in vendor time. */
  markingCheckMs: z.int().nonnegative().default(5000),
  /** As for a seller in Russia, a supply closes only once it has a shipping point. */
  needsShippingPoint: z.boolean().default(false),
  /** DBS orders go to pickup points, and so have stickers. */
  dbsToPickupPoints: z.boolean().default(false),
  /** SKUs of cargo type 2, whose tasks have a `sellerDate`. */
  oversizedSkus: z.array(z.string()).default([]),
  /** A price this many times lower is held. */
  quarantineFactor: z.number().gt(1).default(1.5),
  acceptsBarcodes: z.boolean().default(false),
  /** /orders/new still lists tasks that the buyer has declined. */
  newOrdersKeepsTasks: z.boolean().default(false),
  taskSettleMs: z.int().nonnegative().default(2000),
  taskFate: z.enum(["settled", "cancelled", "forgotten"]).default("settled"),
  /** How the history of an unfinished price task reads. */
  unfinishedTask: z.enum(["null", "error", "error-in-200", "status-1"]).default("null"),
  omittedDiscount: z.enum(["kept", "cleared"]).default("kept"),
  /** When an identical upload gets a 208. */
  duplicateUploads: z.enum(["while-pending", "always"]).default("while-pending"),
  /** What becomes of an item that changes nothing, in a task that changes others. */
  unchangedItems: z.enum(["succeed", "fail", "dropped"]).default("succeed"),
});
export type Switches = z.infer<typeof switches>;
export type WbAccount = Account<Switches>;

export const FBS = 1;
export const DBS = 2;

export const deliveryTypeOf = (account: WbAccount, locationId: number): number =>
  account.behaviour.deliveryTypes[account.location(locationId).name] ??
  (account.sellerDelivers(locationId) ? DBS : FBS);

export const editedTraits = z.strictObject({
  discountPercent: z.int().min(0).max(99).optional(),
  editableSizePrice: z.boolean().optional(),
  clearance: z.boolean().optional(),
  /** The card refuses stock and prices for 30 minutes, as a new or edited one does. */
  justEdited: z.boolean().optional(),
});
export const newTraits = editedTraits.extend({
  /** The vendorCode, which is otherwise the SKU. Offers with the same one are sizes of one card. */
  card: z.string().min(1).optional(),
  size: z.string().min(1).optional(),
});
export type Traits = z.infer<typeof newTraits>;

import { z } from "zod";

import type { Account } from "../core/account";
import { commonSwitches } from "../core/simulator";

const scope = z.enum(["content", "analytics", "prices", "marketplace", "returns"]);
export type Scope = z.infer<typeof scope>;

export const switches = commonSwitches.extend({
  cancelRestocks: z.boolean().default(false),
  tokenType: z.enum(["personal", "service", "base", "base-with-secret", "test"]).default("personal"),
  scopes: z.array(scope).default(scope.options),
  readOnly: z.boolean().default(false),
  marketplaceBuckets: z.literal([1, 3]).default(3),
  zerosInReadBack: z.boolean().default(true),
  deliveryTypes: z.record(z.string(), z.int()).default({}),
  longTaskIds: z.boolean().default(false),
  scanPriceMinor: z.int().nonnegative().nullable().default(1500),
  quarantineFactor: z.number().gt(1).default(1.5),
  acceptsBarcodes: z.boolean().default(false),
  newOrdersKeepsTasks: z.boolean().default(false),
  taskSettleMs: z.int().nonnegative().default(2000),
  taskFate: z.enum(["settled", "cancelled", "forgotten"]).default("settled"),
  unfinishedTask: z.enum(["null", "error", "error-in-200", "status-1"]).default("null"),
  omittedDiscount: z.enum(["kept", "cleared"]).default("kept"),
  duplicateUploads: z.enum(["while-pending", "always"]).default("while-pending"),
  unchangedItems: z.enum(["succeed", "fail", "dropped"]).default("succeed"),
});
export type Switches = z.infer<typeof switches>;
export type WbAccount = Account<Switches>;

export const FBS = 1;

export const deliveryTypeOf = (account: WbAccount, locationId: number): number =>
  account.behaviour.deliveryTypes[account.location(locationId).name] ?? FBS;

export const editedTraits = z.strictObject({
  discountPercent: z.int().min(0).max(99).optional(),
  editableSizePrice: z.boolean().optional(),
  clearance: z.boolean().optional(),
  justEdited: z.boolean().optional(),
});
export const newTraits = editedTraits.extend({
  card: z.string().min(1).optional(),
  size: z.string().min(1).optional(),
});
export type Traits = z.infer<typeof newTraits>;

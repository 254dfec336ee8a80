import { z } from "zod";

import { type Account, commonSwitches } from "../core/account";

export const switches = commonSwitches.extend({
  /** This and `environment` go into the credentials, so a change takes effect at the next rotation. */
  via: z.enum(["api", "feed"]).default("api"),
  environment: z.enum(["production", "test"]).default("production"),
  campaignStatus: z.enum(["ACTIVE", "PAUSED", "BUDGET_REACHED", "DAILY_BUDGET_REACHED"]).default("ACTIVE"),
  /** The campaign, new ads and new imports have ids of 19 digits. */
  largeIds: z.boolean().default(false),
  statusReply: z.enum(["ad", "empty"]).default("ad"),
  /** A rotating one lasts until its successor is used. */
  refreshTokens: z.enum(["rotating", "single-use", "stable"]).default("rotating"),
  readOnly: z.boolean().default(false),
  requestsPerSecond: z.int().positive().nullable().default(null),
  /** If false, crossed-out prices are ignored. */
  discounts: z.boolean().default(true),
  shippingCostField: z.enum(["costCents", "cost"]).default("costCents"),
  /** With `running`, a list with no status leaves out paused, deleted and out-of-budget ads. */
  unfilteredList: z.enum(["all", "running"]).default("all"),
  feedAccess: z.boolean().default(true),
  unchangedRows: z.enum(["reapplied", "skipped"]).default("reapplied"),
  /** What becomes of the ad of a feed's failed row. */
  failedRows: z.enum(["kept", "paused"]).default("kept"),
  quotedAttributes: z.enum(["text", "list"]).default("text"),
});
export type Switches = z.infer<typeof switches>;
export type MarktplaatsAccount = Account<Switches>;

const hold = z.enum([
  "BUDGET_REACHED",
  "DAILY_BUDGET_REACHED",
  "DOMAIN_PENDING",
  "SUSPENDED_BY_CS",
  "DELETED_BY_CS",
]);
/** A status that only Marktplaats can set. */
export type Hold = z.infer<typeof hold>;

export const editedTraits = z.strictObject({
  title: z.string().min(1).optional(),
  originalPriceMinor: z.int().positive().nullish(),
  hold: hold.nullish(),
  /** Fields of the ad, as a call gives them. */
  ad: z.record(z.string(), z.unknown()).optional(),
});
export const newTraits = editedTraits.extend({
  vendorId: z.string().min(1).max(64).nullish(),
  categoryId: z.int().positive().optional(),
});
export type Traits = z.infer<typeof newTraits>;

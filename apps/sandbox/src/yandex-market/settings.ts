import { z } from "zod";

import { type Account, commonSwitches } from "../core/account";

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
  /** The first location is a group of two warehouses, and v3 stock calls get a 400. */
  warehouseGroups: z.boolean().default(false),
  warehousesNameShops: z.boolean().default(true),
  /** How many shops, from the first, have their API switched off. */
  disabledShops: z.int().nonnegative().default(0),
  migrating: z.boolean().default(false),
  zeroStockTypes: z.boolean().default(false),
  unknownOffers: z.enum(["ignored", "refused"]).default("ignored"),
  /** How a 400 names the bad item. */
  culprit: z.enum(["offer-id", "index-from-0", "index-from-1", "unnamed"]).default("offer-id"),
  refusalAppliesRest: z.boolean().default(false),
  /** If false, the first shop lists an offer's `shopPriceMinor`. */
  onlyDefaultPrice: z.boolean().default(true),
  keepsKopecks: z.boolean().default(true),
  quarantinePercent: z.number().positive().default(50),
  quarantineReadBack: z.enum(["former", "held"]).default("former"),
  /** Whether a search by update alone finds today's orders and those over 30 days old. */
  updatesOfOldOrders: z.enum(["hidden", "listed"]).default("hidden"),
  /** Whether `count` includes cancelled units. With `absent` it does not, and units have no statuses. */
  itemStatuses: z.enum(["in-count", "beside-count", "absent"]).default("in-count"),
  partialCancelMovesUpdateDate: z.boolean().default(true),
  /** The substatus of every cancelled order, in place of one that fits who cancelled and when. */
  cancelReason: z.string().min(1).nullable().default(null),
  largeIds: z.boolean().default(false),
  /** How long the check of marking codes takes. */
  codeCheckMs: z.int().nonnegative().default(10_000),
  /**
   * With `daily`, as at Yandex, a shipment holds the orders of the day before, and can be confirmed on its day once
   * all are packed. With `on-demand` it holds whatever is packed, and can be confirmed at any time.
   */
  shipments: z.enum(["on-demand", "daily"]).default("on-demand"),
  /** The dates that a search for shipments takes. Its schema says the one, and its description the other. */
  shipmentDates: z.enum(["YYYY-MM-DD", "DD-MM-YYYY"]).default("YYYY-MM-DD"),
  /** From the confirmation of a shipment until its orders are scanned in. */
  scanDelayMs: z.int().nonnegative().default(120_000),
  /** Whether notifications go to the seller's URL with `/notification` added. */
  appendsNotificationPath: z.boolean().default(false),
});
export type Switches = z.infer<typeof switches>;
export type Business = Account<Switches>;

/** Zero takes one away. */
const amountMinor = z.int().nonnegative().optional();

export const traits = z.strictObject({
  discountBaseMinor: amountMinor,
  minimumForBestsellerMinor: amountMinor,
  shopPriceMinor: amountMinor,
  /** A price under it is held as LOW_PRICE. */
  marketFloorMinor: amountMinor,
});
export type Traits = z.infer<typeof traits>;

export interface Campaign {
  readonly id: number;
  readonly placementType: "FBS" | "DBS" | "FBY" | "LAAS";
  readonly apiAvailability: "AVAILABLE" | "DISABLED_BY_INACTIVITY";
  /** Absent where Yandex keeps the goods. */
  readonly warehouse?: {
    readonly id: number;
    readonly name: string;
    readonly locationId: number;
    readonly groupInfo?: { readonly id: number; readonly name: string };
  };
}

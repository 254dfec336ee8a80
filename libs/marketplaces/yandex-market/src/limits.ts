// Yandex counts in windows. Each limit here is set so that no window can hold more than the quota.
import { HOUR_MS, type Limit, MINUTE_MS } from "@shelfsync/ports";

/** A change normally shows within a few minutes, and at worst in fifteen. */
export const OVERDUE_MS = 20 * MINUTE_MS;

/** For each business or shop. Older pages of the documents say two. */
export const MAX_IN_FLIGHT = 4;
export const MAX_QUANTITY = 2_000_000_000;
/** Under 512 KB, however a KB is counted. */
export const MAX_BODY_BYTES = 500_000;
export const STOCK_WRITE_ITEMS = 2000;
export const STOCK_READ_ITEMS = 500;
/** A write could take 500, but each is read first, and the other reads take 200. */
export const PRICE_ITEMS = 200;
/** This quota caps repricing. Small reads need little of it as room for late ones. */
export const DEFAULT_PRICE_READ_ITEMS = 25;
/** A campaign's stock read may list each offer again, in Yandex's returns warehouse. */
export const ROWS_PER_OFFER = 2;

/** A window holds the burst and the steady rate. What is left over is for requests that bunch up. */
function calls(name: string, quota: number, perMs: number): Limit {
  return { name, requests: Math.floor(quota * 0.85), perMs, burst: Math.floor(quota * 0.1) };
}

/** Each caller can have one batch that is late, or not charged yet. */
function items(name: string, quota: number, batch: number, callers: number): Limit {
  return { name, requests: Math.floor(quota * 0.95) - batch * callers, perMs: MINUTE_MS, burst: 1 };
}

/** A lane, and its successor during a handover. */
const WRITERS = 2;
/** Those, the settling of tickets, the reconciler and one to spare. */
const READERS = 5;

export const LIMITS = {
  token: calls("token", 100, HOUR_MS),
  campaigns: calls("campaigns", 1000, HOUR_MS),
  settings: calls("settings", 100, HOUR_MS),
  campaignWarehouses: calls("warehouses-v2", 100, HOUR_MS),
  businessWarehouses: calls("warehouses-v3", 100, HOUR_MS),
  stockWrites: { name: "stock-writes", requests: 50, perMs: MINUTE_MS, burst: 1 },
  stockReads: calls("stock-reads", 500, MINUTE_MS),
  stockWriteItems: items("stock-write-items", 100_000, STOCK_WRITE_ITEMS, WRITERS),
  stockReadItems: items("stock-read-items", 100_000, STOCK_READ_ITEMS * ROWS_PER_OFFER, READERS),
  priceWriteItems: items("price-write-items", 10_000, PRICE_ITEMS, WRITERS),
  orders: calls("orders", 10_000, HOUR_MS),
  returns: calls("returns", 5000, HOUR_MS),
  boxes: calls("boxes", 10_000, HOUR_MS),
  codeChecks: calls("code-checks", 1000, HOUR_MS),
  orderStatus: calls("order-status", 10_000, HOUR_MS),
  tracks: calls("tracks", 10_000, HOUR_MS),
  carriers: calls("carriers", 5000, HOUR_MS),
  cancellationAnswers: calls("cancellation-answers", 500, HOUR_MS),
  labels: calls("labels", 10_000, HOUR_MS),
  buyers: calls("buyers", 3000, HOUR_MS),
  shipmentSearches: calls("shipment-searches", 200, HOUR_MS),
  shipmentReads: calls("shipment-reads", 200, HOUR_MS),
  shipmentConfirmations: calls("shipment-confirmations", 200, HOUR_MS),
  acts: calls("acts", 200, HOUR_MS),
} as const;

type PlanLimits = Record<"catalogue" | "priceReadItems" | "shopPriceReadItems" | "quarantine", Limit>;

/** Only the Medium subscription has published quotas of its own. */
export function planLimits(subscription: string): PlanLimits {
  const medium = subscription === "MEDIUM";
  return {
    catalogue: calls("catalogue", medium ? 600 : 100, MINUTE_MS),
    priceReadItems: {
      name: "price-read-items",
      requests: (medium ? 10_000 : 5000) - DEFAULT_PRICE_READ_ITEMS * READERS,
      perMs: MINUTE_MS,
      burst: 1,
    },
    shopPriceReadItems: items("shop-price-read-items", medium ? 100_000 : 10_000, PRICE_ITEMS, READERS),
    quarantine: calls("quarantine", medium ? 10_000 : 5000, MINUTE_MS),
  };
}

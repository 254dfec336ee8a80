// Wildberries' figures or a little under. Bursts are under the published ones, as requests bunch up on the way.
import { type Limit, MINUTE_MS } from "@shelfsync/ports";

import type { Token } from "./token";

/** Methods that share a host and a limit. */
export type Group = "marketplace" | "content" | "analytics" | "prices" | "calendar";

/** In the marketplace group, any 4XX counts as this many requests. */
export const COST_OF_4XX = 10;
/** For every list and batch but the cards. */
export const MAX_ITEMS = 1000;
export const MAX_QUANTITY = 100_000;
/** Wildberries takes no stock or price for half an hour after a card is created or edited. */
export const CARD_LOCK_OVERDUE_MS = 35 * MINUTE_MS;

const FULL: Record<Group, Limit> = {
  // Warehouses, stocks and orders share it, because the documents disagree on whether they have one bucket or three.
  marketplace: { name: "marketplace", requests: 300, perMs: 60_000, burst: 10 },
  content: { name: "content", requests: 80, perMs: 60_000, burst: 2 },
  analytics: { name: "analytics", requests: 1, perMs: 62_000, burst: 5 },
  prices: { name: "prices", requests: 10, perMs: 6000, burst: 3 },
  calendar: { name: "calendar", requests: 10, perMs: 6000, burst: 3 },
};

const onePer = (name: Group, perMs: number): Limit => ({ name, requests: 1, perMs, burst: 1 });

const PLAIN_BASE: Record<Group, Limit> = {
  ...FULL,
  marketplace: { name: "marketplace", requests: 150, perMs: 60_000, burst: 5 },
  analytics: onePer("analytics", 1_860_000),
  prices: onePer("prices", 905_000),
  calendar: onePer("calendar", 3_660_000),
};

const TEST: Record<Group, Limit> = {
  ...FULL,
  marketplace: onePer("marketplace", 1100),
  content: onePer("content", 1100),
  prices: onePer("prices", 1100),
};

/** Methods with a lower limit of their own. They count against the marketplace group's too. */
export const FBS_CANCEL: Limit = { name: "fbs-cancel", requests: 100, perMs: 60_000, burst: 10 };
export const DBS_STATUS: Limit = { name: "dbs-status", requests: 1, perMs: 1000, burst: 5 };
export const PLAIN_BASE_DBS_MARKING: Limit = { name: "dbs-marking", requests: 1, perMs: 365_000, burst: 1 };

export function limitsFor({ isPlainBase, isTest }: Token): Record<Group, Limit> {
  if (isTest) return TEST;
  return isPlainBase ? PLAIN_BASE : FULL;
}

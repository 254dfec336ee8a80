// At or a little under Amazon's rates, and well under its bursts, as requests bunch up on the way.
import { type Limit, MINUTE_MS, SECOND_MS } from "@shelfsync/ports";

const every = (name: string, perMs: number, burst: number): Limit => ({ name, requests: 1, perMs, burst });
const listings = (name: string): Limit => every(name, 220, 2);

export const LIMITS = {
  token: every("token", SECOND_MS, 5),
  files: every("files", 100, 10),
  stores: every("stores", 65 * SECOND_MS, 12),
  search: listings("listings-search"),
  get: listings("listings-get"),
  patch: every("listings-patch", 200, 3),
  put: listings("listings-put"),
  definition: listings("definition"),
  feedSlot: every("feed-slot", 2100, 12),
  /** Keeps within the five in five minutes of a listings feed. */
  listingsFeed: every("listings-feed", 125 * SECOND_MS, 2),
  feedStart: every("feed-start", 125 * SECOND_MS, 12),
  feedList: every("feed-list", 47 * SECOND_MS, 8),
  feedStatus: every("feed-status", 550, 12),
  feedResult: every("feed-result", 47 * SECOND_MS, 8),
  reportStart: every("report-start", 62 * SECOND_MS, 12),
  reportStatus: every("report-status", SECOND_MS, 1),
  reportFile: every("report-file", 62 * SECOND_MS, 12),
  orders: every("orders", 179 * SECOND_MS, 18),
  order: every("order", 2100, 27),
  shipment: every("shipment", 550, 8),
  destinations: every("destinations", 1100, 4),
  subscription: every("subscription", 1100, 4),
} as const;

/** In Amazon's sandbox it stands in for every limit on an operation. */
export const SANDBOX_LIMIT = every("sandbox", 220, 12);

/** Amazon allows 100 of each but `patch`, which has 500, and `patch-variation`, which has 5. */
const CEILINGS_PER_SECOND = {
  get: 90,
  put: 90,
  patch: 450,
  "patch-product": 90,
  "patch-variation": 4,
} as const;

/** A limit on all the sellers of one application together. */
export const ceiling = (name: keyof typeof CEILINGS_PER_SECOND, clientId: string): Limit => ({
  name: `application-${name}`,
  requests: CEILINGS_PER_SECOND[name],
  perMs: SECOND_MS,
  burst: Math.min(10, CEILINGS_PER_SECOND[name]),
  sharedBy: clientId,
});

/** Amazon usually applies a write within five minutes. */
export const GRACE_MS = 6 * MINUTE_MS;

// G4 in SQL: what the lanes need to know of an account's orders. $1 to $3 name the lane.

import { positiveInteger, readSettings } from "@shelfsync/runtime";

export function readOrderFreshnessMs(): number {
  return readSettings({
    /** How long one poll of orders lets writes through. */
    SHELFSYNC_ORDER_FRESHNESS_MS: positiveInteger(5000),
  }).SHELFSYNC_ORDER_FRESHNESS_MS;
}

/** A waiting lane asks for a poll before the last one goes stale, so that a backlog need not stop for the next. */
export const ASK_AT_SHARE_OF_FRESHNESS = 0.6;

/** A long catch-up ends with a fresh commit of old news. */
const OLDEST_COVERAGE = "interval '1 minute'";

/** The time up to which orders are known, if the last poll is younger than so many milliseconds. */
export const freshCoverage = (ms: string): string => `coalesce((
  SELECT f.covered_until FROM catalog.order_feeds f
  WHERE (f.tenant_id, f.account) = ($2, $3)
    AND f.polled_at > now() - ${ms} * interval '1 ms' AND f.covered_until > now() - ${OLDEST_COVERAGE}), '-infinity')`;

export const FRESH_COVERAGE = freshCoverage("$4");

/** Whether an order that could not be read may have sold units of this row's offer. */
export function mayBeSoldUnseen(row: string): string {
  return `EXISTS (
    SELECT FROM catalog.unclear_items u WHERE (u.tenant_id, u.account, u.kind) = (${row}.tenant_id, ${row}.account, 'order')
      AND u.dismissed_at IS NULL AND (u.offer_ids IS NULL OR ${row}.offer_id = ANY(u.offer_ids)))`;
}

/** Whether a stock row reflects every order of its offer that a poll has met. */
export function reflectsOrders(row: string): string {
  return `(NOT ${mayBeSoldUnseen(row)} AND ${row}.order_sequence >= (
    SELECT o.order_sequence FROM catalog.known_offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($2, $3, ${row}.offer_id)))`;
}

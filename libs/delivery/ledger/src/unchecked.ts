// Changed prices and content that wait at the guards, with what the guards need to know of them.

import { sharedRows, type Sql } from "@shelfsync/catalog";
import type { ObservedPrice, StepPrice } from "@shelfsync/domain";

import type { ContentDetail } from "./desired/content-fields";
import type { PriceDetail } from "./desired/ledger-values";
import { RECENT_PRICES } from "./past-prices";
import {
  DIRTY_IN_LANE,
  DUE_COLUMNS,
  laneValues,
  LIVE_IN_LANE,
  OBSERVED_IS_NEWER,
  type DueRow,
  type LaneKey,
} from "./row";

export interface UncheckedPrice extends DueRow {
  readonly detail: PriceDetail;
  readonly approved: boolean;
  readonly approvalUsed: boolean;
  readonly confirmed: PriceDetail | null;
  readonly regularMinor: number | null;
  readonly recent: readonly StepPrice[];
  readonly observed: ObservedPrice | null;
  /** Nothing recent says what the target shows. */
  readonly needsRead: boolean;
  readonly settled: boolean;
  /** How long ago each write of the last hour was made, newest first. */
  readonly writeAgesMs: readonly number[];
}

/** An offer that we created has no live price but the one that we gave it, and may not show that yet. */
export const asPublished = (
  value: string,
): string => `l.confirmed_at IS NULL AND l.observed_value IS NULL AND EXISTS (
  SELECT FROM catalog.publications r WHERE (r.tenant_id, r.account, r.sku, r.offer_id, r.price_minor) = ($2, $3, l.sku, l.offer_id, ${value}))`;

/** The facts of row `l` that the guards take as they are. `value` is the price that they judge. */
export const guardFacts = (value: string): string => `l.confirmed_detail AS confirmed,
  (l.approved_at <= l.confirmed_at) IS TRUE AS "approvalUsed",
  (l.fallback ->> 'priceMinor')::bigint AS "regularMinor", ${RECENT_PRICES} AS recent,
  l.resend_after IS NULL
    AND (l.sent_version IS NULL OR l.sent_version <= l.confirmed_version OR l.sent_value = ${value}) IS TRUE AS settled`;

export function selectUncheckedPrices(
  sql: Sql,
  lane: LaneKey,
  hourMs: number,
  limit: number,
): Promise<UncheckedPrice[]> {
  return sharedRows<UncheckedPrice>(
    sql,
    `SELECT ${DUE_COLUMNS}, (delivery.is_approved(l, l.detail) OR (${asPublished("l.value")})) IS TRUE AS approved,
       ${guardFacts("l.value")},
       CASE WHEN ${OBSERVED_IS_NEWER} THEN l.observed_detail END AS observed,
       (l.confirmed_detail -> 'currency' IS DISTINCT FROM l.detail -> 'currency'
         OR (${OBSERVED_IS_NEWER} AND l.observed_detail ? 'marketplacePromotion') IS TRUE) AND l.value > 0
         AND (${OBSERVED_IS_NEWER} AND l.observed_at >= l.due_at - CASE WHEN l.observed_detail ? 'marketplacePromotion' THEN interval '0' ELSE interval '1 minute' END) IS NOT TRUE AS "needsRead",
       ARRAY(SELECT (extract(epoch FROM now() - a.at) * 1000)::float8 FROM delivery.audit a
             WHERE (a.tenant_id, a.sku, a.account, a.target, a.action) = ($2, l.sku, $3, l.target, 'set-price')
               AND a.at > now() - $4 * interval '1 ms' AND a.latency_ms IS NOT NULL AND a.status <> 'deferred'
             ORDER BY a.at DESC) AS "writeAgesMs"
     FROM delivery.ledger l WHERE ${LIVE_IN_LANE} AND l.stage = 'check' AND l.due_at <= now() ORDER BY l.due_at LIMIT $5`,
    [...laneValues(lane), hourMs, limit],
  );
}

export interface UncheckedContent extends DueRow {
  readonly detail: ContentDetail;
}

export function selectUncheckedContent(
  sql: Sql,
  lane: LaneKey,
  mode: "live" | "dry-run",
  limit: number,
): Promise<UncheckedContent[]> {
  return sql.rows<UncheckedContent>(
    `SELECT ${DUE_COLUMNS} FROM delivery.ledger l
     WHERE ${DIRTY_IN_LANE} AND l.mode = $4 AND l.stage = 'check' AND l.lease_id IS NULL ORDER BY l.due_at LIMIT $5`,
    [...laneValues(lane), mode, limit],
  );
}

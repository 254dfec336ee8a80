// When a promotion has ended and the wanted price is held, the last confirmed regular price is sent instead.
// The row stays held, with its reason, all the while. The ledger's trigger keeps `fallback`, and clears it once it shows.

import { LIVE_IN_LANE, SENDABLE_IN_LANE, type DueRow, type LedgerKind } from "./row";

/** For ledger row `l`. In a quarantine it is the marketplace that holds the price, and the seller releases it there. */
export const FALLS_BACK = `(l.fallback IS NOT NULL AND l.stage = 'held' AND l.status = 'held'
  AND l.fallback -> 'currency' = coalesce(l.observed_detail, l.fallback) -> 'currency'
  AND NOT delivery.promotion_runs(l.tenant_id, l.account, l.target, l.fallback ->> 'afterPromotion'))`;

export const SENT_FALLBACK = "(l.sent_detail ? 'afterPromotion')";

/** The lane's rows that have something to send. */
export function sendable(kind: LedgerKind): string {
  return kind === "price" ? `${LIVE_IN_LANE} AND (l.stage = 'send' OR ${FALLS_BACK})` : SENDABLE_IN_LANE;
}

/** Of a sendable row. */
export const FALLBACK_COLUMN = "CASE WHEN l.stage = 'held' THEN l.fallback END AS fallback";

/** The row as it is to be written. */
export function withFallback(row: DueRow): DueRow {
  return row.fallback ? { ...row, value: row.fallback.priceMinor, detail: row.fallback } : row;
}

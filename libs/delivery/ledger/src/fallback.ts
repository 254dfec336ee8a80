// When a promotion has ended and the wanted price is held or rejected, the last regular price is sent instead.
// The row keeps its status and reason all the while. The ledger's trigger keeps `fallback`, and clears it once it shows.

import { LIVE_IN_LANE, type LedgerKind } from "./row";

/** Whether this detail may end the promotion of ledger row `l`. One that is not above the promotion's price is stale. */
export const endsPromotion = (regular: string): string => `(${regular} IS NOT NULL
  AND (l.confirmed_detail ->> 'promotion' IS NULL OR (${regular} ->> 'priceMinor')::bigint > l.confirmed_value)
  AND ${regular} -> 'currency' = coalesce(l.observed_detail, ${regular}) -> 'currency'
  AND NOT delivery.promotion_runs(l.tenant_id, l.account, l.target, ${regular} ->> 'afterPromotion'))`;

/** For ledger row `l`. In a quarantine it is the marketplace that holds the price, and the seller releases it there. */
export const FALLS_BACK = `(((l.stage = 'held' AND l.status = 'held') OR (l.stage = 'send' AND l.status = 'rejected' AND l.wanted_rejected))
  AND ${endsPromotion("l.fallback")}) IS TRUE`;

export const SENT_FALLBACK = "(l.sent_detail ? 'afterPromotion')";

/** The lane's rows that have something to send. */
export function sendable(kind: LedgerKind): string {
  return kind === "price"
    ? `${LIVE_IN_LANE} AND (l.stage = 'send' OR ${FALLS_BACK})`
    : `${LIVE_IN_LANE} AND l.stage = 'send'`;
}

/** What a sendable row is to send in place of its wanted value, or null. */
export function dueFallback(kind: LedgerKind): string {
  return kind === "price" ? `CASE WHEN ${FALLS_BACK} THEN l.fallback END` : "NULL::jsonb";
}

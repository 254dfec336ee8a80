// What the ledger knows of targets whose records have not changed yet, for a plan.

import type { Sql } from "@shelfsync/catalog";
import type { PriceFacts } from "@shelfsync/domain";

import type { PricedTarget } from "./desired/price-records";
import { findingRows, laneValues, LEDGER_KEY, OBSERVED_IS_NEWER, type LaneKey } from "./row";
import { asPublished, guardFacts } from "./unchecked";

export interface PriceProspect extends Omit<PriceFacts, "wanted" | "maxStepPercent"> {
  /** Nothing says what the target shows. Its lane would read that before the guards judge. */
  readonly unread: boolean;
  /** Why the row is held now. */
  readonly holdCode: string | null;
}

/** By target, the facts by which the guards would judge these live prices. One with no row is left out. */
export async function readPriceProspects(
  sql: Sql,
  lane: LaneKey,
  prices: readonly PricedTarget[],
): Promise<Map<string, PriceProspect>> {
  if (prices.length === 0) return new Map();
  // A row that goes live is read afresh. Its last reading is the best guess at what that will find.
  const isRead = `(${OBSERVED_IS_NEWER} OR (l.mode <> 'live' AND l.observed_at IS NOT NULL))`;
  const rows = await sql.rows<PriceProspect & { target: string }>(
    `SELECT l.target, ${guardFacts("n.value")}, CASE WHEN ${isRead} THEN l.observed_detail END AS observed,
       (l.approved_value IS NOT NULL AND now() < coalesce(l.approved_until, 'infinity') AND delivery.is_approved(l::delivery.ledger,
         jsonb_build_object('priceMinor', n.value, 'basisMinor', n.basis, 'hold', jsonb_build_object('code', n.hold)))
         OR (${asPublished("n.value")})) IS TRUE AS approved,
       l.confirmed_detail IS NULL AND ${isRead} IS NOT TRUE AS unread,
       CASE WHEN l.dirty_since IS NOT NULL AND l.status = 'held' THEN l.vendor_code END AS "holdCode"
     FROM unnest($4::text[], $5::bigint[], $6::bigint[], $7::text[]) AS n(target, value, basis, hold),
       LATERAL (SELECT * FROM delivery.ledger l WHERE (${LEDGER_KEY}) = ($1, $2, $3, n.target) LIMIT 1) l`,
    [
      ...laneValues(lane),
      prices.map(({ target }) => target),
      prices.map(({ priceMinor }) => priceMinor),
      prices.map(({ basisMinor }) => basisMinor),
      prices.map(({ hold }) => hold?.code),
    ],
  );
  return new Map(rows.map((row) => [row.target, row]));
}

/** Those of these stock targets that have been written or confirmed. Only such a one gets a last zero. */
export async function selectEverWritten(
  sql: Sql,
  lane: LaneKey,
  targets: readonly string[],
): Promise<Set<string>> {
  if (targets.length === 0) return new Set();
  const rows = await sql.rows<{ target: string }>(
    `SELECT l.target FROM ${findingRows("unnest($4::text[]) AS n(target)")} WHERE coalesce(l.sent_at, l.confirmed_at) IS NOT NULL`,
    [...laneValues(lane), targets],
  );
  return new Set(rows.map(({ target }) => target));
}

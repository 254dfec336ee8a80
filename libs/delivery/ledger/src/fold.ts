// The fold stores desired records in the ledger, one row per target, and marks a row dirty if it is owed a write.
// It calls no marketplace, so ten changes to a target that is waiting cost one write.
// Next: lanes/src/send.ts, once the account's lane has its turn in the work queue.

import type { Sql } from "@shelfsync/catalog";
import { RISE_FACTOR } from "@shelfsync/domain";
import { accountKey, type DesiredRecord, type Traced } from "@shelfsync/events";

import { findingRows, LEDGER_KEY, type LedgerKind, type Stage } from "./row";

export interface LedgerValue<Detail> {
  readonly value: number;
  readonly detail: Detail;
  readonly orderSequence: number;
  /** Where the row starts if this record changes it. */
  readonly stage: Stage;
}

/**
 * Stores desired records, of any age and in any order: the higher version wins (G2). A newer record always replaces the
 * value. What else happens depends on three facts, which the end of the statement works out:
 *
 *   changed (needs a write)  ours (we may write)  owed (was dirty)  The row
 *   no                                                              stays clean or dirty, as it was
 *   yes                      no                                     becomes clean, and nothing is sent
 *   yes                      yes                  no                becomes dirty, and is due now
 *   yes                      yes                  yes               keeps its place in the queue, and its backoff ends
 *
 * The constants under this function are special cases for shares, missing figures and the breaker. For a plain raise
 * only NEXT_STAGE matters: it sends the row by the breaker.
 */
export async function foldDesired<Value extends Traced<DesiredRecord>>(
  sql: Sql,
  kind: LedgerKind,
  records: readonly Value[],
  valueOf: (record: Value) => LedgerValue<object>,
): Promise<void> {
  const newest = new Map<string, Value>();
  for (const record of records) {
    const key = `${accountKey(record)}/${record.target}`;
    if (record.version > (newest.get(key)?.version ?? -Infinity)) newest.set(key, record);
  }
  if (newest.size === 0) return;
  // Sorted as every other statement locks rows, or they would deadlock.
  await sql.rows(
    `INSERT INTO delivery.ledger AS l (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired,
       reason, order_sequence, changed_version, changed_at, cause, traceparent, dirty_since, due_at, stage, available)
     SELECT $1, "tenantId", account, target, version, sku, "offerId", value, detail, mode, retired,
       reason, "orderSequence", version, to_timestamp("changedAt" / 1000.0), cause, traceparent,
       CASE WHEN mode <> 'unmanaged' AND NOT retired THEN now() END, now(), stage, available
     FROM json_to_recordset($2) AS n("tenantId" text, account text, target text, version bigint, sku text, "offerId" text,
       value bigint, detail jsonb, mode text, retired boolean, reason text, "orderSequence" bigint, "changedAt" bigint,
       cause text, traceparent text, stage text, available bigint)
     ORDER BY "tenantId", account, target
     ON CONFLICT (kind, tenant_id, account, target) DO UPDATE SET
       (version, sku, offer_id, value, detail, retired, reason, order_sequence, repair_wanted) =
         (excluded.version, excluded.sku, excluded.offer_id, excluded.value, excluded.detail, excluded.retired,
          excluded.reason, excluded.order_sequence, false),
       available = excluded.available, available_before = ${NEXT_AVAILABLE_BEFORE},
       (mode, changed_version, changed_at, cause, traceparent, stage, dirty_since, due_at, overdue_at, confirmed_detail, accepted_detail, observed_at) = (
         SELECT next_mode,
           CASE WHEN changed THEN excluded.version ELSE l.changed_version END,
           CASE WHEN changed THEN excluded.changed_at ELSE l.changed_at END,
           CASE WHEN changed THEN excluded.cause ELSE l.cause END,
           CASE WHEN changed THEN excluded.traceparent ELSE l.traceparent END,
           CASE WHEN changed THEN ${NEXT_STAGE} ELSE l.stage END,
           CASE WHEN NOT changed THEN l.dirty_since WHEN NOT ours THEN NULL WHEN owed THEN l.dirty_since ELSE now() END,
           CASE WHEN NOT changed THEN l.due_at WHEN owed THEN least(l.due_at, now()) ELSE now() END,
           CASE WHEN owed THEN l.overdue_at END,
           -- Outside live mode others write to the target, so what we knew of it no longer holds.
           CASE WHEN l.mode = next_mode THEN l.confirmed_detail END,
           CASE WHEN l.mode = next_mode THEN l.accepted_detail END,
           CASE WHEN l.mode = next_mode AND NOT (${RUNS_DOWN} AND excluded.value < l.value) THEN l.observed_at END
         FROM (SELECT ${NEXT_MODE} AS next_mode OFFSET 0) once, LATERAL (SELECT
           -- After an order the marketplace has moved its own number, so an equal value needs a write too (G3).
           ((l.value, l.detail, l.mode, l.retired, l.order_sequence)
             <> (excluded.value, excluded.detail, next_mode, excluded.retired, excluded.order_sequence) AND NOT ${RUNS_DOWN})
             OR l.repair_wanted
             OR (l.dirty_since IS NOT NULL AND l.stage <> 'send' AND ${NEXT_STAGE} = 'send') AS changed,
           l.dirty_since IS NOT NULL AND l.mode = next_mode AS owed,
           -- A retired target gets one last write, if it ever showed a value of ours or its whole account is to be zeroed.
           next_mode <> 'unmanaged' AND CASE WHEN NOT excluded.retired THEN true WHEN l.retired THEN l.dirty_since IS NOT NULL
             ELSE coalesce(l.sent_at, l.confirmed_at) IS NOT NULL OR excluded.reason = 'detached' END AS ours
         ) facts)
     WHERE excluded.version > l.version`,
    [kind, JSON.stringify([...newest.values()].map((record) => ({ ...record, ...valueOf(record) })))],
  );
}

// Below, `l` is the stored row and `excluded` the new record.

/**
 * A share that its own marketplace's sales have lowered. A late write of it could put sold units back on sale, so it is
 * read back instead, and written only if the marketplace shows something else.
 */
const RUNS_DOWN = `(excluded.detail ? 'shareId' AND (l.detail, l.mode, l.retired) = (excluded.detail, excluded.mode, excluded.retired)
  AND excluded.value BETWEEN 1 AND l.value)`;

/**
 * An offer with no figure is left alone, unless it may show one of ours. Then it stays live, at zero, until it has its own.
 * Its record is unmanaged whatever the account's mode, so the catalog is asked for that.
 */
const NEXT_MODE = `CASE WHEN excluded.reason = 'no-figure' AND l.mode = 'live'
    AND (l.reason = 'no-figure' OR l.shown_at_most > 0 OR (l.lease_id IS NOT NULL AND l.sent_value > 0))
    AND 'live' = (
      SELECT coalesce(o.stock_mode, a.stock_mode) FROM catalog.known_offers o
      JOIN catalog.accounts a ON (a.tenant_id, a.id) = (o.tenant_id, o.account)
      WHERE (o.tenant_id, o.account, o.offer_id) = (l.tenant_id, l.account, l.offer_id))
  THEN 'live' ELSE excluded.mode END`;

export const isRise = (before: string, after: string): string =>
  `(${before} > 0 AND ${after} >= ${RISE_FACTOR} * ${before})`;

/** The breaker has not yet let the last change through, or a split has kept it off this target. */
const NOT_YET_SHOWN = `(l.dirty_since IS NOT NULL AND l.stage <> 'send') OR (l.value = 0
  AND (${isRise("l.available_before", "l.available")} OR excluded.available BETWEEN l.available_before + 1 AND l.available))`;
/** What a rise is measured from. It is the catalog's figure, as a split shows only part of that. */
const BASELINE = `CASE WHEN l.mode <> 'live' OR l.retired THEN NULL
  WHEN ${NOT_YET_SHOWN} THEN l.available_before ELSE coalesce(l.available, l.value) END`;

/** A repeat of a sell-out's record must not hide what there was. */
const NEXT_AVAILABLE_BEFORE = `CASE WHEN l.kind <> 'stock' THEN NULL
  WHEN (l.available, excluded.available, l.reason) = (0, 0, excluded.reason) AND l.available_before IS NOT NULL THEN l.available_before
  ELSE ${BASELINE} END`;

/** Every rise goes by the breaker, whatever its cause, or an order would carry a held rise out. */
const NEXT_STAGE = `CASE WHEN excluded.value > 0 AND excluded.available > (${BASELINE})
  THEN 'breaker' ELSE excluded.stage END`;

/** What the breaker would find in the lane's rows, if the live records in `$4` were folded. It changes nothing. */
export const IF_FOLDED = `
  SELECT ${LEDGER_KEY}, excluded.value, excluded.detail, excluded.available, ${NEXT_AVAILABLE_BEFORE} AS available_before,
    ${NEXT_STAGE} AS stage, l.shown_at_most, l.confirmed_value, l.confirmed_detail, l.value AS present_value
  FROM ${findingRows(
    "json_to_recordset($4) AS n(target text, value bigint, detail jsonb, available bigint, reason text, stage text)",
  )}, LATERAL (SELECT n.*) excluded`;

import type { Sql } from "@shelfsync/catalog";
import { accountKey, type DesiredRecord, type Traced } from "@shelfsync/events";

import { NEXT_AVAILABLE_BEFORE, NEXT_STAGE } from "../breaker/conditions";
import type { LedgerKind, Stage } from "./row";

export interface LedgerValue<Detail> {
  readonly value: number;
  readonly detail: Detail;
  readonly orderSequence: number;
  /** Where the row starts if this record changes it. */
  readonly stage: Stage;
}

/**
 * A share that its own marketplace's sales have lowered. A late write of it could put sold units back on sale, so it is
 * read back instead, and written only if the marketplace shows something else.
 */
const RUNS_DOWN = `(excluded.detail ? 'shareId' AND (l.detail, l.mode, l.retired) = (excluded.detail, excluded.mode, excluded.retired)
  AND excluded.value BETWEEN 1 AND l.value)`;

/** Stores desired records, of any age and in any order: the higher version wins (G2). */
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
       (version, sku, offer_id, value, detail, mode, retired, reason, order_sequence, repair_wanted) =
         (excluded.version, excluded.sku, excluded.offer_id, excluded.value, excluded.detail, excluded.mode, excluded.retired,
          excluded.reason, excluded.order_sequence, false),
       available = excluded.available, available_before = ${NEXT_AVAILABLE_BEFORE},
       (changed_version, changed_at, cause, traceparent, stage, dirty_since, due_at, overdue_at, confirmed_detail, accepted_detail, observed_at) = (
         SELECT
           CASE WHEN changed THEN excluded.version ELSE l.changed_version END,
           CASE WHEN changed THEN excluded.changed_at ELSE l.changed_at END,
           CASE WHEN changed THEN excluded.cause ELSE l.cause END,
           CASE WHEN changed THEN excluded.traceparent ELSE l.traceparent END,
           CASE WHEN changed THEN ${NEXT_STAGE} ELSE l.stage END,
           CASE WHEN NOT changed THEN l.dirty_since WHEN NOT ours THEN NULL WHEN owed THEN l.dirty_since ELSE now() END,
           CASE WHEN NOT changed THEN l.due_at WHEN owed THEN least(l.due_at, now()) ELSE now() END,
           CASE WHEN owed THEN l.overdue_at END,
           -- Outside live mode others write to the target, so what we knew of it no longer holds.
           CASE WHEN l.mode = excluded.mode THEN l.confirmed_detail END,
           CASE WHEN l.mode = excluded.mode THEN l.accepted_detail END,
           CASE WHEN l.mode = excluded.mode AND NOT (${RUNS_DOWN} AND excluded.value < l.value) THEN l.observed_at END
         FROM (SELECT
           -- After an order the marketplace has moved its own number, so an equal value needs a write too (G3).
           ((l.value, l.detail, l.mode, l.retired, l.order_sequence)
             <> (excluded.value, excluded.detail, excluded.mode, excluded.retired, excluded.order_sequence) AND NOT ${RUNS_DOWN})
             OR l.repair_wanted
             OR (l.dirty_since IS NOT NULL AND l.stage <> 'send' AND ${NEXT_STAGE} = 'send') AS changed,
           l.dirty_since IS NOT NULL AND l.mode = excluded.mode AS owed,
           -- A retired target gets one last write, and only if it ever showed a value of ours.
           excluded.mode <> 'unmanaged'
             AND (NOT excluded.retired OR (coalesce(l.sent_at, l.confirmed_at) IS NOT NULL AND (NOT l.retired OR l.dirty_since IS NOT NULL))) AS ours
         ) facts)
     WHERE excluded.version > l.version`,
    [kind, JSON.stringify([...newest.values()].map((record) => ({ ...record, ...valueOf(record) })))],
  );
}

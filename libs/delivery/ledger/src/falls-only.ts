// A provisional listing's figure is a ceiling. If the marketplace shows no more, nothing is owed: the row is
// clean, with the status `withheld`, and the reconciler watches that it stays so.

import type { Sql } from "@shelfsync/catalog";

import { addAuditEntries, auditEntry } from "./audit";
import { claimable } from "./claim";
import { saveObservations } from "./observations/save";
import { reportEntries } from "./reports/outcomes";
import {
  DUE_COLUMNS,
  findingRows,
  isRowOf,
  laneValues,
  LEDGER_KEY,
  lockingRows,
  type DueRow,
  type LaneKey,
  type LedgerContext,
} from "./row";

export interface FallRow extends DueRow {
  /** The confirmed figure, while the marketplace may take time to show it. */
  readonly arriving: number | null;
  /** How long a lost write can still land. */
  readonly doubtMs: number;
}

/** Those of these targets that are due a figure which may only fall. */
export function selectFalls(sql: Sql, lane: LaneKey, targets: readonly string[]): Promise<FallRow[]> {
  return sql.rows(
    `SELECT ${DUE_COLUMNS}, greatest(0, extract(epoch FROM l.resend_after - now()) * 1000)::float8 AS "doubtMs",
       CASE WHEN (l.agreed_at > l.confirmed_at) IS NOT TRUE AND l.confirmed_at > now() - (
         SELECT settle_time FROM catalog.accounts WHERE (tenant_id, id) = ($2, $3)) THEN l.confirmed_value END AS arriving
     FROM ${findingRows("unnest($4::text[]) AS n(target)")} WHERE ${claimable("stock")} AND l.detail ? 'fallsOnly'`,
    [...laneValues(lane), targets],
  );
}

/** Cleans these rows without a write and confirms nothing (G3), unless they have changed since they were read. */
export async function withholdRows(
  { database, account, log }: LedgerContext,
  readings: readonly { row: DueRow; shown: number }[],
  readAt: Date,
): Promise<void> {
  if (readings.length === 0) return;
  const lane = { ...account, kind: "stock" } as const;
  const outcome = {
    status: "withheld",
    code: "falls-only",
    message: "This would be no fall, and the listing is not accepted yet",
  };
  const given = readings.map(({ row, shown }) => ({
    target: row.target,
    version: row.changedVersion,
    shown,
  }));
  const entries = await database.transaction(async (sql) => {
    // `due_at` keeps the time, from which a share counts as in place.
    const cleaned = await sql.rows<{ target: string }>(
      `WITH locked AS MATERIALIZED (
         SELECT ${LEDGER_KEY}, n.shown FROM ${lockingRows("json_to_recordset($4) AS n(target text, version bigint, shown bigint)")}
         WHERE l.changed_version = n.version AND l.dirty_since IS NOT NULL AND l.lease_id IS NULL AND (l.resend_after > $5) IS NOT TRUE)
       UPDATE delivery.ledger l SET dirty_since = NULL, due_at = now(), failures = 0, overdue_at = NULL, resend_after = NULL,
         observed_at = NULL, shown_at_most = locked.shown, status = $6, vendor_code = $7, message = $8
       FROM locked WHERE ${isRowOf("locked")} RETURNING l.target`,
      [...laneValues(lane), JSON.stringify(given), readAt, outcome.status, outcome.code, outcome.message],
    );
    const targets = new Set(cleaned.map(({ target }) => target));
    const withheld = readings.filter(({ row }) => targets.has(row.target));
    // A higher reading is from before our last write. With none stored, the reconciler reads again as soon as that has settled.
    const observations = withheld
      .filter(({ row, shown }) => shown <= row.value)
      .map(({ row, shown }) => ({ target: row.target, value: shown, detail: null, standsFor: row.value }));
    await saveObservations(sql, lane, observations, readAt);
    const made = withheld.map(({ row }) => auditEntry(lane, row, outcome));
    await addAuditEntries(sql, account, made);
    return made;
  });
  reportEntries(log, account.marketplace, entries);
}

// What becomes of dirty rows without a write: a guard, the breaker or a gate passes, holds or confirms them.

import { sharedRows, type Sql } from "@shelfsync/catalog";

import { addAuditEntries, auditEntry, WAITED_MS, type AuditOutcome } from "./audit";
import { reportEntries } from "./reports/outcomes";
import {
  APPROVAL_LEFT,
  DIRTY_IN_LANE,
  DUE_COLUMNS,
  isRowOf,
  laneValues,
  LEDGER_KEY,
  lockingRows,
  type DueRow,
  type LaneKey,
  type LedgerContext,
  type LedgerKind,
  type Stage,
} from "./row";

const DRY_RUNS_AT_ONCE = 1000;

export interface Decision {
  readonly row: DueRow;
  readonly stage: Stage;
  /** Shown in the ledger, the audit and the log. `confirmed` says that the marketplace shows the value already. */
  readonly outcome?: {
    readonly status: "held" | "deferred" | "confirmed" | "dry-run";
    readonly code: string;
    readonly message: string;
  };
  readonly dueInMs?: number;
}

/** Confirms a row whose value the marketplace shows already. */
export function alreadyShown(row: DueRow, message: string): Decision {
  return { row, stage: "send", outcome: { status: "confirmed", code: "already-shown", message } };
}

/** Applies each decision, unless its row has changed since it was read, or is being changed. */
export async function decideRows(
  { database, account, log }: LedgerContext,
  kind: LedgerKind,
  decisions: readonly Decision[],
): Promise<void> {
  if (decisions.length === 0) return;
  const lane = { ...account, kind };
  if (decisions.every(({ outcome }) => !outcome)) {
    await saveDecisions(database, lane, decisions);
    return;
  }
  const entries = await database.transaction(async (sql) => {
    const applied = await saveDecisions(sql, lane, decisions);
    const made = decisions.flatMap(({ row, outcome }) =>
      outcome && applied.has(row.target)
        ? [{ ...auditEntry(lane, row, outcome), waitedMs: applied.get(row.target) }]
        : [],
    );
    await addAuditEntries(sql, account, made);
    return made;
  });
  reportEntries(log, account.marketplace, entries);
}

/** Gives the targets that it changed, and for each that it confirmed how long that had waited. */
async function saveDecisions(
  sql: Sql,
  lane: LaneKey,
  decisions: readonly Decision[],
): Promise<Map<string, number | null>> {
  const rows = decisions.map(({ row, stage, outcome, dueInMs }) => ({
    target: row.target,
    version: row.changedVersion,
    stage,
    dueInMs,
    ...outcome,
  }));
  const ifShown = (then: string, otherwise: string): string =>
    `CASE WHEN n.status = 'confirmed' THEN ${then} ELSE ${otherwise} END`;
  const given = `json_to_recordset($4::json) AS n(target text, version bigint, stage text, "dueInMs" float8, status text, code text, message text)`;
  const saved = await sharedRows<{ target: string; waitedMs: number | null }>(
    sql,
    {
      select: `SELECT l.kind, l.tenant_id, l.account, n.*, ${ifShown(WAITED_MS, "NULL")} AS waited_ms FROM ${lockingRows(given)}
       WHERE l.changed_version = n.version AND l.dirty_since IS NOT NULL AND l.lease_id IS NULL`,
      change: `UPDATE delivery.ledger l SET stage = n.stage, status = n.status, vendor_code = n.code, message = n.message,
       due_at = coalesce(now() + n."dueInMs" * interval '1 ms', l.due_at),
       dirty_since = CASE WHEN n.status IN ('confirmed', 'dry-run') THEN NULL ELSE l.dirty_since END,
       failures = ${ifShown("0", "l.failures")}, overdue_at = ${ifShown("NULL", "l.overdue_at")},
       shown_at_most = ${ifShown("l.value", "l.shown_at_most")},
       accepted_value = ${ifShown("NULL", "l.accepted_value")}, accepted_detail = ${ifShown("NULL", "l.accepted_detail")},
       approved_value = ${ifShown(APPROVAL_LEFT, "l.approved_value")},
       confirmed_version = ${ifShown("l.version", "l.confirmed_version")}, confirmed_value = ${ifShown("l.value", "l.confirmed_value")},
       confirmed_detail = ${ifShown("l.detail", "l.confirmed_detail")}, confirmed_at = ${ifShown("now()", "l.confirmed_at")}
     FROM selected n WHERE ${isRowOf("n")} RETURNING n.call, l.target, n.waited_ms AS "waitedMs"`,
    },
    [...laneValues(lane), JSON.stringify(rows)],
  );
  return new Map(saved.map((row) => [row.target, row.waitedMs]));
}

/** Records what some dry-run rows would have sent, and cleans them without confirming anything (G11). Says whether there were any. */
export async function settleDryRuns(
  { database, account, log }: LedgerContext,
  kind: LedgerKind,
): Promise<boolean> {
  const lane = { ...account, kind };
  const entries = await database.transaction(async (sql) => {
    const rows = await sql.rows<DueRow & AuditOutcome>(
      `WITH locked AS MATERIALIZED (
         SELECT ${LEDGER_KEY} FROM delivery.ledger l WHERE ${DIRTY_IN_LANE} AND l.mode = 'dry-run' LIMIT $4 FOR UPDATE SKIP LOCKED)
       UPDATE delivery.ledger l SET dirty_since = NULL, status = 'dry-run', failures = 0,
         vendor_code = l.detail #>> '{hold,code}', message = l.detail #>> '{hold,message}'
       FROM locked WHERE ${isRowOf("locked")}
       RETURNING ${DUE_COLUMNS}, l.status, l.vendor_code AS code, l.message`,
      [...laneValues(lane), DRY_RUNS_AT_ONCE],
    );
    const made = rows.map((row) => auditEntry(lane, row, row));
    await addAuditEntries(sql, account, made);
    return made;
  });
  reportEntries(log, account.marketplace, entries);
  return entries.length > 0;
}

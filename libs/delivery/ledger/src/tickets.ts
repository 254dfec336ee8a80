// Rows whose write has a ticket. They keep their lease, and `writable_at` says when to ask about it next.

import { only, sharedRows, type Sql } from "@shelfsync/catalog";

import {
  dueColumns,
  IN_LANE,
  isRowOf,
  laneValues,
  LEDGER_KEY,
  lockingRows,
  type DueRow,
  type LaneKey,
} from "./row";

/** With the value and detail that were sent, rather than those now wanted. */
export interface PendingRow extends DueRow {
  readonly leaseId: string;
  readonly ticket: string;
}

const PENDING_IN_LANE = `${IN_LANE} AND l.ticket IS NOT NULL`;
/** More than any one request carries, so that a task's rows are asked about together. */
const ASKED_AT_ONCE = 25_000;

/** The rows of the ticket that has waited longest to be asked about. */
export function selectDueTicket(sql: Sql, lane: LaneKey): Promise<PendingRow[]> {
  const due = `FROM delivery.ledger l WHERE ${PENDING_IN_LANE} AND l.writable_at <= now()`;
  return sharedRows<PendingRow>(
    sql,
    `SELECT ${dueColumns("sent_")}, l.lease_id AS "leaseId", l.ticket ${due}
       AND l.ticket = (SELECT l.ticket ${due} ORDER BY l.writable_at LIMIT 1)
     ORDER BY l.priority, l.writable_at LIMIT ${ASKED_AT_ONCE}`,
    laneValues(lane),
  );
}

/** Null if no write is pending. */
export async function msUntilTicketIsDue(sql: Sql, lane: LaneKey): Promise<number | null> {
  return only(
    await sharedRows<{ ms: number | null }>(
      sql,
      `SELECT (extract(epoch FROM min(l.writable_at) - now()) * 1000)::float8 AS ms FROM delivery.ledger l WHERE ${PENDING_IN_LANE}`,
      laneValues(lane),
    ),
  ).ms;
}

export async function postponeTicket(
  sql: Sql,
  lane: LaneKey,
  rows: readonly PendingRow[],
  inMs: number,
): Promise<void> {
  await sql.rows(
    `WITH locked AS MATERIALIZED (
       SELECT ${LEDGER_KEY} FROM ${lockingRows("unnest($4::text[]) target")} WHERE l.ticket IS NOT NULL)
     UPDATE delivery.ledger l SET writable_at = now() + $5 * interval '1 ms'
     FROM locked WHERE ${isRowOf("locked")}`,
    [...laneValues(lane), rows.map((row) => row.target), inMs],
  );
}

/** Pending rows that have since got a newer value: any, or a zero in place of something on sale. */
export function selectOvertaken(
  sql: Sql,
  lane: LaneKey,
  by: "any" | "zero",
): Promise<Pick<PendingRow, "target" | "leaseId">[]> {
  return sql.rows(
    `SELECT l.target, l.lease_id AS "leaseId" FROM delivery.ledger l
     WHERE ${PENDING_IN_LANE} AND l.changed_version > l.sent_version AND ($4 = 'any' OR (l.value = 0 AND l.sent_value > 0))`,
    [...laneValues(lane), by],
  );
}

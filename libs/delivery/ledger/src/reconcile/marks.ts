import type { Sql } from "@shelfsync/catalog";

import { isRowOf, laneValues, lockingRows, type DueRow, type LaneKey } from "../row";

// Each gives the targets that it marked. A row that has changed since it was read is left out: its difference is no longer drift.

export function markRepairs(
  sql: Sql,
  lane: LaneKey,
  plans: readonly { row: DueRow; repair: boolean; contested: boolean; count: number }[],
): Promise<Set<string>> {
  const set = `repair_wanted = n.repair, repairs = n.count, contested = n.contested,
    repaired_at = CASE WHEN n.repair THEN now() ELSE l.repaired_at END`;
  const marks = plans.map(({ row, repair, contested, count }) => ({
    ...keyOf(row),
    repair,
    contested,
    count,
  }));
  return updateUnchanged(sql, lane, "repair boolean, contested boolean, count int", set, marks);
}

export function markQuarantined(
  sql: Sql,
  lane: LaneKey,
  rows: readonly DueRow[],
  message: string,
): Promise<Set<string>> {
  const set =
    "dirty_since = now(), stage = 'held', status = 'quarantined', vendor_code = 'quarantine', message = n.message";
  return updateUnchanged(
    sql,
    lane,
    "message text",
    set,
    rows.map((row) => ({ ...keyOf(row), message })),
  );
}

const keyOf = ({ target, changedVersion }: DueRow): object => ({ target, version: changedVersion });

async function updateUnchanged(
  sql: Sql,
  lane: LaneKey,
  fields: string,
  assignments: string,
  rows: readonly object[],
): Promise<Set<string>> {
  const updated = await sql.rows<{ target: string }>(
    `WITH n AS MATERIALIZED (
       SELECT l.kind, l.tenant_id, l.account, n.* FROM ${lockingRows(`json_to_recordset($4) AS n(target text, version bigint, ${fields})`)}
       WHERE l.changed_version = n.version AND l.dirty_since IS NULL)
     UPDATE delivery.ledger l SET ${assignments}
     FROM n WHERE ${isRowOf("n")} RETURNING l.target`,
    [...laneValues(lane), JSON.stringify(rows)],
  );
  return new Set(updated.map(({ target }) => target));
}

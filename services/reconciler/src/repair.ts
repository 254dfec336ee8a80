// The reconciler writes to no marketplace and no topic. It asks the bridge for the desired state again, so a
// repair goes through the same lane, order gate and guards as any other change.

import { addWakeups, type Sql } from "@shelfsync/catalog";
import { planRepair } from "@shelfsync/domain";
import { isRowOf, laneValues, lockingRows, type LaneKey, type LedgerKind } from "@shelfsync/ledger";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings, type Finding } from "./findings";
import type { Pace } from "./passes";
import type { SettledRow } from "./rows-to-read";

export async function repairDrift(
  context: AccountContext,
  kind: LedgerKind,
  drifts: readonly { row: SettledRow; message: string }[],
  pace: Pace,
  now: Date,
): Promise<void> {
  const wakeupOf = ({ row }: { row: SettledRow }): { tenantId: string; sku: string } => ({
    tenantId: context.account.tenantId,
    sku: row.sku,
  });
  // Drift that a repair has not reached yet is no sign of another writer. Its record may be lost, so ask again.
  const underRepair = drifts.filter(({ row }) => row.repairWanted);
  if (underRepair.length > 0) await addWakeups(context.database, underRepair.map(wakeupOf), "repair");

  const plans = drifts
    .filter(({ row }) => !row.repairWanted)
    .map(({ row, message }) => {
      const repairs = { count: row.repairs, lastAtMs: row.repairedAt?.getTime() ?? null };
      return {
        row,
        message,
        ...planRepair(repairs, kind === "stock" && row.value === 0, pace.passMs, now.getTime()),
      };
    })
    .filter(({ row, repair, contested }) => repair || contested !== row.contested);
  if (plans.length === 0) return;
  await recordFindings(context, kind, async (sql) => {
    const marks = plans.map(({ row, repair, contested, count }) => ({
      ...keyOf(row),
      repair,
      contested,
      count,
    }));
    const marked = await markRepairs(sql, { ...context.account, kind }, marks);
    const found = plans.filter(({ row }) => marked.has(row.target));
    await addWakeups(sql, found.filter(({ repair }) => repair).map(wakeupOf), "repair");
    return found.map(({ row, message, repair, contested }): Finding => ({
      ...row,
      message,
      status: repair ? "drift" : "contested",
      cause: contested ? "another-writer" : row.agreedSinceWrite ? "edited-outside" : "write-not-shown",
    }));
  });
}

/** A price that was taken for delivered, and turns out to wait in the marketplace's quarantine. */
export async function markQuarantined(context: AccountContext, rows: readonly SettledRow[]): Promise<void> {
  if (rows.length === 0) return;
  const message = "The marketplace holds this price until the seller confirms it";
  await recordFindings(context, "price", async (sql) => {
    const set =
      "dirty_since = now(), stage = 'held', status = 'quarantined', vendor_code = 'quarantine', message = n.message";
    const marked = await updateUnchanged(
      sql,
      { ...context.account, kind: "price" },
      "message text",
      set,
      rows.map((row) => ({ ...keyOf(row), message })),
    );
    return rows
      .filter((row) => marked.has(row.target))
      .map((row) => ({ ...row, status: "quarantined", cause: "quarantine", message }));
  });
}

const keyOf = ({ target, changedVersion }: SettledRow): object => ({ target, version: changedVersion });

function markRepairs(sql: Sql, lane: LaneKey, marks: readonly object[]): Promise<Set<string>> {
  const set = `repair_wanted = n.repair, repairs = n.count, contested = n.contested,
    repaired_at = CASE WHEN n.repair THEN now() ELSE l.repaired_at END`;
  return updateUnchanged(sql, lane, "repair boolean, contested boolean, count int", set, marks);
}

/** Leaves out rows that have changed since they were read: their difference is no longer drift. */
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

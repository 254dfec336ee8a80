// The reconciler writes to no marketplace and no topic. It asks the bridge for the desired state again, so a
// repair goes through the same lane, order gate and guards as any other change.

import { addWakeups, type Pace } from "@shelfsync/catalog";
import { planRepair } from "@shelfsync/domain";
import { markQuarantined, markRepairs, type LedgerKind, type SettledRow } from "@shelfsync/ledger";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings, type Finding } from "./findings";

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
    const marked = await markRepairs(sql, { ...context.account, kind }, plans);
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
export async function reportQuarantined(context: AccountContext, rows: readonly SettledRow[]): Promise<void> {
  if (rows.length === 0) return;
  const message = "The marketplace holds this price until the seller confirms it";
  await recordFindings(context, "price", async (sql) => {
    const marked = await markQuarantined(sql, { ...context.account, kind: "price" }, rows, message);
    return rows
      .filter((row) => marked.has(row.target))
      .map((row) => ({ ...row, status: "quarantined", cause: "quarantine", message }));
  });
}

// A seller leaves in three steps, each safe to repeat and to run on several replicas at once: the accounts are
// detached; when the last zeros are out the secrets are erased; then the products go, which retires their records.

import { revokeTenantKeys } from "@shelfsync/access";
import {
  catalogChangedSinceExport,
  detachAllAccounts,
  removeTenantSqlRoles,
  type Database,
  type Sql,
} from "@shelfsync/catalog";
import { removeTenantRoles } from "@shelfsync/people";
import { Alarm, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import {
  deleteOffboarding,
  lastStock,
  lockOffboarding,
  markErased,
  markFinished,
  readOffboarding,
  saveOffboarding,
  type LastStock,
  type offboarding,
} from "./queries";
import { deleteTenantBatch, deleteTenantRows } from "./table-queries";
import { CONSENTS, ERASED, RETIRED } from "./tables";

const EXPORT_VALID_MS = 86_400_000;

/** Wakes this replica's background job. */
export const alarm = new Alarm();

export const offboardingRequest = z.strictObject({
  confirm: z
    .string()
    .max(100)
    .describe("The tenant's id once more. The data must also have been exported within the last day"),
  stock: lastStock,
});

export async function startOffboarding(
  database: Database,
  tenantId: string,
  { confirm, stock }: z.infer<typeof offboardingRequest>,
): Promise<z.infer<typeof offboarding>> {
  if (confirm !== tenantId)
    throw new Refusal("refused", "not-confirmed", `To off-board ${tenantId}, confirm with exactly that id.`);
  await database.transaction(async (sql) => {
    const former = await lockOffboarding(sql, tenantId);
    if (former?.stock === "leave" && stock === "zero")
      throw conflict("The offers have been left on sale, and can no longer be set to zero.");
    if (former?.erased) return;
    if (!former) await checkExported(sql, tenantId);
    await saveOffboarding(sql, tenantId, stock);
    await disconnect(sql, tenantId, stock);
  });
  alarm.ring();
  return readOffboarding(database, tenantId);
}

export const conflict = (detail = "The seller is being off-boarded."): Refusal =>
  new Refusal("conflict", "offboarding", detail);

async function checkExported(sql: Sql, tenantId: string): Promise<void> {
  const refusal = (detail: string): Refusal => new Refusal("conflict", "not-exported", detail);
  const { exportedAt } = await readOffboarding(sql, tenantId);
  if ((exportedAt?.getTime() ?? 0) < Date.now() - EXPORT_VALID_MS)
    throw refusal("Export the seller's data first, as off-boarding deletes its products.");
  if (await catalogChangedSinceExport(sql, tenantId))
    throw refusal("The seller's products have changed since the export. Export them again.");
}

async function disconnect(sql: Sql, tenantId: string, stock: LastStock): Promise<void> {
  // First, since one of their sessions may hold a lock.
  await removeTenantSqlRoles(sql, tenantId);
  await detachAllAccounts(sql, tenantId, stock);
  await revokeTenantKeys(sql, tenantId);
  await removeTenantRoles(sql, tenantId);
  await deleteTenantRows(sql, CONSENTS, tenantId);
}

/** Does as much as can be done now, in the caller's transaction. */
export async function advanceOffboarding(sql: Sql, tenantId: string): Promise<void> {
  const progress = await lockOffboarding(sql, tenantId, { skipLocked: true });
  if (!progress || progress.finished) return;
  if (!progress.erased) {
    // Again, for an account, a key or a role that was added meanwhile.
    await disconnect(sql, tenantId, progress.stock);
    if (!(await markErased(sql, tenantId))) return;
    for (const table of ERASED) await deleteTenantRows(sql, table, tenantId);
  }
  for (const table of RETIRED) if (await deleteTenantBatch(sql, table, tenantId)) return;
  await markFinished(sql, tenantId);
}

/** A seller who has left may come back. One who is leaving may only renew credentials, which the last zeros can need. */
export async function admitTenant(sql: Sql, tenantId: string): Promise<void> {
  const leaving = await lockOffboarding(sql, tenantId);
  if (leaving?.finished) await deleteOffboarding(sql, tenantId);
  else if (leaving?.erased) throw conflict();
}

import type { Sql } from "@shelfsync/catalog";
import { accountStatus, readAccountStatuses, type AccountStatus } from "@shelfsync/ledger";
import { z } from "zod";

/** Longer than the slowest marketplace takes to list an order. */
const BEHIND_AFTER_SECONDS = 600;

/** Worst first. `stopped` is under any control, and `attention` has held or failing targets. */
const health = z.enum(["failing", "stopped", "behind", "attention", "healthy", "not-live", "detached"]);

export const fleetTenant = z.object({
  tenant: z.string(),
  name: z.string(),
  accounts: z.array(accountStatus.extend({ health })),
});

export async function readFleet(sql: Sql, tenantId: string | null): Promise<z.infer<typeof fleetTenant>[]> {
  return (await readAccountStatuses(sql, tenantId)).map((tenant) => ({
    ...tenant,
    accounts: tenant.accounts.map((account) => ({ ...account, health: healthOf(account) })),
  }));
}

function healthOf(account: AccountStatus): z.infer<typeof health> {
  if (account.detached) return "detached";
  if (account.fault !== null || !account.connected) return "failing";
  if (account.controls.length > 0) return "stopped";
  if (Math.max(account.oldestOwedSeconds ?? 0, account.ordersBehindSeconds ?? 0) > BEHIND_AFTER_SECONDS)
    return "behind";
  if (account.held + account.failing > 0) return "attention";
  const modes = [account.stockMode, account.priceMode, account.contentMode];
  return modes.includes("live") || account.liveListings > 0 ? "healthy" : "not-live";
}

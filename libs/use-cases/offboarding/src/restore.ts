// Puts a seller's export back. It only adds what is missing, so it is safe to repeat, and it makes nothing live.

import {
  beginRestore,
  hasLiveAccount,
  instant,
  withLaterMovements,
  type Database,
  type Sql,
} from "@shelfsync/catalog";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { conflict } from "./offboarding";
import { deleteOffboarding, lockOffboarding } from "./queries";
import { addMissingRows } from "./table-queries";
import { RESTORED } from "./tables";

type Row = Readonly<Record<string, unknown>>;

const MODES = ["stock_mode", "price_mode", "content_mode"];

export const restoreRequest = z.strictObject({
  table: z.string().max(100),
  rows: z.array(z.record(z.string(), z.unknown())).min(1).max(1000),
  exportedAt: instant.describe("When the export began. Stock that has moved since is applied to its figures"),
});

export async function restoreRows(
  database: Database,
  tenantId: string,
  { table, rows, exportedAt }: z.infer<typeof restoreRequest>,
): Promise<{ restorable: boolean; added: number }> {
  if (!Object.hasOwn(RESTORED, table)) return { restorable: false, added: 0 };
  if (rows.some((row) => row.tenant_id !== tenantId))
    throw new Refusal("refused", "other-tenant", `These rows are not ${tenantId}'s.`);
  return database.transaction(async (sql) => {
    await readmit(sql, tenantId);
    await beginRestore(sql);
    const restored =
      table === "catalog.stock_levels"
        ? await withLaterMovements(sql, rows, exportedAt)
        : rows.map((row) => outOfLive(table, row));
    return { restorable: true, added: await addMissingRows(sql, table, restored) };
  });
}

async function readmit(sql: Sql, tenantId: string): Promise<void> {
  const leaving = await lockOffboarding(sql, tenantId);
  if (leaving?.finished === false) throw conflict();
  if (leaving) await deleteOffboarding(sql, tenantId);
  if (await hasLiveAccount(sql, tenantId))
    throw new Refusal(
      "conflict",
      "live",
      "The seller has a live account, where old stock and prices would go on sale. Set it to dry-run first.",
    );
}

/** Others may have written to the offers meanwhile, so the go-live checks apply again. */
function outOfLive(table: string, row: Row): Row {
  const notLive = table === "catalog.accounts" ? "dry-run" : null;
  return {
    ...row,
    ...Object.fromEntries(MODES.filter((mode) => row[mode] === "live").map((mode) => [mode, notLive])),
  };
}

// api.offboardings and api.exports.

import { only, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { TOKENS } from "./tables";

export const lastStock = z
  .enum(["zero", "leave"])
  .describe("Whether live offers get a last zero, or stay on sale");
export type LastStock = z.infer<typeof lastStock>;

export const offboarding = z.object({
  state: z.enum(["none", "detaching", "retiring", "done"]),
  stock: lastStock.nullable(),
  owedTargets: z.int().describe("Those not yet retired, or whose last zero is not confirmed"),
  exportedAt: z.date().nullable(),
  requestedAt: z.date().nullable(),
  finishedAt: z.date().nullable(),
});
type Offboarding = z.infer<typeof offboarding>;

const OWED = `FROM delivery.ledger WHERE kind IN ('stock', 'price', 'content') AND tenant_id = $1
  AND (NOT retired OR (mode = 'live' AND dirty_since IS NOT NULL))`;

export async function readOffboarding(sql: Sql, tenantId: string): Promise<Offboarding> {
  return only(
    await sql.rows<Offboarding>(
      `SELECT CASE WHEN o.tenant_id IS NULL THEN 'none' WHEN erased_at IS NULL THEN 'detaching' WHEN finished_at IS NULL THEN 'retiring' ELSE 'done' END AS state,
         stock, requested_at AS "requestedAt", finished_at AS "finishedAt", (SELECT count(*) ${OWED}) AS "owedTargets",
         (SELECT e.finished_at FROM api.exports e WHERE e.tenant_id = $1) AS "exportedAt"
       FROM (SELECT) always LEFT JOIN api.offboardings o ON o.tenant_id = $1`,
      [tenantId],
    ),
  );
}

interface Progress {
  readonly stock: LastStock;
  readonly erased: boolean;
  readonly finished: boolean;
}

/** Locks the seller's off-boarding, if there is one. With `skipLocked`, one that another replica holds counts as none. */
export async function lockOffboarding(
  sql: Sql,
  tenantId: string,
  { skipLocked = false } = {},
): Promise<Progress | undefined> {
  const [progress] = await sql.rows<Progress>(
    `SELECT stock, erased_at IS NOT NULL AS erased, finished_at IS NOT NULL AS finished FROM api.offboardings
     WHERE tenant_id = $1 FOR UPDATE ${skipLocked ? "SKIP LOCKED" : ""}`,
    [tenantId],
  );
  return progress;
}

export function listUnfinished(sql: Sql): Promise<{ tenantId: string; requestedBy: string }[]> {
  return sql.rows(
    `SELECT tenant_id AS "tenantId", requested_by AS "requestedBy" FROM api.offboardings WHERE finished_at IS NULL`,
  );
}

export async function saveOffboarding(sql: Sql, tenantId: string, stock: LastStock): Promise<void> {
  await sql.rows(
    "INSERT INTO api.offboardings (tenant_id, stock) VALUES ($1, $2) ON CONFLICT (tenant_id) DO UPDATE SET stock = $2",
    [tenantId, stock],
  );
}

/** Says false, and does nothing, while a change is still on its way to a marketplace and needs the credentials. */
export async function markErased(sql: Sql, tenantId: string): Promise<boolean> {
  const marked = await sql.rows(
    `UPDATE api.offboardings SET erased_at = now() WHERE tenant_id = $1
       AND NOT EXISTS (SELECT FROM catalog.wakeups WHERE tenant_id = $1 AND due_at <= now()) AND NOT EXISTS (SELECT ${OWED}) RETURNING 1`,
    [tenantId],
  );
  return marked.length > 0;
}

export async function markFinished(sql: Sql, tenantId: string): Promise<void> {
  await sql.rows("UPDATE api.offboardings SET finished_at = now() WHERE tenant_id = $1", [tenantId]);
}

export async function deleteOffboarding(sql: Sql, tenantId: string): Promise<void> {
  await sql.rows("DELETE FROM api.offboardings WHERE tenant_id = $1", [tenantId]);
}

/** A worker takes a moment to notice that its credentials are gone, and may store one more token. */
export async function deleteLateTokens(sql: Sql): Promise<void> {
  await sql.rows(
    `DELETE FROM ${TOKENS} WHERE tenant_id IN (SELECT tenant_id FROM api.offboardings WHERE erased_at > now() - interval '1 day')`,
  );
}

export async function recordExport(sql: Sql, tenantId: string, at: Date): Promise<void> {
  await sql.rows(
    "INSERT INTO api.exports VALUES ($1, $2) ON CONFLICT (tenant_id) DO UPDATE SET finished_at = $2",
    [tenantId, at],
  );
}

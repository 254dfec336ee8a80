// The kill switch and its two milder forms. The view catalog.account_controls says which apply to an account.

import { z } from "zod";

import type { Sql } from "./database";
import { slug } from "./fields";
import { columnsOf } from "./sql/tables";

export const CONTROL_ACTIONS = ["stop", "zeros-only", "off-sale"] as const;

/** A field left out matches everything. */
export const controlScope = z.strictObject({ marketplace: slug, tenant: slug, account: slug }).partial();
export type ControlScope = z.infer<typeof controlScope>;

export const control = z.object({
  action: z.enum(CONTROL_ACTIONS),
  marketplace: z.string().nullable(),
  tenant: z.string().nullable(),
  account: z.string().nullable(),
  reason: z.string().nullable(),
  setBy: z.string(),
  setAt: z.date(),
});
export type Control = z.infer<typeof control>;

export async function setControl(
  sql: Sql,
  action: Control["action"],
  scope: ControlScope,
  reason?: string,
): Promise<void> {
  await sql.rows(
    "INSERT INTO catalog.controls (action, marketplace, tenant_id, account, reason) VALUES ($1, $2, $3, $4, $5)",
    [action, scope.marketplace, scope.tenant, scope.account, reason],
  );
}

/** Lifts those with exactly this scope, so that resuming everything leaves one seller's stop in force. */
export function liftControls(
  sql: Sql,
  scope: ControlScope,
  action?: string,
  setByPrefixes: readonly string[] = [""],
): Promise<Control[]> {
  return sql.rows(
    `DELETE FROM catalog.controls
     WHERE (marketplace, tenant_id, account) IS NOT DISTINCT FROM ($1::text, $2::text, $3::text)
       AND action = coalesce($4, action) AND set_by ^@ ANY($5) RETURNING ${columnsOf(control)}`,
    [scope.marketplace, scope.tenant, scope.account, action, setByPrefixes],
  );
}

export function readControls(sql: Sql): Promise<Control[]> {
  return sql.rows(`SELECT ${columnsOf(control)} FROM catalog.controls ORDER BY id`);
}

/** By account, when it is back on sale, for those that nothing but a holiday keeps off. */
export async function readHolidayEnds(sql: Sql, tenantId: string): Promise<Map<string, Date>> {
  const rows = await sql.rows<{ account: string; until: Date }>(
    `SELECT account, catalog.holiday_until($1) AS until FROM catalog.account_controls
     WHERE (tenant_id, action) = ($1, 'off-sale') GROUP BY account HAVING count(control_id) = 0`,
    [tenantId],
  );
  return new Map(rows.map(({ account, until }) => [account, until]));
}

export const holidayInForce = z.object({ tenant: z.string(), until: z.date() });

/** A null `tenantId` gives every seller's. */
export function readHolidaysInForce(
  sql: Sql,
  tenantId: string | null,
): Promise<z.infer<typeof holidayInForce>[]> {
  return sql.rows(
    `SELECT DISTINCT tenant_id AS tenant, catalog.holiday_until(tenant_id) AS until FROM catalog.holidays
     WHERE tenant_id = coalesce($1, tenant_id) AND tstzrange(starts_at, ends_at) @> statement_timestamp() ORDER BY 1`,
    [tenantId],
  );
}

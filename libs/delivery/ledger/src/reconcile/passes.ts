import type { AccountKey, Sql } from "@shelfsync/catalog";

/** A pass is due a little early, so that it can end within its period. */
export async function isPassDue(
  sql: Sql,
  { tenantId, account }: AccountKey,
  name: string,
  passMs: number,
): Promise<boolean> {
  const recent = await sql.rows(
    "SELECT FROM delivery.passes WHERE (tenant_id, account, name) = ($1, $2, $3) AND finished_at > now() - $4 * interval '0.8 ms'",
    [tenantId, account, name, passMs],
  );
  return recent.length === 0;
}

export async function finishPass(sql: Sql, { tenantId, account }: AccountKey, name: string): Promise<void> {
  await sql.rows(
    "INSERT INTO delivery.passes VALUES ($1, $2, $3, now()) ON CONFLICT (tenant_id, account, name) DO UPDATE SET finished_at = now()",
    [tenantId, account, name],
  );
}

import { sharedRows, type AccountKey, type Sql } from "@shelfsync/catalog";

/** A pass is due a little early, so that it can end within its period. Infinity for a detached account. */
export async function msUntilPassIsDue(
  sql: Sql,
  { tenantId, account }: AccountKey,
  name: string,
): Promise<number> {
  const [due] = await sharedRows<{ ms: number }>(
    sql,
    `SELECT coalesce(extract(epoch FROM p.finished_at + 0.8 * a.reconcile_every - now()) * 1000, 0)::float8 AS ms
     FROM catalog.accounts a LEFT JOIN delivery.passes p ON (p.tenant_id, p.account, p.name) = ($1, $2, $3)
     WHERE (a.tenant_id, a.id) = ($1, $2) AND a.detached IS NULL`,
    [tenantId, account, name],
  );
  return due?.ms ?? Infinity;
}

export async function finishPass(sql: Sql, { tenantId, account }: AccountKey, name: string): Promise<void> {
  await sql.rows(
    "INSERT INTO delivery.passes VALUES ($1, $2, $3, now()) ON CONFLICT (tenant_id, account, name) DO UPDATE SET finished_at = now()",
    [tenantId, account, name],
  );
}

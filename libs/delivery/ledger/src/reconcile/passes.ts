import { sharedRows, type AccountKey, type Sql } from "@shelfsync/catalog";

/** For account `a`. A pass is due a little early, so that it can end within its period. */
const dueAt = (name: string): string => `coalesce((
  SELECT p.finished_at FROM delivery.passes p WHERE (p.tenant_id, p.account, p.name) = (a.tenant_id, a.id, ${name})
) + 0.8 * a.reconcile_every, now())`;

/** Infinity for a detached account. */
export async function msUntilPassIsDue(
  sql: Sql,
  { tenantId, account }: AccountKey,
  name: string,
): Promise<number> {
  const [due] = await sharedRows<{ ms: number }>(
    sql,
    `SELECT (extract(epoch FROM ${dueAt("$3")} - now()) * 1000)::float8 AS ms
     FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($1, $2) AND a.detached IS NULL`,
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

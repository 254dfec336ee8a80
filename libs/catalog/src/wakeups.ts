import { only, type Sql } from "./database";
import { skuArrays, type SkuKey } from "./sku-key";

export interface Wakeup {
  readonly id: number;
  readonly tenantId: string;
  /** Null stands for every SKU of the account, or of the tenant if that is null too. */
  readonly sku: string | null;
  readonly dueAt: Date;
  readonly reason: string;
}

export async function addWakeups(sql: Sql, skus: readonly SkuKey[], reason: string): Promise<void> {
  if (skus.length === 0) return;
  await sql.rows(
    `INSERT INTO catalog.wakeups (tenant_id, sku, reason)
     SELECT t.id, sku, $3 FROM unnest($1::text[], $2::text[]) AS k(tenant_id, sku) JOIN catalog.tenants t ON t.id = k.tenant_id`,
    [...skuArrays(skus), reason],
  );
}

/** Asks for all of these tenants' state to be published again; for every tenant's if none is named. */
export async function wakeTenants(sql: Sql, reason: string, tenantIds?: readonly string[]): Promise<void> {
  await sql.rows(
    "INSERT INTO catalog.wakeups (tenant_id, reason) SELECT id, $1 FROM catalog.tenants WHERE $2::text[] IS NULL OR id = ANY($2)",
    [reason, tenantIds],
  );
}

/** As the index over all tenants has it. */
const DUE_AT = "(due_at AT TIME ZONE 'UTC')";
const BACKLOG_WAKEUPS = 1000;

/** Only under a backlog, which could hide the other tenants (G8), is each tenant looked up. */
export async function tenantsWithDueWakeups(sql: Sql): Promise<string[]> {
  const rows = await sql.rows<{ id: string }>(
    `WITH oldest AS (
       SELECT tenant_id FROM catalog.wakeups WHERE ${DUE_AT} <= now() AT TIME ZONE 'UTC' ORDER BY ${DUE_AT} LIMIT ${BACKLOG_WAKEUPS})
     SELECT tenant_id AS id FROM oldest
     UNION
     SELECT t.id FROM catalog.tenants t,
       LATERAL (SELECT FROM catalog.wakeups w WHERE w.tenant_id = t.id AND w.due_at <= now() ORDER BY w.due_at LIMIT 1) due
     WHERE (SELECT count(*) FROM oldest) = ${BACKLOG_WAKEUPS}`,
  );
  return rows.map(({ id }) => id);
}

export function readDueWakeups(sql: Sql, tenantIds: readonly string[], perTenant: number): Promise<Wakeup[]> {
  return sql.rows<Wakeup>(
    `SELECT w.id, w.tenant_id AS "tenantId", w.sku, w.due_at AS "dueAt", w.reason
     FROM unnest($1::text[]) tenant, LATERAL (
       SELECT * FROM catalog.wakeups WHERE tenant_id = tenant AND due_at <= now() ORDER BY due_at LIMIT $2) w`,
    [tenantIds, perTenant],
  );
}

/** Removes wakeups that were served. One that stands for many SKUs leaves a wakeup for each. */
export async function finishWakeups(sql: Sql, ids: readonly number[]): Promise<void> {
  await sql.rows(
    `WITH done AS (DELETE FROM catalog.wakeups WHERE id = ANY($1) RETURNING *),
     wide AS (
       SELECT tenant_id, account, min(reason) AS reason FROM done WHERE sku IS NULL GROUP BY tenant_id, account)
     INSERT INTO catalog.wakeups (tenant_id, sku, reason)
     SELECT tenant_id, sku, min(reason) FROM (
       SELECT w.tenant_id, o.sku, w.reason
       FROM wide w JOIN catalog.known_offers o ON o.tenant_id = w.tenant_id AND o.account = coalesce(w.account, o.account)
       UNION ALL
       SELECT w.tenant_id, p.sku, w.reason FROM wide w JOIN catalog.products p USING (tenant_id) WHERE w.account IS NULL
     ) each GROUP BY tenant_id, sku`,
    [ids],
  );
}

/** Its wait in seconds. */
export async function readOldestWakeup(sql: Sql): Promise<{ value: number }> {
  return only(
    await sql.rows<{ value: number }>(
      `SELECT greatest(0, extract(epoch FROM now() AT TIME ZONE 'UTC' - min(${DUE_AT})))::float8 AS value FROM catalog.wakeups`,
    ),
  );
}

/** Those of the SKUs that the bridge is about to publish. */
export async function readQueuedSkus(
  sql: Sql,
  tenantId: string,
  skus: readonly string[],
): Promise<Set<string>> {
  const rows = await sql.rows<{ sku: string }>(
    "SELECT sku FROM catalog.wakeups WHERE tenant_id = $1 AND due_at <= now() AND sku = ANY($2)",
    [tenantId, skus],
  );
  return new Set(rows.map(({ sku }) => sku));
}

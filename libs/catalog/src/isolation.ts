// Finds the work that would slow the bridge's shared batches (G8).

import { each, type Sql } from "./database";
import { skuArrays, type SkuKey } from "./sku-key";

/**
 * The tenants that have a failing SKU, or whose SKUs here bring more than `maxLinked` others along: the bundles
 * that they are in and, where stock is split, all that compete for a part. It stops counting there.
 */
export async function tenantsToIsolate(
  sql: Sql,
  skus: readonly SkuKey[],
  maxLinked: number,
): Promise<string[]> {
  const rows = await sql.rows<{ id: string }>(
    `SELECT t.id FROM (
       SELECT id, array_agg(DISTINCT sku) AS skus FROM ${each("$1::text[]", "$2::text[]")} AS k(id, sku) GROUP BY id) asked
     JOIN catalog.tenants t USING (id)
     WHERE EXISTS (SELECT FROM catalog.failing_skus f WHERE f.tenant_id = t.id) OR EXISTS (
       WITH RECURSIVE reached AS (
         SELECT unnest(asked.skus) AS sku
         UNION
         SELECT linked.sku FROM reached r, LATERAL (
           SELECT bundle_sku AS sku FROM catalog.bundle_parts WHERE (tenant_id, part_sku) = (t.id, r.sku)
           UNION ALL
           SELECT part_sku FROM catalog.bundle_parts WHERE (tenant_id, bundle_sku) = (t.id, r.sku) AND t.stock_policy = 'split') linked)
       SELECT FROM reached OFFSET cardinality(asked.skus) + $3)`,
    [...skuArrays(skus), maxLinked],
  );
  return rows.map(({ id }) => id);
}

/** Notes the failure, and leaves one wakeup for the next try, which waits twice as long each time. */
export async function noteFailingSku(sql: Sql, { tenantId, sku }: SkuKey, error: string): Promise<void> {
  await sql.rows(
    `WITH noted AS (
       INSERT INTO catalog.failing_skus AS f (tenant_id, sku, error) SELECT id, $2, $3 FROM catalog.tenants WHERE id = $1
       ON CONFLICT (tenant_id, sku) DO UPDATE SET error = excluded.error, failures = f.failures + 1 RETURNING failures),
     superseded AS (DELETE FROM catalog.wakeups WHERE (tenant_id, sku, reason) = ($1, $2, 'retry'))
     INSERT INTO catalog.wakeups (tenant_id, sku, reason, due_at)
     SELECT $1, $2, 'retry', now() + least(interval '5 minutes', interval '1 second' * 2 ^ least(failures - 1, 10)) FROM noted`,
    [tenantId, sku, error],
  );
}

export async function clearFailingSkus(sql: Sql, skus: readonly SkuKey[]): Promise<void> {
  await sql.rows(
    "DELETE FROM catalog.failing_skus WHERE (tenant_id, sku) IN (SELECT * FROM unnest($1::text[], $2::text[]))",
    skuArrays(skus),
  );
}

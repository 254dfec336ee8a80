// The mirror of an ERP's table, and its sums. The caller holds the source's lock.

import type { Sql } from "../database";
import type { ErpSource } from "./sources";

export interface ErpRow {
  readonly warehouse: string;
  readonly sku: string | null;
  /** A decimal, exactly. */
  readonly quantity: string | null;
  /** Why one of the two is null. */
  readonly problem: string | null;
}

export interface ErpRowChanges {
  /** Every row goes first, as with a truncate or a new snapshot. */
  readonly clear: boolean;
  /** By key; null for one that is gone. */
  readonly rows: ReadonlyMap<string, ErpRow | null>;
}

export const scopeOf = ({ tenantId, warehouses }: ErpSource): [string, string[]] => [
  tenantId,
  Object.keys(warehouses),
];

export async function changeErpRows(
  sql: Sql,
  source: ErpSource,
  { clear, rows }: ErpRowChanges,
): Promise<void> {
  const scope = scopeOf(source);
  if (clear) {
    await sql.rows(
      `WITH gone AS (DELETE FROM catalog.erp_rows WHERE tenant_id = $1 AND warehouse = ANY($2))
       INSERT INTO catalog.erp_touched_levels
       SELECT tenant_id, warehouse, sku FROM catalog.erp_levels WHERE tenant_id = $1 AND warehouse = ANY($2)
       ON CONFLICT DO NOTHING`,
      scope,
    );
  }
  if (rows.size === 0) return;
  // Not an upsert: a row may have left another SKU or warehouse, whose level changes too.
  await sql.rows(
    `WITH gone AS (
       DELETE FROM catalog.erp_rows WHERE tenant_id = $1 AND warehouse = ANY($2) AND row_key = ANY($3) RETURNING warehouse, sku)
     INSERT INTO catalog.erp_touched_levels SELECT $1, warehouse, sku FROM gone WHERE sku IS NOT NULL ON CONFLICT DO NOTHING`,
    [...scope, [...rows.keys()]],
  );
  await sql.rows(
    `WITH added AS (
       INSERT INTO catalog.erp_rows (tenant_id, warehouse, row_key, sku, quantity, problem)
       SELECT $1, r.* FROM jsonb_to_recordset($2) r (warehouse text, key text, sku text, quantity numeric, problem text)
       RETURNING warehouse, sku)
     INSERT INTO catalog.erp_touched_levels SELECT $1, warehouse, sku FROM added WHERE sku IS NOT NULL ON CONFLICT DO NOTHING`,
    [source.tenantId, JSON.stringify([...rows].flatMap(([key, row]) => (row ? [{ key, ...row }] : [])))],
  );
}

/** Only while the rows are those of a whole transaction, committed at `countedAtMs`. Without that, time stands still. */
export async function sumErpLevels(
  sql: Sql,
  source: ErpSource,
  countedAtMs: number | undefined,
): Promise<void> {
  // Rounded first, so that a float's 2.9999999999999996 is 3. A row that cannot be read may be a negative one.
  // Rows under a former SKU count for the renamed product.
  await sql.rows(
    `WITH touched AS (DELETE FROM catalog.erp_touched_levels WHERE tenant_id = $1 AND warehouse = ANY($2) RETURNING warehouse, sku)
     INSERT INTO catalog.erp_levels AS l (tenant_id, warehouse, sku, on_hand, owed)
     SELECT $1, t.warehouse, t.sku, (
       SELECT CASE WHEN bool_or(quantity IS NULL) THEN 0 ELSE least(greatest(floor(round(sum(quantity), 6)), 0), 1e9) END
       FROM catalog.erp_rows r WHERE (r.tenant_id, r.warehouse) = ($1, t.warehouse)
         AND r.sku = ANY(t.sku || ARRAY(SELECT f.former_sku FROM catalog.former_skus f WHERE (f.tenant_id, f.sku) = ($1, t.sku)))), 2
     FROM (SELECT DISTINCT warehouse, catalog.present_sku($1, sku) AS sku FROM touched) t
     ON CONFLICT (tenant_id, warehouse, sku) DO UPDATE
       SET on_hand = excluded.on_hand, owed = least(l.owed, CASE WHEN excluded.on_hand < l.on_hand THEN 1 ELSE 2 END)
       WHERE excluded.on_hand <> l.on_hand`,
    scopeOf(source),
  );
  // A changed figure needs a later time, even when two commits share a millisecond or the ERP's clock is set back.
  await sql.rows(
    `UPDATE catalog.erp_sources SET counted_at = greatest(counted_at + interval '1 microsecond',
       CASE WHEN $2::timestamptz IS NOT NULL THEN least($2, clock_timestamp()) END)
     WHERE stream = $1`,
    [source.stream, countedAtMs === undefined ? null : new Date(countedAtMs)],
  );
}

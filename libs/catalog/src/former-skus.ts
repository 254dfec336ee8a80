import type { Sql } from "./database";

/** The present SKU of each of these that is a former one. */
export async function readRenames(
  sql: Sql,
  tenantId: string,
  skus: readonly string[],
): Promise<Map<string, string>> {
  const rows = await sql.rows<{ formerSku: string; sku: string }>(
    `SELECT former_sku AS "formerSku", sku FROM catalog.former_skus WHERE tenant_id = $1 AND former_sku = ANY($2)`,
    [tenantId, skus],
  );
  return new Map(rows.map(({ formerSku, sku }) => [formerSku, sku]));
}

/** The same rows, each under its product's present SKU. */
export async function underPresentSkus<Row extends { readonly sku: string }>(
  sql: Sql,
  tenantId: string,
  rows: readonly Row[],
): Promise<Row[]> {
  const renames = await readRenames(
    sql,
    tenantId,
    rows.map(({ sku }) => sku),
  );
  return rows.map((row) => ({ ...row, sku: renames.get(row.sku) ?? row.sku }));
}

// What the catalog knows of rows that do not name a product by its SKU.

import type { Sql } from "@shelfsync/catalog";

/** Each call reads all of the seller's products, so ask about many. Barcodes come and go without leading zeros. */
export function findByBarcodes(
  sql: Sql,
  tenantId: string,
  barcodes: readonly string[],
): Promise<{ barcode: string; skus: string[] }[]> {
  return sql.rows(
    `SELECT ltrim(barcode, '0') AS barcode, array_agg(sku ORDER BY sku) AS skus FROM catalog.products
     WHERE tenant_id = $1 AND ltrim(barcode, '0') = ANY($2) GROUP BY 1`,
    [tenantId, barcodes],
  );
}

/** Those that a product has, or had before it was renamed. */
export async function findTakenSkus(sql: Sql, tenantId: string, skus: readonly string[]): Promise<string[]> {
  const rows = await sql.rows<{ sku: string }>(
    `SELECT sku FROM catalog.products WHERE tenant_id = $1 AND sku = ANY($2)
     UNION SELECT former_sku FROM catalog.former_skus WHERE tenant_id = $1 AND former_sku = ANY($2)`,
    [tenantId, skus],
  );
  return rows.map(({ sku }) => sku);
}

export async function findSkusWithoutBarcode(sql: Sql, tenantId: string): Promise<string[]> {
  const rows = await sql.rows<{ sku: string }>(
    "SELECT sku FROM catalog.products WHERE tenant_id = $1 AND barcode IS NULL",
    [tenantId],
  );
  return rows.map(({ sku }) => sku);
}

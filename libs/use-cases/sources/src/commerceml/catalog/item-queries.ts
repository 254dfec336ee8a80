// api.commerceml_items and api.commerceml_names. Lookups probe row by row, as the statistics are stale during a first exchange.

import type { Sql } from "@shelfsync/catalog";
import type { Item, PriceType, Texts } from "@shelfsync/import";

import type { SourceKey } from "../../kind";

const OF_SOURCE = "(tenant_id, source) = ($1, $2)";

export interface Name extends PriceType {
  readonly kind: "warehouse" | "price-type";
  readonly firstName?: string;
}

export async function readNames(sql: Sql, { tenantId, id }: SourceKey): Promise<Name[]> {
  const rows = await sql.rows<{ name: Name }>(
    `SELECT json_strip_nulls(json_build_object(
       'kind', kind, 'id', id, 'name', name, 'firstName', first_name, 'currency', currency, 'lacksTax', lacks_tax)) AS name
     FROM api.commerceml_names WHERE ${OF_SOURCE} ORDER BY first_name, id`,
    [tenantId, id],
  );
  return rows.map(({ name }) => name);
}

/** Any others are deleted. */
export async function replaceNames(
  sql: Sql,
  { tenantId, id }: SourceKey,
  names: readonly Name[],
): Promise<void> {
  await sql.rows(
    `WITH given AS (SELECT * FROM jsonb_to_recordset($3) AS n(kind text, id text, name text, currency text, "lacksTax" boolean)),
     gone AS (DELETE FROM api.commerceml_names WHERE ${OF_SOURCE} AND (kind, id) NOT IN (SELECT kind, id FROM given))
     INSERT INTO api.commerceml_names AS s SELECT $1, $2, kind, id, name, name, currency, "lacksTax" FROM given
     ON CONFLICT (tenant_id, source, kind, id) DO UPDATE SET (name, currency, lacks_tax, first_name) =
       (excluded.name, excluded.currency, excluded.lacks_tax, CASE WHEN s.first_name = s.id THEN excluded.name ELSE s.first_name END)`,
    [tenantId, id, JSON.stringify(names)],
  );
}

/** What an item leaves out is kept, and only a product takes back a product's deletion. Each Ид may come once. */
export async function saveItems(
  sql: Sql,
  { tenantId, id }: SourceKey,
  items: readonly Item[],
): Promise<void> {
  const merged = `coalesce(excluded.article, s.article), s.texts || excluded.texts,
    CASE WHEN s.deleted_as = 'product' AND s.id = ANY($4) THEN 'product' ELSE excluded.deleted_as END`;
  await sql.rows(
    `INSERT INTO api.commerceml_items AS s (tenant_id, source, id, parent_id, article, texts, deleted_as)
     SELECT $1, $2, n.* FROM jsonb_to_recordset($3) AS n(id text, "parentId" text, article text, texts jsonb, "deletedAs" text)
     ON CONFLICT (tenant_id, source, id) DO UPDATE SET (article, texts, deleted_as) = (${merged})
       WHERE (s.article, s.texts, s.deleted_as) IS DISTINCT FROM (${merged})`,
    [
      tenantId,
      id,
      JSON.stringify(
        items.map(({ kind, id, parentId, article, texts, isDeleted }) => ({
          id,
          parentId,
          article,
          texts,
          deletedAs: isDeleted ? kind : null,
        })),
      ),
      items.flatMap((item) => (item.kind === "offer" ? item.id : [])),
    ],
  );
}

export interface StoredItem {
  readonly id: string;
  readonly sku: string | null;
  /** These three fall back on its parent's. */
  readonly isDeleted: boolean;
  readonly article: string | null;
  readonly texts: Texts;
  // These two are worked out only while it has no SKU.
  readonly isShared: boolean;
  readonly hasVariants: boolean;
}

export function readItems(
  sql: Sql,
  { tenantId, id }: SourceKey,
  ids: readonly string[],
): Promise<StoredItem[]> {
  return sql.rows(
    `SELECT i.id, i.sku, coalesce(i.article, p.article) AS article, coalesce(p.texts - 'barcode', '{}') || i.texts AS texts,
       i.is_deleted OR p.deleted_as IS NOT DISTINCT FROM 'product' AS "isDeleted",
       i.sku IS NULL AND (i.article IS NULL OR EXISTS (
         SELECT FROM api.commerceml_items WHERE ${OF_SOURCE} AND article = i.article AND id <> i.id AND NOT is_deleted OFFSET 0)) AS "isShared",
       i.sku IS NULL AND EXISTS (SELECT FROM api.commerceml_items WHERE ${OF_SOURCE} AND parent_id = i.id OFFSET 0) AS "hasVariants"
     FROM unnest($3::text[]) asked
     CROSS JOIN LATERAL (SELECT * FROM api.commerceml_items WHERE ${OF_SOURCE} AND id = asked OFFSET 0) i
     LEFT JOIN LATERAL (SELECT * FROM api.commerceml_items WHERE ${OF_SOURCE} AND id = i.parent_id OFFSET 0) p ON true`,
    [tenantId, id, ids],
  );
}

/** Of these SKUs, those that a living item holds or has as its Артикул. */
export function readClaims(
  sql: Sql,
  { tenantId, id }: SourceKey,
  skus: readonly string[],
): Promise<{ sku: string; isHeld: boolean }[]> {
  const claimed = (column: string): string =>
    `EXISTS (SELECT FROM api.commerceml_items WHERE ${OF_SOURCE} AND ${column} = asked AND NOT is_deleted OFFSET 0)`;
  return sql.rows(
    `SELECT asked AS sku, ${claimed("sku")} AS "isHeld" FROM unnest($3::text[]) asked WHERE ${claimed("sku")} OR ${claimed("article")}`,
    [tenantId, id, skus],
  );
}

/** Only barcodes that one product has. */
export function readSkusByBarcode(
  sql: Sql,
  { tenantId }: SourceKey,
  barcodes: readonly string[],
): Promise<{ barcode: string; sku: string }[]> {
  return sql.rows(
    "SELECT barcode, min(sku) AS sku FROM catalog.products WHERE tenant_id = $1 AND barcode = ANY($2) GROUP BY 1 HAVING count(*) = 1",
    [tenantId, barcodes],
  );
}

/** Takes them from the deleted items that hold any. */
export async function giveSkus(
  sql: Sql,
  { tenantId, id }: SourceKey,
  skusById: ReadonlyMap<string, string>,
): Promise<void> {
  const rowOf = (column: string): string =>
    `(SELECT ctid FROM api.commerceml_items WHERE ${OF_SOURCE} AND ${column} = n.${column})`;
  const skus = [...skusById.values()];
  await sql.rows(
    `UPDATE api.commerceml_items SET sku = NULL WHERE ctid = ANY(ARRAY(SELECT ${rowOf("sku")} FROM unnest($3::text[]) n(sku)))`,
    [tenantId, id, skus],
  );
  await sql.rows(
    `INSERT INTO api.commerceml_items (tenant_id, source, id, sku, texts)
     SELECT $1, $2, n.*, '{}' FROM unnest($3::text[], $4::text[]) n
     ON CONFLICT (tenant_id, source, id) DO UPDATE SET sku = excluded.sku`,
    [tenantId, id, [...skusById.keys()], skus],
  );
}

/** Of these SKUs, those that have stock. A living item may hold one. */
export function readStocked(
  sql: Sql,
  { tenantId, id }: SourceKey,
  skus: readonly string[],
): Promise<{ sku: string; isHeld: boolean }[]> {
  return sql.rows(
    `SELECT asked AS sku, EXISTS (SELECT FROM api.commerceml_items WHERE ${OF_SOURCE} AND sku = asked AND NOT is_deleted OFFSET 0) AS "isHeld"
     FROM unnest($3::text[]) asked
     WHERE EXISTS (SELECT FROM catalog.stock_levels WHERE (tenant_id, sku) = ($1, asked) AND on_hand > 0 OFFSET 0)`,
    [tenantId, id, skus],
  );
}

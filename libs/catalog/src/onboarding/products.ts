import { only } from "../database";
import { queryInPages, type AccountSql } from "../sql/account-sql";

/** What matching an account's offers needs to know of a product. */
export interface ProductFacts {
  readonly sku: string;
  /** A rename changes nothing on a marketplace, so its offers still have these. */
  readonly formerSkus: readonly string[];
  readonly title: string;
  readonly barcode: string | null;
  /** For a bundle of one part. */
  readonly part: (Pick<ProductFacts, "title" | "barcode"> & { readonly quantity: number }) | null;
  /** It has a listing on this account already. */
  readonly listed: boolean;
}

/** The `part` of product `p`. $1 is the tenant. */
export const SOLE_PART = `(
  SELECT json_agg(json_build_object('title', part.title, 'barcode', part.barcode, 'quantity', b.quantity)) -> 0
  FROM catalog.bundle_parts b JOIN catalog.products part ON (part.tenant_id, part.sku) = (b.tenant_id, b.part_sku)
  WHERE (b.tenant_id, b.bundle_sku) = ($1, p.sku) HAVING count(*) = 1)`;

export const readProductFacts = (db: AccountSql): Promise<ProductFacts[]> =>
  queryInPages<ProductFacts>(
    db,
    "sku",
    `SELECT p.sku, p.title, p.barcode, ${SOLE_PART} AS part,
       ARRAY(SELECT f.former_sku FROM catalog.former_skus f WHERE (f.tenant_id, f.sku) = ($1, p.sku)) AS "formerSkus",
       $2 = ANY(ARRAY(SELECT l.account FROM catalog.listings l WHERE (l.tenant_id, l.sku) = ($1, p.sku))) AS listed
     FROM catalog.products p WHERE p.tenant_id = $1 AND p.sku > $3 ORDER BY p.sku`,
  );

type NewProduct = Pick<ProductFacts, "sku" | "title" | "barcode"> & { readonly listPriceMinor?: number };

/** Gives the SKUs that were free. One that a product had before a rename is not. */
export async function addProductsIfFree(db: AccountSql, products: NewProduct[]): Promise<Set<string>> {
  const rows = await db.sql.rows<{ sku: string }>(
    `INSERT INTO catalog.products (tenant_id, sku, title, barcode, list_price_minor)
     SELECT $1, n.* FROM jsonb_to_recordset($2) AS n(sku text, title text, barcode text, "listPriceMinor" bigint)
     WHERE catalog.present_sku($1, n.sku) = n.sku ON CONFLICT DO NOTHING RETURNING sku`,
    [db.tenantId, JSON.stringify(products)],
  );
  return new Set(rows.map(({ sku }) => sku));
}

/** The SKU of a bundle of `quantity` times `sku`. A new one is named after the offer. Undefined if no SKU is free for it. */
export async function findOrAddMultipack(
  { sql, tenantId }: AccountSql,
  sku: string,
  quantity: number,
  offer: { readonly sellerSku: string; readonly title: string },
): Promise<string | undefined> {
  // Bundles do not nest, so a pack of a bundle has that bundle's parts.
  const { parts, existing } = only(
    await sql.rows<{ parts: Record<string, number>; existing: string | null }>(
      `SELECT parts, (
         SELECT min(b.bundle_sku) FROM catalog.bundle_parts b WHERE (b.tenant_id, b.part_sku) = ($1, any_part) AND parts = (
           SELECT jsonb_object_agg(part_sku, quantity) FROM catalog.bundle_parts WHERE (tenant_id, bundle_sku) = ($1, b.bundle_sku))) AS existing
       FROM (
         SELECT coalesce(jsonb_object_agg(part_sku, quantity * $3), jsonb_build_object($2::text, $3::int)) AS parts, coalesce(min(part_sku), $2) AS any_part
         FROM catalog.bundle_parts WHERE (tenant_id, bundle_sku) = ($1, $2)) pack`,
      [tenantId, sku, quantity],
    ),
  );
  if (existing !== null) return existing;
  // It gets no list price, since a pack seldom costs a multiple of the single. So the offer keeps the price that it has.
  const [bundle] = await sql.rows<{ sku: string }>(
    `INSERT INTO catalog.products (tenant_id, sku, title, cost_minor)
     SELECT $1, free.sku, coalesce(nullif($5, ''), format('%s × %s', $3::int, coalesce(nullif(p.title, ''), p.sku))), p.cost_minor * $3
     FROM catalog.products p, LATERAL (
       SELECT name AS sku FROM unnest(ARRAY[$4::text, format('%s-x%s', p.sku, $3::int)]) WITH ORDINALITY names(name, position)
       WHERE catalog.is_code(name)
         AND NOT EXISTS (SELECT FROM catalog.products WHERE (tenant_id, sku) = ($1, catalog.present_sku($1, name)))
       ORDER BY position LIMIT 1) free
     WHERE (p.tenant_id, p.sku) = ($1, $2) RETURNING sku`,
    [tenantId, sku, quantity, offer.sellerSku, offer.title],
  );
  if (!bundle) return undefined;
  const values = [tenantId, bundle.sku, parts];
  await sql.rows(
    "INSERT INTO catalog.bundle_parts SELECT $1, $2, key, value::int FROM jsonb_each_text($3)",
    values,
  );
  return bundle.sku;
}

import type { Content, Mode } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";
import { skuArrays, type SkuKey } from "../sku-key";

export interface ListingContent extends AccountKey {
  readonly marketplace: string;
  readonly sku: string;
  readonly offerId: string;
  readonly mode: Mode;
  readonly detached: boolean;
  /** Null once the listing is gone. */
  readonly content: Content | null;
}

const overridden = (column: string, otherwise: string): string =>
  `coalesce(own.${column}, shared.${column}, ${otherwise})`;
const merged = (column: string, base: string): string =>
  `${base}::jsonb || coalesce(shared.${column}::jsonb, '{}') || coalesce(own.${column}::jsonb, '{}')`;

/** The Content of product `p` on account `a`, for one offer: the product's, then the account's override, then the listing's. */
export function contentOf(offerId: string): string {
  return `(
    SELECT json_build_object(
      'title', ${overridden("title", "p.title")}, 'description', ${overridden("description", "p.description")},
      'language', ${overridden("language", "a.content_language")}, 'category', ${overridden("category", "NULL")},
      'photos', ${overridden("photos", "p.photos")}, 'brand', p.brand, 'barcode', p.barcode,
      'lengthMm', p.length_mm, 'widthMm', p.width_mm, 'heightMm', p.height_mm, 'weightGrams', p.weight_grams,
      'terms', ${merged("terms", "a.content_terms")},
      'attributes', (
        SELECT coalesce(jsonb_object_agg(key, jsonb_path_query_array(value, 'lax $[*]')), '{}')
        FROM jsonb_each(${merged("attributes", "p.attributes")}) WHERE value <> '[]'))
    FROM (SELECT) always
    LEFT JOIN catalog.content_overrides shared
      ON (shared.tenant_id, shared.sku, shared.account, shared.offer_id) = (p.tenant_id, p.sku, a.id, '')
    LEFT JOIN catalog.content_overrides own
      ON (own.tenant_id, own.sku, own.account, own.offer_id) = (p.tenant_id, p.sku, a.id, ${offerId}))`;
}

/** The content of every offer that these SKUs have or had on these marketplaces. */
export async function readListingContent(
  sql: Sql,
  skus: readonly SkuKey[],
  marketplaces: readonly string[],
): Promise<ListingContent[]> {
  if (skus.length === 0 || marketplaces.length === 0) return [];
  return sql.rows<ListingContent>(
    `SELECT o.tenant_id AS "tenantId", o.account, a.marketplace, o.sku, o.offer_id AS "offerId",
       CASE WHEN l.provisional_since IS NULL THEN coalesce(o.content_mode, a.content_mode) ELSE 'unmanaged' END AS mode,
       a.detached IS NOT NULL AS detached,
       CASE WHEN l.sku IS NOT NULL THEN ${contentOf("o.offer_id")} END AS content
     FROM (SELECT DISTINCT * FROM unnest($1::text[], $2::text[]) AS k(tenant_id, sku)) asked
     JOIN catalog.known_offers o USING (tenant_id, sku)
     JOIN catalog.accounts a ON (a.tenant_id, a.id) = (o.tenant_id, o.account) AND a.marketplace = ANY($3)
     LEFT JOIN catalog.listings l ON (l.tenant_id, l.account, l.offer_id) = (o.tenant_id, o.account, o.offer_id)
     LEFT JOIN catalog.products p ON (p.tenant_id, p.sku) = (l.tenant_id, l.sku)`,
    [...skuArrays(skus), marketplaces],
  );
}

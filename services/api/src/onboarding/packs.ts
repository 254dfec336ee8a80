// An offer that sells several units of a product is linked to a bundle of them.

import { only, type AccountKey, type Sql } from "@shelfsync/catalog";

import { differingPackSize, type OfferFacts, type ProductFacts } from "./match";
import { SOLE_PART } from "./offers";

export interface Link {
  readonly offerId: string;
  readonly sku: string;
  readonly quantity?: number;
}

/** Gives each link the product that one item of its offer is. The offers and products exist. */
export async function withPacks(sql: Sql, key: AccountKey, links: readonly Link[]): Promise<Link[]> {
  await refuseUnstatedPacks(
    sql,
    key,
    links.filter(({ quantity }) => quantity === undefined),
  );
  const packed: Link[] = [];
  for (const { offerId, sku, quantity = 1 } of links)
    packed.push({
      offerId,
      sku: quantity === 1 ? sku : await bundleOf(sql, key, { offerId, sku, quantity }),
    });
  return packed;
}

async function refuseUnstatedPacks(
  sql: Sql,
  { tenantId, account }: AccountKey,
  links: readonly Link[],
): Promise<void> {
  const pairs = await sql.rows<{ offer: OfferFacts; product: Pick<ProductFacts, "sku" | "title" | "part"> }>(
    `SELECT (SELECT json_build_object('offerId', offer_id, 'sellerSku', seller_sku, 'title', title, 'packSize', pack_size)
             FROM api.offers WHERE (tenant_id, account, offer_id) = ($1, $2, n."offerId")) AS offer,
       (SELECT json_build_object('sku', p.sku, 'title', p.title, 'part', ${SOLE_PART})
        FROM catalog.products p WHERE (p.tenant_id, p.sku) = ($1, n.sku)) AS product
     FROM jsonb_to_recordset($3) AS n("offerId" text, sku text)`,
    [tenantId, account, JSON.stringify(links)],
  );
  for (const { offer, product } of pairs) {
    const size = differingPackSize(offer, product);
    if (size === undefined) continue;
    await sql.rows("SELECT api.refuse($1)", [
      `Offer ${offer.offerId} looks like ${size === "unclear" ? "a multipack" : `a pack of ${size}`}, and ${product.sku} does not. ` +
        `Give the quantity of ${product.sku} that one sale takes, even if it is 1.`,
    ]);
  }
}

/** Bundles do not nest, so a pack of a bundle has that bundle's parts. */
async function bundleOf(
  sql: Sql,
  { tenantId, account }: AccountKey,
  { offerId, sku, quantity }: Required<Link>,
): Promise<string> {
  const { parts } = only(
    await sql.rows<{ parts: Record<string, number> }>(
      `SELECT coalesce(jsonb_object_agg(part_sku, quantity * $3), jsonb_build_object($2::text, $3::int)) AS parts
       FROM catalog.bundle_parts WHERE (tenant_id, bundle_sku) = ($1, $2)`,
      [tenantId, sku, quantity],
    ),
  );
  const [same] = await sql.rows<{ sku: string }>(
    `SELECT b.bundle_sku AS sku FROM catalog.bundle_parts b
     WHERE (b.tenant_id, b.part_sku) = ($1, $2) AND $3 = (
       SELECT jsonb_object_agg(part_sku, quantity) FROM catalog.bundle_parts WHERE (tenant_id, bundle_sku) = ($1, b.bundle_sku))
     ORDER BY b.bundle_sku LIMIT 1`,
    [tenantId, Object.keys(parts)[0], parts],
  );
  if (same) return same.sku;
  // With no list price, since a pack seldom costs a multiple of the single: the offer keeps the price that it has.
  const made = await sql.rows<{ sku: string }>(
    `INSERT INTO catalog.products (tenant_id, sku, title, cost_minor)
     SELECT $1, free.sku, coalesce(nullif(o.title, ''), format('%s × %s', $5::int, coalesce(nullif(p.title, ''), p.sku))), p.cost_minor * $5
     FROM api.offers o, catalog.products p, LATERAL (
       SELECT name AS sku FROM unnest(ARRAY[o.seller_sku, format('%s-x%s', p.sku, $5::int)]) WITH ORDINALITY names(name, position)
       WHERE catalog.is_code(name)
         AND NOT EXISTS (SELECT FROM catalog.products WHERE (tenant_id, sku) = ($1, catalog.present_sku($1, name)))
       ORDER BY position LIMIT 1) free
     WHERE (o.tenant_id, o.account, o.offer_id) = ($1, $2, $3) AND (p.tenant_id, p.sku) = ($1, $4) RETURNING sku`,
    [tenantId, account, offerId, sku, quantity],
  );
  if (made.length === 0)
    await sql.rows("SELECT api.refuse($1)", [
      `No SKU is free for a bundle of ${quantity} × ${sku}. Make the bundle, and link the offer to it.`,
    ]);
  const bundle = only(made).sku;
  await sql.rows("INSERT INTO catalog.bundle_parts SELECT $1, $2, key, value::int FROM jsonb_each_text($3)", [
    tenantId,
    bundle,
    parts,
  ]);
  return bundle;
}

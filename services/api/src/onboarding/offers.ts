// The pulled offers, and their links.

import { storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { Offer } from "@shelfsync/ports";

import type { Match, OfferFacts, ProductFacts } from "./match";

const PAGE = 10_000;

export async function saveOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  offers: readonly Offer[],
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.offers (tenant_id, account, offer_id, seller_sku, price_target, shares_stock, title, barcodes, pack_size)
     SELECT DISTINCT ON ("offerId") $1, $2, "offerId", "sellerSku", "priceTarget", "sharesStock" IS TRUE, coalesce(title, ''), coalesce(barcodes, '{}'), "packSize"
     FROM jsonb_to_recordset($3) AS n("offerId" text, "sellerSku" text, "priceTarget" text, "sharesStock" boolean, title text, barcodes text[], "packSize" int)
     ON CONFLICT (tenant_id, account, offer_id) DO UPDATE SET (seller_sku, price_target, title, barcodes, pack_size, last_seen_at) =
       (excluded.seller_sku, excluded.price_target, excluded.title, excluded.barcodes, excluded.pack_size, now())`,
    [
      tenantId,
      account,
      JSON.stringify(offers, (_, value: unknown) =>
        typeof value === "string" ? storableText(value) : value,
      ),
    ],
  );
}

/** An ignored one stays, or it would be back in triage after one list that missed it. */
export async function forgetUnseenOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  since: Date,
): Promise<void> {
  await sql.rows(
    "DELETE FROM api.offers WHERE (tenant_id, account) = ($1, $2) AND last_seen_at < $3 AND NOT ignored",
    [tenantId, account, since],
  );
}

/** Of the query's values, $3 is the key after which to go on. */
async function readAll<Row extends object>(
  sql: Sql,
  { tenantId, account }: AccountKey,
  text: string,
  keyOf: (row: Row) => string,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (;;) {
    const last = rows.at(-1);
    const page = await sql.rows<Row>(`${text} LIMIT ${PAGE}`, [tenantId, account, last ? keyOf(last) : ""]);
    rows.push(...page);
    if (page.length < PAGE) return rows;
  }
}

export function readUnlinkedOffers(sql: Sql, key: AccountKey): Promise<OfferFacts[]> {
  return readAll<OfferFacts>(
    sql,
    key,
    `SELECT offer_id AS "offerId", seller_sku AS "sellerSku", title, barcodes, pack_size AS "packSize" FROM api.offers o
     WHERE (tenant_id, account) = ($1, $2) AND offer_id > $3 AND NOT shares_stock AND NOT ignored AND create_as IS NULL
       AND reason IS DISTINCT FROM 'unlinked'
       AND (SELECT true FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, o.offer_id)) IS NULL
     ORDER BY offer_id`,
    ({ offerId }) => offerId,
  );
}

/** The part of product `p`, if it is a bundle of one. $1 is the tenant. */
export const SOLE_PART = `(
  SELECT json_agg(json_build_object('title', part.title, 'barcode', part.barcode, 'quantity', b.quantity)) -> 0
  FROM catalog.bundle_parts b JOIN catalog.products part ON (part.tenant_id, part.sku) = (b.tenant_id, b.part_sku)
  WHERE (b.tenant_id, b.bundle_sku) = ($1, p.sku) HAVING count(*) = 1)`;

export function readProducts(sql: Sql, key: AccountKey): Promise<ProductFacts[]> {
  return readAll<ProductFacts>(
    sql,
    key,
    `SELECT p.sku, p.title, p.barcode, ${SOLE_PART} AS part,
       ARRAY(SELECT f.former_sku FROM catalog.former_skus f WHERE (f.tenant_id, f.sku) = ($1, p.sku)) AS "formerSkus",
       $2 = ANY(ARRAY(SELECT l.account FROM catalog.listings l WHERE (l.tenant_id, l.sku) = ($1, p.sku))) AS listed
     FROM catalog.products p WHERE p.tenant_id = $1 AND p.sku > $3 ORDER BY p.sku`,
    ({ sku }) => sku,
  );
}

// The `= ANY` tests keep a batch on the index while the statistics still call a new account tiny.

/** An offer that has a listing keeps it. */
export async function linkOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  links: readonly { offerId: string; sku: string }[],
): Promise<void> {
  await sql.rows(
    `WITH decided AS (
       UPDATE api.offers o SET reason = NULL, candidates = '[]', ignored = false, create_as = NULL
       WHERE (o.tenant_id, o.account) = ($1, $2) AND o.offer_id = ANY($3) RETURNING o.offer_id, o.price_target)
     INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target)
     SELECT $1, $2, offer_id, $4::jsonb ->> offer_id, price_target FROM decided ON CONFLICT DO NOTHING`,
    [
      tenantId,
      account,
      links.map(({ offerId }) => offerId),
      Object.fromEntries(links.map(({ offerId, sku }) => [offerId, sku])),
    ],
  );
}

/** Links the offers in further stores like the offers whose stock they share. */
export async function linkFurtherStores(
  sql: Sql,
  { tenantId, account }: AccountKey,
  stockOfferIds: readonly string[],
): Promise<void> {
  await sql.rows(
    `WITH stock AS MATERIALIZED (
       SELECT seller_sku, (SELECT sku FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, o.offer_id))
       FROM api.offers o WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3))
     INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target, shares_stock)
     SELECT $1, $2, o.offer_id, stock.sku, o.price_target, true FROM stock, LATERAL (
       SELECT * FROM api.offers WHERE (tenant_id, account, seller_sku) = ($1, $2, stock.seller_sku) OFFSET 0) o
     WHERE o.shares_stock AND stock.sku IS NOT NULL AND catalog.is_code(o.offer_id) ON CONFLICT DO NOTHING`,
    [tenantId, account, stockOfferIds],
  );
}

export async function readOffersWithFurtherStores(
  sql: Sql,
  { tenantId, account }: AccountKey,
): Promise<string[]> {
  const rows = await sql.rows<{ id: string }>(
    `SELECT min(offer_id) FILTER (WHERE NOT shares_stock) AS id FROM api.offers WHERE (tenant_id, account) = ($1, $2)
     GROUP BY seller_sku HAVING bool_or(shares_stock) AND NOT bool_and(shares_stock)`,
    [tenantId, account],
  );
  return rows.map(({ id }) => id);
}

export async function sendToTriage(
  sql: Sql,
  { tenantId, account }: AccountKey,
  doubts: readonly (Pick<Extract<Match, { reason: string }>, "offerId" | "candidates"> & {
    reason: string;
  })[],
): Promise<void> {
  await sql.rows(
    `UPDATE api.offers SET reason = $4::jsonb -> offer_id ->> 'reason', candidates = $4::jsonb -> offer_id -> 'candidates', create_as = NULL
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)`,
    [
      tenantId,
      account,
      doubts.map(({ offerId }) => offerId),
      Object.fromEntries(doubts.map((doubt) => [doubt.offerId, doubt])),
    ],
  );
}

/** Locks those of these offers that are neither linked nor ignored, and gives the SKU that each is to become, if any. */
export async function lockUndecided(
  sql: Sql,
  { tenantId, account }: AccountKey,
  offerIds: readonly string[],
): Promise<Map<string, string | null>> {
  const rows = await sql.rows<{ offerId: string; createAs: string | null }>(
    `SELECT offer_id AS "offerId", create_as AS "createAs" FROM api.offers o
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3) AND NOT ignored
       AND (SELECT true FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, o.offer_id)) IS NULL FOR UPDATE`,
    [tenantId, account, offerIds],
  );
  return new Map(rows.map(({ offerId, createAs }) => [offerId, createAs]));
}

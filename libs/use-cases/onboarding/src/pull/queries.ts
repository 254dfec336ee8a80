// `api.offers` has the marketplace's offers at the last pull, and what became of each.
// The `= ANY` tests keep a batch on the index while Postgres' statistics still take a new account for tiny.

import {
  addListings,
  only,
  queryInPages,
  storableText,
  type AccountSql,
  type NewListing,
} from "@shelfsync/catalog";
import type { Offer } from "@shelfsync/ports";
import { z } from "zod";

import type { Doubt, Link, OfferFacts } from "./match";

/** Whether offer `o` has no listing. Unlike NOT EXISTS, this is always one index lookup for each offer. */
export const IS_UNLINKED =
  "(SELECT true FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, o.offer_id)) IS NULL";

/** Two values for a statement: the offers' ids, and a JSON object with each item under its id. */
export const byOfferId = (items: readonly { offerId: string }[]): unknown[] => [
  items.map(({ offerId }) => offerId),
  Object.fromEntries(items.map((item) => [item.offerId, item])),
];

/** `found` is for offers that came to light between pulls. */
export const saveOffers = (db: AccountSql, offers: readonly Offer[], found = false): Promise<unknown> =>
  db.query(
    `INSERT INTO api.offers (tenant_id, account, offer_id, seller_sku, price_target, shares_stock, title, barcodes, pack_size, found_at)
     SELECT DISTINCT ON ("offerId") $1, $2, "offerId", "sellerSku", "priceTarget", "sharesStock" IS TRUE, coalesce(title, ''), coalesce(barcodes, '{}'), "packSize",
       CASE WHEN $4 THEN now() END
     FROM jsonb_to_recordset($3) AS n("offerId" text, "sellerSku" text, "priceTarget" text, "sharesStock" boolean, title text, barcodes text[], "packSize" int)
     ON CONFLICT (tenant_id, account, offer_id) DO UPDATE SET (seller_sku, price_target, title, barcodes, pack_size, last_seen_at) =
       (excluded.seller_sku, excluded.price_target, excluded.title, excluded.barcodes, excluded.pack_size, now())`,
    JSON.stringify(offers, (_, value: unknown) => (typeof value === "string" ? storableText(value) : value)),
    found,
  );

/** An ignored offer stays, or it would be back in triage after one pull that missed it. */
export const forgetUnseenOffers = (db: AccountSql, since: Date): Promise<unknown> =>
  db.query(
    "DELETE FROM api.offers WHERE (tenant_id, account) = ($1, $2) AND last_seen_at < $3 AND NOT ignored",
    since,
  );

export const readOffersToMatch = (db: AccountSql): Promise<OfferFacts[]> =>
  queryInPages<OfferFacts>(
    db,
    "offerId",
    `SELECT offer_id AS "offerId", seller_sku AS "sellerSku", title, barcodes, pack_size AS "packSize" FROM api.offers o
     WHERE (tenant_id, account) = ($1, $2) AND offer_id > $3 AND NOT shares_stock AND NOT ignored AND create_as IS NULL
       AND reason IS DISTINCT FROM 'unlinked' AND ${IS_UNLINKED}
     ORDER BY offer_id`,
  );

/** Locks those of these offers that are neither linked nor ignored, and gives the SKU that each is to become, if any. */
export async function lockUndecided(
  db: AccountSql,
  offers: readonly { offerId: string }[],
): Promise<Map<string, string | null>> {
  const rows = await db.query<{ offerId: string; createAs: string | null }>(
    `SELECT offer_id AS "offerId", create_as AS "createAs" FROM api.offers o
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3) AND NOT ignored AND ${IS_UNLINKED} FOR UPDATE`,
    offers.map(({ offerId }) => offerId),
  );
  return new Map(rows.map(({ offerId, createAs }) => [offerId, createAs]));
}

export async function linkOffers(tx: AccountSql, links: readonly Link[], provisional = false): Promise<void> {
  const listings = await tx.query<NewListing>(
    `UPDATE api.offers SET reason = NULL, candidates = '[]', ignored = false, create_as = NULL
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)
     RETURNING offer_id AS "offerId", $4::jsonb -> offer_id ->> 'sku' AS sku, price_target AS "priceTarget", false AS "sharesStock"`,
    ...byOfferId(links),
  );
  await addListings(
    tx,
    listings.map((listing) => ({ ...listing, provisional })),
  );
}

/** The same goods in a further store share the stock of one of these offers, so they are linked as that one is. */
export async function linkFurtherStores(
  db: AccountSql,
  offers: readonly { offerId: string }[],
): Promise<void> {
  const listings = await db.query<NewListing>(
    `WITH stock AS MATERIALIZED (
       SELECT seller_sku, l.* FROM api.offers o, LATERAL (
         SELECT sku, provisional_since IS NOT NULL AS provisional FROM catalog.listings l
         WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, o.offer_id) LIMIT 1) l
       WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3))
     SELECT o.offer_id AS "offerId", stock.sku, o.price_target AS "priceTarget", true AS "sharesStock", stock.provisional FROM stock, LATERAL (
       SELECT * FROM api.offers WHERE (tenant_id, account, seller_sku) = ($1, $2, stock.seller_sku) OFFSET 0) o
     WHERE o.shares_stock AND catalog.is_code(o.offer_id)`,
    offers.map(({ offerId }) => offerId),
  );
  await addListings(db, listings);
}

export const readOffersWithFurtherStores = (db: AccountSql): Promise<{ offerId: string }[]> =>
  db.query(
    `SELECT min(offer_id) FILTER (WHERE NOT shares_stock) AS "offerId" FROM api.offers WHERE (tenant_id, account) = ($1, $2)
     GROUP BY seller_sku HAVING bool_or(shares_stock) AND NOT bool_and(shares_stock)`,
  );

export const sendToTriage = (db: AccountSql, doubts: readonly Doubt[]): Promise<unknown> =>
  db.query(
    `UPDATE api.offers SET reason = $4::jsonb -> offer_id ->> 'reason', candidates = $4::jsonb -> offer_id -> 'candidates', create_as = NULL
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)`,
    ...byOfferId(doubts),
  );

/** Offers that have the same seller's SKU stay in triage, as they may or may not be one product. */
export const markUnmatchedForCreation = (db: AccountSql): Promise<unknown> =>
  db.query(
    `UPDATE api.offers SET create_as = seller_sku WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY(ARRAY(
       SELECT min(offer_id) FROM api.offers o WHERE (tenant_id, account) = ($1, $2) AND NOT shares_stock
       GROUP BY seller_sku
       HAVING count(*) = 1 AND bool_and(reason = 'unmatched' AND NOT ignored AND create_as IS NULL) AND catalog.is_code(seller_sku)
         AND NOT EXISTS (SELECT FROM api.offers other WHERE (other.tenant_id, other.create_as) = ($1, o.seller_sku))))`,
  );

export const offerCounts = z.object({
  offers: z.int(),
  linked: z.int(),
  waiting: z
    .int()
    .describe("In triage. An offer that shares another's stock is decided with that one, and not counted"),
  ignored: z.int(),
  creating: z.int().describe("About to become products"),
});

export async function countOffers(db: AccountSql): Promise<z.infer<typeof offerCounts>> {
  const rows = await db.query<z.infer<typeof offerCounts>>(
    `WITH offer AS MATERIALIZED (
       SELECT reason, ignored, create_as, ${IS_UNLINKED} AS unlinked FROM api.offers o WHERE (tenant_id, account) = ($1, $2))
     SELECT count(*) AS offers, count(*) FILTER (WHERE NOT unlinked) AS linked, count(*) FILTER (WHERE unlinked AND ignored) AS ignored,
       count(*) FILTER (WHERE unlinked AND NOT ignored AND reason IS NOT NULL AND create_as IS NULL) AS waiting,
       count(*) FILTER (WHERE unlinked AND create_as IS NOT NULL) AS creating
     FROM offer`,
  );
  return only(rows);
}

import type { Sql } from "../database";
import type { AccountSql } from "../sql/account-sql";

export interface NewListing {
  readonly offerId: string;
  readonly sku: string;
  readonly priceTarget: string | null;
  readonly sharesStock: boolean;
  readonly provisional?: boolean;
}

/** An offer that has a listing keeps it. */
export async function addListings(db: AccountSql, listings: readonly NewListing[]): Promise<void> {
  await db.query(
    `INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target, shares_stock, provisional_since)
     SELECT $1, $2, "offerId", sku, "priceTarget", "sharesStock", CASE WHEN provisional THEN now() END
     FROM jsonb_to_recordset($3) AS n("offerId" text, sku text, "priceTarget" text, "sharesStock" boolean, provisional boolean)
     ON CONFLICT DO NOTHING`,
    JSON.stringify(listings),
  );
}

/** Locks those of these listings that are provisional, and have a stock of their own. */
export const lockProvisional = (
  tx: AccountSql,
  offerIds: readonly string[],
): Promise<Pick<NewListing, "offerId" | "sku">[]> =>
  tx.query(
    `SELECT offer_id AS "offerId", sku FROM catalog.listings WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)
       AND provisional_since IS NOT NULL AND NOT shares_stock ORDER BY offer_id FOR UPDATE`,
    offerIds,
  );

/** Also accepts the listings that share their stock. */
export async function acceptListings(
  db: AccountSql,
  listings: readonly Pick<NewListing, "offerId" | "sku">[],
): Promise<void> {
  await db.query(
    `UPDATE catalog.listings SET provisional_since = NULL WHERE (tenant_id, account) = ($1, $2) AND provisional_since IS NOT NULL
       AND (offer_id = ANY($3) OR (shares_stock AND sku = ANY($4)))`,
    listings.map(({ offerId }) => offerId),
    listings.map(({ sku }) => sku),
  );
}

export async function removeListings(db: AccountSql, offerIds: readonly string[]): Promise<void> {
  await db.query(
    "DELETE FROM catalog.listings WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)",
    offerIds,
  );
}

export async function pinPrices(db: AccountSql, minorByTarget: Record<string, number>): Promise<void> {
  await db.query(
    "UPDATE catalog.listings SET price_minor = ($4::jsonb ->> price_target)::bigint WHERE (tenant_id, account) = ($1, $2) AND price_target = ANY($3)",
    Object.keys(minorByTarget),
    minorByTarget,
  );
}

export type ListedOffer = Omit<NewListing, "sku"> & { readonly orderSequence: number };

/** The next page of an account's listings. It is empty after the last. */
export const readListedOffersAfter = (db: AccountSql, offerId: string): Promise<ListedOffer[]> =>
  db.query(
    `SELECT offer_id AS "offerId", price_target AS "priceTarget", shares_stock AS "sharesStock",
       (SELECT order_sequence FROM catalog.known_offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($1, $2, l.offer_id)) AS "orderSequence"
     FROM catalog.listings l WHERE (tenant_id, account) = ($1, $2) AND offer_id > $3 ORDER BY offer_id LIMIT 1000`,
    offerId,
  );

/** Of these listings, those where neither the listing nor its account is live for that kind. */
export function groupNotYetLive<Kind extends string>(
  sql: Sql,
  tenantId: string,
  listings: readonly { account: string; offerId: string; kind: Kind }[],
): Promise<{ account: string; kind: Kind; offerIds: string[] }[]> {
  return sql.rows(
    `SELECT n.account, n.kind, array_agg(n."offerId") AS "offerIds"
     FROM json_to_recordset($2) AS n(account text, "offerId" text, kind text)
     JOIN catalog.accounts a ON (a.tenant_id, a.id) = ($1, n.account)
     LEFT JOIN catalog.listings l ON (l.tenant_id, l.account, l.offer_id) = ($1, n.account, n."offerId")
     WHERE to_jsonb(a) ->> (n.kind || '_mode') <> 'live' AND to_jsonb(l) ->> (n.kind || '_mode') IS DISTINCT FROM 'live'
     GROUP BY n.account, n.kind`,
    [tenantId, JSON.stringify(listings, ["account", "offerId", "kind"])],
  );
}

/** An offer's order lines that will take stock once it has a listing. */
export interface UnlinkedSales {
  /** Changes with every sale and cancellation. */
  readonly fingerprint: string;
  readonly unitsByLocation: Readonly<Record<string, number>>;
  readonly since: Date;
}

export async function readUnlinkedSales(
  db: AccountSql,
  offerIds: readonly string[],
): Promise<Map<string, UnlinkedSales>> {
  const rows = await db.query<UnlinkedSales & { offerId: string }>(
    `SELECT offer_id AS "offerId", string_agg(lines, ' ' ORDER BY location) AS fingerprint, json_object_agg(location, units) AS "unitsByLocation", min(since) AS since
     FROM (
       SELECT l.offer_id, o.location, sum(sold) AS units, min(least(o.placed_at, o.shipped_at)) AS since,
         md5(string_agg(concat_ws('/', l.order_id, l.line_id, sold), ' ' ORDER BY l.order_id, l.line_id)) AS lines
       FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id),
         LATERAL (SELECT l.open_quantity + l.shipped_quantity - l.untracked_quantity AS sold) units
       WHERE (l.tenant_id, l.account) = ($1, $2) AND l.offer_id = ANY($3) AND l.sku IS NULL
       GROUP BY l.offer_id, o.location) by_location
     GROUP BY offer_id`,
    offerIds,
  );
  return new Map(rows.map((row) => [row.offerId, row]));
}

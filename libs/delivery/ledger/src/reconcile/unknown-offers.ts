import { storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { Offer } from "@shelfsync/ports";

/** Returns those not seen before. OFFSET 0 keeps the planner from reading the whole account for each page. */
export function saveUnknownOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  offers: readonly Offer[],
): Promise<Pick<Offer, "offerId" | "sellerSku">[]> {
  return sql.rows(
    `WITH saved AS (
       INSERT INTO delivery.unknown_offers (tenant_id, account, offer_id, seller_sku, offer)
       SELECT DISTINCT ON ("offerId") $1, $2, "offerId", "sellerSku", offer
       FROM jsonb_array_elements($3) offer, jsonb_to_record(offer) AS n("offerId" text, "sellerSku" text)
       WHERE NOT EXISTS (SELECT FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, "offerId") OFFSET 0)
         AND NOT EXISTS (SELECT FROM api.offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($1, $2, "offerId") AND o.ignored OFFSET 0)
       ON CONFLICT (tenant_id, account, offer_id) DO UPDATE SET last_seen_at = now(), seller_sku = excluded.seller_sku, offer = excluded.offer
       RETURNING *)
     SELECT offer_id AS "offerId", seller_sku AS "sellerSku" FROM saved WHERE first_seen_at = last_seen_at`,
    [
      tenantId,
      account,
      JSON.stringify(offers, (_, value: unknown) =>
        typeof value === "string" ? storableText(value) : value,
      ),
    ],
  );
}

export async function forgetUnseenOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  since: Date,
): Promise<void> {
  await sql.rows(
    "DELETE FROM delivery.unknown_offers WHERE (tenant_id, account) = ($1, $2) AND last_seen_at < $3",
    [tenantId, account, since],
  );
}

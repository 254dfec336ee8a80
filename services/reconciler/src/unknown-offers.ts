import { databaseNow, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { AccountDirectory, Offer } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings } from "./findings";

/** Keeps `delivery.unknown_offers` in step with the marketplace, and reports each offer when it first appears, unless it is ignored. */
export async function findUnknownOffers(context: AccountContext, directory: AccountDirectory): Promise<void> {
  const { database, account } = context;
  // Until its first listing an account is still being set up, and every offer would be reported.
  if (!(await hasListings(database, account))) return;
  const startedAt = await databaseNow(database);
  for await (const page of directory.offers()) {
    await recordFindings(context, "offer", async (sql) =>
      (await saveUnknownOffers(sql, account, page)).map(({ offerId, sellerSku }) => ({
        ...{ target: offerId, sku: sellerSku, version: 0, value: 0 },
        ...{
          status: "unknown-offer",
          cause: "no-listing",
          message: "The marketplace has an offer with no listing",
        },
      })),
    );
  }
  await forgetUnseenOffers(database, account, startedAt);
}

async function hasListings(sql: Sql, { tenantId, account }: AccountKey): Promise<boolean> {
  return (
    (
      await sql.rows("SELECT FROM catalog.listings WHERE (tenant_id, account) = ($1, $2) LIMIT 1", [
        tenantId,
        account,
      ])
    ).length > 0
  );
}

/** Returns those not seen before. OFFSET 0 keeps the planner from reading the whole account for each page. */
function saveUnknownOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  offers: readonly Offer[],
): Promise<Pick<Offer, "offerId" | "sellerSku">[]> {
  return sql.rows(
    `WITH saved AS (
       INSERT INTO delivery.unknown_offers (tenant_id, account, offer_id, seller_sku)
       SELECT DISTINCT ON ("offerId") $1, $2, "offerId", "sellerSku" FROM json_to_recordset($3) AS n("offerId" text, "sellerSku" text)
       WHERE NOT EXISTS (SELECT FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, "offerId") OFFSET 0)
         AND NOT EXISTS (SELECT FROM api.offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($1, $2, "offerId") AND o.ignored OFFSET 0)
       ON CONFLICT (tenant_id, account, offer_id) DO UPDATE SET last_seen_at = now(), seller_sku = excluded.seller_sku
       RETURNING *)
     SELECT offer_id AS "offerId", seller_sku AS "sellerSku" FROM saved WHERE first_seen_at = last_seen_at`,
    [tenantId, account, JSON.stringify(offers, ["offerId", "sellerSku"])],
  );
}

async function forgetUnseenOffers(sql: Sql, { tenantId, account }: AccountKey, since: Date): Promise<void> {
  await sql.rows(
    "DELETE FROM delivery.unknown_offers WHERE (tenant_id, account) = ($1, $2) AND last_seen_at < $3",
    [tenantId, account, since],
  );
}

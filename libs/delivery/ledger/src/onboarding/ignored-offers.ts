import type { AccountSql } from "@shelfsync/catalog";

/** Takes these offers off the reconciler's list of those that have no listing. */
export async function dismissUnknownOffers(db: AccountSql, offerIds: readonly string[]): Promise<void> {
  await db.query(
    "DELETE FROM delivery.unknown_offers WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)",
    offerIds,
  );
}

// Triggers fill `api.offer_queue`, from the reconciler's unknown offers and from parked order lines.

import { readPage, type pageQuery, type AccountSql, type Sql } from "@shelfsync/catalog";
import type { Offer } from "@shelfsync/ports";
import { z } from "zod";

import { IS_UNLINKED } from "../pull/queries";
import type { NewOfferFacts } from "./match";

/** The history names this as the author of an automatic link. */
const ACTOR = "shelfsync:new-offers";
const MAX_MISSES = 4;

/** Whether account `a` is connected and has been through a pull, with none under way. A later pull may have failed. */
const IS_ONBOARDED = `a.detached IS NULL
  AND EXISTS (SELECT FROM catalog.account_credentials c WHERE (c.tenant_id, c.account) = (a.tenant_id, a.id))
  AND EXISTS (SELECT FROM api.account_jobs p WHERE (p.tenant_id, p.account, p.kind) = (a.tenant_id, a.id, 'pull') AND p.finished_at IS NOT NULL
    AND (p.error IS NULL OR EXISTS (SELECT FROM catalog.listings l WHERE (l.tenant_id, l.account) = (a.tenant_id, a.id))))`;

/** During an upgrade. An older bridge or stock-sync would take a provisional listing for an ordinary one, and raise it. */
const OLDER_SERVICE_OWNS_WORK = `EXISTS (SELECT FROM delivery.partition_owners
  WHERE consumer_group IN ('shelfsync.cdc-bridge', 'shelfsync.stock-sync') AND aware_owner IS DISTINCT FROM owner)`;

const MAY_MATCH = `${IS_ONBOARDED} AND NOT ${OLDER_SERVICE_OWNS_WORK}`;

/** Starts the job of each account that has an offer due. One that has failed for good rests first. Says whether there was any. */
export async function startDueJobs(sql: Sql): Promise<boolean> {
  const started = await sql.rows(
    `INSERT INTO api.account_jobs AS j (tenant_id, account, kind, step, create_products, requested_by)
     SELECT a.tenant_id, a.id, 'new-offers', 'matching', false, $1
     FROM (SELECT DISTINCT tenant_id, account FROM api.offer_queue WHERE due_at <= now()) q
     JOIN catalog.accounts a ON (a.tenant_id, a.id) = (q.tenant_id, q.account)
     WHERE ${MAY_MATCH} AND NOT EXISTS (
       SELECT FROM api.account_jobs last WHERE (last.tenant_id, last.account, last.kind) = (a.tenant_id, a.id, 'new-offers')
         AND (last.finished_at IS NULL OR (last.error IS NOT NULL AND last.finished_at > now() - interval '10 minutes')))
     ORDER BY 1, 2
     ON CONFLICT (tenant_id, account, kind) DO UPDATE SET (started_at, due_at, failures, error, finished_at) = (now(), now(), 0, NULL, NULL)
       WHERE j.finished_at IS NOT NULL
     RETURNING 1`,
    [ACTOR],
  );
  return started.length > 0;
}

export interface QueuedOffer {
  readonly offerId: string;
  readonly offer: Offer | null;
  /** It is in `api.offers` or has a listing, so the marketplace need not be asked. */
  readonly isKnown: boolean;
}

/** Those that orders have named come first. */
export const readDueOffers = (db: AccountSql, limit: number): Promise<QueuedOffer[]> =>
  db.query(
    `SELECT offer_id AS "offerId", offer, NOT (${IS_UNLINKED})
       OR EXISTS (SELECT FROM api.offers k WHERE (k.tenant_id, k.account, k.offer_id) = ($1, $2, o.offer_id)) AS "isKnown"
     FROM api.offer_queue o WHERE (tenant_id, account) = ($1, $2) AND due_at <= now()
       AND EXISTS (SELECT FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($1, $2) AND ${MAY_MATCH})
     ORDER BY offer IS NOT NULL, due_at LIMIT $3`,
    limit,
  );

export const dequeueOffers = (db: AccountSql, offerIds: readonly string[]): Promise<unknown> =>
  db.query(
    "DELETE FROM api.offer_queue WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)",
    offerIds,
  );

/** A marketplace may list an offer late, so it is asked again after 1, 4 and 16 minutes. Then it is left to the reconciler. */
export const recordMisses = (db: AccountSql, offerIds: readonly string[]): Promise<unknown> =>
  db.query(
    `UPDATE api.offer_queue SET misses = misses + 1,
       due_at = CASE WHEN misses + 1 < ${MAX_MISSES} THEN now() + 4 ^ misses * interval '1 minute' ELSE 'infinity' END
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3) AND offer IS NULL`,
    offerIds,
  );

/** Locks those of these offers that no pull brought, and that nobody has decided on. */
export const lockNewOffers = (tx: AccountSql, offerIds: readonly string[]): Promise<NewOfferFacts[]> =>
  tx.query(
    `SELECT offer_id AS "offerId", seller_sku AS "sellerSku", title, barcodes, pack_size AS "packSize",
       EXISTS (SELECT FROM catalog.known_offers k WHERE (k.tenant_id, k.account, k.offer_id) = ($1, $2, o.offer_id)) AS "wasUnlinked",
       EXISTS (SELECT FROM api.offers other WHERE (other.tenant_id, other.account, other.seller_sku) = ($1, $2, o.seller_sku)
                 AND other.offer_id <> o.offer_id AND NOT other.shares_stock)
         OR EXISTS (SELECT FROM catalog.listings l WHERE (l.tenant_id, l.sku, l.account) = ($1, o.seller_sku, $2))
         OR EXISTS (SELECT FROM catalog.publications r WHERE (r.tenant_id, r.account, r.sku) = ($1, $2, o.seller_sku) AND r.offer_id IS NULL) AS "hasNamesake"
     FROM api.offers o WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)
       AND found_at IS NOT NULL AND NOT shares_stock AND NOT ignored AND create_as IS NULL AND ${IS_UNLINKED} FOR UPDATE`,
    offerIds,
  );

/** The provisional listings that have the stock of these offers, or are among them. */
export const readProvisionalStock = (
  db: AccountSql,
  offerIds: readonly string[],
): Promise<{ offerId: string }[]> =>
  db.query(
    `SELECT DISTINCT n.offer_id AS "offerId" FROM api.offers given JOIN api.offers own USING (tenant_id, account, seller_sku)
     JOIN api.new_offers n ON (n.tenant_id, n.account, n.offer_id) = ($1, $2, own.offer_id)
     WHERE (given.tenant_id, given.account) = ($1, $2) AND given.offer_id = ANY($3)`,
    offerIds,
  );

export const newOffer = z.object({
  offerId: z.string(),
  sku: z.string(),
  title: z.string().describe("The offer's. Empty where the marketplace gives none"),
  provisionalSince: z.date(),
});

export function listNewOffers(
  db: AccountSql,
  query: z.output<typeof pageQuery>,
): ReturnType<typeof readPage<typeof newOffer>> {
  const match = { tenant: db.tenantId, account: db.account };
  return readPage(db.sql, { from: "api.new_offers", schema: newOffer, match, order: ["offerId"] }, query);
}

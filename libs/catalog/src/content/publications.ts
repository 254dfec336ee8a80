import type { Content, Mode } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";
import { sharedRows } from "../sql/shared-statements";
import { contentOf } from "./listings";

export interface DuePublication {
  readonly sku: string;
  readonly content: Content;
  readonly failures: number;
  readonly contentMode: Mode;
  readonly priceMode: Mode;
}

/** Returns the SKUs that need no offer, as they have a listing there. Asking again retries at once. */
export async function requestPublications(
  sql: Sql,
  { tenantId, account }: AccountKey,
  skus: readonly string[],
): Promise<string[]> {
  const listed = await sql.rows<{ sku: string }>(
    `WITH listed AS (SELECT DISTINCT sku FROM catalog.listings WHERE (tenant_id, account) = ($1, $2) AND sku = ANY($3)),
     requested AS (
       INSERT INTO catalog.publications (tenant_id, account, sku) SELECT $1, $2, sku FROM (SELECT unnest($3::text[]) EXCEPT TABLE listed) n(sku)
       ON CONFLICT (tenant_id, account, sku) DO UPDATE SET offer_id = NULL, code = NULL, message = NULL, failures = 0, due_at = now())
     TABLE listed`,
    [tenantId, account, skus],
  );
  return listed.map(({ sku }) => sku);
}

export function findAccountsToPublish(sql: Sql): Promise<AccountKey[]> {
  return sql.rows(
    `SELECT DISTINCT tenant_id AS "tenantId", account FROM catalog.publications WHERE offer_id IS NULL AND due_at <= now()`,
  );
}

export async function readDuePublication(
  sql: Sql,
  { tenantId, account }: AccountKey,
): Promise<DuePublication | undefined> {
  const [due] = await sharedRows<DuePublication>(
    sql,
    `SELECT r.sku, r.failures, a.content_mode AS "contentMode", a.price_mode AS "priceMode", ${contentOf("''")} AS content
     FROM catalog.publications r JOIN catalog.products p USING (tenant_id, sku)
     JOIN catalog.accounts a ON (a.tenant_id, a.id) = (r.tenant_id, r.account)
     WHERE (r.tenant_id, r.account) = ($1, $2) AND r.offer_id IS NULL AND r.due_at <= now() ORDER BY r.due_at LIMIT 1`,
    [tenantId, account],
  );
  return due;
}

export async function postponePublication(
  sql: Sql,
  { tenantId, account, sku }: AccountKey & { sku: string },
  { code, message, inMs, failed }: { code: string; message: string; inMs: number; failed: boolean },
): Promise<void> {
  await sql.rows(
    `UPDATE catalog.publications SET code = $4, message = $5, failures = failures + $7::boolean::int, due_at = now() + $6 * interval '1 ms'
     WHERE (tenant_id, account, sku) = ($1, $2, $3)`,
    [tenantId, account, sku, code, message, inMs, failed],
  );
}

/** Links the new offer. Says false, and does nothing, if the offer is already another product's. */
export async function finishPublication(
  sql: Sql,
  { tenantId, account, sku }: AccountKey & { sku: string },
  offer: { offerId: string; priceTarget: string | null; priceMinor: number },
): Promise<boolean> {
  const finished = await sql.rows(
    `WITH linked AS (
       INSERT INTO catalog.listings AS l (tenant_id, account, offer_id, sku, price_target) VALUES ($1, $2, $4, $3, $5)
       ON CONFLICT (tenant_id, account, offer_id) DO UPDATE SET sku = l.sku WHERE l.sku = excluded.sku RETURNING offer_id)
     UPDATE catalog.publications SET offer_id = linked.offer_id, price_minor = $6, code = NULL, message = NULL
     FROM linked WHERE (tenant_id, account, sku) = ($1, $2, $3) RETURNING 1`,
    [tenantId, account, sku, offer.offerId, offer.priceTarget, offer.priceMinor],
  );
  return finished.length > 0;
}

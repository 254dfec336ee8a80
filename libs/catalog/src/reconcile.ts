// What the reconciler reads of the catalog.

import { only, type AccountKey, type Sql } from "./database";
import { sharedRows } from "./sql/shared-statements";

/** How often an account is reconciled, and how long a write takes to show there. */
export interface Pace {
  readonly passMs: number;
  readonly settleMs: number;
}

export async function readPace(sql: Sql, { tenantId, account }: AccountKey): Promise<Pace> {
  return only(
    await sharedRows<Pace>(
      sql,
      `SELECT (extract(epoch FROM reconcile_every) * 1000)::float8 AS "passMs",
              (extract(epoch FROM settle_time) * 1000)::float8 AS "settleMs"
       FROM catalog.accounts WHERE (tenant_id, id) = ($1, $2)`,
      [tenantId, account],
    ),
  );
}

export async function readLinkedSkus(
  sql: Sql,
  { tenantId, account }: AccountKey,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await sql.rows<{ sku: string }>(
    `SELECT DISTINCT sku FROM catalog.known_offers WHERE (tenant_id, account) = ($1, $2) AND sku > $3 ORDER BY sku LIMIT $4`,
    [tenantId, account, after, limit],
  );
  return rows.map(({ sku }) => sku);
}

export async function hasListings(sql: Sql, { tenantId, account }: AccountKey): Promise<boolean> {
  const found = await sql.rows("SELECT FROM catalog.listings WHERE (tenant_id, account) = ($1, $2) LIMIT 1", [
    tenantId,
    account,
  ]);
  return found.length > 0;
}

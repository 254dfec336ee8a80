// G11, for the writes of listing-sync that have no ledger row: new offers and the offer feed.

import type { AccountKey, Sql } from "../database";

/** Whether content is live, and no control covers the account. */
export async function mayWriteContent(sql: Sql, { tenantId, account }: AccountKey): Promise<boolean> {
  const rows = await sql.rows(
    `SELECT FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($1, $2) AND a.content_mode = 'live' AND a.detached IS NULL
       AND NOT EXISTS (SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account) = ($1, $2))`,
    [tenantId, account],
  );
  return rows.length > 0;
}

/** The most active of the account's modes, or `off` under a stop. */
export type FeedMode = "off" | "dry-run" | "live";

export async function readFeedMode(sql: Sql, { tenantId, account }: AccountKey): Promise<FeedMode> {
  const [row] = await sql.rows<{ mode: FeedMode }>(
    `SELECT CASE WHEN 'live' = ANY(modes) THEN 'live' WHEN 'dry-run' = ANY(modes) THEN 'dry-run' ELSE 'off' END AS mode
     FROM catalog.accounts a, LATERAL (SELECT ARRAY[a.stock_mode, a.price_mode, a.content_mode]::text[] AS modes) m
     WHERE (a.tenant_id, a.id) = ($1, $2) AND a.detached IS DISTINCT FROM 'leave'
       AND NOT EXISTS (SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account, c.action) = ($1, $2, 'stop'))`,
    [tenantId, account],
  );
  return row?.mode ?? "off";
}

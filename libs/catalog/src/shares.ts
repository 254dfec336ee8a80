import type { Share } from "@shelfsync/domain";

import type { Sql } from "./database";
import { skuArrays, type SkuKey } from "./sku-key";

export interface StoredShare extends SkuKey, Share {
  readonly account: string;
  readonly target: string;
  /** The last of its offer's sales that it has taken in. */
  readonly lastSaleId: number;
}

const ASKED = "SELECT * FROM unnest($1::text[], $2::text[]) AS asked(tenant_id, sku)";

export function readShares(sql: Sql, skus: readonly SkuKey[]): Promise<StoredShare[]> {
  return sql.rows<StoredShare>(
    `SELECT s.tenant_id AS "tenantId", s.sku, s.account, s.target, s.quantity, s.lingering, s.doubtful, s.settled,
       s.overlapping, s.written_at_ms AS "writtenAtMs", s.last_sale_id AS "lastSaleId"
     FROM catalog.stock_shares s JOIN catalog.tenants t ON (t.id, t.stock_policy) = (s.tenant_id, 'split')
     WHERE (s.tenant_id, s.sku) IN (${ASKED})`,
    skuArrays(skus),
  );
}

/** Makes these the only shares of the SKUs. */
export async function replaceShares(
  sql: Sql,
  skus: readonly SkuKey[],
  shares: readonly StoredShare[],
): Promise<void> {
  await sql.rows(`DELETE FROM catalog.stock_shares WHERE (tenant_id, sku) IN (${ASKED})`, skuArrays(skus));
  await sql.rows(
    `INSERT INTO catalog.stock_shares
     SELECT * FROM json_to_recordset($1) AS n("tenantId" text, sku text, account text, target text, quantity integer,
       lingering bigint, doubtful integer, "writtenAtMs" bigint, settled boolean, "lastSaleId" bigint, overlapping boolean)`,
    [JSON.stringify(shares)],
  );
}

/** These SKUs, and all that compete with them for a part, however indirectly. */
export function readRivalSkus(sql: Sql, skus: readonly SkuKey[]): Promise<SkuKey[]> {
  return sql.rows<SkuKey>(
    `WITH RECURSIVE rival AS (
       ${ASKED}
       UNION
       SELECT r.tenant_id, linked.sku FROM rival r, LATERAL (
         SELECT part_sku AS sku FROM catalog.bundle_parts WHERE (tenant_id, bundle_sku) = (r.tenant_id, r.sku)
         UNION ALL
         SELECT bundle_sku FROM catalog.bundle_parts WHERE (tenant_id, part_sku) = (r.tenant_id, r.sku)) linked)
     SELECT tenant_id AS "tenantId", sku FROM rival`,
    skuArrays(skus),
  );
}

/** Has the bridge review each SKU's shares by then. */
export async function wakeForShares(
  sql: Sql,
  reviews: readonly (SkuKey & { dueAtMs: number })[],
): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.wakeups (tenant_id, sku, due_at, reason)
     SELECT "tenantId", sku, due.at, 'shares' FROM json_to_recordset($1) AS n("tenantId" text, sku text, "dueAtMs" float8),
       to_timestamp("dueAtMs" / 1000) due(at)
     WHERE NOT EXISTS (
       SELECT FROM catalog.wakeups w
       WHERE (w.tenant_id, w.sku) = (n."tenantId", n.sku) AND w.reason = 'shares' AND w.due_at > clock_timestamp() AND w.due_at <= due.at)`,
    [JSON.stringify(reviews)],
  );
}

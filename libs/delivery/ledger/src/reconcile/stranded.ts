// A target is stranded if it may still show stock, and our writes no longer reach it.

import { sharedRows, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { StockTarget } from "@shelfsync/ports";

const STRANDED = `(l.kind, l.tenant_id, l.account) = ('stock', $1, $2) AND l.shown_at_most > 0 AND l.lease_id IS NULL
  AND (l.mode <> 'live' OR (l.dirty_since IS NOT NULL AND l.status = 'rejected')) AND (l.resend_after > now()) IS NOT TRUE`;

export function selectStranded(sql: Sql, { tenantId, account }: AccountKey): Promise<StockTarget[]> {
  return sharedRows<StockTarget>(
    sql,
    `SELECT l.target, l.offer_id AS "offerId", l.detail ->> 'location' AS location FROM catalog.stock_shares s
     JOIN delivery.ledger l USING (tenant_id, account, target) WHERE ${STRANDED}`,
    [tenantId, account],
  );
}

export function markStrandedEmpty(
  sql: Sql,
  { tenantId, account }: AccountKey,
  targets: readonly StockTarget[],
): Promise<{ tenantId: string; sku: string }[]> {
  return sql.rows(
    `WITH locked AS MATERIALIZED (SELECT l.target FROM delivery.ledger l WHERE ${STRANDED} AND l.target = ANY($3) ORDER BY l.target FOR UPDATE)
     UPDATE delivery.ledger l SET shown_at_most = 0 FROM locked
     WHERE (l.kind, l.tenant_id, l.account, l.target) = ('stock', $1, $2, locked.target) RETURNING l.tenant_id AS "tenantId", l.sku`,
    [tenantId, account, targets.map(({ target }) => target)],
  );
}

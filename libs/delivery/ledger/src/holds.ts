// Rows that are held until a person acts, and the approval of held prices.

import { LANE_WAKE_CHANNEL, type Sql } from "@shelfsync/catalog";

/** The code of a row that the breaker holds. */
export const BREAKER_CODE = "mass-change";

export function readHolds(
  sql: Sql,
  tenantId: string,
): Promise<Record<"account" | "kind" | "sku" | "message", string>[]> {
  return sql.rows(
    "SELECT account, kind, sku, message FROM delivery.holds WHERE tenant_id = $1 ORDER BY account, kind, sku",
    [tenantId],
  );
}

/** Ends a statement that has updated ledger rows as `changed`: audits them, wakes their lanes and lists them. */
export const AUDIT_AND_WAKE = `
  audited AS (
    INSERT INTO delivery.audit (tenant_id, marketplace, account, target, sku, action, version, value, cause, status, message)
    SELECT c.tenant_id, a.marketplace, c.account, c.target, c.sku, 'set-' || c.kind, c.version, c.value, c.cause, 'approved',
      'By ' || catalog.actor()
    FROM changed c JOIN catalog.accounts a ON (a.tenant_id, a.id) = (c.tenant_id, c.account))
  SELECT account, kind, count(*) AS targets, pg_notify('${LANE_WAKE_CHANNEL}', tenant_id || '/' || account)
  FROM changed GROUP BY tenant_id, account, kind ORDER BY account, kind`;

export interface Released {
  readonly account: string;
  readonly kind: string;
  readonly targets: number;
}

/** Approves exactly the prices that were shown to the person. One that has changed since stays held. */
export function approvePrices(
  sql: Sql,
  tenantId: string,
  holds: readonly { account: string; target: string; value: number }[],
): Promise<Released[]> {
  return sql.rows<Released>(
    `WITH changed AS (
       UPDATE delivery.ledger l SET approved_value = l.value, approved_at = now(), stage = 'check', due_at = now(),
         approved_basis = (l.detail ->> 'basisMinor')::bigint, approved_hold = l.detail #>> '{hold,code}', approved_until = NULL,
         status = 'approved', vendor_code = NULL, message = NULL
       FROM json_to_recordset($2) AS n(account text, target text, value bigint)
       WHERE (l.kind, l.tenant_id, l.account, l.target, l.value) = ('price', $1, n.account, n.target, n.value) AND l.dirty_since IS NOT NULL
       RETURNING l.*),
     ${AUDIT_AND_WAKE}`,
    [tenantId, JSON.stringify(holds)],
  );
}

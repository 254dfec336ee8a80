import type { Sql } from "@shelfsync/catalog";

import { BREAKER_CODE } from "./breaker";
import { AUDIT_AND_WAKE, type Released } from "./holds";

/** Releases what the breaker holds for a tenant, or for one of its accounts or kinds. */
export function releaseBreaker(
  sql: Sql,
  scope: { tenant: string; account?: string; kind?: string },
): Promise<Released[]> {
  return sql.rows<Released>(
    `WITH changed AS (
       UPDATE delivery.ledger l SET stage = 'send', due_at = now(), status = 'approved', vendor_code = NULL, message = NULL
       WHERE l.kind = coalesce($3, l.kind) AND l.tenant_id = $1 AND l.account = coalesce($2, l.account)
         AND l.dirty_since IS NOT NULL AND l.stage = 'held' AND l.vendor_code = '${BREAKER_CODE}'
       RETURNING l.*),
     opened AS (
       UPDATE delivery.breakers b SET changes = 0, open_until = now() + interval '30 seconds'
       WHERE (b.kind, b.tenant_id, b.account) IN (SELECT kind, tenant_id, account FROM changed)),
     ${AUDIT_AND_WAKE}`,
    [scope.tenant, scope.account, scope.kind],
  );
}

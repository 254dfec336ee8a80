import { LANE_WAKE_CHANNEL, type Sql } from "@shelfsync/catalog";

/** Ends the backoff of the failing rows of these kinds, or only of one account's or those with one vendor code. Returns how many. */
export async function retryFailingWrites(
  sql: Sql,
  tenantId: string,
  { kinds, account, code }: { kinds: readonly string[]; account?: string; code?: string },
): Promise<number> {
  const retried = await sql.rows(
    `WITH locked AS MATERIALIZED (
       SELECT kind, account, target FROM delivery.ledger
       WHERE kind = ANY($5) AND tenant_id = $1 AND account = coalesce($2, account) AND vendor_code = coalesce($3, vendor_code)
         AND dirty_since IS NOT NULL AND failures > 0 AND due_at > now() FOR UPDATE SKIP LOCKED)
     UPDATE delivery.ledger l SET due_at = now() FROM locked
     WHERE (l.kind, l.tenant_id, l.account, l.target) = (locked.kind, $1, locked.account, locked.target)
     RETURNING pg_notify($4, l.tenant_id || '/' || l.account)`,
    [tenantId, account, code, LANE_WAKE_CHANNEL, kinds],
  );
  return retried.length;
}

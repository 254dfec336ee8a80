import type { AccountKey, Sql } from "@shelfsync/catalog";
import { PERMISSION_MS } from "@shelfsync/lanes";
import type { Send } from "@shelfsync/ports";
import type { VendorLink } from "@shelfsync/transport";
import type { AccountContext } from "@shelfsync/workers";

/** G11, for a write that has no ledger row: content is live, and no control covers the account. */
export async function mayWrite(sql: Sql, { tenantId, account }: AccountKey): Promise<boolean> {
  const rows = await sql.rows(
    `SELECT FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($1, $2) AND a.content_mode = 'live' AND a.detached IS NULL
       AND NOT EXISTS (SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account) = ($1, $2))`,
    [tenantId, account],
  );
  return rows.length > 0;
}

export function permittedSend(
  { database, account }: AccountContext,
  link: VendorLink,
  isPermitted = (): Promise<boolean> => mayWrite(database, account),
): Send {
  return (request) =>
    link.send(request, async () => {
      const askedAt = performance.now();
      const permitted = await isPermitted();
      return () => permitted && performance.now() - askedAt < PERMISSION_MS;
    });
}

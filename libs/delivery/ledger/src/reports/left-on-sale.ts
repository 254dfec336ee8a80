import type { ControlScope, Sql } from "@shelfsync/catalog";

/** What `off-sale` does not reach on one account, for one reason. */
export interface LeftOnSale {
  readonly tenant: string;
  readonly account: string;
  readonly reason: string;
  readonly count: number;
  /** The first SKUs, or locations. */
  readonly examples: string[];
}

export function readLeftOnSale(
  sql: Sql,
  { marketplace, tenant, account }: ControlScope,
): Promise<LeftOnSale[]> {
  return sql.rows<LeftOnSale>(
    `SELECT l.tenant_id AS tenant, l.account, l.reason, count(*), (array_agg(coalesce(l.sku, l.location) ORDER BY l.sku, l.location))[:20] AS examples
     FROM api.left_on_sale l JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account)
     WHERE ($1::text IS NULL OR a.marketplace = $1) AND ($2::text IS NULL OR l.tenant_id = $2) AND ($3::text IS NULL OR l.account = $3)
     GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`,
    [marketplace, tenant, account],
  );
}

import { only, type AccountKey, type Sql } from "@shelfsync/catalog";

export interface Scope {
  readonly tenantId: string;
  readonly accounts: ReadonlySet<string>;
  /** Null for all products. */
  readonly only: Readonly<Record<"tags" | "brands" | "skus", ReadonlySet<string>>> | null;
}

// Postgres drops the tests of empty lists when it plans, and can then look a few SKUs up by their key.
const IN_SCOPE = `FROM catalog.products WHERE tenant_id = $1 AND ($2 OR sku = ANY($3)
  OR ($4::text[] <> '{}' AND tags && $4) OR ($5::text[] <> '{}' AND brand = ANY($5)))`;

const scopeValues = ({ tenantId, only: some }: Scope): unknown[] => [
  tenantId,
  some === null,
  ...[some?.skus, some?.tags, some?.brands].map((names) => [...(names ?? [])]),
];

export async function countProducts(sql: Sql, scope: Scope): Promise<number> {
  return only(await sql.rows<{ count: number }>(`SELECT count(*) ${IN_SCOPE}`, scopeValues(scope))).count;
}

export async function readSkuPage(sql: Sql, scope: Scope, after: string, limit: number): Promise<string[]> {
  const select = `SELECT to_json(ARRAY(SELECT sku ${IN_SCOPE} AND sku > $6 ORDER BY sku LIMIT $7)) AS skus`;
  return only(await sql.rows<{ skus: string[] }>(select, [...scopeValues(scope), after, limit])).skus;
}

export async function readSkusOf(
  sql: Sql,
  tenantId: string,
  listings: readonly { account: string; offerId: string }[],
): Promise<Set<string>> {
  if (listings.length === 0) return new Set();
  const rows = await sql.rows<{ sku: string }>(
    `SELECT l.sku FROM json_to_recordset($2) AS n(account text, "offerId" text)
     JOIN catalog.listings l ON (l.tenant_id, l.account, l.offer_id) = ($1, n.account, n."offerId")`,
    [tenantId, JSON.stringify(listings)],
  );
  return new Set(rows.map(({ sku }) => sku));
}

export async function countTargets(
  sql: Sql,
  { tenantId, account }: AccountKey,
): Promise<{ stockListings: number; priceTargets: number }> {
  return only(
    await sql.rows(
      `SELECT count(*) FILTER (WHERE NOT shares_stock) AS "stockListings",
         count(DISTINCT price_target COLLATE "C") FILTER (WHERE provisional_since IS NULL) AS "priceTargets"
       FROM catalog.listings WHERE (tenant_id, account) = ($1, $2)`,
      [tenantId, account],
    ),
  );
}

/** The accounts that are off sale by a control, and so whatever the holidays. */
export async function readSwitchedOff(sql: Sql, tenantId: string): Promise<Set<string>> {
  const rows = await sql.rows<{ account: string }>(
    "SELECT account FROM catalog.account_controls WHERE tenant_id = $1 AND action = 'off-sale' AND control_id IS NOT NULL",
    [tenantId],
  );
  return new Set(rows.map(({ account }) => account));
}

/** By `account/offerId`: what a promotion with a price of its own came to when it was checked. */
export type CheckedPrices = Readonly<Record<string, number | null>>;

/** By `id/sku`. */
export async function readCheckedPrices(
  sql: Sql,
  tenantId: string,
  skus: readonly string[],
): Promise<Map<string, CheckedPrices>> {
  if (skus.length === 0) return new Map();
  const rows = await sql.rows<{ key: string; prices: CheckedPrices }>(
    `SELECT id || '/' || sku AS key, checked_prices AS prices FROM catalog.promotions
     WHERE tenant_id = $1 AND sku = ANY($2) AND checked AND checked_prices IS NOT NULL AND ends_at > now()`,
    [tenantId, skus],
  );
  return new Map(rows.map(({ key, prices }) => [key, prices]));
}

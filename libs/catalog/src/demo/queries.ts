// What the demo writes to the catalog, as a seller's own SQL would.

import { databaseNow, type Sql } from "../database";
import { addWarehouses, saveCounts, saveProducts } from "../products";

export interface DemoCatalog {
  readonly id: string;
  readonly name: string;
  readonly currency: string;
  /** Shows even its last unit on every marketplace, so that any figure can be followed there. */
  readonly mirrors?: true;
  readonly products: readonly {
    readonly sku: string;
    readonly title: string;
    /** In whole units of the seller's currency, as is the cost. */
    readonly price: number;
    readonly cost?: number;
    readonly brand?: string;
    readonly tags?: readonly string[];
    readonly onHand?: number;
    /** Units by SKU, for a bundle. */
    readonly parts?: Readonly<Record<string, number>>;
  }[];
}

interface AccountId {
  readonly tenant: string;
  readonly account: string;
}

export async function addDemoCatalog(
  sql: Sql,
  { id, name, currency, mirrors, products }: DemoCatalog,
  roublesPerEuro: number,
): Promise<void> {
  await sql.rows("INSERT INTO catalog.tenants (id, name, currency, stock_policy) VALUES ($1, $2, $3, $4)", [
    id,
    name,
    currency,
    mirrors ? "mirror" : "split",
  ]);
  if (currency === "RUB")
    await sql.rows("INSERT INTO catalog.exchange_rates SELECT $1, 'RUB', 'EUR', trim_scale(1.0 / $2)", [
      id,
      roublesPerEuro,
    ]);
  await addWarehouses(sql, id, ["main"]);
  const rows = products.map(({ sku, title, price, cost, brand, tags }) => ({
    sku,
    title,
    brand,
    tags,
    listPriceMinor: price * 100,
    costMinor: cost && cost * 100,
  }));
  await saveProducts(sql, id, rows);
  const countedAt = await databaseNow(sql);
  const counts = products.flatMap(({ sku, onHand }) =>
    onHand === undefined ? [] : [{ sku, warehouse: "main", onHand, countedAt }],
  );
  await saveCounts(sql, id, counts);
  await sql.rows(
    `INSERT INTO catalog.bundle_parts SELECT $1, sku, key, value::int
     FROM jsonb_to_recordset($2) AS product(sku text, parts jsonb), jsonb_each_text(parts)`,
    [id, JSON.stringify(products)],
  );
}

/** It skips the go-live checks, which a visitor should not have to wait for. */
export async function setDemoAccountLive(
  sql: Sql,
  { tenant, account }: AccountId,
  { stockBuffer, currency }: { stockBuffer: number; currency: string },
): Promise<void> {
  await sql.rows(
    `UPDATE catalog.accounts SET stock_mode = 'live', price_mode = 'live', content_mode = 'live', stock_buffer = $3, currency = $4,
       reconcile_every = '30 seconds', settle_time = '5 seconds'
     WHERE (tenant_id, id) = ($1, $2)`,
    [tenant, account, stockBuffer, currency],
  );
}

/** The history remembers it even if someone has since switched the account off. */
export async function hasBeenLive(sql: Sql, { tenant, account }: AccountId): Promise<boolean> {
  const wentLive = await sql.rows(
    `SELECT FROM catalog.history WHERE tenant_id = $1 AND sku IS NULL AND table_name = 'accounts'
       AND new_row ->> 'id' = $2 AND new_row ->> 'stock_mode' = 'live'`,
    [tenant, account],
  );
  return wentLive.length > 0;
}

/** Adds `units` wherever fewer than `below` are available, and says whether it did. */
export async function restockIfLow(
  sql: Sql,
  { tenant, sku, units, below }: { tenant: string; sku: string; units: number; below: number },
): Promise<boolean> {
  const restocked = await sql.rows(
    `UPDATE catalog.stock_levels s SET on_hand = s.on_hand + $3 FROM catalog.inventory i
     WHERE (s.tenant_id, s.sku) = ($1, $2) AND (i.tenant_id, i.sku, i.warehouse) = ($1, $2, s.warehouse) AND i.available < $4
     RETURNING 1`,
    [tenant, sku, units, below],
  );
  return restocked.length > 0;
}

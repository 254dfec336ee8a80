// All that is set for some sellers, for the rules file.

import type { z } from "zod";

import { epochMs, type Sql } from "../database";
import { markupBand, warehouseMapping } from "../onboarding/accounts";
import { account, accountRules } from "../rows/account";
import { listing } from "../rows/listing";
import { productRuleTable } from "../rows/product-rule";
import { columnOf, columnsOf } from "../sql/tables";
import { warehouseTable } from "./stock";
import { tenant } from "./tenants";

const MODES = { stockMode: true, priceMode: true, contentMode: true } as const;
const accountRow = account.pick({ id: true, marketplace: true, ...MODES }).extend(accountRules.shape);
const listingRow = listing.omit({ sku: true, priceTarget: true, provisionalSince: true, sharesStock: true });
const OVERRIDES = Object.keys(listingRow.omit({ account: true, offerId: true, paused: true }).shape);

type Rows<Schema extends z.ZodObject, More = unknown> = readonly (z.output<Schema> & More)[];
interface OfAccount {
  readonly account: string;
}

export interface SettingRows extends z.output<typeof tenant> {
  readonly holidays: readonly { readonly startsAtMs: number; readonly endsAtMs: number }[];
  readonly warehouses: Rows<typeof warehouseTable.row>;
  /** Not those that are detached. */
  readonly accounts: Rows<typeof accountRow>;
  readonly markupBands: Rows<typeof markupBand, OfAccount>;
  readonly mappings: Rows<typeof warehouseMapping, OfAccount>;
  readonly productRules: Rows<typeof productRuleTable.row>;
  readonly listings: Rows<typeof listingRow>;
}

/** `own` is each listing with a setting of its own. The ones that are named come with those that are live on their own. */
export type ListingChoice = "own" | "none" | readonly { account: string; offerId: string }[];

const jsonOf = (columns: string, from: string): string =>
  `(SELECT coalesce(json_agg(r), '[]') FROM (SELECT ${columns} FROM ${from}) r)`;
const rowsOf = (table: string, schema: z.ZodObject, order: string, condition = "true"): string =>
  jsonOf(columnsOf(schema), `catalog.${table} WHERE tenant_id = $1 AND ${condition} ORDER BY ${order}`);

const HOLIDAYS = jsonOf(
  `${epochMs("starts_at")} AS "startsAtMs", ${epochMs("ends_at")} AS "endsAtMs"`,
  "catalog.holidays WHERE tenant_id = $1 AND ends_at > now()",
);

const LISTINGS = `(
  SELECT * FROM catalog.listings WHERE tenant_id = $1 AND $2 = 'own' AND (paused OR num_nonnulls(${OVERRIDES.map(columnOf).join(", ")}) > 0)
  UNION
  SELECT * FROM catalog.listings WHERE tenant_id = $1 AND $2 = 'named' AND (stock_mode = 'live' OR price_mode = 'live' OR content_mode = 'live')
  UNION
  SELECT l.* FROM json_to_recordset($3) AS n(account text, "offerId" text)
  JOIN catalog.listings l ON (l.tenant_id, l.account, l.offer_id) = ($1, n.account, n."offerId")) l ORDER BY account, offer_id`;

/** In one statement, and so as of one moment. */
export async function readSettingRows(
  sql: Sql,
  tenantId: string,
  listings: ListingChoice,
): Promise<SettingRows | undefined> {
  const ofAccount = listingRow.pick({ account: true }).shape;
  const [rows] = await sql.rows<SettingRows>(
    `SELECT ${columnsOf(tenant)},
       ${HOLIDAYS} AS holidays,
       ${rowsOf("warehouses", warehouseTable.row, "id")} AS warehouses,
       ${rowsOf("accounts", accountRow, "id", "detached IS NULL")} AS accounts,
       ${rowsOf("markup_bands", markupBand.extend(ofAccount), "from_minor")} AS "markupBands",
       ${rowsOf("warehouse_mappings", warehouseMapping.extend(ofAccount), "priority")} AS mappings,
       ${rowsOf("product_rules", productRuleTable.row, "name")} AS "productRules",
       ${jsonOf(columnsOf(listingRow), LISTINGS)} AS listings
     FROM catalog.tenants WHERE id = $1`,
    typeof listings === "string" ? [tenantId, listings, "[]"] : [tenantId, "named", JSON.stringify(listings)],
  );
  return rows;
}

/** A null `id` gives them all. */
export async function readTenantIds(sql: Sql, id: string | null): Promise<string[]> {
  const select = "SELECT id FROM catalog.tenants WHERE id = coalesce($1, id) ORDER BY id";
  return (await sql.rows<{ id: string }>(select, [id])).map((row) => row.id);
}

/** As the trigger on `catalog.tenants` judges it. */
export async function isTimeZone(sql: Sql, name: string): Promise<boolean> {
  return (
    (await sql.rows("SELECT FROM pg_timezone_names WHERE name = $1 OR $1 = 'UTC' LIMIT 1", [name])).length > 0
  );
}

/** Those of `listings` that have no stock of their own. */
export async function findSharingListings<Key extends { account: string; offerId: string }>(
  sql: Sql,
  tenantId: string,
  listings: readonly Key[],
): Promise<Key[]> {
  const rows = await sql.rows<{ key: Key }>(
    `SELECT key FROM json_array_elements($2) key JOIN catalog.listings l
       ON (l.tenant_id, l.account, l.offer_id) = ($1, key ->> 'account', key ->> 'offerId') AND l.shares_stock`,
    [tenantId, JSON.stringify(listings)],
  );
  return rows.map(({ key }) => key);
}

/** Until the transaction ends, nobody else changes these sellers or their accounts. Stock and orders go on. */
export async function lockSettings(transaction: Sql, tenantIds: readonly string[]): Promise<void> {
  await transaction.rows("SELECT FROM catalog.tenants WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE", [
    tenantIds,
  ]);
  await transaction.rows(
    "SELECT FROM catalog.accounts WHERE tenant_id = ANY($1) ORDER BY tenant_id, id FOR NO KEY UPDATE",
    [tenantIds],
  );
}

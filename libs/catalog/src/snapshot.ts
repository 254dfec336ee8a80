// Reads all that the stock rules need about some SKUs, as of one moment.
// Next on a stock change's way: libs/delivery/ledger/src/desired/sku-records.ts.

import type {
  Detachment,
  Mode,
  Part,
  ProductLabels,
  ProductRule,
  StockLevel,
  StockRules,
} from "@shelfsync/domain";

import { readListingContent, type ListingContent } from "./content/listings";
import { each, only, type AccountKey, type Sql } from "./database";
import { readPriceState, type PriceState } from "./prices/targets";
import { skuArrays, type SkuKey } from "./sku-key";
import { PRODUCT_RULES } from "./sql/product-rules";

export interface ProductState extends SkuKey, ProductLabels {
  /** False once the product is deleted. */
  readonly exists: boolean;
  readonly listPriceMinor: number | null;
  readonly levels: readonly StockLevel[];
  /** Null unless it is a bundle. */
  readonly parts: readonly (Part & { readonly levels: readonly StockLevel[] })[] | null;
  readonly offers: readonly OfferState[];
}

export interface OfferState {
  readonly account: string;
  readonly offerId: string;
  readonly listing: "active" | "paused" | "removed";
  /** Linked automatically, and not yet accepted. */
  readonly provisional: boolean;
  readonly orderSequence: number;
  readonly lastSaleId: number;
  /** Null follows the account's. */
  readonly stockMode: Mode | null;
  /** Only those that the listing overrides. */
  readonly stockRules: Partial<StockRules>;
}

export interface AccountState extends AccountKey {
  readonly marketplace: string;
  readonly sandbox: boolean;
  readonly stockMode: Mode;
  readonly priceMode: Mode;
  readonly contentMode: Mode;
  readonly stockRules: StockRules;
  readonly productRules: readonly ProductRule[];
  readonly detached: Detachment | null;
  readonly offSale: boolean;
  /** Every location that was ever mapped, with the warehouses that feed it now. */
  readonly locations: readonly { readonly location: string; readonly warehouses: readonly string[] }[];
}

export interface TenantState {
  readonly tenantId: string;
  /** A later snapshot of this tenant has a higher one. */
  readonly version: number;
  readonly currency: string | null;
  /** Null for a tenant that mirrors its stock. */
  readonly splitSafety: number | null;
  readonly accounts: readonly AccountState[];
}

export interface CatalogSnapshot {
  readonly tenants: readonly TenantState[];
  /** The SKUs asked for, and the bundles that contain them. */
  readonly products: readonly ProductState[];
}

export interface FullSnapshot extends CatalogSnapshot {
  readonly prices: PriceState;
  readonly listings: readonly ListingContent[];
}

/**
 * The stock of `skus`, and the prices and content of `wholeSkus`, under a new version for each tenant.
 * No other snapshot of these tenants is taken until the transaction ends.
 */
export async function readSnapshot(
  transaction: Sql,
  tenantIds: readonly string[],
  skus: readonly SkuKey[],
  wholeSkus: readonly SkuKey[] = [],
  contentMarketplaces: readonly string[] = [],
): Promise<FullSnapshot> {
  // The counter first, in a statement of its own. Otherwise the snapshot would be taken before its lock is
  // won, and of two racing readers the one with older state could get the higher version.
  await raiseVersions(transaction, tenantIds);
  return {
    ...(await readStockState(transaction, tenantIds, skus)),
    prices: await readPriceState(transaction, wholeSkus),
    listings: await readListingContent(transaction, wholeSkus, contentMarketplaces),
  };
}

async function raiseVersions(sql: Sql, tenantIds: readonly string[]): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.tenant_versions AS v (tenant_id, version)
     SELECT DISTINCT ON (id) id, catalog.next_count(0) FROM ${each("$1::text[]")} id ORDER BY id
     ON CONFLICT (tenant_id) DO UPDATE SET version = catalog.next_count(v.version)`,
    [tenantIds],
  );
}

/** Both `catalog.accounts` and `catalog.listings` have these. */
const STOCK_RULE_COLUMNS: Record<keyof StockRules, string> = {
  buffer: "stock_buffer",
  percent: "stock_percent",
  cap: "stock_cap",
};

function stockRulesOf(table: string): string {
  const pairs = Object.entries(STOCK_RULE_COLUMNS).map(([rule, column]) => `'${rule}', ${table}.${column}`);
  return `json_build_object(${pairs.join(", ")})`;
}

const levelsOf = (sku: string): string => `coalesce((
  SELECT json_agg(json_build_object('warehouse', warehouse, 'onHand', on_hand, 'reserved', reserved, 'missing', missing))
  FROM catalog.shelves_of(k.tenant_id, ${sku})), '[]')`;

const TENANTS = `
  SELECT v.tenant_id AS "tenantId", coalesce(c.version, 0) AS version, t.currency,
    CASE WHEN t.stock_policy = 'split' THEN t.split_safety END AS "splitSafety", coalesce((
    SELECT json_agg(state) FROM (
      SELECT a.tenant_id AS "tenantId", a.id AS account, a.marketplace, a.sandbox, a.detached,
        a.stock_mode AS "stockMode", a.price_mode AS "priceMode", a.content_mode AS "contentMode",
        ${stockRulesOf("a")} AS "stockRules", ${PRODUCT_RULES} AS "productRules",
        EXISTS (SELECT FROM catalog.account_controls c
                WHERE (c.tenant_id, c.account, c.action) = (a.tenant_id, a.id, 'off-sale')) AS "offSale",
        ARRAY(SELECT json_build_object('location', l.location, 'warehouses', ARRAY(
                SELECT m.warehouse FROM catalog.warehouse_mappings m
                WHERE (m.tenant_id, m.account, m.location) = (l.tenant_id, l.account, l.location)))
              FROM catalog.known_locations l WHERE (l.tenant_id, l.account) = (a.tenant_id, a.id)) AS locations
      FROM catalog.accounts a WHERE a.tenant_id = v.tenant_id) state), '[]') AS accounts
  FROM ${each("$1::text[]")} v(tenant_id)
  LEFT JOIN catalog.tenant_versions c USING (tenant_id) LEFT JOIN catalog.tenants t ON t.id = v.tenant_id`;

const PRODUCTS = `
  WITH asked AS (SELECT * FROM ${each("$2::text[]", "$3::text[]")} AS a(tenant_id, sku))
  SELECT k.tenant_id AS "tenantId", k.sku, p.sku IS NOT NULL AS exists, p.list_price_minor AS "listPriceMinor",
    coalesce(p.tags, '{}') AS tags, p.brand, ${levelsOf("k.sku")} AS levels,
    (SELECT json_agg(json_build_object('sku', b.part_sku, 'unitsPerItem', b.quantity, 'levels', ${levelsOf("b.part_sku")}))
     FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (k.tenant_id, k.sku)) AS parts,
    coalesce((SELECT json_agg(offer) FROM (
      SELECT o.account, o.offer_id AS "offerId", o.order_sequence AS "orderSequence", o.last_sale_id AS "lastSaleId",
        o.stock_mode AS "stockMode", l.provisional_since IS NOT NULL AS provisional,
        CASE WHEN l.sku IS NULL THEN 'removed' WHEN l.paused THEN 'paused' ELSE 'active' END AS listing,
        json_strip_nulls(${stockRulesOf("l")}) AS "stockRules"
      FROM catalog.known_offers o LEFT JOIN catalog.listings l USING (tenant_id, account, offer_id)
      WHERE (o.tenant_id, o.sku) = (k.tenant_id, k.sku) AND NOT o.shares_stock) offer), '[]') AS offers
  FROM (
    SELECT tenant_id, sku FROM asked
    UNION
    SELECT b.tenant_id, b.bundle_sku FROM asked JOIN catalog.bundle_parts b ON (b.tenant_id, b.part_sku) = (asked.tenant_id, asked.sku)
  ) k
  LEFT JOIN catalog.products p ON (p.tenant_id, p.sku) = (k.tenant_id, k.sku)`;

/** On its own it raises no version, so what it gives must not be published. */
export async function readStockState(
  sql: Sql,
  tenantIds: readonly string[],
  skus: readonly SkuKey[],
): Promise<CatalogSnapshot> {
  return only(
    await sql.rows<CatalogSnapshot>(
      `SELECT (SELECT coalesce(json_agg(t), '[]') FROM (${TENANTS}) t) AS tenants,
              (SELECT coalesce(json_agg(p), '[]') FROM (${PRODUCTS}) p) AS products`,
      [tenantIds, ...skuArrays(skus)],
    ),
  );
}

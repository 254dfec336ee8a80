import type {
  AccountPricing,
  Decimal,
  Detachment,
  ListingPricing,
  Mode,
  ProductLabels,
  ProductRule,
} from "@shelfsync/domain";

import { only, type AccountKey, type Sql } from "../database";
import { skuArrays, type SkuKey } from "../sku-key";
import { PRODUCT_RULES } from "../sql/product-rules";

export interface PricedAccount extends AccountKey, Omit<AccountPricing, "minorRate"> {
  readonly marketplace: string;
  readonly mode: Mode;
  readonly detached: Detachment | null;
  readonly maxStepPercent: number;
  readonly productRules: readonly ProductRule[];
  readonly tenantCurrency: string;
  /** Between major units. Null if none is in force. */
  readonly rate: Decimal | null;
  /** Where the latest one has lapsed or is doubted. */
  readonly whyNoRate?: string | null;
}

/** Its `markupPercent` is the listing's own. `priceOn` applies the rules for its tags and brand. */
export interface PricedListing extends ListingPricing, ProductLabels {}

export interface PriceTargetState extends AccountKey {
  readonly target: string;
  /** The SKU for whose sake it was read. */
  readonly askedSku: string;
  /** All that share the target now. None means that it is no longer ours, or not yet. */
  readonly listings: readonly (PricedListing & { readonly offerId: string; readonly mode: Mode | null })[];
}

export interface PriceState {
  readonly accounts: readonly PricedAccount[];
  readonly targets: readonly PriceTargetState[];
}

const AT = "coalesce($3::timestamptz, statement_timestamp())";

const LATEST_RATE = `FROM catalog.exchange_rates r
      WHERE (r.tenant_id, r.from_currency, r.to_currency) = (t.id, t.currency, a.currency) AND r.valid_from <= ${AT}
      ORDER BY r.valid_from DESC LIMIT 1`;

const RATE = `CASE WHEN a.currency <> t.currency THEN (
      SELECT CASE WHEN r.valid_until <= ${AT} OR r.doubt IS NOT NULL THEN NULL ELSE r.rate::text END ${LATEST_RATE})
      ELSE '1' END`;

const ACCOUNTS = `
  SELECT a.tenant_id AS "tenantId", a.id AS account, a.marketplace, a.price_mode AS mode, a.detached,
    coalesce(a.currency, t.currency) AS currency, t.currency AS "tenantCurrency", a.max_step_percent AS "maxStepPercent",
    a.crossed_out_percent::text AS "crossedOutPercent", a.min_margin_percent::text AS "minMarginPercent",
    a.floor_required AS "floorRequired", ${PRODUCT_RULES} AS "productRules",
    CASE WHEN a.price_step_minor IS NOT NULL
      THEN json_build_object('stepMinor', a.price_step_minor, 'endingMinor', a.price_ending_minor) END AS ending,
    ARRAY(SELECT json_build_object('fromMinor', b.from_minor, 'percent', b.percent::text, 'plusMinor', b.plus_minor)
          FROM catalog.markup_bands b WHERE (b.tenant_id, b.account) = (a.tenant_id, a.id)) AS bands,
    ${RATE} AS rate,
    CASE WHEN a.currency <> t.currency THEN (
      SELECT CASE WHEN r.valid_until <= ${AT}
        THEN format('The last one lapsed at %s UTC', to_char(r.valid_until AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI')) ELSE r.doubt END
      ${LATEST_RATE}) END AS "whyNoRate"
  FROM catalog.accounts a JOIN catalog.tenants t ON t.id = a.tenant_id WHERE a.tenant_id = ANY($1)`;

/** Whether promotion `m` is checked for listing `l`. A price of its own may since have fallen by one step at most. */
const STILL_CHECKED = `CASE WHEN m.checked AND m.list_price_minor IS NOT NULL THEN (
  SELECT 100 * catalog.promotion_price(l, m.list_price_minor, ${AT})
    >= (100 - a.max_step_percent) * (m.checked_prices ->> (l.account || '/' || l.offer_id))::numeric
  FROM catalog.accounts a WHERE (a.tenant_id, a.id) = (l.tenant_id, l.account)) IS TRUE ELSE m.checked END`;

/** Of product `p` and listing `l`. */
const LISTING = `json_build_object(
      'offerId', l.offer_id, 'sku', p.sku, 'mode', l.price_mode, 'listPriceMinor', p.list_price_minor, 'costMinor', p.cost_minor,
      'maxListPriceMinor', p.max_price_minor, 'fixedPriceMinor', l.price_minor, 'minPriceMinor', l.min_price_minor,
      'maxPriceMinor', l.max_price_minor, 'markupPercent', l.markup_percent::text, 'tags', p.tags, 'brand', p.brand,
      'promotions', ARRAY(
        SELECT json_build_object('id', m.id, 'percentOff', m.percent_off::text, 'listPriceMinor', m.list_price_minor, 'checked', ${STILL_CHECKED})
        FROM catalog.promotions m
        WHERE (m.tenant_id, m.sku) = (p.tenant_id, p.sku) AND m.starts_at <= ${AT} AND ${AT} < m.ends_at ORDER BY m.id))`;

const TARGETS = `
  SELECT k.tenant_id AS "tenantId", k.account, k.target, k.sku AS "askedSku", ARRAY(
    SELECT ${LISTING}
    FROM catalog.listings l JOIN catalog.products p USING (tenant_id, sku)
    WHERE (l.tenant_id, l.account, l.price_target) = (k.tenant_id, k.account, k.target) AND l.provisional_since IS NULL
    ORDER BY l.offer_id) AS listings
  FROM (
    SELECT DISTINCT ON (tenant_id, account, target) *
    FROM unnest($1::text[], $2::text[]) AS asked(tenant_id, sku) JOIN catalog.known_price_targets USING (tenant_id, sku)) k`;

/** All that decides these SKUs' prices, with the promotions and rates that are in force now, or at `at`. */
export async function readPriceState(sql: Sql, skus: readonly SkuKey[], at?: Date): Promise<PriceState> {
  if (skus.length === 0) return { accounts: [], targets: [] };
  return only(
    await sql.rows<PriceState>(
      `SELECT (SELECT coalesce(json_agg(a), '[]') FROM (${ACCOUNTS}) a) AS accounts,
              (SELECT coalesce(json_agg(t), '[]') FROM (${TARGETS}) t) AS targets`,
      [...skuArrays(skus), at],
    ),
  );
}

/** What would decide a product's price on an account where it has no listing yet. */
export async function readUnlistedPricing(
  sql: Sql,
  { tenantId, account, sku }: AccountKey & SkuKey,
): Promise<{ account: PricedAccount; listing: PricedListing }> {
  return only(
    await sql.rows<{ account: PricedAccount; listing: PricedListing }>(
      `SELECT (SELECT to_json(a) FROM (${ACCOUNTS} AND a.id = $4) a) AS account, ${LISTING} AS listing
       FROM catalog.products p LEFT JOIN catalog.listings l ON false WHERE p.tenant_id = ANY($1) AND p.sku = $2`,
      [[tenantId], sku, null, account],
    ),
  );
}

/** The `rate` that an account of this tenant would have in this currency. */
export async function readRateTo(sql: Sql, tenantId: string, currency: string): Promise<Decimal | null> {
  const select = `SELECT ${RATE} AS rate FROM catalog.tenants t, (SELECT $2::text AS currency) a WHERE t.id = $1`;
  return only(await sql.rows<{ rate: Decimal | null }>(select, [tenantId, currency, null])).rate;
}

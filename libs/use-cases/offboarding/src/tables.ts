// What happens to each table that holds a seller's data. A new table belongs in these lists.

/** What the seller set up, in the order that the references allow. Each has its key after the tenant. */
export const RESTORED: Readonly<Record<string, string>> = {
  "catalog.warehouses": "id",
  "catalog.products": "sku",
  "catalog.former_skus": "former_sku",
  "catalog.stock_levels": "sku, warehouse",
  "catalog.assumed_zeros": "sku, warehouse",
  "catalog.bundle_parts": "bundle_sku, part_sku",
  "catalog.accounts": "id",
  "catalog.warehouse_mappings": "account, warehouse",
  "catalog.listings": "account, offer_id",
  "catalog.markup_bands": "account, from_minor",
  "catalog.product_rules": "account, kind, name",
  "catalog.holidays": "starts_at",
  "catalog.exchange_rates": "from_currency, to_currency, valid_from",
  "catalog.promotions": "sku, id",
  "catalog.content_overrides": "sku, account, offer_id",
  "catalog.publications": "account, sku",
  "api.offers": "account, offer_id",
  "api.import_profiles": "id",
  "api.file_figures": "sku, warehouse, source",
  "delivery.displaced_prices": "account, target",
};

/** A table is exported only if it is named here, and none of these holds a secret. */
export const EXPORTED: Readonly<Record<string, string>> = {
  "catalog.tenants": "id",
  ...RESTORED,
  "catalog.controls": "id",
  "catalog.channels": "id",
  "catalog.orders": "account, order_id",
  "catalog.order_lines": "account, order_id, line_id",
  "catalog.reservations": "account, order_id, line_id, sku, warehouse",
  "catalog.returns": "account, return_id",
  "catalog.order_requests": "id",
  "api.address_reads": "id",
  "catalog.stock_movements": "sku, warehouse, latest_at, id",
  "catalog.history": "at, id",
  "delivery.ledger": "kind, account, target",
  "delivery.audit": "at, id",
  "api.doctor_reports": "account",
};

/** Conditions in place of `tenant_id = $1`, which would fail or read all tenants' rows for each page. */
export const TENANT_CONDITIONS: Readonly<Record<string, string>> = {
  "catalog.tenants": "id = $1",
  "delivery.ledger": "kind IN ('stock', 'price', 'content') AND tenant_id = $1",
};

/** Emptied as soon as off-boarding starts, so that no open link connects another account. */
export const CONSENTS = "api.consents";
export const TOKENS = "delivery.tokens";

/** Secrets, and whatever would go on working for the seller. */
export const ERASED = [
  "catalog.account_credentials",
  TOKENS,
  "delivery.vendor_cache",
  "delivery.account_faults",
  "delivery.breaker_moves",
  "delivery.past_prices",
  "delivery.unknown_offers",
  "delivery.feed_gaps",
  "delivery.unreadable_replies",
  "catalog.unclear_items",
  "catalog.order_requests",
  "catalog.failing_skus",
  CONSENTS,
  "api.offer_queue",
  "api.account_jobs",
  // After the jobs, so that a run which is under way cannot store another.
  "api.doctor_reports",
  "api.webhooks",
  "api.commerceml_uploads",
  "api.commerceml_jobs",
  "api.commerceml_items",
  "api.commerceml_names",
  "api.commerceml_cursors",
  "api.commerceml_orders",
  "api.sources",
  "api.source_hooks",
  "api.moysklad_items",
  "api.notification_hooks",
  "api.imports",
  "api.import_profiles",
  "api.rule_set_followers",
  "api.applied_changes",
];

/** Deleted last, in the order that their references allow. A product takes its stock, promotions and content with it. */
export const RETIRED = [
  "delivery.displaced_prices",
  "api.readings",
  "api.offers",
  "catalog.listings",
  "catalog.bundle_parts",
  "catalog.products",
];

export interface SealedColumn {
  readonly table: string;
  readonly key: string;
  readonly column: string;
  /** Selects what the values are bound to. */
  readonly owner: string;
}

const OF_ACCOUNT = { column: "sealed", owner: `tenant_id AS "tenantId", account` };

// Tokens before credentials: a change of those restarts the account's workers, which then read the tokens afresh.
export const SEALED: readonly SealedColumn[] = [
  { table: TOKENS, key: "tenant_id, account, fingerprint", ...OF_ACCOUNT },
  { table: "catalog.account_credentials", key: "tenant_id, account", ...OF_ACCOUNT },
  {
    table: "api.webhooks",
    key: "tenant_id, id",
    column: "sealed_secret",
    owner: `tenant_id AS "tenantId", 'webhook/' || id AS account`,
  },
  {
    table: "api.sources",
    key: "tenant_id, id",
    column: "sealed_secrets",
    owner: `tenant_id AS "tenantId", 'source/' || id AS account`,
  },
  {
    table: "api.idempotent_requests",
    key: "key_id, idempotency_key",
    column: "sealed_reply",
    owner: `'' AS "tenantId", key_id AS account`,
  },
];

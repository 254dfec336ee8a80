// What each service's database role may do. `migrate` grants it, and a test compares it with the SQL that the service
// can reach. A trigger or function that is not SECURITY DEFINER runs with these rights, and a row lock needs UPDATE.

/** Privileges by table or view. `schema.*` covers the rest of that schema. */
export type Access = Readonly<Record<string, readonly string[]>>;

const READ = ["SELECT"];
const APPEND = ["SELECT", "INSERT"];
const PRUNE = ["SELECT", "DELETE"];
const UPDATE = ["SELECT", "UPDATE"];
const UPSERT = ["SELECT", "INSERT", "UPDATE"];
const WRITE = ["SELECT", "INSERT", "UPDATE", "DELETE"];

/** `names` are separated by spaces. */
export const tables = (schema: string, names: string, privileges: readonly string[]): Access =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${schema}.${name}`, privileges]));

const IN_A_CONSUMER_GROUP = {
  "delivery.partition_owners": UPSERT,
  "delivery.set_aside": UPSERT,
};

const CALLS_MARKETPLACES = {
  ...IN_A_CONSUMER_GROUP,
  ...tables("catalog", "accounts account_credentials account_controls controls holidays", READ),
  ...tables("catalog", "listings known_offers order_feeds unclear_items", READ),
  ...tables("delivery", "budgets in_flight tokens vendor_cache", WRITE),
  ...tables("delivery", "account_faults unreadable_replies displaced_prices", WRITE),
};

const KEEPS_THE_LEDGER = {
  ...CALLS_MARKETPLACES,
  ...tables("catalog", "marketplaces known_locations product_rules promotions former_skus", READ),
  ...tables("delivery", "audit past_prices", APPEND),
  "delivery.ledger": UPSERT,
};

const RUNS_THE_BREAKER = {
  ...tables("catalog", "bundle_parts history", READ),
  "delivery.breaker_moves": UPSERT,
  "api.imports": READ,
};

const READS_PRICES = tables(
  "catalog",
  "tenants products product_rules promotions markup_bands exchange_rates",
  READ,
);

const READS_STOCK = tables(
  "catalog",
  "stock_levels assumed_zeros reservations bundle_parts warehouse_mappings",
  READ,
);

export const SERVICE_ACCESS = {
  api: {
    "catalog.*": WRITE,
    "delivery.*": WRITE,
    "api.*": WRITE,
    "catalog.history": READ,
    "delivery.audit": APPEND,
    // Off-boarding ends a seller's roles. Only the owner makes one.
    "catalog.sql_roles": PRUNE,
    ...tables("catalog", "heartbeats random_names", []),
  },
  "cdc-bridge": {
    ...IN_A_CONSUMER_GROUP,
    ...READS_PRICES,
    ...READS_STOCK,
    ...tables("catalog", "accounts account_controls controls holidays channels warehouses", READ),
    ...tables("catalog", "listings known_offers known_locations known_price_targets content_overrides", READ),
    ...tables("catalog", "orders order_feeds heartbeats random_names", READ),
    ...tables("catalog", "tenant_versions wakeups failing_skus stock_shares", WRITE),
    ...tables("catalog", "history order_events sales stock_movements unclear_items", PRUNE),
    ...tables("delivery", "ledger account_faults", READ),
    ...tables("delivery", "audit past_prices unreadable_replies vendor_cache", PRUNE),
    "delivery.breaker_moves": [...PRUNE, "UPDATE"],
    // Only whether an account is connected.
    "catalog.account_credentials": ["SELECT (tenant_id)", "SELECT (account)"],
  },
  "stock-sync": { ...KEEPS_THE_LEDGER, ...RUNS_THE_BREAKER },
  "price-sync": {
    ...KEEPS_THE_LEDGER,
    ...RUNS_THE_BREAKER,
    ...READS_PRICES,
    ...tables("catalog", "known_price_targets publications", READ),
  },
  "listing-sync": {
    ...KEEPS_THE_LEDGER,
    ...READS_PRICES,
    "catalog.content_overrides": READ,
    "catalog.listings": [...APPEND, "UPDATE (sku)"],
    "catalog.publications": UPDATE,
    "delivery.feed_gaps": WRITE,
  },
  "order-ingest": {
    ...CALLS_MARKETPLACES,
    ...READS_STOCK,
    ...tables("catalog", "warehouses parked_lines overdue_reservations", READ),
    ...tables("catalog", "orders order_lines reservations returns order_feeds stock_levels", UPSERT),
    ...tables("catalog", "order_events stock_movements", APPEND),
    ...tables("catalog", "known_offers order_requests", UPDATE),
    "catalog.unclear_items": WRITE,
    // To lock a product. A trigger lets nobody change this column.
    "catalog.products": ["SELECT", "UPDATE (tenant_id)"],
    "delivery.ledger": READ,
  },
  reconciler: {
    ...KEEPS_THE_LEDGER,
    ...READS_PRICES,
    ...READS_STOCK,
    ...tables("catalog", "content_overrides known_price_targets stock_shares tenant_versions", READ),
    ...tables("delivery", "passes unknown_offers", WRITE),
    "catalog.wakeups": APPEND,
    "delivery.ledger": UPDATE,
    "api.offers": READ,
  },
  "erp-ingest": {
    ...tables("catalog", "products former_skus bundle_parts warehouses orders reservations", READ),
    ...tables("catalog", "erp_faults erp_refusals", READ),
    ...tables("catalog", "erp_sources erp_warehouses", UPDATE),
    ...tables("catalog", "erp_rows erp_levels erp_touched_levels", WRITE),
    "catalog.stock_levels": UPSERT,
    "delivery.set_aside": UPSERT,
  },
  /** Debezium, which reads the published tables for a snapshot. */
  connect: {
    ...tables("catalog", "products stock_levels bundle_parts listings known_offers reservations", READ),
    ...tables("catalog", "history order_events", READ),
    "delivery.audit": READ,
    "catalog.heartbeats": UPSERT,
  },
} satisfies Record<string, Access>;

export type DatabaseUser = keyof typeof SERVICE_ACCESS;

/** These also need REPLICATION, which `migrate` cannot give. The bridge drops a slot that is lost. */
export const REPLICATING_USERS: readonly DatabaseUser[] = ["connect", "cdc-bridge"];

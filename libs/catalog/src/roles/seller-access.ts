// What a seller's SQL role may do, as docs/integrate/sql.md says. Whatever is not named here is closed to it.

import { tables, type Access } from "./service-access";

/** A view is read with the seller's own rights, so the tables under it must be here too. */
export const SELLER_READS: Access = {
  ...tables(
    "catalog",
    `tenants products former_skus warehouses stock_levels stock_movements assumed_zeros bundle_parts accounts channels
     listings warehouse_mappings markup_bands exchange_rates promotions product_rules holidays content_overrides
     publications controls orders order_lines reservations returns order_feeds order_requests unclear_items failing_skus
     stock_shares history inventory doubtful_counts missing_figures parked_lines overdue_reservations picks account_controls`,
    ["SELECT"],
  ),
  ...tables("delivery", "ledger audit past_prices account_faults holds content_differences", ["SELECT"]),
};

const columns = (verb: string, names: string): string[] =>
  names.split(/\s+/).map((name) => `${verb} (${name})`);

/** For a table with columns that only Shelfsync may set. */
const onlyColumns = (names: string): string[] => [
  ...columns("INSERT", names),
  ...columns("UPDATE", names),
  "DELETE",
];

export const SELLER_WRITES: Access = {
  ...tables(
    "catalog",
    `products warehouses stock_levels bundle_parts listings warehouse_mappings markup_bands exchange_rates product_rules
     holidays content_overrides`,
    ["INSERT", "UPDATE", "DELETE"],
  ),
  "catalog.tenants": columns("UPDATE", "name time_zone stock_policy split_safety"),
  // No new accounts: they need credentials, and the key on a marketplace's seller id spans all tenants.
  "catalog.accounts": columns(
    "UPDATE",
    `stock_mode price_mode content_mode stock_buffer stock_percent stock_cap currency price_step_minor price_ending_minor
     crossed_out_percent min_margin_percent floor_required max_step_percent breaker_percent breaker_min_targets
     content_language content_terms reconcile_every settle_time detached`,
  ),
  // Not `checked`, which lets a price past the guards.
  "catalog.promotions": onlyColumns("tenant_id id sku starts_at ends_at percent_off list_price_minor"),
  // Not the columns that name an author.
  "catalog.assumed_zeros": [...columns("INSERT", "tenant_id sku warehouse"), "DELETE"],
  "catalog.publications": [...columns("INSERT", "tenant_id account sku"), "DELETE"],
  "catalog.controls": [...columns("INSERT", "action marketplace tenant_id account reason"), "DELETE"],
  "catalog.former_skus": ["DELETE"],
  "catalog.orders": columns("UPDATE", "booked_at shipment_booked_at"),
  "catalog.returns": [
    ...columns("INSERT", "tenant_id account return_id order_id line_id quantity received_at sellable"),
    "UPDATE (sellable)",
  ],
};

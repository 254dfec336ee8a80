-- One seller, with a row in each table and view that its role may read. SELLER stands for its id.
INSERT INTO catalog.tenants (id, name, currency) VALUES ('SELLER', 'SELLER', 'EUR');
INSERT INTO catalog.warehouses (tenant_id, id) VALUES ('SELLER', 'main'), ('SELLER', 'spare');
INSERT INTO catalog.warehouses (tenant_id, id, count_kept_by) VALUES ('SELLER', 'erp', 'erp-net');
INSERT INTO catalog.products (tenant_id, sku, title, list_price_minor, cost_minor)
SELECT 'SELLER', sku, 'SELLER', 900, 500 FROM unnest('{MUG,JUG,SET,OLD}'::text[]) sku;
UPDATE catalog.products SET sku = 'NEW' WHERE (tenant_id, sku) = ('SELLER', 'OLD');
INSERT INTO catalog.stock_levels VALUES
  ('SELLER', 'MUG', 'main', 10, now() - interval '1 hour'), ('SELLER', 'MUG', 'erp', 3, now() - interval '1 hour');
INSERT INTO catalog.stock_movements (tenant_id, sku, warehouse, kind, ref, quantity, earliest_at, latest_at, met_count)
VALUES ('SELLER', 'MUG', 'main', 'shipment', 'SELLER', -1, now() - interval '2 hours', now() - interval '30 minutes', true);
INSERT INTO catalog.assumed_zeros (tenant_id, sku, warehouse) VALUES ('SELLER', 'NEW', 'main');
INSERT INTO catalog.bundle_parts VALUES ('SELLER', 'SET', 'MUG', 2);
INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, stock_mode) VALUES ('SELLER', 'shop', 'ozon', 'SELLER', 'live');
INSERT INTO catalog.account_credentials (tenant_id, account, sealed) VALUES ('SELLER', 'shop', 'SELLER');
INSERT INTO catalog.warehouse_mappings VALUES ('SELLER', 'shop', 'main', 'here');
INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target)
SELECT 'SELLER', 'shop', sku, sku, sku FROM unnest('{MUG,JUG}'::text[]) sku;
INSERT INTO catalog.markup_bands (tenant_id, account, percent) VALUES ('SELLER', 'shop', 10);
INSERT INTO catalog.exchange_rates VALUES ('SELLER', 'EUR', 'RUB', 100, '2020-01-01');
INSERT INTO catalog.promotions (tenant_id, id, sku, starts_at, ends_at, percent_off)
VALUES ('SELLER', 'sale', 'MUG', now() - interval '1 day', now() + interval '1 day', 10);
INSERT INTO catalog.product_rules (tenant_id, account, kind, name, stock_cap) VALUES ('SELLER', 'shop', 'tag', 'big', 5);
INSERT INTO catalog.holidays VALUES ('SELLER', now() - interval '1 day', now() + interval '1 day');
INSERT INTO catalog.content_overrides (tenant_id, account, sku, title) VALUES ('SELLER', 'shop', 'MUG', 'SELLER');
INSERT INTO catalog.publications (tenant_id, account, sku) VALUES ('SELLER', 'shop', 'NEW');
INSERT INTO catalog.controls (action, tenant_id, reason) VALUES ('stop', 'SELLER', 'by the operator');
INSERT INTO catalog.controls (action, reason) VALUES ('zeros-only', 'because of SELLER');
INSERT INTO catalog.order_feeds (tenant_id, account) VALUES ('SELLER', 'shop');
INSERT INTO catalog.orders (tenant_id, account, order_id, location, status, vendor_status, has_open_units, placed_at, received_at)
VALUES ('SELLER', 'shop', 'one', 'here', 'active', '', true, '2020-01-01', '2020-01-01');
INSERT INTO catalog.order_lines (tenant_id, account, order_id, line_id, offer_id, sku, ordered_quantity, open_quantity,
  shipped_quantity, untracked_quantity, oversold_quantity)
VALUES ('SELLER', 'shop', 'one', '1', 'MUG', 'MUG', 3, 1, 2, 0, 0), ('SELLER', 'shop', 'one', '2', 'PAN', NULL, 1, 1, 0, 0, 0);
INSERT INTO catalog.reservations (tenant_id, account, order_id, line_id, sku, warehouse, position, units_per_item, quantity,
  open_quantity, shipped_quantity)
VALUES ('SELLER', 'shop', 'one', '1', 'MUG', 'main', 0, 1, 1, 1, 2);
INSERT INTO catalog.returns (tenant_id, account, return_id, order_id, line_id, quantity) VALUES ('SELLER', 'shop', 'back', 'one', '1', 1);
INSERT INTO catalog.order_requests (tenant_id, account, order_id, action, terms, reference, state, due_at)
VALUES ('SELLER', 'shop', 'one', 'ship', '{}', 'SELLER', 'pending', now());
INSERT INTO catalog.unclear_items (tenant_id, account, kind, id, code, message, retry_at)
VALUES ('SELLER', 'shop', 'order', 'two', 'unreadable', 'SELLER', now());
INSERT INTO catalog.failing_skus (tenant_id, sku, error) VALUES ('SELLER', 'JUG', 'SELLER');
INSERT INTO catalog.stock_shares (tenant_id, sku, account, target, quantity, doubtful, written_at_ms, settled, last_sale_id)
VALUES ('SELLER', 'MUG', 'shop', 'here/MUG', 1, 0, 0, true, 0);
INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
  order_sequence, changed_version, changed_at, cause, stage, due_at, dirty_since, observed_detail, observed_at)
VALUES ('content', 'SELLER', 'shop', 'MUG', 1, 'MUG', 'MUG', 1, '{"fields": {"title": "SELLER"}}', 'live', false, '',
  0, 1, now(), 'products', 'held', now(), now(), '{"title": "Mug"}', now());
INSERT INTO delivery.audit (tenant_id, marketplace, account, target, sku, action, version, value, cause, status)
VALUES ('SELLER', 'ozon', 'shop', 'MUG', 'MUG', 'stock', 1, 9, 'products', 'confirmed');
INSERT INTO delivery.account_faults (tenant_id, account, activity, kind, vendor_code, message)
VALUES ('SELLER', 'shop', 'stock', 'account', '401', 'SELLER');
INSERT INTO delivery.past_prices (tenant_id, account, target, price_minor, basis_minor, currency, next_sent_at, at)
VALUES ('SELLER', 'shop', 'MUG', 800, 800, 'EUR', now(), now());

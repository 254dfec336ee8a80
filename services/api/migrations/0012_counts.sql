-- Up Migration

-- What each source's files last said of a shelf, by which a figure that is only repeated is told from a new count.
CREATE TABLE api.file_figures (
  tenant_id text NOT NULL,
  sku text NOT NULL,
  warehouse text NOT NULL,
  -- A profile, or '' for all files that come without one.
  source text NOT NULL,
  on_hand integer NOT NULL,
  counted_at timestamptz NOT NULL,
  file_name text NOT NULL,
  -- When a later file first lacked it.
  dropped_at timestamptz,
  PRIMARY KEY (tenant_id, sku, warehouse, source),
  CONSTRAINT product_exists FOREIGN KEY (tenant_id, sku) REFERENCES catalog.products ON UPDATE CASCADE ON DELETE CASCADE
) WITH (fillfactor = 80);
CREATE INDEX ON api.file_figures (tenant_id) WHERE dropped_at IS NOT NULL;

INSERT INTO api.file_figures (tenant_id, sku, warehouse, source, on_hand, counted_at, file_name)
SELECT DISTINCT ON (1, 2, 3, 4) h.tenant_id, h.sku, h.new_row ->> 'warehouse', coalesce(i.profile, ''),
  (h.new_row ->> 'on_hand')::integer, (h.new_row ->> 'counted_at')::timestamptz, coalesce(i.file_name, '')
FROM catalog.history h JOIN api.imports i ON (i.tenant_id, i.id) = (h.tenant_id, h.actor)
JOIN catalog.products p ON (p.tenant_id, p.sku) = (h.tenant_id, h.sku)
WHERE h.table_name = 'stock_levels' AND h.new_row IS NOT NULL
ORDER BY 1, 2, 3, 4, h.id DESC;

-- At risk is the list price of the units in question, or of one where nobody knows how many there are.
CREATE VIEW api.stock_attention AS
SELECT a.tenant_id, a.account, a.cause, a.code, a.ref, a.sku, a.message, a.since,
  coalesce(a.units * (SELECT p.list_price_minor::numeric FROM catalog.products p WHERE (p.tenant_id, p.sku) = (a.tenant_id, a.sku)), 0) AS at_risk_minor,
  NULL::text AS currency, NULL::bigint AS value
FROM (
  SELECT tenant_id, '' AS account, 'count-in-doubt' AS cause, '' AS code, warehouse || '/' || sku AS ref, sku,
    format('%s unit(s) may have moved before or after the count in %s (%s), so the lower figure stands: %s. Count again',
           doubtful, warehouse, example, on_hand) AS message,
    greatest(counted_at, moved_at) AS since, doubtful AS units
  FROM catalog.doubtful_counts
  UNION ALL
  SELECT l.tenant_id, l.account, 'no-figure', '', 'stock/' || l.target, l.sku,
    format('Offer %s has no stock figure for location %s, and %s', l.offer_id, l.detail ->> 'location',
           CASE l.mode WHEN 'live' THEN 'is kept at zero, as the figure that it showed no longer applies' ELSE 'keeps what the marketplace shows' END),
    l.changed_at, 1
  FROM delivery.ledger l
  JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account)
  JOIN catalog.listings s ON (s.tenant_id, s.account, s.offer_id) = (l.tenant_id, l.account, l.offer_id)
  WHERE l.kind = 'stock' AND l.reason = 'no-figure' AND coalesce(s.stock_mode, a.stock_mode) = 'live'
  UNION ALL
  SELECT f.tenant_id, '', 'dropped-from-file', f.source, f.warehouse || '/' || f.sku, f.sku,
    format('The files of profile %s no longer list it, so it keeps its %s in %s', f.source, s.on_hand, f.warehouse), f.dropped_at, s.on_hand
  FROM api.file_figures f JOIN catalog.stock_levels s USING (tenant_id, sku, warehouse)
  JOIN api.import_profiles p ON (p.tenant_id, p.id) = (f.tenant_id, f.source)
  WHERE f.dropped_at IS NOT NULL AND s.counted_at < f.dropped_at AND s.on_hand > 0
  UNION ALL
  -- An ERP that does acknowledge is given an hour to.
  SELECT r.tenant_id, '', 'erp-unacknowledged', w.id, r.sku, r.sku,
    format('%s stay reserved in %s, and may be off its figure already, because the ERP has not acknowledged their %s. '
           'Have it acknowledge, or set the warehouse''s assumeBookedAfterSeconds (assume_booked_after in SQL)',
           sum(due.units), w.id, min(due.what)),
    min(due.since), sum(due.units)
  FROM catalog.warehouses w
  CROSS JOIN LATERAL (
    SELECT CASE WHEN count(*) > 0 THEN interval '1 hour' ELSE interval '0' END AS patience FROM (
      SELECT FROM catalog.orders o WHERE o.tenant_id = w.tenant_id AND o.placed_at > now() - interval '7 days'
        AND CASE w.count_kept_by WHEN 'erp-net' THEN o.booked_at ELSE o.shipment_booked_at END IS NOT NULL LIMIT 1) acknowledged) erp
  JOIN catalog.reservations r ON (r.tenant_id, r.warehouse) = (w.tenant_id, w.id) AND r.quantity > 0
  JOIN catalog.orders o ON (o.tenant_id, o.account, o.order_id) = (r.tenant_id, r.account, r.order_id)
  JOIN catalog.stock_levels s ON (s.tenant_id, s.sku, s.warehouse) = (r.tenant_id, r.sku, r.warehouse)
  JOIN LATERAL (VALUES
    ('erp-gross', 'shipment', r.quantity - r.open_quantity, coalesce(o.shipped_by, o.shipped_at), o.shipment_booked_at),
    ('erp-net', 'order', r.quantity, o.received_at, o.booked_at)
  ) due (keeper, what, units, since, booked_at) ON due.keeper = w.count_kept_by
  WHERE w.count_kept_by <> 'shelfsync' AND w.assume_booked_after IS NULL
    AND due.units > 0 AND due.booked_at IS NULL AND due.since < now() - erp.patience
    AND (s.counted_at > due.since OR due.what = 'shipment' AND s.counted_at > o.placed_at)
  GROUP BY r.tenant_id, w.id, r.sku
  UNION ALL
  SELECT w.tenant_id, '', 'unmapped-warehouse', s.warehouse, s.sku, s.sku,
    format('Warehouse %s feeds no marketplace, so its figure of %s changes no offer', s.warehouse, s.on_hand),
    s.counted_at, greatest(s.on_hand, 1)
  -- OFFSET 0 makes it look for such a warehouse first, as most sellers have none.
  FROM catalog.warehouses w, LATERAL (SELECT * FROM catalog.stock_levels WHERE (tenant_id, warehouse) = (w.tenant_id, w.id) OFFSET 0) s
  WHERE catalog.is_unmapped(w.tenant_id, w.id)
) a;
CALL api.rebuild_inbox();

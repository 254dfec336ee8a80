-- Up Migration

-- Who was given a buyer's data, which itself is never stored (G12).
CREATE TABLE api.address_reads (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  tenant_id text NOT NULL,
  account text NOT NULL,
  order_id text NOT NULL,
  kind text NOT NULL CONSTRAINT kind_is_address_or_label CHECK (kind IN ('address', 'label')),
  read_by text NOT NULL
);
CREATE INDEX ON api.address_reads (tenant_id, account, order_id);
CREATE INDEX ON api.address_reads (tenant_id, id);

-- At risk is what the order is worth.
CREATE VIEW api.fulfilment_attention AS
SELECT i.tenant_id, i.account, i.cause, i.code, i.ref, NULL::text AS sku, i.message, i.since,
  coalesce(worth.amount_minor, 0) AS at_risk_minor, worth.currency, NULL::bigint AS value
FROM (
  SELECT tenant_id, account, order_id, CASE state WHEN 'refused' THEN 'request-refused' ELSE 'request-waiting' END AS cause,
    coalesce(code, '') AS code, id::text AS ref,
    format('%s %s: %s', CASE action WHEN 'ship' THEN 'Shipping order' WHEN 'cancel' THEN 'Cancelling order' WHEN 'hand-over' THEN 'The hand-over'
        WHEN 'accept-return' THEN 'Accepting a return of order' ELSE 'Answering the buyer of order' END,
      coalesce(nullif(order_id, ''), 'on ' || account), coalesce(message, 'It has not been sent yet')) AS message,
    coalesce(ended_at, requested_at) AS since
  FROM catalog.order_requests
  WHERE (state = 'refused' AND dismissed_at IS NULL) OR (state = 'pending' AND requested_at < now() - interval '30 minutes')
  UNION ALL
  SELECT tenant_id, account, order_id, 'ship-soon', CASE WHEN catalog.ship_by(o) < now() THEN 'late' ELSE 'nearly-late' END, order_id,
    format('Order %s is %s, and must leave by %s UTC%s', order_id, CASE stage WHEN 'packed' THEN 'packed' ELSE 'not packed' END,
      to_char(catalog.ship_by(o) AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI'), CASE WHEN ship_by_is_estimate IS NOT FALSE THEN ', by our estimate' END),
    greatest(placed_at, catalog.ship_by(o) - interval '3 hours')
  FROM catalog.orders o
  WHERE status = 'active' AND has_open_units AND stage IN ('to-pack', 'packed') AND catalog.ship_by(o) < now() + interval '3 hours'
  UNION ALL
  SELECT tenant_id, account, order_id, 'cancellation-requested', '', order_id, format('The buyer asks to cancel order %s', order_id), received_at
  FROM catalog.orders o
  WHERE status = 'active' AND cancellation_requested AND NOT EXISTS (
    SELECT FROM catalog.order_requests r WHERE (r.tenant_id, r.account, r.order_id, r.state) = (o.tenant_id, o.account, o.order_id, 'pending')
      AND r.action IN ('cancel', 'answer-cancellation'))
) i, LATERAL (
  SELECT sum(l.unit_price_minor::numeric * l.ordered_quantity) AS amount_minor, min(l.currency) AS currency FROM catalog.order_lines l
  WHERE (l.tenant_id, l.account, l.order_id) = (i.tenant_id, i.account, i.order_id)) worth
UNION ALL
SELECT r.tenant_id, '', 'count-needed', '', r.warehouse || '/' || r.sku, r.sku,
  format('%s in %s could not be found for an order, and stay off sale until the shelf is counted', sum(r.missing_quantity), r.warehouse),
  min(r.missing_since), coalesce(p.list_price_minor, 0)::numeric * sum(r.missing_quantity), NULL, NULL
FROM catalog.reservations r LEFT JOIN catalog.products p USING (tenant_id, sku)
WHERE r.quantity > 0 AND r.missing_quantity > 0 GROUP BY r.tenant_id, r.sku, r.warehouse, p.list_price_minor;

CALL api.rebuild_inbox();

-- Up Migration

-- At risk: for a price, the difference on every unit in stock; for stock, the list price of the units that are off.
CREATE OR REPLACE VIEW api.delivery_attention AS
SELECT l.tenant_id, l.account, l.cause, l.code, l.kind || '/' || l.target AS ref, l.sku, l.message, l.since,
  coalesce(CASE l.kind
    WHEN 'price' THEN abs(nullif(l.value, 0) - coalesce(l.shown, 0))::numeric * (
      SELECT greatest(1, sum(s.on_hand)) FROM catalog.stock_levels s WHERE (s.tenant_id, s.sku) = (l.tenant_id, l.sku))
    WHEN 'stock' THEN abs(l.value - coalesce(l.shown, 0))::numeric * (
      SELECT p.list_price_minor FROM catalog.products p WHERE (p.tenant_id, p.sku) = (l.tenant_id, l.sku))
  END, 0) AS at_risk_minor,
  l.detail ->> 'currency' AS currency, CASE WHEN l.kind <> 'content' THEN l.value END AS value
FROM (
  SELECT kind, tenant_id, account, target, sku, value, detail, coalesce(vendor_code, '') AS code,
    coalesce(message, CASE status WHEN 'pending' THEN 'The marketplace has accepted it, and is late in showing the outcome' ELSE '' END) AS message,
    dirty_since AS since, CASE WHEN observed_at > coalesce(confirmed_at, '-infinity') THEN observed_value ELSE confirmed_value END AS shown,
    CASE WHEN status = 'quarantined' THEN 'quarantined' WHEN vendor_code = 'marketplace-promotion' THEN 'price-held'
      WHEN stage <> 'held' THEN kind || '-failing'
      WHEN vendor_code = 'mass-change' THEN kind || '-mass-change' ELSE kind || '-held' END AS cause
  FROM delivery.ledger
  WHERE dirty_since IS NOT NULL AND mode = 'live' AND (stage = 'held' OR status = 'rejected' OR failures >= 3
    OR vendor_code = 'marketplace-promotion' OR (overdue_at < now() AND status IN ('deferred', 'pending', 'unknown'))
    OR (status = 'deferred' AND overdue_at IS NULL AND dirty_since < now() - interval '1 hour'))
  UNION ALL
  SELECT kind, tenant_id, account, target, sku, value, detail, '', 'It keeps drifting back, so something else is writing to it',
    coalesce(differs_since, repaired_at, changed_at), observed_value, 'another-writer'
  FROM delivery.ledger WHERE contested AND mode = 'live' AND NOT retired
  UNION ALL
  SELECT kind, tenant_id, account, target, sku, value, detail, observed_detail #>> '{offSale,code}', observed_detail #>> '{offSale,message}',
    coalesce(observed_at, changed_at), 0, 'not-for-sale'
  FROM delivery.ledger WHERE kind = 'stock' AND observed_detail IS NOT NULL AND mode = 'live' AND value > 0
  UNION ALL
  -- The value is the floor, so what is at risk is the loss on the units in stock.
  SELECT kind, tenant_id, account, target, sku, (observed_detail #>> '{marketplacePromotion,underFloor,floorMinor}')::bigint, detail, '',
    observed_detail #>> '{marketplacePromotion,underFloor,message}', coalesce(differs_since, observed_at), observed_value, 'promotion-under-floor'
  FROM delivery.ledger WHERE kind = 'price' AND observed_detail ? 'marketplacePromotion' AND observed_detail -> 'marketplacePromotion' ? 'underFloor'
    AND mode = 'live' AND NOT retired AND observed_at > coalesce(confirmed_at, '-infinity')
) l
UNION ALL
-- A passing fault heals by itself. At risk is what the account sold in the last day.
SELECT f.tenant_id, f.account, 'account-fault', f.vendor_code, min(f.activity), NULL,
  string_agg(f.activity, ', ' ORDER BY f.activity) || ': ' || min(f.message), min(f.since),
  (SELECT coalesce(sum(l.unit_price_minor::numeric * l.ordered_quantity), 0)
   FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id)
   WHERE (o.tenant_id, o.account) = (f.tenant_id, f.account) AND o.placed_at > min(f.since) - interval '1 day'),
  a.currency, NULL
FROM delivery.account_faults f JOIN catalog.accounts a ON (a.tenant_id, a.id) = (f.tenant_id, f.account)
WHERE (f.kind = 'account' OR f.since < now() - interval '2 minutes')
  AND EXISTS (SELECT FROM catalog.account_credentials c WHERE (c.tenant_id, c.account) = (f.tenant_id, f.account))
GROUP BY f.tenant_id, f.account, f.vendor_code, a.currency
UNION ALL
SELECT tenant_id, account, 'publication-failing', code, sku, sku, message, requested_at, 0, NULL, NULL
FROM catalog.publications WHERE offer_id IS NULL AND code NOT IN ('pending', 'not-live', 'switched-off');

-- At risk for an order is the list price of one unit of each offer that it holds back.
CREATE VIEW api.vendor_attention AS
SELECT u.tenant_id, u.account, 'unclear-' || u.kind AS cause, u.code, u.id AS ref, NULL::text AS sku,
  format('%s %s: %s%s', initcap(u.kind), u.id, u.message,
    CASE WHEN u.offer_ids IS NULL THEN '. No stock is raised on this account meanwhile'
      WHEN u.offer_ids <> '{}' THEN '. Stock is not raised meanwhile for ' || array_to_string(u.offer_ids[:10], ', ') END) AS message,
  u.first_seen_at AS since,
  (SELECT coalesce(sum(p.list_price_minor), 0) FROM catalog.listings l JOIN catalog.products p USING (tenant_id, sku)
   WHERE (l.tenant_id, l.account) = (u.tenant_id, u.account) AND l.offer_id = ANY(coalesce(u.offer_ids, ARRAY[l.offer_id]))
     AND u.offer_ids IS DISTINCT FROM '{}') AS at_risk_minor,
  NULL::text AS currency, NULL::bigint AS value
FROM catalog.unclear_items u WHERE u.dismissed_at IS NULL
UNION ALL
SELECT tenant_id, account, 'unreadable-reply', '', problem, NULL, format('%s has an item that cannot be read (%s)', call, problem),
  first_seen_at, 0, NULL, NULL
FROM delivery.unreadable_replies WHERE at > now() - interval '1 day';

-- The inbox is every view in this schema named *_attention. A migration that adds one calls this.
CREATE PROCEDURE api.rebuild_inbox() LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format(
    'CREATE OR REPLACE VIEW api.inbox AS
     SELECT i.tenant_id, i.account, i.cause, i.code, i.ref, i.sku, i.message, i.since,
       least(i.at_risk_minor, 1e15)::bigint AS at_risk_minor, coalesce(i.currency, t.currency) AS currency, i.value
     FROM (%s) i (tenant_id, account, cause, code, ref, sku, message, since, at_risk_minor, currency, value)
     JOIN catalog.tenants t ON t.id = i.tenant_id
     WHERE t.id NOT IN (SELECT tenant_id FROM api.offboardings WHERE erased_at IS NOT NULL)',
    (SELECT string_agg(format('TABLE api.%I', viewname), ' UNION ALL ' ORDER BY viewname)
     FROM pg_views WHERE schemaname = 'api' AND viewname LIKE '%\_attention'));
END $$;
CALL api.rebuild_inbox();

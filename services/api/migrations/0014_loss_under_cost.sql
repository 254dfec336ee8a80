-- Up Migration

-- From ISO 4217, as in libs/domain.
CREATE FUNCTION api.minor_digits(currency text) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE WHEN currency = ANY('{BIF,CLP,DJF,GNF,ISK,JPY,KMF,KRW,PYG,RWF,UGX,UYI,VND,VUV,XAF,XOF,XPF}') THEN 0
  WHEN currency = ANY('{BHD,IQD,JOD,KWD,LYD,OMR,TND}') THEN 3 WHEN currency = ANY('{CLF,UYW}') THEN 4 ELSE 2 END;

-- For a bundle, as many as its parts make.
CREATE FUNCTION api.units_on_hand(tenant text, of_sku text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN greatest(0, coalesce(
    (SELECT sum(s.on_hand) FROM catalog.stock_levels s WHERE (s.tenant_id, s.sku) = (tenant, of_sku)),
    (SELECT min((SELECT coalesce(sum(s.on_hand), 0) FROM catalog.stock_levels s WHERE (s.tenant_id, s.sku) = (tenant, b.part_sku)) / b.quantity)
     FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (tenant, of_sku))));
END $$;

-- What selling the units on hand of a target's listings at this price would lose. For an estimate, a lapsed rate will do.
CREATE FUNCTION api.loss_under_cost(tenant text, of_account text, of_target text, shown_minor bigint, shown_currency text)
RETURNS numeric LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (
    SELECT sum((ceil(p.cost_minor * minor.rate) - shown_minor) * api.units_on_hand(tenant, p.sku))
    FROM catalog.tenants t, catalog.products p, LATERAL (
      SELECT CASE WHEN t.currency = shown_currency THEN 1 ELSE (
        SELECT r.rate * 10::numeric ^ (api.minor_digits(shown_currency) - api.minor_digits(t.currency)) FROM catalog.exchange_rates r
        WHERE (r.tenant_id, r.from_currency, r.to_currency) = (tenant, t.currency, shown_currency) AND r.valid_from <= now()
        ORDER BY r.valid_from DESC LIMIT 1) END) minor(rate)
    WHERE t.id = tenant AND p.tenant_id = tenant AND p.cost_minor * minor.rate > shown_minor AND p.sku = ANY(ARRAY(
      SELECT l.sku FROM catalog.listings l WHERE (l.tenant_id, l.account, l.price_target) = (tenant, of_account, of_target))));
END $$;

-- At risk: for a price, the difference on every unit in stock, or their loss if it is more; for stock, the list price of the units that are off.
CREATE OR REPLACE VIEW api.delivery_attention AS
SELECT l.tenant_id, l.account, l.cause, l.code, l.kind || '/' || l.target AS ref, l.sku, l.message, l.since,
  coalesce(CASE l.kind
    WHEN 'price' THEN greatest(
      abs(nullif(l.value, 0) - coalesce(l.shown, 0))::numeric * greatest(1, api.units_on_hand(l.tenant_id, l.sku)),
      api.loss_under_cost(l.tenant_id, l.account, l.target, l.shown, l.detail ->> 'currency'))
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

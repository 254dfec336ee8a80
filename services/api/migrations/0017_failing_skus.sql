-- Up Migration

-- One failure may be a lost connection. At risk is the list price of the units on hand.
CREATE VIEW api.bridge_attention AS
SELECT f.tenant_id, '' AS account, 'sku-failing' AS cause, '' AS code, f.sku AS ref, f.sku,
  format('Changes to %s do not reach the marketplaces: %s', f.sku, f.error) AS message, f.since,
  (SELECT coalesce(sum(p.list_price_minor::numeric * s.on_hand), 0)
   FROM catalog.products p JOIN catalog.stock_levels s USING (tenant_id, sku)
   WHERE (p.tenant_id, p.sku) = (f.tenant_id, f.sku)) AS at_risk_minor,
  NULL::text AS currency, NULL::bigint AS value
FROM catalog.failing_skus f WHERE f.failures > 1;

CALL api.rebuild_inbox();

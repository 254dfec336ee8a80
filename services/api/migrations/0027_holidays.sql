-- Up Migration

-- Now also during a holiday, which has no row in catalog.controls.
CREATE OR REPLACE VIEW api.left_on_sale AS
SELECT a.tenant_id, a.id AS account, o.reason, o.offer_id, o.sku, o.location, c.since
FROM (
  SELECT c.tenant_id, c.account, min(c.since) FILTER (WHERE c.action = 'off-sale') AS since, bool_or(c.action = 'stop') AS stopped
  FROM catalog.account_controls c
  GROUP BY 1, 2 HAVING bool_or(c.action = 'off-sale')) c
JOIN catalog.accounts a ON (a.tenant_id, a.id) = (c.tenant_id, c.account),
LATERAL (
  SELECT CASE
      WHEN a.detached = 'leave' THEN 'detached'
      WHEN coalesce(l.stock_mode, a.stock_mode) <> 'live' THEN 'not-live'
      WHEN NOT EXISTS (SELECT FROM catalog.account_credentials k WHERE (k.tenant_id, k.account) = (a.tenant_id, a.id))
        OR EXISTS (SELECT FROM delivery.account_faults f WHERE (f.tenant_id, f.account, f.activity, f.kind) = (a.tenant_id, a.id, 'stock', 'account'))
        THEN 'not-connected'
      WHEN c.stopped THEN 'stopped'
    END AS reason, l.offer_id, l.sku, NULL AS location
  FROM catalog.listings l WHERE (l.tenant_id, l.account) = (a.tenant_id, a.id) AND NOT l.shares_stock
  UNION ALL
  SELECT 'not-linked', seen.offer_id, min(seen.seller_sku), NULL
  FROM (SELECT tenant_id, account, offer_id, seller_sku FROM api.offers WHERE NOT shares_stock
        UNION ALL SELECT tenant_id, account, offer_id, seller_sku FROM delivery.unknown_offers) seen
  WHERE (seen.tenant_id, seen.account) = (a.tenant_id, a.id)
    AND NOT EXISTS (SELECT FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = (a.tenant_id, a.id, seen.offer_id))
  GROUP BY seen.offer_id
  UNION ALL
  SELECT 'not-mapped', NULL, NULL, p.id FROM api.locations p
  WHERE (p.tenant_id, p.account) = (a.tenant_id, a.id)
    AND NOT EXISTS (SELECT FROM catalog.warehouse_mappings m WHERE (m.tenant_id, m.account, m.location) = (a.tenant_id, a.id, p.id))
) o
WHERE o.reason IS NOT NULL;

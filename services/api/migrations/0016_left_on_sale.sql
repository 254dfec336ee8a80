-- Up Migration

-- A link lasts no longer than the key that made it. Null for one that SHELFSYNC_OPERATOR_KEY made before keys were recorded.
ALTER TABLE api.consents ADD key_hash bytea;
UPDATE api.consents c SET key_hash = (
  SELECT k.hash FROM api.keys k
  WHERE c.requested_by = 'key:' || coalesce(k.tenant_id || '/', '') || k.name AND k.created_at <= c.expires_at - interval '1 day'
  ORDER BY k.created_at DESC LIMIT 1);

-- What `off-sale` cannot set to zero, on the accounts that it covers. An unmapped location has no offer or SKU.
CREATE VIEW api.left_on_sale AS
SELECT a.tenant_id, a.id AS account, o.reason, o.offer_id, o.sku, o.location, c.since
FROM (
  SELECT covered.tenant_id, covered.account, min(c.set_at) FILTER (WHERE c.action = 'off-sale') AS since, bool_or(c.action = 'stop') AS stopped
  FROM catalog.account_controls covered JOIN catalog.controls c ON c.id = covered.control_id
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

CREATE VIEW api.off_sale_attention AS
SELECT tenant_id, account, 'left-on-sale' AS cause, reason AS code, coalesce(offer_id, location) AS ref,
  CASE WHEN reason <> 'not-linked' THEN sku END AS sku,
  CASE reason
    WHEN 'not-mapped' THEN format('Location %s is fed by no warehouse, so whatever it holds stays on sale', location)
    ELSE format('%s (offer %s) stays on sale: %s', sku, offer_id, CASE reason
      WHEN 'detached' THEN 'the account is detached' WHEN 'not-live' THEN 'its stock is not live'
      WHEN 'not-connected' THEN 'the account has no working credentials' WHEN 'stopped' THEN 'a stop is in force'
      ELSE 'it is linked to no product' END)
  END AS message, since, 0 AS at_risk_minor, NULL::text AS currency, NULL::bigint AS value
FROM api.left_on_sale
WHERE tenant_id NOT IN (SELECT tenant_id FROM api.offboardings WHERE erased_at IS NOT NULL);
CALL api.rebuild_inbox();

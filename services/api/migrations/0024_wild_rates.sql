-- Up Migration

-- The prices that it holds are in the inbox themselves, with what is at risk.
CREATE VIEW api.rate_attention AS
SELECT r.tenant_id, '' AS account, 'wild-rate' AS cause, r.to_currency AS code, start AS ref, NULL::text AS sku,
  format('%s. Enter your own, or accept it: shelfsync exchange-rates set --tenant %s fromCurrency=%s toCurrency=%s validFrom=%s doubt:=null',
         r.doubt, r.tenant_id, r.from_currency, r.to_currency, start) AS message,
  r.valid_from AS since, 0::numeric AS at_risk_minor, NULL::text AS currency, NULL::bigint AS value
FROM catalog.exchange_rates r, to_char(r.valid_from AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') start
WHERE r.doubt IS NOT NULL AND coalesce(r.valid_until, 'infinity') > now() AND r.valid_from = (
  SELECT max(l.valid_from) FROM catalog.exchange_rates l
  WHERE (l.tenant_id, l.from_currency, l.to_currency) = (r.tenant_id, r.from_currency, r.to_currency) AND l.valid_from <= now());

-- A source tries again by itself, and api.source_attention has its faults. Its imports say nothing of the files that are sent.
CREATE OR REPLACE VIEW api.import_attention AS
SELECT a.tenant_id, '' AS account, a.cause, a.code, a.ref, NULL::text AS sku, a.message, a.since,
  (SELECT coalesce(sum(l.unit_price_minor::numeric * l.ordered_quantity), 0)
   FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id)
   WHERE o.tenant_id = t.id AND o.placed_at > now() - interval '1 day' AND l.currency = t.currency) AS at_risk_minor,
  NULL::text AS currency, NULL::bigint AS value
FROM (
  SELECT tenant_id, 'import-overdue' AS cause, id AS code, id AS ref, overdue_at AS since,
    CASE WHEN fresh_at IS NULL THEN format('Profile %s has imported no file yet', id)
      ELSE format('The newest file of profile %s is from %s UTC', id, to_char(fresh_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI')) END AS message
  FROM api.import_schedules WHERE overdue_at < now()
  UNION ALL
  SELECT p.tenant_id, 'import-' || i.status, p.id, i.id, i.started_at, i.message
  FROM api.import_profiles p, LATERAL (
    SELECT * FROM api.imports i WHERE (i.tenant_id, i.profile) = (p.tenant_id, p.id) AND i.started_at > p.created_at AND i.status <> 'running'
      AND i.source IS NULL
    ORDER BY i.started_at DESC LIMIT 1) i
  WHERE i.status <> 'done'
  UNION ALL
  SELECT tenant_id, 'import-failed', '', id, started_at, message FROM api.imports i
  WHERE status = 'failed' AND profile IS NULL AND source IS NULL AND NOT EXISTS (
    SELECT FROM api.imports later
    WHERE later.tenant_id = i.tenant_id AND later.profile IS NULL AND later.source IS NULL
      AND later.started_at > i.started_at AND later.status = 'done')
) a JOIN catalog.tenants t ON t.id = a.tenant_id;

CALL api.rebuild_inbox();

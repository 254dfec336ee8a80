-- Up Migration

-- The file is made every hour, so an older gap is of an account that no longer has a feed.
CREATE VIEW api.feed_attention AS
SELECT g.tenant_id, g.account, CASE WHEN g.withholds THEN 'feed-withheld' ELSE 'feed-gap' END AS cause, g.code,
  g.offer_id AS ref, l.sku, concat_ws(': ', nullif(g.offer_id, ''), g.message) AS message, g.first_seen_at AS since,
  coalesce(p.list_price_minor, 0) AS at_risk_minor, NULL::text AS currency, NULL::bigint AS value
FROM delivery.feed_gaps g
LEFT JOIN catalog.listings l USING (tenant_id, account, offer_id)
LEFT JOIN catalog.products p USING (tenant_id, sku)
WHERE g.last_seen_at > now() - interval '3 hours';

CALL api.rebuild_inbox();

-- Up Migration

-- All that a price target showed, with the seller's own figures under `own` if ours had displaced them.
ALTER TABLE api.readings ADD COLUMN price jsonb;
-- In words, a setting of the offer that a stock write cannot keep.
ALTER TABLE api.readings ADD COLUMN wrong_setting text;

-- A price is the same exactly where going live would send nothing: see `sparesWrite` in libs/domain.
CREATE OR REPLACE VIEW api.dry_run AS
SELECT d.*, array_position('{zero,large-price-move,no-figure,held,missing,change,unread,same}', finding) AS rank,
  -- Largest first: units for stock, and thousandths of the live price.
  -coalesce(CASE kind WHEN 'stock' THEN abs(desired - live) ELSE abs(desired - live) * 1000 / nullif(live, 0) END, 0) AS size
FROM (
  SELECT l.tenant_id, l.account, l.kind, l.target, l.sku, l.offer_id, r.value AS live,
    CASE WHEN l.reason = 'no-figure' THEN coalesce(r.value, 0) ELSE least(l.value, r.max_value) END AS desired,
    l.detail ->> 'currency' AS currency, r.currency AS live_currency,
    coalesce(l.detail #>> '{hold,message}',
      CASE WHEN r.price -> 'mixed' = 'true' THEN 'The marketplace shows several prices where this one would go' END,
      CASE WHEN l.reason <> 'no-figure' THEN r.wrong_setting || '. Going live changes that' END, l.reason) AS reason,
    CASE
      WHEN l.reason = 'no-figure' THEN 'no-figure'
      WHEN r.target IS NULL THEN 'unread'
      WHEN l.kind = 'stock' THEN
        CASE WHEN least(l.value, r.max_value) = r.value AND r.wrong_setting IS NULL THEN 'same'
          WHEN l.value = 0 AND r.value IS DISTINCT FROM 0 THEN 'zero' ELSE 'change' END
      WHEN l.detail ->> 'hold' IS NOT NULL THEN 'held'
      WHEN r.value IS NULL THEN 'missing'
      WHEN r.currency <> l.detail ->> 'currency'
        OR least(l.value, r.value) * 100 < greatest(l.value, r.value) * (100 - (l.detail ->> 'maxStepPercent')::int) THEN 'large-price-move'
      WHEN r.price -> 'mixed' = 'true' THEN 'held'
      WHEN (r.value IN (l.value, (l.detail ->> 'unroundedMinor')::bigint) OR (r.price ->> 'nominalMinor')::bigint = l.value) AND CASE
        WHEN l.detail ->> 'crossedOutMinor' IS NULL THEN r.price -> 'own' IS NULL
        ELSE l.detail -> 'crossedOutMinor' = r.price -> 'crossedOutMinor' END THEN 'same'
      ELSE 'change'
    END AS finding
  FROM delivery.ledger l LEFT JOIN api.readings r USING (tenant_id, account, kind, target)
  WHERE l.kind IN ('stock', 'price') AND NOT l.retired
) d;

CREATE VIEW api.set_aside_prices_attention AS
SELECT d.tenant_id, d.account, 'price-extras-set-aside' AS cause, '' AS code, d.target AS ref, l.sku,
  format('The marketplace does not allow this beside the present price: %s. It comes back with a price that allows it', d.set_aside) AS message,
  d.since, 0::numeric AS at_risk_minor, d.currency, l.value
FROM delivery.displaced_prices d
JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = ('price', d.tenant_id, d.account, d.target)
WHERE d.set_aside IS NOT NULL AND l.mode = 'live' AND NOT l.retired AND l.confirmed_version >= l.sent_version;
CALL api.rebuild_inbox();

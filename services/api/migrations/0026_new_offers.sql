-- Up Migration

ALTER TABLE api.account_jobs DROP CONSTRAINT account_jobs_kind_check,
  ADD CONSTRAINT account_jobs_kind_check CHECK (kind IN ('pull', 'creation', 'dry-run', 'doctor', 'new-offers'));

-- Null for an offer that a pull brought. Only the others are linked unasked.
ALTER TABLE api.offers ADD found_at timestamptz;

-- Offers that the reconciler has found or an order has named, and that are yet to be matched.
CREATE TABLE api.offer_queue (
  tenant_id text NOT NULL,
  account text NOT NULL,
  offer_id text NOT NULL,
  -- Null while only an order has named it.
  offer jsonb,
  -- How often the marketplace did not have it. One that is given up stays, so that further orders cause no calls.
  misses integer NOT NULL DEFAULT 0,
  due_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, account, offer_id)
);
CREATE INDEX ON api.offer_queue (due_at);

-- An offer in triage is matched again only if it lacked a product, and one now has its SKU.
CREATE FUNCTION api.needs_matching(tenant text, of_account text, offer text) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM api.account_jobs j WHERE (j.tenant_id, j.account, j.kind) = (tenant, of_account, 'pull'))
  AND NOT EXISTS (SELECT FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = (tenant, of_account, offer))
  AND coalesce((
    SELECT o.found_at IS NOT NULL AND NOT o.ignored AND (o.reason IN ('unmatched', 'similar-sku', 'barcode-only')) IS TRUE
      AND EXISTS (SELECT FROM catalog.products p WHERE (p.tenant_id, p.sku) = (tenant, o.seller_sku))
    FROM api.offers o WHERE (o.tenant_id, o.account, o.offer_id) = (tenant, of_account, offer)), true);

CREATE FUNCTION api.queue_offer() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  IF NOT api.needs_matching(NEW.tenant_id, NEW.account, NEW.offer_id) THEN RETURN NULL; END IF;
  IF TG_TABLE_NAME = 'order_lines' THEN
    INSERT INTO api.offer_queue VALUES (NEW.tenant_id, NEW.account, NEW.offer_id) ON CONFLICT DO NOTHING;
  ELSE
    INSERT INTO api.offer_queue VALUES (NEW.tenant_id, NEW.account, NEW.offer_id, NEW.offer)
    ON CONFLICT (tenant_id, account, offer_id) DO UPDATE SET offer = excluded.offer, due_at = now();
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER queue_offer AFTER INSERT ON catalog.order_lines FOR EACH ROW
  WHEN (NEW.sku IS NULL AND NEW.open_quantity + NEW.shipped_quantity > NEW.untracked_quantity) EXECUTE FUNCTION api.queue_offer();
CREATE TRIGGER queue_offer AFTER INSERT OR UPDATE ON delivery.unknown_offers FOR EACH ROW
  WHEN (NEW.offer IS NOT NULL) EXECUTE FUNCTION api.queue_offer();

-- An offer that shares another's stock is not here: it goes the way of that one.
CREATE VIEW api.new_offers AS
SELECT l.tenant_id, l.account, l.offer_id, l.sku, coalesce(o.title, '') AS title, l.provisional_since
FROM catalog.listings l LEFT JOIN api.offers o USING (tenant_id, account, offer_id)
WHERE l.provisional_since IS NOT NULL AND NOT l.shares_stock;

CREATE VIEW api.new_offer_attention AS
SELECT n.tenant_id, n.account, 'new-offer' AS cause, '' AS code, n.offer_id AS ref, n.sku,
  format('The new offer %s was linked to %s by its SKU. Until it is accepted, its stock only falls and it gets no price or content',
         concat_ws(': ', n.offer_id, nullif(nullif(n.title, ''), n.offer_id)), n.sku) AS message,
  n.provisional_since AS since, 0 AS at_risk_minor, NULL::text AS currency, NULL::bigint AS value
FROM api.new_offers n JOIN catalog.accounts a ON (a.tenant_id, a.id) = (n.tenant_id, n.account) WHERE a.detached IS NULL;
CALL api.rebuild_inbox();

-- Going live leaves a provisional listing's stock as it is, unless that would fall.
CREATE OR REPLACE VIEW api.dry_run AS
SELECT d.*, array_position('{zero,large-price-move,no-figure,held,missing,change,unread,same}', finding) AS rank,
  -- Largest first: units for stock, and thousandths of the live price.
  -coalesce(CASE kind WHEN 'stock' THEN abs(desired - live) ELSE abs(desired - live) * 1000 / nullif(live, 0) END, 0) AS size
FROM (
  SELECT l.tenant_id, l.account, l.kind, l.target, l.sku, l.offer_id, r.value AS live,
    CASE WHEN l.reason = 'no-figure' THEN coalesce(r.value, 0) WHEN kept THEN coalesce(r.value, 0) ELSE least(l.value, r.max_value) END AS desired,
    l.detail ->> 'currency' AS currency, r.currency AS live_currency,
    coalesce(l.detail #>> '{hold,message}',
      CASE WHEN r.price -> 'mixed' = 'true' THEN 'The marketplace shows several prices where this one would go' END,
      CASE WHEN l.reason <> 'no-figure' AND NOT kept THEN r.wrong_setting || '. Going live changes that' END, l.reason) AS reason,
    CASE
      WHEN l.reason = 'no-figure' THEN 'no-figure'
      WHEN r.target IS NULL THEN 'unread'
      WHEN kept THEN 'same'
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
  FROM delivery.ledger l LEFT JOIN api.readings r USING (tenant_id, account, kind, target),
    LATERAL (SELECT l.reason = 'falls-only' AND r.target IS NOT NULL AND l.value >= coalesce(r.value, 0)) falls (kept)
  WHERE l.kind IN ('stock', 'price') AND NOT l.retired
) d;

-- Up Migration

-- A seller's system that keeps the catalog current. What it changes is in api.imports.
CREATE TABLE api.sources (
  tenant_id text NOT NULL CONSTRAINT tenant_exists REFERENCES catalog.tenants,
  id text NOT NULL CONSTRAINT source_id_is_lowercase_letters_digits_and_dashes CHECK (catalog.is_slug(id)),
  kind text NOT NULL,
  settings jsonb NOT NULL,
  sealed_secrets bytea NOT NULL,
  -- Null for a source that calls us.
  every interval,
  quiet_after interval NOT NULL,
  paused boolean NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),

  -- Only the lease's holder runs it, and stores what follows.
  due_at timestamptz NOT NULL,
  lease_id uuid,
  leased_until timestamptz,
  -- Its kind's own, such as a cursor.
  state jsonb,
  -- The last state before its settings were saved.
  former_state jsonb,
  last_run_at timestamptz,
  summary text,
  -- Its data was current then.
  fresh_at timestamptz,
  failures integer NOT NULL DEFAULT 0,
  failing_since timestamptz,
  fault text,
  PRIMARY KEY (tenant_id, id)
) WITH (fillfactor = 50);

ALTER TABLE api.imports ADD source text;
CREATE INDEX ON api.imports (tenant_id, source, started_at) WHERE source IS NOT NULL;

CREATE VIEW api.source_statuses AS
SELECT *, CASE WHEN paused THEN 'paused' WHEN fault IS NOT NULL THEN 'failing'
    WHEN coalesce(fresh_at, created_at) + quiet_after < now() THEN 'quiet' WHEN fresh_at IS NULL THEN 'waiting' ELSE 'ok' END AS health,
  (leased_until > now()) IS TRUE AS running, CASE WHEN NOT paused THEN nullif(due_at, 'infinity') END AS next_run_at
FROM api.sources;

-- One failure of a source that we call may be a lost connection. At risk is what the seller sold in the last day.
CREATE VIEW api.source_attention AS
SELECT a.tenant_id, '' AS account, a.cause, a.code, a.ref, NULL::text AS sku, a.message, a.since,
  (SELECT coalesce(sum(l.unit_price_minor::numeric * l.ordered_quantity), 0)
   FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id)
   WHERE o.tenant_id = t.id AND o.placed_at > now() - interval '1 day' AND l.currency = t.currency) AS at_risk_minor,
  NULL::text AS currency, NULL::bigint AS value
FROM (
  SELECT tenant_id, 'source-failing' AS cause, id AS code, id AS ref, format('%s: %s', id, fault) AS message, failing_since AS since
  FROM api.source_statuses WHERE health = 'failing' AND (failures > 1 OR every IS NULL)
  UNION ALL
  SELECT tenant_id, 'source-quiet', id, id, CASE WHEN fresh_at IS NULL THEN format('%s has brought nothing yet', id)
      ELSE format('%s has brought nothing new since %s UTC', id, to_char(fresh_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI')) END,
    coalesce(fresh_at, created_at) + quiet_after
  FROM api.source_statuses WHERE health = 'quiet'
  UNION ALL
  SELECT s.tenant_id, 'source-skipping', s.id, i.id, format('%s: %s', s.id, i.message), i.started_at
  FROM api.sources s, LATERAL (
    SELECT DISTINCT ON (file_name) id, message, started_at, errors FROM api.imports
    WHERE (tenant_id, source, status) = (s.tenant_id, s.id, 'done') AND started_at > greatest(s.created_at, now() - interval '2 days')
    ORDER BY file_name, started_at DESC) i
  WHERE NOT s.paused AND i.errors <> '[]'
) a JOIN catalog.tenants t ON t.id = a.tenant_id;

-- api.stock_attention has those of feeds with a profile.
CREATE VIEW api.source_drop_attention AS
SELECT f.tenant_id, '' AS account, 'dropped-from-file' AS cause, f.source AS code, f.warehouse || '/' || f.sku AS ref, f.sku,
  format('Feed %s no longer lists it, so it keeps its %s in %s', feed.id, s.on_hand, f.warehouse) AS message, f.dropped_at AS since,
  coalesce(s.on_hand * p.list_price_minor::numeric, 0) AS at_risk_minor, NULL::text AS currency, NULL::bigint AS value
FROM api.file_figures f JOIN catalog.stock_levels s USING (tenant_id, sku, warehouse) JOIN catalog.products p USING (tenant_id, sku)
JOIN api.sources feed ON (feed.tenant_id, 'source:' || feed.id) = (f.tenant_id, f.source)
WHERE f.dropped_at IS NOT NULL AND s.counted_at < f.dropped_at AND s.on_hand > 0;

CALL api.rebuild_inbox();

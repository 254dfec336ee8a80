-- Up Migration

-- Also the source of the changes topic.
CREATE TABLE catalog.history (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  event_id uuid NOT NULL DEFAULT gen_random_uuid(),
  at timestamptz NOT NULL DEFAULT now(),
  tenant_id text,
  sku text,
  table_name text NOT NULL,
  old_row jsonb,
  new_row jsonb,
  actor text NOT NULL DEFAULT catalog.actor(),
  -- What is reverted together: one import, or else one transaction.
  change_id text NOT NULL DEFAULT coalesce(nullif(current_setting('shelfsync.change_id', true), ''), 'tx-' || pg_current_xact_id())
);
CREATE INDEX ON catalog.history (tenant_id, sku, at);
CREATE INDEX ON catalog.history (tenant_id, at);
CREATE INDEX ON catalog.history (tenant_id, change_id) WHERE table_name NOT IN ('stock_levels', 'reservations');

CREATE FUNCTION catalog.record_history() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  old_row constant jsonb := to_jsonb(OLD);
  new_row constant jsonb := to_jsonb(NEW);
  either constant jsonb := coalesce(new_row, old_row);
BEGIN
  -- An ERP repeats most of its figures with every export.
  IF old_row - 'counted_at' IS DISTINCT FROM new_row - 'counted_at' THEN
    INSERT INTO catalog.history (tenant_id, sku, table_name, old_row, new_row)
    VALUES (either ->> CASE TG_TABLE_NAME WHEN 'tenants' THEN 'id' ELSE 'tenant_id' END,
            coalesce(either ->> 'sku', either ->> 'bundle_sku'), TG_TABLE_NAME, old_row, new_row);
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION catalog.keep_history_of(VARIADIC names text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY names LOOP
    EXECUTE format('CREATE TRIGGER record_history AFTER INSERT OR UPDATE OR DELETE ON catalog.%I
                    FOR EACH ROW EXECUTE FUNCTION catalog.record_history()', name);
    EXECUTE format('CREATE TRIGGER delete_instead BEFORE TRUNCATE ON catalog.%I
                    EXECUTE FUNCTION catalog.refuse(''use DELETE: the marketplaces would not hear of a TRUNCATE'')', name);
  END LOOP;
END $$;
SELECT catalog.keep_history_of('tenants', 'products', 'warehouses', 'stock_levels', 'bundle_parts', 'accounts', 'listings',
                               'warehouse_mappings', 'controls', 'reservations', 'returns');

-- Work for the bridge that has no published row change behind it. Without a SKU it stands for all those
-- of the account, or of the tenant. The bridge lists them after the commit, and so misses none that a
-- concurrent transaction adds.
CREATE TABLE catalog.wakeups (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL CONSTRAINT tenant_exists REFERENCES catalog.tenants ON DELETE CASCADE,
  sku text,
  account text,
  due_at timestamptz NOT NULL DEFAULT now(),
  reason text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 20000);
CREATE INDEX ON catalog.wakeups (tenant_id, due_at);

-- Its argument names the column that holds the account.
CREATE FUNCTION catalog.wake_account() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  INSERT INTO catalog.wakeups (tenant_id, account, reason)
  SELECT DISTINCT changed ->> 'tenant_id', changed ->> TG_ARGV[0], TG_TABLE_NAME
  FROM unnest(ARRAY[to_jsonb(OLD), to_jsonb(NEW)]) changed
  WHERE changed IS NOT NULL AND to_jsonb(OLD) IS DISTINCT FROM to_jsonb(NEW);
  RETURN NULL;
END $$;
CREATE TRIGGER wake AFTER INSERT OR UPDATE ON catalog.accounts
  FOR EACH ROW EXECUTE FUNCTION catalog.wake_account('id');
CREATE TRIGGER wake AFTER INSERT OR UPDATE OR DELETE ON catalog.warehouse_mappings
  FOR EACH ROW EXECUTE FUNCTION catalog.wake_account('account');

CREATE FUNCTION catalog.wake_for_control() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  IF OLD.action IS NOT NULL THEN
    PERFORM pg_notify('shelfsync_lane_wake', tenant_id || '/' || account) FROM catalog.account_controls WHERE control_id = OLD.id;
  END IF;
  IF 'off-sale' IN (OLD.action, NEW.action) THEN
    INSERT INTO catalog.wakeups (tenant_id, account, reason)
    SELECT tenant_id, account, TG_TABLE_NAME FROM catalog.account_controls WHERE control_id = coalesce(NEW.id, OLD.id);
  END IF;
  RETURN coalesce(NEW, OLD);
END $$;
CREATE TRIGGER wake_before BEFORE UPDATE OR DELETE ON catalog.controls FOR EACH ROW EXECUTE FUNCTION catalog.wake_for_control();
CREATE TRIGGER wake_after AFTER INSERT OR UPDATE ON catalog.controls FOR EACH ROW EXECUTE FUNCTION catalog.wake_for_control();

-- A counter that keeps up with the clock's microseconds, and so keeps rising after a restore from backup.
CREATE FUNCTION catalog.next_count(count bigint) RETURNS bigint
  LANGUAGE sql VOLATILE RETURN greatest(count + 1, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint);

CREATE TABLE catalog.tenant_versions (
  tenant_id text PRIMARY KEY,
  version bigint NOT NULL
) WITH (fillfactor = 50);

-- Debezium writes here so that its slots move on while the published tables are quiet.
CREATE TABLE catalog.heartbeats (
  slot text PRIMARY KEY,
  at timestamptz NOT NULL
);

-- A listing's key lacks its SKU, which the bridge needs from the old row too.
ALTER TABLE catalog.listings REPLICA IDENTITY FULL;
-- So that the bridge can skip a figure that was only counted again.
ALTER TABLE catalog.stock_levels REPLICA IDENTITY FULL;

CREATE PUBLICATION shelfsync_catalog
  FOR TABLE catalog.products, catalog.stock_levels, catalog.bundle_parts, catalog.listings, catalog.known_offers,
            catalog.reservations, catalog.heartbeats
  WITH (publish = 'insert, update, delete');

-- No deletes: pruning old rows is not an event.
CREATE PUBLICATION shelfsync_events
  FOR TABLE catalog.history, catalog.order_events, catalog.heartbeats
  WITH (publish = 'insert, update');

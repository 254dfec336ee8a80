-- Up Migration

-- What sellers' SQL roles need of the schema. Their grants and policies are in libs/catalog/src/roles.

CREATE TABLE catalog.sql_roles (
  login text PRIMARY KEY CONSTRAINT login_starts_with_seller CHECK (starts_with(login, 'seller_')),
  tenant_id text NOT NULL CONSTRAINT tenant_exists REFERENCES catalog.tenants ON DELETE CASCADE,
  read_only boolean NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  created_by text NOT NULL DEFAULT catalog.actor()
);

-- One row. Roles belong to the whole cluster, so the sellers' two groups need names that no other database has.
-- Any role can listen on a channel whose name it knows, and hints name SKUs.
CREATE TABLE catalog.random_names (readers text NOT NULL, writers text NOT NULL, hints_channel text NOT NULL);
CREATE UNIQUE INDEX random_names_has_one_row ON catalog.random_names ((true));
INSERT INTO catalog.random_names
SELECT 'shelfsync_readers_' || suffix, 'shelfsync_writers_' || suffix, 'hints_' || gen_random_uuid()
FROM left(gen_random_uuid()::text, 8) suffix;

-- By the login, which no SET and no SET ROLE changes. One that has lost its row belongs to a seller that cannot exist.
CREATE FUNCTION catalog.bound_tenant() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = ''
  RETURN coalesce(
    (SELECT tenant_id FROM catalog.sql_roles WHERE login = session_user::text COLLATE "default"),
    (SELECT '' FROM catalog.random_names, pg_roles WHERE rolname = readers AND pg_has_role(session_user, oid, 'MEMBER')));

-- Null for every other role, which pays for no look-up.
CREATE FUNCTION catalog.own_tenant() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
  RETURN CASE WHEN starts_with(session_user, 'seller_') THEN catalog.bound_tenant() END;

-- For policies. It is not truly immutable: that has the planner work it out, and so drop a policy from the plans of
-- everyone but sellers. A plan under row-level security is made anew when the user changes.
CREATE FUNCTION catalog.is_in_either(one_role text, other_role text) RETURNS boolean
  LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = '' AS $$
BEGIN
  RETURN (pg_has_role(to_regrole(one_role), 'USAGE') OR pg_has_role(to_regrole(other_role), 'USAGE')) IS TRUE;
END $$;

-- The breaker trusts the actor, and so does whoever reads the history. A seller's role can only add to its own name.
CREATE OR REPLACE FUNCTION catalog.actor() RETURNS text LANGUAGE sql STABLE RETURN coalesce(
  'sql:' || catalog.own_tenant() || '/' || substr(session_user, 8)
    || coalesce('/' || nullif(current_setting('shelfsync.actor', true), ''), ''),
  nullif(current_setting('shelfsync.actor', true), ''),
  session_user) COLLATE "default";

-- Without its row the login sees nothing, whatever else fails here.
CREATE FUNCTION catalog.end_sql_role() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = OLD.login) THEN RETURN NULL; END IF;
  EXECUTE (SELECT format('REVOKE %I, %I FROM %I', readers, writers, OLD.login) FROM catalog.random_names);
  EXECUTE format('ALTER ROLE %I NOLOGIN', OLD.login);
  -- Only a member may end a role's sessions and drop what it owns.
  EXECUTE format('GRANT %I TO CURRENT_USER', OLD.login);
  PERFORM pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE usename = OLD.login;
  BEGIN
    EXECUTE format('DROP OWNED BY %1$I; DROP ROLE %1$I', OLD.login);
  EXCEPTION WHEN dependent_objects_still_exist OR lock_not_available THEN
    RAISE WARNING 'The role % can no longer log in, but was not dropped: %', OLD.login, SQLERRM;
  END;
  RETURN NULL;
EXCEPTION WHEN insufficient_privilege OR undefined_object THEN
  RAISE WARNING 'The role % sees no rows any more, but was not dropped: %', OLD.login, SQLERRM;
  RETURN NULL;
END $$;
CREATE TRIGGER end_role AFTER DELETE ON catalog.sql_roles FOR EACH ROW EXECUTE FUNCTION catalog.end_sql_role();

CREATE FUNCTION catalog.forbid() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
BEGIN
  RAISE insufficient_privilege USING MESSAGE = format('%s.%s: %s', TG_TABLE_SCHEMA, TG_TABLE_NAME, TG_ARGV[0]);
END $$;

-- A policy checks a new row only after the BEFORE triggers, whose errors and warnings would tell of another's stock.
-- Triggers fire in the order of their names.
CREATE TRIGGER a_seller_keeps_to_its_own BEFORE INSERT OR UPDATE OF tenant_id ON catalog.stock_levels FOR EACH ROW
  WHEN (NEW.tenant_id <> catalog.own_tenant()) EXECUTE FUNCTION catalog.forbid('this role is for another seller');
CREATE TRIGGER a_seller_keeps_to_its_own BEFORE UPDATE OF tenant_id ON catalog.products FOR EACH ROW
  WHEN (NEW.tenant_id <> catalog.own_tenant()) EXECUTE FUNCTION catalog.forbid('this role is for another seller');

CREATE TRIGGER a_seller_lifts_its_own BEFORE DELETE ON catalog.controls FOR EACH ROW
  WHEN (NOT starts_with(OLD.set_by, 'sql:' || catalog.own_tenant() || '/'))
  EXECUTE FUNCTION catalog.forbid('a seller''s role lifts only what that seller''s roles have set');

CREATE TRIGGER a_seller_goes_live_by_checks BEFORE UPDATE OF stock_mode, price_mode, content_mode, detached ON catalog.accounts
  FOR EACH ROW WHEN (catalog.own_tenant() IS NOT NULL AND (
    (NEW.stock_mode = 'live' AND OLD.stock_mode <> 'live') OR (NEW.price_mode = 'live' AND OLD.price_mode <> 'live')
    OR (NEW.content_mode = 'live' AND OLD.content_mode <> 'live')
    OR (OLD.detached IS NOT NULL AND NEW.detached IS DISTINCT FROM OLD.detached)))
  EXECUTE FUNCTION catalog.forbid('go live or attach an account with the API or the console, which check it first');

-- As in the API, a listing may be live where it was already, or where its account is.
CREATE FUNCTION catalog.check_live_listing() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
BEGIN
  IF EXISTS (
    SELECT FROM catalog.accounts a, LATERAL (VALUES
      (a.stock_mode, OLD.stock_mode, NEW.stock_mode), (a.price_mode, OLD.price_mode, NEW.price_mode),
      (a.content_mode, OLD.content_mode, NEW.content_mode)) modes (of_account, was, wanted)
    WHERE (a.tenant_id, a.id) = (NEW.tenant_id, NEW.account) AND wanted = 'live' AND of_account <> 'live'
      AND (OLD.account, OLD.offer_id, was) IS DISTINCT FROM (NEW.account, NEW.offer_id, wanted))
  THEN
    RAISE insufficient_privilege USING MESSAGE =
      'catalog.listings: go live ahead of the account with the API or the console, which check it first';
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER a_seller_goes_live_by_checks AFTER INSERT OR UPDATE OF account, offer_id, stock_mode, price_mode, content_mode
  ON catalog.listings FOR EACH ROW
  WHEN ('live' IN (NEW.stock_mode, NEW.price_mode, NEW.content_mode) AND catalog.own_tenant() IS NOT NULL)
  EXECUTE FUNCTION catalog.check_live_listing();

CREATE OR REPLACE FUNCTION catalog.refuse_long_values() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
DECLARE
  given text;
  stored text;
BEGIN
  -- An export may hold values that were stored before their bounds. A seller's role restores none.
  IF current_setting('shelfsync.restoring', true) = 'on' AND catalog.own_tenant() IS NULL THEN RETURN NULL; END IF;
  FOR pair IN 0 .. TG_NARGS - 1 BY 2 LOOP
    EXECUTE format('SELECT ($1).%1$I::text, ($2).%1$I::text', TG_ARGV[pair]) INTO given, stored USING NEW, OLD;
    IF length(given) > TG_ARGV[pair + 1]::integer AND given IS DISTINCT FROM stored THEN
      RAISE check_violation USING COLUMN = TG_ARGV[pair], MESSAGE = format(
        '%s.%s: %s has %s characters, and may have at most %s',
        TG_TABLE_SCHEMA, TG_TABLE_NAME, TG_ARGV[pair], length(given), TG_ARGV[pair + 1]);
    END IF;
  END LOOP;
  RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION catalog.send_hint() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  IF NOT catalog.may_hint() THEN RETURN NULL; END IF;
  IF TG_OP = 'UPDATE' THEN
    IF NEW.on_hand - 5 > (
      SELECT coalesce(sum(r.quantity), 0) FROM catalog.reservations r
      WHERE (r.tenant_id, r.sku, r.warehouse) = (NEW.tenant_id, NEW.sku, NEW.warehouse) AND r.quantity > 0)
    THEN RETURN NULL; END IF;
  END IF;
  -- Postgres fails a transaction that has notified if it is prepared, or if a stuck listener has filled the queue.
  IF current_setting('max_prepared_transactions') = '0' AND pg_notification_queue_usage() < 0.1 THEN
    PERFORM pg_notify(hints_channel, format('{"atMs": %s, "skus": [%s]}',
      floor(extract(epoch FROM clock_timestamp()) * 1000), current_setting('shelfsync.hint', true)))
    FROM catalog.random_names;
  END IF;
  PERFORM set_config('shelfsync.hint', 'closed', true);
  RETURN NULL;
END $$;

-- A foreign key's cascade runs these as the tables' owner, so they must not use the caller's search path.
ALTER FUNCTION catalog.add_to_hint SET search_path = '';
ALTER FUNCTION catalog.check_figure SET search_path = '';
ALTER FUNCTION catalog.check_bundle_part SET search_path = '';
ALTER FUNCTION catalog.note_stock_write SET search_path = '';
ALTER FUNCTION catalog.refuse SET search_path = '';

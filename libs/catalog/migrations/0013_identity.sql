-- Up Migration

-- A product keeps its identity: changing its `sku` is a rename, and takes along all that refers to it.

-- Files and ERPs go on using a SKU long after a rename, so it stays with its product until its row is deleted.
CREATE TABLE catalog.former_skus (
  tenant_id text NOT NULL,
  former_sku text NOT NULL,
  sku text NOT NULL,
  renamed_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, former_sku),
  CONSTRAINT product_exists FOREIGN KEY (tenant_id, sku) REFERENCES catalog.products ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE INDEX ON catalog.former_skus (tenant_id, sku);

CREATE FUNCTION catalog.present_sku(tenant text, any_sku text) RETURNS text LANGUAGE sql STABLE
RETURN coalesce((SELECT f.sku FROM catalog.former_skus f WHERE (f.tenant_id, f.former_sku) = (tenant, any_sku)), any_sku);

DO $$
DECLARE reference record;
BEGIN
  FOR reference IN
    SELECT conrelid::regclass AS owner, conname, pg_get_constraintdef(oid) AS definition FROM pg_constraint
    WHERE confrelid = 'catalog.products'::regclass AND confupdtype = 'a'
  LOOP
    EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %2$I, ADD CONSTRAINT %2$I %3$s ON UPDATE CASCADE',
                   reference.owner, reference.conname, reference.definition);
  END LOOP;
END $$;

-- The transaction that last renamed the row's SKU, as the change stream numbers it. The bridge takes any other change
-- to these tables for an order's, whose zeros pass the breaker.
ALTER TABLE catalog.known_offers ADD renamed_in bigint;
ALTER TABLE catalog.reservations ADD renamed_in bigint;

-- Until the transaction ends, none of the tenant's imports, ERPs and order polls writes under a SKU that it read earlier.
CREATE FUNCTION catalog.take_rename_turn(tenant text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtextextended('import:' || tenant, 0));
  PERFORM FROM catalog.erp_sources WHERE tenant_id = tenant ORDER BY id FOR NO KEY UPDATE;
  PERFORM pg_advisory_xact_lock(hashtextextended('shelfsync.orders/' || tenant, 0));
END $$;

CREATE FUNCTION catalog.check_rename() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE publishing_on text;
BEGIN
  -- An older snapshot would leave behind the orders that came since.
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE check_violation USING MESSAGE = 'Rename products in a READ COMMITTED transaction.';
  END IF;
  PERFORM catalog.take_rename_turn(OLD.tenant_id);
  -- The marketplace may have the offer under the old SKU already, and would be given a second one.
  SELECT r.account INTO publishing_on FROM catalog.accounts a JOIN catalog.publications r ON (r.tenant_id, r.account) = (a.tenant_id, a.id)
  WHERE (a.tenant_id, r.sku) = (OLD.tenant_id, OLD.sku) AND r.offer_id IS NULL AND (a.content_mode, a.price_mode) = ('live', 'live');
  IF FOUND THEN
    RAISE check_violation USING MESSAGE = format(
      '%s is being published on %s. Rename it once that is done, or withdraw the request.', OLD.sku, publishing_on);
  END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER check_rename BEFORE UPDATE ON catalog.products FOR EACH ROW
  WHEN (OLD.sku <> NEW.sku) EXECUTE FUNCTION catalog.check_rename();
CREATE TRIGGER keep_tenant BEFORE UPDATE ON catalog.products FOR EACH ROW
  WHEN (OLD.tenant_id <> NEW.tenant_id) EXECUTE FUNCTION catalog.refuse('a product stays with its tenant');

CREATE FUNCTION catalog.refuse_former_sku(tenant text, wanted_sku text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE present constant text := catalog.present_sku(tenant, wanted_sku);
BEGIN
  IF present <> wanted_sku THEN
    RAISE check_violation USING MESSAGE = format(
      '%s was renamed to %s. Use that SKU, or delete %1$s from the former SKUs to give it to other goods.', wanted_sku, present);
  END IF;
END $$;

-- After the insert, which has then waited for any rename that is under way.
CREATE FUNCTION catalog.check_new_product() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  PERFORM catalog.refuse_former_sku(NEW.tenant_id, NEW.sku);
  RETURN NULL;
END $$;
CREATE TRIGGER check_new_product AFTER INSERT ON catalog.products FOR EACH ROW EXECUTE FUNCTION catalog.check_new_product();

CREATE FUNCTION catalog.with_sku_renamed(stored jsonb, old_sku text, new_sku text) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN CASE old_sku
  WHEN stored ->> 'sku' THEN stored || jsonb_build_object('sku', new_sku)
  WHEN stored ->> 'bundle_sku' THEN stored || jsonb_build_object('bundle_sku', new_sku)
  ELSE stored END;

-- For what has no foreign key. The cascades have run by now, and their own AFTER triggers have not.
CREATE FUNCTION catalog.carry_rename() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  tenant constant text := NEW.tenant_id;
  this_transaction constant bigint := pg_current_xact_id()::text::bigint & 4294967295;
BEGIN
  DELETE FROM catalog.former_skus WHERE (tenant_id, former_sku, sku) = (tenant, NEW.sku, NEW.sku);
  PERFORM catalog.refuse_former_sku(tenant, NEW.sku);
  INSERT INTO catalog.former_skus (tenant_id, former_sku, sku) VALUES (tenant, OLD.sku, NEW.sku);

  UPDATE catalog.known_offers SET sku = NEW.sku, renamed_in = this_transaction WHERE (tenant_id, sku) = (tenant, OLD.sku);
  WITH gone AS (DELETE FROM catalog.known_price_targets WHERE (tenant_id, sku) = (tenant, OLD.sku) RETURNING account, target)
  INSERT INTO catalog.known_price_targets SELECT tenant, NEW.sku, account, target FROM gone ON CONFLICT DO NOTHING;
  UPDATE catalog.order_lines SET sku = NEW.sku WHERE (tenant_id, sku) = (tenant, OLD.sku);
  UPDATE catalog.reservations SET sku = NEW.sku, renamed_in = this_transaction WHERE (tenant_id, sku) = (tenant, OLD.sku);

  -- The ERP may have rows under the new SKU already, which were refused until now.
  WITH gone AS (
    DELETE FROM catalog.erp_levels l USING catalog.erp_warehouses w
    WHERE w.tenant_id = tenant AND (l.tenant_id, l.warehouse, l.sku) = (tenant, w.warehouse, OLD.sku) RETURNING l.*)
  INSERT INTO catalog.erp_levels AS l SELECT tenant, warehouse, NEW.sku, on_hand, owed, refusal, refused_at FROM gone
  ON CONFLICT (tenant_id, warehouse, sku) DO UPDATE SET on_hand = least(l.on_hand + excluded.on_hand, 1e9), owed = 2;

  -- The rows' own SKUs too, since a revert goes by them. An earlier rename's record stays as it was.
  UPDATE catalog.history SET sku = NEW.sku, (old_row, new_row) = (
    SELECT CASE WHEN is_rename THEN old_row ELSE catalog.with_sku_renamed(old_row, OLD.sku, NEW.sku) END,
           CASE WHEN is_rename THEN new_row ELSE catalog.with_sku_renamed(new_row, OLD.sku, NEW.sku) END
    FROM (SELECT table_name = 'products' AND old_row ->> 'sku' <> new_row ->> 'sku') facts (is_rename))
  WHERE (tenant_id, sku) = (tenant, OLD.sku);
  RETURN NULL;
END $$;
CREATE TRIGGER carry_rename AFTER UPDATE ON catalog.products FOR EACH ROW
  WHEN (OLD.sku <> NEW.sku) EXECUTE FUNCTION catalog.carry_rename();
CREATE INDEX ON catalog.reservations (tenant_id, sku);

-- The bridge writes these under the tenant's version lock. It serves other tenants too, so the lock is taken only to commit (G8).
CREATE FUNCTION catalog.carry_shares() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  PERFORM FROM catalog.tenant_versions WHERE tenant_id = NEW.tenant_id FOR UPDATE;
  DELETE FROM catalog.stock_shares WHERE (tenant_id, sku) = (NEW.tenant_id, NEW.sku);
  UPDATE catalog.stock_shares SET sku = NEW.sku WHERE (tenant_id, sku) = (NEW.tenant_id, OLD.sku);
  -- Those that are due need no carrying: the rename itself has the SKU published.
  UPDATE catalog.wakeups SET sku = NEW.sku WHERE (tenant_id, sku) = (NEW.tenant_id, OLD.sku) AND due_at > now();
  RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER carry_shares AFTER UPDATE ON catalog.products DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
  WHEN (OLD.sku <> NEW.sku) EXECUTE FUNCTION catalog.carry_shares();

-- The ERP's rows under a former SKU count for its product, so both sums change when a SKU becomes or stops being one.
CREATE FUNCTION catalog.touch_erp_levels() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE former constant catalog.former_skus := coalesce(NEW, OLD);
BEGIN
  PERFORM FROM catalog.erp_sources WHERE tenant_id = former.tenant_id ORDER BY id FOR NO KEY UPDATE;
  INSERT INTO catalog.erp_touched_levels
  SELECT w.tenant_id, w.warehouse, unnest(ARRAY[former.former_sku, former.sku]) FROM catalog.erp_warehouses w
  WHERE w.tenant_id = former.tenant_id AND EXISTS (
    SELECT FROM catalog.erp_rows r WHERE (r.tenant_id, r.warehouse, r.sku) = (w.tenant_id, w.warehouse, former.former_sku))
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;
CREATE TRIGGER touch_erp_levels AFTER INSERT OR DELETE ON catalog.former_skus FOR EACH ROW EXECUTE FUNCTION catalog.touch_erp_levels();

-- A rename is one record in the history, the product's. A promotion's would make it a price change to revert.
CREATE FUNCTION catalog.skip_carried_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RETURN CASE WHEN NOT EXISTS (
    SELECT FROM unnest(ARRAY['sku', 'bundle_sku', 'part_sku']) field JOIN catalog.former_skus f
      ON (f.tenant_id, f.former_sku, f.sku) = (NEW.tenant_id, NEW.old_row ->> field, NEW.new_row ->> field)) THEN NEW END;
END $$;
CREATE TRIGGER skip_carried_row BEFORE INSERT ON catalog.history FOR EACH ROW
  WHEN (NEW.table_name = 'bundle_parts' OR (NEW.table_name <> 'products' AND NEW.old_row ->> 'sku' <> NEW.new_row ->> 'sku'))
  EXECUTE FUNCTION catalog.skip_carried_row();

-- A promotion that follows a rename, and so leaves a SKU that is gone, is still the one that was checked.
CREATE OR REPLACE FUNCTION catalog.uncheck_promotion() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  IF EXISTS (SELECT FROM catalog.products WHERE (tenant_id, sku) = (OLD.tenant_id, OLD.sku)) THEN
    NEW.checked := false;
  END IF;
  RETURN NEW;
END $$;

-- An order keeps the goods that it reserved, which may or may not be those of the offer's next product. If they are,
-- they would be on sale again. This fires before remember_offer, so known_offers still has the last link, deleted or not.
CREATE FUNCTION catalog.check_relink() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  last_sku constant text := (
    SELECT sku FROM catalog.known_offers WHERE (tenant_id, account, offer_id) = (NEW.tenant_id, NEW.account, NEW.offer_id));
  open_orders text[];
BEGIN
  IF last_sku IS NULL OR last_sku = NEW.sku THEN RETURN NULL; END IF;
  PERFORM pg_advisory_xact_lock(hashtextextended('shelfsync.orders/' || NEW.tenant_id, 0));
  SELECT array_agg(DISTINCT l.order_id) INTO open_orders
  FROM catalog.order_lines l JOIN catalog.reservations r USING (tenant_id, account, order_id, line_id)
  WHERE (l.tenant_id, l.sku, l.account, l.offer_id) = (NEW.tenant_id, last_sku, NEW.account, NEW.offer_id) AND r.quantity > 0;
  IF open_orders IS NOT NULL THEN
    RAISE check_violation USING MESSAGE = format(
      'Offer %s has open orders for %s (%s). If %s is the same goods, rename %2$s instead. '
      'Otherwise pause or unlink the offer, and link it once they have shipped or are cancelled.',
      NEW.offer_id, last_sku, array_to_string(open_orders[:5], ', '), NEW.sku);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER check_relink AFTER INSERT OR UPDATE OF sku, offer_id ON catalog.listings
  FOR EACH ROW EXECUTE FUNCTION catalog.check_relink();

-- Likewise, units that are reserved under a bundle's own SKU would not count against its parts.
CREATE FUNCTION catalog.check_new_bundle() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtextextended('shelfsync.orders/' || NEW.tenant_id, 0));
  IF EXISTS (SELECT FROM catalog.reservations r WHERE (r.tenant_id, r.sku) = (NEW.tenant_id, NEW.bundle_sku) AND r.quantity > 0) THEN
    RAISE check_violation USING MESSAGE = format(
      '%s has open orders of its own. Make it a bundle once they have shipped or are cancelled.', NEW.bundle_sku);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER check_new_bundle AFTER INSERT ON catalog.bundle_parts FOR EACH ROW EXECUTE FUNCTION catalog.check_new_bundle();

-- Up Migration

-- G5 where Shelfsync keeps the count: a shelf is its latest count plus the movements after it, by when they happened.

-- Each happened between its two times.
CREATE TABLE catalog.stock_movements (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  tenant_id text NOT NULL,
  sku text NOT NULL,
  warehouse text NOT NULL,
  kind text NOT NULL CONSTRAINT kind_is_shipment_return_or_adjustment CHECK (kind IN ('shipment', 'return', 'adjustment')),
  -- The order's or the return's id.
  ref text,
  -- Negative for what left.
  quantity integer NOT NULL,
  earliest_at timestamptz NOT NULL,
  latest_at timestamptz NOT NULL,
  -- Some count fell between the two. It keeps doubtful_counts from reading every movement.
  met_count boolean NOT NULL DEFAULT false,
  CONSTRAINT product_exists FOREIGN KEY (tenant_id, sku) REFERENCES catalog.products ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE INDEX ON catalog.stock_movements (tenant_id, sku, warehouse, latest_at);
CREATE INDEX ON catalog.stock_movements (tenant_id) WHERE met_count;

INSERT INTO catalog.stock_movements (at, tenant_id, sku, warehouse, kind, ref, quantity, earliest_at, latest_at)
SELECT o.shipped_at, r.tenant_id, r.sku, r.warehouse, 'shipment', r.order_id, -r.shipped_quantity, o.shipped_at, o.shipped_at
FROM catalog.reservations r
JOIN catalog.orders o USING (tenant_id, account, order_id)
JOIN catalog.products p USING (tenant_id, sku)
JOIN catalog.warehouses w ON (w.tenant_id, w.id, w.count_kept_by) = (r.tenant_id, r.warehouse, 'shelfsync')
LEFT JOIN catalog.stock_levels s ON (s.tenant_id, s.sku, s.warehouse) = (r.tenant_id, r.sku, r.warehouse)
WHERE r.shipped_quantity > 0 AND o.shipped_at >= coalesce(s.counted_at, '-infinity')
ORDER BY o.shipped_at;

-- Where a SKU with no stock_levels row has none. Anywhere else its stock is unknown.
CREATE TABLE catalog.assumed_zeros (
  tenant_id text NOT NULL,
  sku text NOT NULL,
  warehouse text NOT NULL,
  basis text NOT NULL DEFAULT 'accepted' CONSTRAINT basis_is_accepted_or_deleted CHECK (basis IN ('accepted', 'deleted')),
  set_by text NOT NULL DEFAULT catalog.actor(),
  set_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, sku, warehouse),
  CONSTRAINT product_exists FOREIGN KEY (tenant_id, sku) REFERENCES catalog.products ON UPDATE CASCADE ON DELETE CASCADE,
  CONSTRAINT warehouse_exists FOREIGN KEY (tenant_id, warehouse) REFERENCES catalog.warehouses ON DELETE CASCADE
);

-- The stock of a warehouse that feeds no marketplace on purpose needs no attention.
ALTER TABLE catalog.warehouses ADD kept_off_sale boolean NOT NULL DEFAULT false;

-- The marketplace's word, or else ours: all of its shipped units had left by then.
ALTER TABLE catalog.orders ADD shipped_by timestamptz;

ALTER TABLE catalog.returns
  -- Set where returns had long gone unread, so that the goods may have been back before received_at.
  ADD unread_since timestamptz,
  -- Why restocking left on_hand as it was.
  ADD not_added text CONSTRAINT not_added_is_already_counted_or_no_figure CHECK (not_added IN ('already-counted', 'no-figure'));

-- Where the order is not known, the lower figure: what left is taken off, and what came is taken to be in the count.
CREATE FUNCTION catalog.follows_count(quantity integer, earliest_at timestamptz, latest_at timestamptz, counted_at timestamptz)
RETURNS boolean LANGUAGE sql IMMUTABLE RETURN CASE WHEN quantity < 0 THEN latest_at ELSE earliest_at END >= counted_at;

-- What a count comes to now, and how many more there may be. A shelf that ran out on the way was at zero, not under it.
CREATE FUNCTION catalog.shelf_after(tenant text, of_sku text, in_warehouse text, counted integer, counted_at timestamptz)
RETURNS TABLE (on_hand integer, doubtful integer) LANGUAGE sql STABLE AS $$
  SELECT least(2147483647, coalesce(sum(moved), 0) + greatest(counted, -min(running)))::integer,
    coalesce(sum(abs(quantity)) FILTER (WHERE earliest_at < counted_at), 0)::integer
  FROM (
    SELECT m.quantity, m.earliest_at, moved, sum(moved) OVER (ORDER BY m.id) AS running
    FROM catalog.stock_movements m,
      LATERAL (SELECT m.quantity * catalog.follows_count(m.quantity, m.earliest_at, m.latest_at, counted_at)::integer AS moved) part
    WHERE (m.tenant_id, m.sku, m.warehouse) = (tenant, of_sku, in_warehouse) AND m.latest_at >= counted_at) since
$$;

CREATE VIEW catalog.doubtful_counts AS
SELECT s.tenant_id, s.sku, s.warehouse, s.on_hand, s.counted_at, sum(abs(m.quantity)) AS doubtful,
  min(m.kind || ' ' || m.ref) AS example, min(m.at) AS moved_at
FROM catalog.stock_movements m JOIN catalog.stock_levels s USING (tenant_id, sku, warehouse)
WHERE m.met_count AND m.earliest_at < s.counted_at AND s.counted_at <= m.latest_at
GROUP BY s.tenant_id, s.sku, s.warehouse;

-- A row's trigger sees only values, and cannot tell a time that was given again from one that was left out, or
-- `on_hand + 5` from a count. So each UPDATE first notes what it is. Triggers fire in the order of their names.
CREATE FUNCTION catalog.note_stock_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('shelfsync.stock_write', CASE
    WHEN TG_ARGV[0] = 'undated' AND current_query() ~* '\mon_hand"?\s*(\+|-[^-])|\+\s*("?\w+"?\.)*"?on_hand\M' THEN 'adjustment'
    ELSE TG_ARGV[0] END, true);
  RETURN NULL;
END $$;

CREATE FUNCTION catalog.is_moving_stock() RETURNS boolean
  LANGUAGE sql STABLE RETURN current_setting('shelfsync.stock_write', true) IS NOT DISTINCT FROM 'movement';

CREATE TRIGGER note_1_figure BEFORE UPDATE OF on_hand ON catalog.stock_levels
  FOR EACH STATEMENT WHEN (NOT catalog.is_moving_stock()) EXECUTE FUNCTION catalog.note_stock_write('undated');
CREATE TRIGGER note_2_time BEFORE UPDATE OF counted_at ON catalog.stock_levels
  FOR EACH STATEMENT WHEN (NOT catalog.is_moving_stock()) EXECUTE FUNCTION catalog.note_stock_write('dated');

CREATE FUNCTION catalog.take_count() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  figure constant text := format('The figure for %L in warehouse %L', NEW.sku, NEW.warehouse);
  from_erp constant boolean := EXISTS (
    SELECT FROM catalog.warehouses w
    WHERE (w.tenant_id, w.id) = (NEW.tenant_id, NEW.warehouse) AND w.count_kept_by <> 'shelfsync');
  written_as constant text := CASE WHEN NEW.counted_at IS NULL THEN 'undated'
    WHEN NEW.counted_at = OLD.counted_at THEN current_setting('shelfsync.stock_write', true) ELSE 'dated' END;
  present constant timestamptz := greatest(clock_timestamp(), OLD.counted_at);
  shelf record;
BEGIN
  IF from_erp AND (NEW.counted_at IS NULL OR (NEW.counted_at = OLD.counted_at AND NEW.on_hand <> OLD.on_hand)) THEN
    RAISE check_violation USING MESSAGE = figure || ' needs a new counted_at, because an ERP keeps that count';
  END IF;
  -- now() is when the transaction began, which is before any undated figure that it has written since.
  IF NEW.counted_at = now() AND NOT from_erp THEN
    NEW.counted_at := greatest(NEW.counted_at, OLD.counted_at);
  END IF;
  IF NEW.counted_at < OLD.counted_at THEN
    RAISE check_violation USING MESSAGE = format(
      '%s was counted at %s, before the stored one (%s)', figure, NEW.counted_at, OLD.counted_at);
  END IF;
  -- A wrong time zone would otherwise end reservations early and lock out every true figure for hours.
  IF NEW.counted_at > clock_timestamp() + interval '1 minute' THEN
    RAISE check_violation USING MESSAGE = format('%s was counted in the future (%s)', figure, NEW.counted_at);
  END IF;
  -- The table's constraints refuse a figure that is null or negative.
  IF from_erp OR (NEW.on_hand >= 0) IS NOT TRUE THEN
    NEW.counted_at := coalesce(NEW.counted_at, present);
  ELSIF written_as = 'undated' THEN
    NEW.counted_at := present;
  ELSIF written_as = 'adjustment' THEN
    INSERT INTO catalog.stock_movements (tenant_id, sku, warehouse, kind, quantity, earliest_at, latest_at)
    SELECT OLD.tenant_id, OLD.sku, OLD.warehouse, 'adjustment', NEW.on_hand - OLD.on_hand, present, present
    WHERE NEW.on_hand <> OLD.on_hand;
  -- The stored values are a row written back, whose movements are in it already, unless the writer says that it counted.
  ELSIF (NEW.on_hand, NEW.counted_at) IS DISTINCT FROM (OLD.on_hand, OLD.counted_at) OR current_setting('shelfsync.recount', true) = 'on' THEN
    -- A clock that runs ahead must not hide the next minute's shipments.
    NEW.counted_at := least(NEW.counted_at, present);
    IF TG_OP = 'INSERT' THEN
      -- There is no row yet on which to wait for a movement that is under way.
      PERFORM FROM catalog.products p WHERE (p.tenant_id, p.sku) = (NEW.tenant_id, NEW.sku) FOR KEY SHARE;
      -- An upsert comes here again as an UPDATE, and must still have the figure as it was given.
      IF EXISTS (SELECT FROM catalog.stock_levels s WHERE (s.tenant_id, s.sku, s.warehouse) = (NEW.tenant_id, NEW.sku, NEW.warehouse)) THEN
        RETURN NEW;
      END IF;
    END IF;
    SELECT * INTO shelf FROM catalog.shelf_after(NEW.tenant_id, NEW.sku, NEW.warehouse, NEW.on_hand, NEW.counted_at);
    NEW.on_hand := shelf.on_hand;
    IF shelf.doubtful > 0 THEN
      UPDATE catalog.stock_movements m SET met_count = true
      WHERE (m.tenant_id, m.sku, m.warehouse) = (NEW.tenant_id, NEW.sku, NEW.warehouse)
        AND m.earliest_at < NEW.counted_at AND m.latest_at >= NEW.counted_at;
      RAISE WARNING '% may have been counted before or after % unit(s) moved, so the lower result stands: %',
        figure, shelf.doubtful, shelf.on_hand;
    END IF;
  ELSIF NEW.on_hand <> (catalog.shelf_after(NEW.tenant_id, NEW.sku, NEW.warehouse, NEW.on_hand, NEW.counted_at)).on_hand THEN
    RAISE WARNING '% and its time are the stored ones, so nothing changed', figure
      USING HINT = 'If it is a corrected count, SET LOCAL shelfsync.recount = on first.';
  END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER take_count BEFORE INSERT OR UPDATE OF on_hand, counted_at ON catalog.stock_levels
  FOR EACH ROW WHEN (NOT catalog.is_moving_stock()) EXECUTE FUNCTION catalog.take_count();

CREATE OR REPLACE FUNCTION catalog.check_figure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.sku IS DISTINCT FROM OLD.sku
     AND EXISTS (SELECT FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (NEW.tenant_id, NEW.sku)) THEN
    RAISE check_violation USING MESSAGE = format('%L is a bundle: its stock comes from its parts', NEW.sku);
  END IF;
  RETURN NEW;
END $$;
CREATE OR REPLACE TRIGGER check_figure BEFORE INSERT OR UPDATE OF sku ON catalog.stock_levels
  FOR EACH ROW EXECUTE FUNCTION catalog.check_figure();

-- Records a movement, and applies it if it follows the shelf's count. Otherwise it says why not.
CREATE FUNCTION catalog.move_stock(
  tenant text, of_sku text, in_warehouse text, of_kind text, of_ref text, units integer, earliest timestamptz, latest timestamptz)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  shelf CURSOR FOR SELECT s.counted_at FROM catalog.stock_levels s
    WHERE (s.tenant_id, s.sku, s.warehouse) = (tenant, of_sku, in_warehouse) FOR NO KEY UPDATE;
  counted timestamptz;
  follows boolean;
BEGIN
  OPEN shelf; FETCH shelf INTO counted; CLOSE shelf;
  IF counted IS NULL THEN
    -- Takes turns with a first count.
    PERFORM FROM catalog.products p WHERE (p.tenant_id, p.sku) = (tenant, of_sku) FOR UPDATE;
    IF NOT FOUND THEN RETURN 'no-figure'; END IF;
    INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand, counted_at)
    SELECT z.tenant_id, z.sku, z.warehouse, 0, z.set_at FROM catalog.assumed_zeros z
    WHERE (z.tenant_id, z.sku, z.warehouse) = (tenant, of_sku, in_warehouse) AND units > 0 ON CONFLICT DO NOTHING;
    OPEN shelf; FETCH shelf INTO counted; CLOSE shelf;
  END IF;
  follows := catalog.follows_count(units, earliest, latest, counted);
  INSERT INTO catalog.stock_movements (tenant_id, sku, warehouse, kind, ref, quantity, earliest_at, latest_at, met_count)
  VALUES (tenant, of_sku, in_warehouse, of_kind, of_ref, units, earliest, latest, (earliest < counted AND counted <= latest) IS TRUE);
  IF follows THEN
    PERFORM set_config('shelfsync.stock_write', 'movement', true);
    UPDATE catalog.stock_levels s SET on_hand = greatest(0, s.on_hand + units)
    WHERE (s.tenant_id, s.sku, s.warehouse) = (tenant, of_sku, in_warehouse);
    PERFORM set_config('shelfsync.stock_write', '', true);
  END IF;
  RETURN CASE WHEN follows IS NULL THEN 'no-figure' WHEN NOT follows THEN 'already-counted' END;
END $$;

-- What a shelf lacks has left from the location's other shelves: the goods were moved after they were reserved.
-- If those lack it too, the count was wrong, not negative.
CREATE FUNCTION catalog.ship_stock(
  tenant text, by_account text, of_order text, of_sku text, in_warehouse text, units integer, earliest timestamptz, latest timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  lacking integer;
  other record;
BEGIN
  SELECT CASE WHEN s.counted_at > latest THEN 0 ELSE units - s.on_hand END INTO lacking FROM catalog.stock_levels s
  WHERE (s.tenant_id, s.sku, s.warehouse) = (tenant, of_sku, in_warehouse) FOR NO KEY UPDATE;
  lacking := coalesce(lacking, units);
  IF lacking > 0 THEN
    FOR other IN
      SELECT s.warehouse, s.on_hand FROM catalog.warehouse_mappings own
      JOIN catalog.warehouse_mappings m USING (tenant_id, account, location)
      JOIN catalog.warehouses w ON (w.tenant_id, w.id, w.count_kept_by) = (tenant, m.warehouse, 'shelfsync')
      JOIN catalog.stock_levels s ON (s.tenant_id, s.sku, s.warehouse) = (tenant, of_sku, m.warehouse)
      WHERE (own.tenant_id, own.account, own.warehouse) = (tenant, by_account, in_warehouse) AND m.warehouse <> in_warehouse
        AND s.on_hand > 0 AND s.counted_at <= latest
      ORDER BY m.priority, m.warehouse FOR NO KEY UPDATE OF s
    LOOP
      PERFORM catalog.move_stock(tenant, of_sku, other.warehouse, 'shipment', of_order, -least(lacking, other.on_hand), earliest, latest);
      units := units - least(lacking, other.on_hand);
      lacking := lacking - other.on_hand;
      EXIT WHEN lacking <= 0;
    END LOOP;
  END IF;
  IF units > 0 THEN
    PERFORM catalog.move_stock(tenant, of_sku, in_warehouse, 'shipment', of_order, -units, earliest, latest);
  END IF;
END $$;

-- Puts back no more than the line took, so that a return reported twice cannot make stock.
-- The goods reached the shelf at some time between the return's being reported and now.
CREATE OR REPLACE FUNCTION catalog.restock_return() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  taken record;
  units integer;
  units_by_sku jsonb := '{}';
  obstacle text;
BEGIN
  FOR taken IN
    SELECT r.* FROM catalog.reservations r
    JOIN catalog.warehouses w ON (w.tenant_id, w.id) = (r.tenant_id, r.warehouse) AND w.count_kept_by = 'shelfsync'
    WHERE (r.tenant_id, r.account, r.order_id, r.line_id) = (NEW.tenant_id, NEW.account, NEW.order_id, NEW.line_id)
    ORDER BY r.position FOR UPDATE OF r
  LOOP
    units := least(
      taken.shipped_quantity - taken.restocked_quantity,
      NEW.quantity * taken.units_per_item - coalesce((units_by_sku ->> taken.sku)::integer, 0));
    CONTINUE WHEN units <= 0;
    units_by_sku := units_by_sku || jsonb_build_object(taken.sku, units + coalesce((units_by_sku ->> taken.sku)::integer, 0));
    UPDATE catalog.reservations r SET restocked_quantity = r.restocked_quantity + units
    WHERE (r.tenant_id, r.account, r.order_id, r.line_id, r.sku, r.warehouse)
        = (taken.tenant_id, taken.account, taken.order_id, taken.line_id, taken.sku, taken.warehouse);
    obstacle := coalesce(catalog.move_stock(taken.tenant_id, taken.sku, taken.warehouse, 'return', NEW.return_id, units,
      least(NEW.unread_since, NEW.received_at, clock_timestamp()), clock_timestamp()), obstacle);
  END LOOP;
  IF units_by_sku = '{}' THEN
    RAISE WARNING 'Return % restocked nothing: Shelfsync has taken no such units out of a count that it keeps', NEW.return_id;
    RETURN NULL;
  END IF;
  UPDATE catalog.returns r SET restocked = true, not_added = obstacle
  WHERE (r.tenant_id, r.account, r.return_id) = (NEW.tenant_id, NEW.account, NEW.return_id);
  IF obstacle IS NOT NULL THEN
    RAISE WARNING 'Return % was not added to on_hand (%). Count the shelf', NEW.return_id, obstacle;
  END IF;
  RETURN NULL;
END $$;

-- Like levels_of, with the assumed zeros. `missing` is null for a figure, and otherwise says what stands in its place.
CREATE FUNCTION catalog.shelves_of(tenant text, of_sku text)
RETURNS TABLE (warehouse text, on_hand integer, reserved bigint, counted_at timestamptz, missing text) LANGUAGE sql STABLE AS $$
  SELECT warehouse, coalesce(l.on_hand, 0), coalesce(l.reserved, 0), l.counted_at,
    CASE WHEN l.counted_at IS NULL THEN coalesce(z.basis, 'unknown') END
  FROM catalog.levels_of(tenant, of_sku) l
  FULL JOIN (SELECT warehouse, basis FROM catalog.assumed_zeros WHERE tenant_id = tenant AND sku = of_sku) z USING (warehouse)
$$;

-- For each listing and location, the SKUs (its own, or its parts) whose stock is unknown in all the warehouses that feed it.
CREATE VIEW catalog.missing_figures AS
SELECT l.tenant_id, l.account, l.offer_id, m.location, l.sku AS listed_sku, coalesce(b.part_sku, l.sku) AS sku, m.warehouse
FROM catalog.listings l
JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account) AND a.detached IS NULL
JOIN catalog.warehouse_mappings m ON (m.tenant_id, m.account) = (l.tenant_id, l.account)
LEFT JOIN catalog.bundle_parts b ON (b.tenant_id, b.bundle_sku) = (l.tenant_id, l.sku)
WHERE NOT l.shares_stock AND NOT EXISTS (
  SELECT FROM catalog.warehouse_mappings feeding
  WHERE (feeding.tenant_id, feeding.account, feeding.location) = (m.tenant_id, m.account, m.location) AND (
    EXISTS (SELECT FROM catalog.stock_levels s
            WHERE (s.tenant_id, s.sku, s.warehouse) = (l.tenant_id, coalesce(b.part_sku, l.sku), feeding.warehouse))
    OR EXISTS (SELECT FROM catalog.assumed_zeros z
               WHERE (z.tenant_id, z.sku, z.warehouse) = (l.tenant_id, coalesce(b.part_sku, l.sku), feeding.warehouse))));

-- Live offers with no figure have been set to zero, and a figure that was deleted has sold out. Both stay so.
INSERT INTO catalog.assumed_zeros (tenant_id, sku, warehouse, basis)
SELECT f.tenant_id, f.sku, f.warehouse, 'deleted' FROM catalog.missing_figures f
JOIN catalog.listings l USING (tenant_id, account, offer_id) JOIN catalog.accounts a ON (a.tenant_id, a.id) = (f.tenant_id, f.account)
WHERE coalesce(l.stock_mode, a.stock_mode) = 'live' OR EXISTS (
  SELECT FROM catalog.history h
  WHERE (h.tenant_id, h.sku, h.table_name) = (f.tenant_id, f.sku, 'stock_levels') AND h.old_row ->> 'warehouse' = f.warehouse)
ON CONFLICT DO NOTHING;

-- Taking away what an offer's figure came from sells it out: its row, or as a bundle its parts.
CREATE FUNCTION catalog.assume_sold_out() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  gone constant jsonb := to_jsonb(OLD);
BEGIN
  INSERT INTO catalog.assumed_zeros (tenant_id, sku, warehouse, basis)
  SELECT p.tenant_id, p.sku, w.id, 'deleted' FROM catalog.products p JOIN catalog.warehouses w USING (tenant_id)
  WHERE (p.tenant_id, p.sku) = (OLD.tenant_id, coalesce(gone ->> 'sku', gone ->> 'bundle_sku')) AND w.id = coalesce(gone ->> 'warehouse', w.id)
  ON CONFLICT (tenant_id, sku, warehouse) DO UPDATE SET basis = excluded.basis, set_by = excluded.set_by, set_at = excluded.set_at;
  RETURN NULL;
END $$;
CREATE TRIGGER sell_out AFTER DELETE ON catalog.stock_levels FOR EACH ROW EXECUTE FUNCTION catalog.assume_sold_out();
CREATE TRIGGER sell_out_moved AFTER UPDATE OF sku, warehouse ON catalog.stock_levels FOR EACH ROW
  WHEN ((OLD.sku, OLD.warehouse) <> (NEW.sku, NEW.warehouse)) EXECUTE FUNCTION catalog.assume_sold_out();
CREATE TRIGGER sell_out AFTER DELETE ON catalog.bundle_parts FOR EACH ROW EXECUTE FUNCTION catalog.assume_sold_out();

CREATE FUNCTION catalog.wake_for_assumed_zero() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  INSERT INTO catalog.wakeups (tenant_id, sku, reason)
  SELECT p.tenant_id, p.sku, TG_TABLE_NAME FROM catalog.products p
  WHERE (p.tenant_id, p.sku) = (coalesce(NEW.tenant_id, OLD.tenant_id), coalesce(NEW.sku, OLD.sku));
  RETURN NULL;
END $$;
-- A deleted figure is in the change stream already.
CREATE TRIGGER wake AFTER INSERT ON catalog.assumed_zeros FOR EACH ROW
  WHEN (NEW.basis = 'accepted') EXECUTE FUNCTION catalog.wake_for_assumed_zero();
CREATE TRIGGER wake_after_delete AFTER DELETE ON catalog.assumed_zeros FOR EACH ROW EXECUTE FUNCTION catalog.wake_for_assumed_zero();

-- Whether a warehouse's figures reach no marketplace, though the seller's other stock does or should.
CREATE FUNCTION catalog.is_unmapped(tenant text, of_warehouse text) RETURNS boolean LANGUAGE sql STABLE RETURN (
  SELECT coalesce(bool_or(m.warehouse IS NOT NULL OR a.stock_mode = 'live') AND bool_and(m.warehouse IS DISTINCT FROM of_warehouse), false)
    AND NOT EXISTS (SELECT FROM catalog.warehouses w WHERE (w.tenant_id, w.id) = (tenant, of_warehouse) AND w.kept_off_sale)
  FROM catalog.accounts a LEFT JOIN catalog.warehouse_mappings m ON (m.tenant_id, m.account) = (a.tenant_id, a.id)
  WHERE a.tenant_id = tenant AND a.detached IS NULL);

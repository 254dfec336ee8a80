-- Up Migration

-- Where orders come from: each account, and each channel of the seller's own. One key, so that no two share a name.
CREATE TABLE catalog.channels (
  tenant_id text NOT NULL CONSTRAINT tenant_exists REFERENCES catalog.tenants,
  id text NOT NULL CONSTRAINT channel_is_lowercase_letters_digits_and_dashes CHECK (catalog.is_slug(id)),
  is_account boolean NOT NULL DEFAULT false,
  PRIMARY KEY (tenant_id, id)
);

CREATE FUNCTION catalog.add_account_channel() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  INSERT INTO catalog.channels VALUES (NEW.tenant_id, NEW.id, true) ON CONFLICT DO NOTHING;
  IF NOT (SELECT c.is_account FROM catalog.channels c WHERE (c.tenant_id, c.id) = (NEW.tenant_id, NEW.id)) THEN
    RAISE check_violation USING MESSAGE = format('%s is a channel for sales from elsewhere. Give the account another id.', NEW.id);
  END IF;
  RETURN NEW;
END $$;
-- Before, so that the same statement can refer to it. A bad id is left to the account's own constraint.
CREATE TRIGGER add_channel BEFORE INSERT ON catalog.accounts FOR EACH ROW
  WHEN (catalog.is_slug(NEW.id)) EXECUTE FUNCTION catalog.add_account_channel();
INSERT INTO catalog.channels SELECT tenant_id, id, true FROM catalog.accounts;

-- The stored rows met stricter constraints than those that are NOT VALID here, so no table is scanned under the lock.
ALTER TABLE catalog.returns DROP CONSTRAINT account_exists,
  ADD CONSTRAINT account_exists FOREIGN KEY (tenant_id, account) REFERENCES catalog.channels NOT VALID;

ALTER TABLE catalog.orders DROP CONSTRAINT account_exists,
  ADD CONSTRAINT account_exists FOREIGN KEY (tenant_id, account) REFERENCES catalog.channels NOT VALID,
  -- For the person who packs. Each is null until the marketplace has said.
  ADD stage text,
  ADD ship_by timestamptz,
  ADD ship_by_is_estimate boolean,
  ADD delivered_by text,
  ADD cancellation_requested boolean,
  ADD needs_marking_codes boolean,
  ADD hides_address boolean,
  ADD barcodes text[];

CREATE INDEX orders_to_ship ON catalog.orders (tenant_id) WHERE status = 'active' AND (has_open_units OR cancellation_requested);

CREATE FUNCTION catalog.ship_by(o catalog.orders) RETURNS timestamptz
  LANGUAGE sql STABLE RETURN coalesce(o.ship_by, o.placed_at + interval '24 hours');

ALTER TABLE catalog.reservations
  -- Part of `quantity`: cancelled for lack of stock, and kept off sale until the shelf is counted after missing_since.
  ADD missing_quantity integer NOT NULL DEFAULT 0,
  ADD missing_since timestamptz,
  DROP CONSTRAINT quantities_add_up,
  ADD CONSTRAINT quantities_add_up CHECK (
    least(missing_quantity, open_quantity, restocked_quantity) >= 0 AND restocked_quantity <= shipped_quantity
    AND quantity - missing_quantity BETWEEN 0 AND open_quantity + shipped_quantity) NOT VALID;

CREATE OR REPLACE VIEW catalog.overdue_reservations AS
SELECT r.tenant_id, r.account, r.order_id, r.line_id, r.sku, r.warehouse, r.quantity - r.missing_quantity AS quantity,
  coalesce(o.shipped_at, o.received_at) AS waiting_since
FROM catalog.reservations r
JOIN catalog.orders o USING (tenant_id, account, order_id)
JOIN catalog.warehouses w ON (w.tenant_id, w.id) = (r.tenant_id, r.warehouse)
WHERE r.quantity > 0 AND r.quantity > r.missing_quantity
  AND coalesce(o.shipped_at, o.received_at) + w.reservation_overdue_after < now();

-- G5 where an ERP keeps the count: a reservation ends with the first figure counted after the ERP booked
-- the shipment (gross figures) or the order (net figures).
CREATE OR REPLACE FUNCTION catalog.end_booked_reservations(tenant text, of_sku text, in_warehouse text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE catalog.reservations r
  SET quantity = r.missing_quantity + CASE w.count_kept_by WHEN 'erp-net' THEN 0 ELSE r.open_quantity END
  FROM catalog.warehouses w, catalog.stock_levels s, catalog.orders o
  WHERE (r.tenant_id, r.sku, r.warehouse) = (tenant, of_sku, in_warehouse) AND r.quantity > 0 AND r.quantity > r.missing_quantity
    AND (w.tenant_id, w.id) = (tenant, in_warehouse)
    AND (s.tenant_id, s.sku, s.warehouse) = (tenant, of_sku, in_warehouse)
    AND (o.tenant_id, o.account, o.order_id) = (r.tenant_id, r.account, r.order_id)
    AND CASE w.count_kept_by
      WHEN 'erp-net' THEN s.counted_at > coalesce(o.booked_at, o.received_at + w.assume_booked_after)
      WHEN 'erp-gross' THEN r.quantity - r.missing_quantity > r.open_quantity
        AND s.counted_at > coalesce(o.shipment_booked_at, o.shipped_at + w.assume_booked_after)
    END;
END $$;

CREATE OR REPLACE FUNCTION catalog.after_figure() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  IF NEW.counted_at IS DISTINCT FROM OLD.counted_at AND EXISTS (
    SELECT FROM catalog.reservations r WHERE (r.tenant_id, r.sku, r.warehouse) = (NEW.tenant_id, NEW.sku, NEW.warehouse) AND r.quantity > 0)
  THEN
    UPDATE catalog.reservations r SET quantity = r.quantity - r.missing_quantity, missing_quantity = 0, missing_since = NULL
    WHERE (r.tenant_id, r.sku, r.warehouse) = (NEW.tenant_id, NEW.sku, NEW.warehouse) AND r.quantity > 0 AND r.missing_since < NEW.counted_at;
    PERFORM catalog.end_booked_reservations(NEW.tenant_id, NEW.sku, NEW.warehouse);
  END IF;
  RETURN NULL;
END $$;
-- An undated figure is a count too, though its statement names only on_hand.
CREATE OR REPLACE TRIGGER after_figure AFTER INSERT OR UPDATE OF on_hand, counted_at ON catalog.stock_levels
  FOR EACH ROW EXECUTE FUNCTION catalog.after_figure();

-- What a shelf lacks has left from the location's other shelves: the goods were moved after they were reserved.
-- If those lack it too, the count was wrong, not negative. A sale from elsewhere that names no warehouse draws on all that are on sale.
CREATE OR REPLACE FUNCTION catalog.ship_stock(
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
      SELECT s.warehouse, s.on_hand FROM (
        SELECT m.warehouse, m.priority FROM catalog.warehouse_mappings own JOIN catalog.warehouse_mappings m USING (tenant_id, account, location)
        WHERE (own.tenant_id, own.account, own.warehouse) = (tenant, by_account, in_warehouse)
        UNION ALL
        SELECT a.id, 0 FROM catalog.orders o JOIN catalog.warehouses a ON a.tenant_id = tenant AND NOT a.kept_off_sale
        WHERE (o.tenant_id, o.account, o.order_id, o.location) = (tenant, by_account, of_order, '')) m
      JOIN catalog.warehouses w ON (w.tenant_id, w.id, w.count_kept_by) = (tenant, m.warehouse, 'shelfsync')
      JOIN catalog.stock_levels s ON (s.tenant_id, s.sku, s.warehouse) = (tenant, of_sku, m.warehouse)
      WHERE m.warehouse <> in_warehouse AND s.on_hand > 0 AND s.counted_at <= latest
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

-- What to take from the shelves for the units that are open. A bundle gives its parts, and a parked line only its offer.
CREATE VIEW catalog.picks AS
SELECT l.tenant_id, l.account, l.order_id, coalesce(r.sku, l.sku) AS sku, CASE WHEN l.sku IS NULL THEN l.offer_id END AS offer_id,
  r.warehouse, p.title, p.barcode, coalesce(r.open_quantity, l.open_quantity) AS quantity
FROM catalog.order_lines l
LEFT JOIN catalog.reservations r ON (r.tenant_id, r.account, r.order_id, r.line_id) = (l.tenant_id, l.account, l.order_id, l.line_id)
  AND r.open_quantity > 0
LEFT JOIN catalog.products p ON (p.tenant_id, p.sku) = (l.tenant_id, coalesce(r.sku, l.sku))
WHERE l.open_quantity > 0;

-- G13: what sellers have asked to be done with their orders.
CREATE TABLE catalog.order_requests (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL,
  account text NOT NULL,
  -- Empty for a hand-over.
  order_id text NOT NULL,
  action text NOT NULL,
  terms jsonb NOT NULL,
  -- A repeat has the same one.
  reference text NOT NULL,
  state text NOT NULL CONSTRAINT state_is_pending_done_or_refused CHECK (state IN ('pending', 'done', 'refused')),
  code text,
  message text,
  hand_over_ids text[] NOT NULL DEFAULT '{}',
  requested_by text NOT NULL DEFAULT catalog.actor(),
  requested_at timestamptz NOT NULL DEFAULT now(),
  ended_at timestamptz,
  -- A person has seen the refusal, or has asked again.
  dismissed_at timestamptz,
  due_at timestamptz NOT NULL DEFAULT now(),
  -- What has been written to the marketplace. It changes only together with `revision`, from the one that was read.
  progress jsonb NOT NULL DEFAULT '{}',
  revision integer NOT NULL DEFAULT 0,
  CONSTRAINT account_exists FOREIGN KEY (tenant_id, account) REFERENCES catalog.channels
) WITH (fillfactor = 80);
CREATE INDEX ON catalog.order_requests (tenant_id, account, order_id, id);
CREATE INDEX ON catalog.order_requests (tenant_id, id);
CREATE UNIQUE INDEX ON catalog.order_requests (tenant_id, account, order_id, reference) WHERE state = 'pending';
CREATE INDEX ON catalog.order_requests (tenant_id) WHERE state = 'refused' AND dismissed_at IS NULL;

-- Up Migration

-- Its arguments are pairs of a column and the most characters that it may have.
CREATE FUNCTION catalog.refuse_long_values() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  given text;
  stored text;
BEGIN
  -- An export may hold values that were stored before their bounds.
  IF current_setting('shelfsync.restoring', true) = 'on' THEN RETURN NULL; END IF;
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

-- Not a CHECK, which would refuse any update to a row that was stored before its bound.
-- AFTER, because an upsert that leaves such a value as it is also fires BEFORE INSERT.
CREATE PROCEDURE catalog.bound_columns(of_table regclass, most_characters jsonb) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE (
    SELECT format(
      'CREATE OR REPLACE TRIGGER bound_columns AFTER INSERT OR UPDATE OF %s ON %s FOR EACH ROW WHEN (%s)
       EXECUTE FUNCTION catalog.refuse_long_values(%s)',
      string_agg(quote_ident(key), ', '), of_table,
      string_agg(format('length(NEW.%I::text) > %s', key, value::integer), ' OR '), string_agg(format('%L, %L', key, value), ', '))
    FROM jsonb_each_text(most_characters));
END $$;

-- Every column that reaches Kafka, and that no CHECK or foreign key bounds (G8). 32,767 is a spreadsheet's cell.
CALL catalog.bound_columns('catalog.products',
  '{"title": 32767, "brand": 32767, "description": 100000, "photos": 100000, "attributes": 100000}');
CALL catalog.bound_columns('catalog.content_overrides',
  '{"offer_id": 1000, "title": 32767, "description": 100000, "language": 1000, "category": 1000,
    "photos": 100000, "attributes": 100000, "terms": 32767}');
CALL catalog.bound_columns('catalog.tenants', '{"name": 1000}');
CALL catalog.bound_columns('catalog.accounts', '{"seller_id": 1000, "content_language": 1000, "content_terms": 32767}');
CALL catalog.bound_columns('catalog.controls', '{"reason": 32767, "set_by": 1000}');
CALL catalog.bound_columns('catalog.exchange_rates', '{"rate": 1000}');
CALL catalog.bound_columns('catalog.orders', '{"order_id": 1000, "parent_order_id": 1000, "location": 1000, "vendor_status": 1000}');
CALL catalog.bound_columns('catalog.order_lines', '{"line_id": 1000, "offer_id": 1000, "sku": 1000, "currency": 1000}');
CALL catalog.bound_columns('catalog.reservations', '{"sku": 1000}');
CALL catalog.bound_columns('catalog.returns', '{"return_id": 1000, "order_id": 1000, "line_id": 1000}');
CALL catalog.bound_columns('catalog.wakeups', '{"sku": 1000, "reason": 1000}');
CALL catalog.bound_columns('catalog.history', '{"actor": 1000, "change_id": 1000}');
-- An event's body is as large as its order, which must be stored whatever its size.
CALL catalog.bound_columns('catalog.order_events', '{"order_id": 1000, "type": 1000}');

-- SKUs whose state the bridge could not publish. Each has a wakeup for its next try, and goes with the first that succeeds.
CREATE TABLE catalog.failing_skus (
  tenant_id text NOT NULL CONSTRAINT tenant_exists REFERENCES catalog.tenants ON DELETE CASCADE,
  sku text NOT NULL,
  error text NOT NULL,
  failures integer NOT NULL DEFAULT 1,
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, sku)
);

-- Up Migration

-- A hint is a notification that names a transaction's SKUs, so that the bridge can look at them ahead of the change
-- stream. An order sends one, and so does a figure that falls to the last few units. The stream still carries both.
--
-- It names all of the transaction's figures, or is not sent, and there may be only four. Shown a part of a mass change
-- alone, such as a script's last chunk, the breaker would give up waiting for the rest and let that part through.

CREATE FUNCTION catalog.may_hint() RETURNS boolean
  LANGUAGE sql STABLE RETURN current_setting('shelfsync.hint', true) IS DISTINCT FROM 'closed';

-- Gives whether the hint is still open.
CREATE FUNCTION catalog.add_to_hint(tenant text, sku text, cause text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  hint constant text := concat_ws(',', nullif(current_setting('shelfsync.hint', true), ''), json_build_array(tenant, sku, cause));
BEGIN
  -- A notification holds 8000 bytes. A change with an id of its own may have many transactions.
  RETURN 'closed' <> set_config('shelfsync.hint',
    CASE WHEN octet_length(hint) > 7900 OR current_setting('shelfsync.change_id', true) <> ''
      OR (cause = 'stock_levels' AND json_array_length(('[' || hint || ']')::json) > 4) THEN 'closed' ELSE hint END, true);
END $$;

CREATE FUNCTION catalog.send_hint() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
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
    PERFORM pg_notify('shelfsync_hints', format('{"atMs": %s, "skus": [%s]}',
      floor(extract(epoch FROM clock_timestamp()) * 1000), current_setting('shelfsync.hint', true)));
  END IF;
  PERFORM set_config('shelfsync.hint', 'closed', true);
  RETURN NULL;
END $$;

-- WHEN runs as each row changes, and the function at the commit. So a large transaction queues no more than a small one.
-- A shipment takes off the shelf what was reserved already, and a rename inserts no reservation.
CREATE CONSTRAINT TRIGGER hint_fall AFTER UPDATE ON catalog.stock_levels DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
  WHEN (CASE WHEN catalog.may_hint() AND NEW.on_hand <> OLD.on_hand AND NOT catalog.is_moving_stock()
    THEN catalog.add_to_hint(NEW.tenant_id, NEW.sku, 'stock_levels') AND NEW.on_hand < OLD.on_hand END)
  EXECUTE FUNCTION catalog.send_hint();
CREATE CONSTRAINT TRIGGER hint_deletion AFTER DELETE ON catalog.stock_levels DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
  WHEN (CASE WHEN catalog.may_hint() AND OLD.on_hand > 0 THEN catalog.add_to_hint(OLD.tenant_id, OLD.sku, 'stock_levels') END)
  EXECUTE FUNCTION catalog.send_hint();
CREATE CONSTRAINT TRIGGER hint_order AFTER INSERT ON catalog.reservations DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
  WHEN (CASE WHEN catalog.may_hint() THEN catalog.add_to_hint(NEW.tenant_id, NEW.sku, 'reservations') END)
  EXECUTE FUNCTION catalog.send_hint();

-- Finds what is due for all tenants at once. On an expression, so that no query for one tenant's wakeups is
-- planned through it, and then reads past another's backlog.
CREATE INDEX wakeups_by_due_time ON catalog.wakeups ((due_at AT TIME ZONE 'UTC'));

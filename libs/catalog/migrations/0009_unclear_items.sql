-- Up Migration

-- Orders and returns that a feed could not understand. A row goes when a later reading does understand it.
CREATE TABLE catalog.unclear_items (
  tenant_id text NOT NULL,
  account text NOT NULL,
  kind text NOT NULL CONSTRAINT kind_is_order_or_return CHECK (kind IN ('order', 'return')),
  id text NOT NULL,
  code text NOT NULL,
  message text NOT NULL,
  -- It may have sold units of these offers that are not reserved, so their stock is not raised (G4). Null means any.
  offer_ids text[],
  -- What the feed needs to read it again.
  retry jsonb,
  first_seen_at timestamptz NOT NULL DEFAULT now(),
  retry_at timestamptz NOT NULL,
  -- A person has looked into it, so it holds no stock back. It is still tried again.
  dismissed_at timestamptz,
  dismissed_by text,
  PRIMARY KEY (tenant_id, account, kind, id),
  CONSTRAINT account_exists FOREIGN KEY (tenant_id, account) REFERENCES catalog.accounts
);

CREATE FUNCTION catalog.wake_lanes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_notify('shelfsync_lane_wake', OLD.tenant_id || '/' || OLD.account);
  RETURN NULL;
END $$;
CREATE TRIGGER wake_lanes AFTER DELETE OR UPDATE OF dismissed_at ON catalog.unclear_items
  FOR EACH ROW EXECUTE FUNCTION catalog.wake_lanes();

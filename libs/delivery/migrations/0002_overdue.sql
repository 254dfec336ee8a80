-- Up Migration

-- When a target will have been deferred, pending or unknown for longer than is normal on its marketplace.
ALTER TABLE delivery.ledger ADD COLUMN overdue_at timestamptz;

CREATE INDEX ledger_promoted ON delivery.ledger (tenant_id) WHERE kind = 'price' AND observed_detail ? 'marketplacePromotion';

CREATE OR REPLACE VIEW delivery.holds AS
SELECT tenant_id, account, kind, target, sku, value, detail ->> 'currency' AS currency, status, vendor_code AS code, message,
  dirty_since AS since
FROM delivery.ledger
WHERE dirty_since IS NOT NULL AND (stage = 'held' OR (stage = 'check' AND vendor_code IN ('hourly-limit', 'marketplace-promotion')));

-- Kinds of item that a client had to leave out of a reply. Orders and returns are in catalog.unclear_items instead.
CREATE TABLE delivery.unreadable_replies (
  tenant_id text NOT NULL,
  account text NOT NULL,
  problem text NOT NULL,
  -- The latest call that had it.
  call text NOT NULL,
  first_seen_at timestamptz NOT NULL DEFAULT now(),
  at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, account, problem)
);

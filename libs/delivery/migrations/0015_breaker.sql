-- Up Migration

-- Stock before the rules and the split: now, and as it was when a figure last went past the breaker.
-- The latter is null for a target's first live figure.
ALTER TABLE delivery.ledger ADD COLUMN available bigint, ADD COLUMN available_before bigint;
UPDATE delivery.ledger SET available_before = shown_at_most
WHERE kind = 'stock' AND dirty_since IS NOT NULL AND stage IN ('breaker', 'held');

-- The last move of each target that the breaker has judged. Of restocks, which never count, only the held ones.
CREATE TABLE delivery.breaker_moves (
  kind text NOT NULL,
  tenant_id text NOT NULL,
  account text NOT NULL,
  target text NOT NULL,
  offer_id text NOT NULL,
  direction text NOT NULL,
  -- The catalog's change behind it, the SKU that this edited, and when.
  change_id text NOT NULL,
  product text NOT NULL,
  changed_at timestamptz NOT NULL,
  judged_at timestamptz NOT NULL DEFAULT now(),
  held boolean NOT NULL,
  -- It went out, and no release has started the count afresh since.
  counts boolean NOT NULL,
  PRIMARY KEY (kind, tenant_id, account, target)
);
CREATE INDEX ON delivery.breaker_moves (kind, tenant_id, account, judged_at);
CREATE INDEX ON delivery.breaker_moves (kind, tenant_id, account) WHERE held;

CREATE INDEX ledger_mass_change ON delivery.ledger (kind, tenant_id, account)
  WHERE dirty_since IS NOT NULL AND stage = 'held' AND vendor_code = 'mass-change';

-- held_at is cut to what JSON carries, so that a release can name it.
CREATE OR REPLACE VIEW delivery.holds AS
SELECT tenant_id, account, kind, target, sku, value, detail ->> 'currency' AS currency, status, vendor_code AS code, message,
  dirty_since AS since, CASE WHEN vendor_code = 'mass-change' THEN date_trunc('milliseconds', due_at) END AS held_at
FROM delivery.ledger
WHERE dirty_since IS NOT NULL AND (stage = 'held' OR (stage = 'check' AND vendor_code IN ('hourly-limit', 'marketplace-promotion')));

-- It counted writes in a ten-minute window. What it holds is in the ledger, and stays held.
DROP TABLE delivery.breakers;

-- Up Migration

-- The seller's own figures beside a price, while a target may show others: our crossed-out price, or none because the
-- vendor forbids them beside ours. A row is stored before the write that displaces them, and outlives changes of mode.
CREATE TABLE delivery.displaced_prices (
  tenant_id text NOT NULL,
  account text NOT NULL,
  target text NOT NULL,
  currency text NOT NULL,
  own jsonb NOT NULL,
  -- What we may have left on the target, oldest first.
  showings jsonb NOT NULL,
  -- Those that the vendor forbids, in words, and since when.
  set_aside text,
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, account, target)
);
CREATE INDEX displaced_prices_set_aside ON delivery.displaced_prices (tenant_id) WHERE set_aside IS NOT NULL;

-- The crossed-out prices that we have sent so far are ours. Those writes erased the seller's.
INSERT INTO delivery.displaced_prices (tenant_id, account, target, currency, own, showings)
SELECT l.tenant_id, l.account, l.target, l.sent_detail ->> 'currency', '{}',
  jsonb_agg(jsonb_build_object('priceMinor', s."priceMinor", 'extras', CASE
    WHEN coalesce(s."crossedOutMinor", 0) = 0 THEN '{}'
    WHEN a.marketplace = 'wildberries' THEN jsonb_build_object('discountPercent', 100 - s."priceMinor" * 100 / s."crossedOutMinor")
    ELSE jsonb_build_object('crossedOutMinor', s."crossedOutMinor") END) ORDER BY w.version)
FROM delivery.ledger l JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account),
  LATERAL (VALUES (l.confirmed_version, l.confirmed_detail), (l.sent_version, l.sent_detail)) w(version, detail),
  jsonb_to_record(w.detail) AS s("priceMinor" bigint, "crossedOutMinor" bigint)
WHERE l.kind = 'price' AND l.sent_detail ->> 'currency' IS NOT NULL AND s."priceMinor" IS NOT NULL
GROUP BY l.kind, l.tenant_id, l.account, l.target
HAVING max(s."crossedOutMinor") > 0;

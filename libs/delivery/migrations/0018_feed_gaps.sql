-- Up Migration

-- What a marketplace has and the account's feed cannot carry, as of the last time that the file was made.
CREATE TABLE delivery.feed_gaps (
  tenant_id text NOT NULL,
  account text NOT NULL,
  -- Empty where it concerns all offers.
  offer_id text NOT NULL,
  code text NOT NULL,
  message text NOT NULL,
  -- The file would harm an offer that is on sale, so it is not served.
  withholds boolean NOT NULL,
  first_seen_at timestamptz NOT NULL DEFAULT now(),
  last_seen_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, account, offer_id)
);

-- Photos that a marketplace serves under addresses of its own cannot be compared, and going live sends them all the same.
CREATE OR REPLACE VIEW delivery.content_differences AS
SELECT l.tenant_id, l.account, l.sku, l.offer_id, l.mode, shown.key AS field, shown.value AS shown,
  l.detail -> 'fields' ->> shown.key AS wanted, l.observed_at
FROM delivery.ledger l,
  jsonb_each_text(CASE l.mode WHEN 'dry-run' THEN '{"photos": "(cannot be compared)"}' || l.observed_detail ELSE l.observed_detail END) shown
WHERE l.kind = 'content' AND l.mode <> 'unmanaged' AND l.observed_at > coalesce(l.sent_at, '-infinity')
  AND shown.value <> l.detail -> 'fields' ->> shown.key;

-- Up Migration

-- Set on a listing that Shelfsync linked by itself, until a person accepts it. Meanwhile its orders reserve,
-- its stock only falls, and it gets no price or content.
ALTER TABLE catalog.listings ADD provisional_since timestamptz;
CREATE INDEX listings_provisional ON catalog.listings (tenant_id, account, offer_id) WHERE provisional_since IS NOT NULL;

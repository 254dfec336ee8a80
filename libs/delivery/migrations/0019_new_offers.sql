-- Up Migration

-- As the marketplace listed it, so that matching it takes no further call.
ALTER TABLE delivery.unknown_offers ADD offer jsonb;

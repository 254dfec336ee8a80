-- Up Migration

-- Null is all that the key's scope allows.
ALTER TABLE api.keys ADD COLUMN permissions text[]
  CONSTRAINT a_narrowed_key_has_known_permissions CHECK (
    cardinality(permissions) > 0
    AND permissions <@ ARRAY['stock', 'orders', 'prices', 'content', 'settings', 'approve', 'reports']);

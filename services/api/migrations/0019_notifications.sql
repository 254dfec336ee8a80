-- Up Migration

-- An account has notifications on while it has a row here. One whose marketplace fills a queue has a hash of no URL.
CREATE TABLE api.notification_hooks (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL,
  account text NOT NULL,
  -- Of the secret in its URL.
  hash bytea NOT NULL UNIQUE,
  -- Null while the marketplace is being asked, and after that has failed.
  confirmed_at timestamptz,
  notified_at timestamptz,
  CONSTRAINT account_exists FOREIGN KEY (tenant_id, account) REFERENCES catalog.accounts ON DELETE CASCADE
);

CREATE INDEX notification_hooks_by_account ON api.notification_hooks (tenant_id, account);

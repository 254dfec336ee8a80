-- Up Migration

-- A template. Applying a rules file copies its values into the settings of the sellers that follow it.
CREATE TABLE api.rule_sets (
  name text PRIMARY KEY,
  rules jsonb NOT NULL
);

CREATE TABLE api.rule_set_followers (
  tenant_id text PRIMARY KEY REFERENCES catalog.tenants,
  rule_set text NOT NULL CONSTRAINT rule_set_exists REFERENCES api.rule_sets DEFERRABLE INITIALLY DEFERRED
);

-- What applying a rules file did to one seller, or with no tenant to the rule sets. A revert goes by this.
CREATE TABLE api.applied_changes (
  change_id text NOT NULL,
  tenant_id text REFERENCES catalog.tenants,
  at timestamptz NOT NULL DEFAULT now(),
  actor text NOT NULL DEFAULT catalog.actor(),
  differences jsonb NOT NULL,
  UNIQUE NULLS NOT DISTINCT (change_id, tenant_id)
);
CREATE INDEX ON api.applied_changes (tenant_id, at);
CREATE INDEX ON api.applied_changes (at);

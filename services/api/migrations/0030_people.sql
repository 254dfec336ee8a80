-- Up Migration

-- The address is the invitation and the name in the history. Once bound, only the issuer and subject say who it is.
CREATE TABLE api.people (
  email text PRIMARY KEY CONSTRAINT an_address_is_lowercase_and_has_no_slash CHECK (email ~ '^[^A-Z/ ]+@[^A-Z/ ]+$'),
  issuer text,
  subject text,
  signed_in_at timestamptz,
  CONSTRAINT a_subject_is_one_person UNIQUE (issuer, subject),
  CHECK ((issuer IS NULL) = (subject IS NULL))
);

-- A null tenant is the whole fleet. A changed role is a new row, so nothing that hangs on the former one outlasts it.
CREATE TABLE api.person_roles (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  email text NOT NULL REFERENCES api.people,
  tenant_id text CONSTRAINT tenant_exists REFERENCES catalog.tenants,
  role text NOT NULL,
  granted_at timestamptz NOT NULL DEFAULT now(),
  granted_by text NOT NULL DEFAULT catalog.actor(),
  UNIQUE NULLS NOT DISTINCT (email, tenant_id),
  CHECK (CASE WHEN tenant_id IS NULL THEN role IN ('viewer', 'operator')
              ELSE role IN ('viewer', 'warehouse', 'manager', 'admin') END)
);
CREATE INDEX ON api.person_roles (tenant_id);

-- A token is 256 random bits, so a plain hash of it is enough. Someone with no role has a session too, which opens nothing.
CREATE TABLE api.sessions (
  hash bytea PRIMARY KEY,
  issuer text NOT NULL,
  subject text NOT NULL,
  email text,
  is_email_verified boolean NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON api.sessions (expires_at);

-- A consent link that a person made lasts no longer than their role.
ALTER TABLE api.consents ADD role_id uuid CONSTRAINT its_maker_has_a_role REFERENCES api.person_roles ON DELETE CASCADE;

-- Up Migration

-- A file from 1C, kept until its next exchange. Its parts may reach different replicas.
CREATE TABLE api.commerceml_uploads (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL,
  source text NOT NULL,
  name text NOT NULL,
  -- Only an open one takes parts. A dropped one is kept for an import that still reads it.
  state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'closed', 'dropped')),
  size_bytes bigint NOT NULL DEFAULT 0,
  digests text[] NOT NULL DEFAULT '{}',
  arrived_at timestamptz NOT NULL DEFAULT now(),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);
CREATE INDEX ON api.commerceml_uploads (tenant_id, source);

CREATE TABLE api.commerceml_parts (
  upload_id bigint NOT NULL REFERENCES api.commerceml_uploads ON DELETE CASCADE,
  start_byte bigint NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (upload_id, start_byte)
);
-- Uncompressed, so that a slice can be read without the rest.
ALTER TABLE api.commerceml_parts ALTER bytes SET STORAGE EXTERNAL;

-- A file that 1C has asked to import. Those of the last week date the next ones.
CREATE TABLE api.commerceml_jobs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL,
  source text NOT NULL,
  name text NOT NULL,
  upload_ids bigint[] NOT NULL,
  status text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'done', 'failed')),
  message text,
  asked_at timestamptz NOT NULL DEFAULT now(),
  -- Set once the file is known to be whole.
  digest text,
  has_prices boolean,
  time_zone text,
  clock_lead interval,
  dated_at timestamptz,
  counted_at timestamptz,
  UNIQUE (tenant_id, source, name, upload_ids),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);

-- 1C's products and offers by their Ид. Most of its files say nothing else about which one they mean.
CREATE TABLE api.commerceml_items (
  tenant_id text NOT NULL,
  source text NOT NULL,
  id text NOT NULL,
  parent_id text,
  article text,
  texts jsonb NOT NULL,
  -- What carried the mark. A product and its offer can share an Ид, and the offer need not repeat its product's mark.
  deleted_as text CHECK (deleted_as IN ('product', 'offer')),
  -- Given once. The product may have been renamed since.
  sku text,
  is_deleted boolean NOT NULL GENERATED ALWAYS AS (deleted_as IS NOT NULL) STORED,
  PRIMARY KEY (tenant_id, source, id),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);
CREATE UNIQUE INDEX ON api.commerceml_items (sku, tenant_id, source) WHERE sku IS NOT NULL;
CREATE INDEX ON api.commerceml_items (article, tenant_id, source) WHERE article IS NOT NULL;
CREATE INDEX ON api.commerceml_items (parent_id, tenant_id, source) WHERE parent_id IS NOT NULL;

-- 1C's warehouses and price types.
CREATE TABLE api.commerceml_names (
  tenant_id text NOT NULL,
  source text NOT NULL,
  kind text NOT NULL CHECK (kind IN ('warehouse', 'price-type')),
  id text NOT NULL,
  name text NOT NULL,
  -- A warehouse keeps this as its id in the catalog, so that renaming it in 1C takes nothing off sale.
  first_name text NOT NULL,
  currency text,
  lacks_tax boolean,
  PRIMARY KEY (tenant_id, source, kind, id),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);

-- How far the seller's order events have been copied to the next table.
CREATE TABLE api.commerceml_cursors (
  tenant_id text NOT NULL,
  source text NOT NULL,
  position bigint NOT NULL,
  read_at timestamptz NOT NULL,
  PRIMARY KEY (tenant_id, source),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);

-- Orders whose latest change 1C has not confirmed.
CREATE TABLE api.commerceml_orders (
  tenant_id text NOT NULL,
  source text NOT NULL,
  account text NOT NULL,
  order_id text NOT NULL,
  changed_position bigint NOT NULL,
  -- The exchange that was last given it, and as it was then.
  given_to text,
  given_position bigint,
  given_matched boolean,
  PRIMARY KEY (tenant_id, source, account, order_id),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);

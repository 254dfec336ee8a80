-- Up Migration

-- MoySklad's stock reports name items by id alone. This is also the list of what is still to be read.
CREATE TABLE api.moysklad_items (
  tenant_id text NOT NULL,
  source text NOT NULL,
  id uuid NOT NULL,
  -- A parent is a product with variants. What is gone is archived or deleted.
  role text NOT NULL CHECK (role IN ('goods', 'parent', 'gone')),
  parent_id uuid,
  name text NOT NULL,
  sku_field text NOT NULL,
  -- Only goods have one.
  sku text,
  price_minor bigint,
  -- Why it has no SKU, or no price.
  problem text,
  -- The SKU that it was last written under.
  linked_sku text,
  seen_at timestamptz NOT NULL,
  -- Its card may have changed, though no list of changes says so.
  doubted boolean NOT NULL DEFAULT false,
  -- It is to be counted: 1 for a change, 2 for a full read, 3 once MoySklad has recalculated it.
  due smallint,
  counted_at timestamptz,
  -- The stores where a report of changes has shown 0 since it was counted. No other report tells of what is gone.
  emptied_stores text[] NOT NULL DEFAULT '{}',
  -- The warehouses for which its last count had no figure.
  unknown_in text[] NOT NULL DEFAULT '{}',
  PRIMARY KEY (id, tenant_id, source),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);
-- No whole index starts with the source. The planner takes a new source for empty, and would scan it for each look-up.
CREATE INDEX ON api.moysklad_items (sku, tenant_id, source);
CREATE INDEX ON api.moysklad_items (linked_sku, tenant_id, source);
CREATE INDEX ON api.moysklad_items (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ON api.moysklad_items (tenant_id, source) WHERE role <> 'parent';
CREATE INDEX ON api.moysklad_items (tenant_id, source) WHERE doubted;
CREATE INDEX ON api.moysklad_items (tenant_id, source, due, counted_at NULLS FIRST) WHERE due IS NOT NULL;

-- An item stays with its product when it loses or changes its SKU, or that product's stock would stay on sale.
CREATE VIEW api.moysklad_targets AS
SELECT i.*, CASE
    WHEN linked_sku IS DISTINCT FROM sku
      AND (EXISTS (SELECT FROM catalog.products p WHERE (p.tenant_id, p.sku) = (i.tenant_id, i.linked_sku))
        OR sku IS NULL AND EXISTS (SELECT FROM catalog.former_skus f WHERE (f.tenant_id, f.former_sku) = (i.tenant_id, i.linked_sku)))
      AND NOT EXISTS (SELECT FROM api.moysklad_items o WHERE (o.tenant_id, o.source, o.sku) = (i.tenant_id, i.source, i.linked_sku))
    THEN linked_sku
    WHEN NOT EXISTS (SELECT FROM api.moysklad_items o WHERE (o.tenant_id, o.source, o.sku) = (i.tenant_id, i.source, i.sku) AND o.id <> i.id)
    THEN sku END AS target_sku
FROM api.moysklad_items i;

-- The URL at which a source's system says that something has changed.
CREATE TABLE api.source_hooks (
  tenant_id text NOT NULL,
  source text NOT NULL,
  token_hash bytea NOT NULL UNIQUE,
  PRIMARY KEY (tenant_id, source),
  FOREIGN KEY (tenant_id, source) REFERENCES api.sources ON DELETE CASCADE
);

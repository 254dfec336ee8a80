-- Up Migration

-- A file lists a product's tags in one cell, with commas between them.
CREATE FUNCTION catalog.are_tags(tags text[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN array_ndims(tags) = 1 AND cardinality(tags) <= 50
  AND NOT EXISTS (SELECT FROM unnest(tags) tag WHERE (catalog.is_code(tag) AND tag !~ ',') IS NOT TRUE);

ALTER TABLE catalog.products ADD tags text[] NOT NULL DEFAULT '{}'
  CONSTRAINT tags_are_at_most_50_codes_without_commas_or_outer_spaces CHECK (tags = '{}' OR catalog.are_tags(tags));

-- For the products with a tag, or of a brand, on one account. A null field follows the account's.
CREATE TABLE catalog.product_rules (
  tenant_id text NOT NULL,
  account text NOT NULL,
  kind text NOT NULL CONSTRAINT kind_is_tag_or_brand CHECK (kind IN ('tag', 'brand')),
  name text NOT NULL CONSTRAINT name_is_1_to_200_characters_without_outer_spaces CHECK (catalog.is_code(name)),
  stock_buffer integer CONSTRAINT stock_buffer_is_not_negative CHECK (stock_buffer >= 0),
  stock_percent integer CONSTRAINT stock_percent_is_0_to_100 CHECK (stock_percent BETWEEN 0 AND 100),
  stock_cap integer CONSTRAINT stock_cap_is_not_negative CHECK (stock_cap >= 0),
  markup_percent numeric(7, 3) CONSTRAINT markup_is_minus_99_to_1000_percent CHECK (markup_percent BETWEEN -99 AND 1000),
  PRIMARY KEY (tenant_id, account, kind, name),
  CONSTRAINT a_tag_has_no_commas CHECK (kind <> 'tag' OR name !~ ','),
  CONSTRAINT account_exists FOREIGN KEY (tenant_id, account) REFERENCES catalog.accounts
);
CREATE TRIGGER wake AFTER INSERT OR UPDATE OR DELETE ON catalog.product_rules
  FOR EACH ROW EXECUTE FUNCTION catalog.wake_account('account');

CREATE TRIGGER uncheck_on_insert AFTER INSERT ON catalog.product_rules FOR EACH ROW
  WHEN (NEW.markup_percent IS NOT NULL) EXECUTE FUNCTION catalog.uncheck_waiting_promotions();
CREATE TRIGGER uncheck_on_delete AFTER DELETE ON catalog.product_rules FOR EACH ROW
  WHEN (OLD.markup_percent IS NOT NULL) EXECUTE FUNCTION catalog.uncheck_waiting_promotions();
CREATE TRIGGER uncheck_on_update AFTER UPDATE ON catalog.product_rules FOR EACH ROW
  WHEN (coalesce(OLD.markup_percent, NEW.markup_percent) IS NOT NULL
    AND (OLD.account, OLD.kind, OLD.name, OLD.markup_percent) IS DISTINCT FROM (NEW.account, NEW.kind, NEW.name, NEW.markup_percent))
  EXECUTE FUNCTION catalog.uncheck_waiting_promotions();

-- The markup is the listing's, else the highest among its product's tags, else its brand's, else the band's.
CREATE OR REPLACE FUNCTION catalog.promotion_price(l catalog.listings, list_minor bigint, priced_at timestamptz) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (
    SELECT coalesce(list_minor * (1 + l.markup_percent / 100), (
        SELECT list_minor * (1 + r.markup_percent / 100)
        FROM catalog.product_rules r JOIN catalog.products p ON (p.tenant_id, p.sku) = (l.tenant_id, l.sku)
        WHERE (r.tenant_id, r.account) = (a.tenant_id, a.id) AND r.markup_percent IS NOT NULL
          AND CASE r.kind WHEN 'tag' THEN r.name = ANY(p.tags) ELSE r.name = p.brand END
        ORDER BY r.kind = 'tag' DESC, r.markup_percent DESC LIMIT 1), (
        SELECT list_minor * (1 + b.percent / 100) + b.plus_minor FROM catalog.markup_bands b
        WHERE (b.tenant_id, b.account) = (a.tenant_id, a.id) AND b.from_minor <= list_minor ORDER BY b.from_minor DESC LIMIT 1), list_minor)
      * CASE WHEN a.currency <> t.currency THEN (
        SELECT r.rate FROM catalog.exchange_rates r
        WHERE (r.tenant_id, r.from_currency, r.to_currency) = (t.id, t.currency, a.currency) AND r.valid_from <= priced_at
        ORDER BY r.valid_from DESC LIMIT 1) ELSE 1 END
    FROM catalog.accounts a JOIN catalog.tenants t ON t.id = a.tenant_id WHERE (a.tenant_id, a.id) = (l.tenant_id, l.account));
END $$;

-- All of a seller's accounts are off sale from starts_at until just before ends_at.
CREATE TABLE catalog.holidays (
  tenant_id text NOT NULL CONSTRAINT tenant_exists REFERENCES catalog.tenants,
  -- To the millisecond, so that any client can name the row by it.
  starts_at timestamptz(3) NOT NULL,
  ends_at timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant_id, starts_at),
  CONSTRAINT holiday_ends_after_it_starts CHECK (ends_at > starts_at AND isfinite(starts_at) AND isfinite(ends_at))
);

-- For the whole tenant, so that they cover an account that is connected in between.
-- The old row goes by the clock: it may have begun since this transaction did.
CREATE FUNCTION catalog.wake_for_holiday() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  INSERT INTO catalog.wakeups (tenant_id, due_at, reason)
  SELECT DISTINCT tenant, greatest(at, now()), TG_TABLE_NAME
  FROM (VALUES (NEW.tenant_id, NEW.starts_at, NEW.ends_at), (NEW.tenant_id, NEW.ends_at, NEW.ends_at),
               (OLD.tenant_id, CASE WHEN OLD.starts_at <= clock_timestamp() THEN now() END, OLD.ends_at)) AS due(tenant, at, ends_at)
  WHERE at IS NOT NULL AND ends_at > now() AND OLD IS DISTINCT FROM NEW;
  RETURN NULL;
END $$;
-- At the commit, so that a long transaction cannot remove a holiday that begins before the removal shows.
CREATE CONSTRAINT TRIGGER wake AFTER INSERT OR UPDATE OR DELETE ON catalog.holidays DEFERRABLE INITIALLY DEFERRED
  FOR EACH ROW EXECUTE FUNCTION catalog.wake_for_holiday();

-- A holiday's row has no control_id.
CREATE OR REPLACE VIEW catalog.account_controls AS
SELECT a.tenant_id, a.id AS account, c.action, c.control_id, c.since
FROM catalog.accounts a, LATERAL (
  SELECT c.action, c.id, c.set_at FROM catalog.controls c
  WHERE (c.marketplace IS NULL OR c.marketplace = a.marketplace)
    AND (c.tenant_id IS NULL OR c.tenant_id = a.tenant_id)
    AND (c.account IS NULL OR c.account = a.id)
  UNION ALL
  SELECT 'off-sale', NULL, h.starts_at FROM catalog.holidays h
  WHERE h.tenant_id = a.tenant_id AND h.starts_at <= statement_timestamp() AND statement_timestamp() < h.ends_at
) c(action, control_id, since);

-- When the seller is back, after any holidays that overlap or adjoin. Null unless one is in force.
CREATE FUNCTION catalog.holiday_until(tenant text) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (
  SELECT upper(span) FROM unnest((SELECT range_agg(tstzrange(starts_at, ends_at)) FROM catalog.holidays WHERE tenant_id = tenant)) span
  WHERE span @> statement_timestamp());

SELECT catalog.keep_history_of('product_rules', 'holidays');

-- Up Migration

-- A promotion's own price can move while the regular one stands, where no step shows it. So its check is for the
-- price that it then came to on each listing, as given by promotion_price, by 'account/offer_id'.
ALTER TABLE catalog.promotions ADD COLUMN checked_prices jsonb;

-- A list price with its markup and rate. It is only compared with itself, so it is left in the tenant's minor digits and unrounded.
CREATE FUNCTION catalog.promotion_price(l catalog.listings, list_minor bigint, priced_at timestamptz) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (
    SELECT coalesce(list_minor * (1 + l.markup_percent / 100), (
        SELECT list_minor * (1 + b.percent / 100) + b.plus_minor FROM catalog.markup_bands b
        WHERE (b.tenant_id, b.account) = (a.tenant_id, a.id) AND b.from_minor <= list_minor ORDER BY b.from_minor DESC LIMIT 1), list_minor)
      * CASE WHEN a.currency <> t.currency THEN (
        SELECT r.rate FROM catalog.exchange_rates r
        WHERE (r.tenant_id, r.from_currency, r.to_currency) = (t.id, t.currency, a.currency) AND r.valid_from <= priced_at
        ORDER BY r.valid_from DESC LIMIT 1) ELSE 1 END
    FROM catalog.accounts a JOIN catalog.tenants t ON t.id = a.tenant_id WHERE (a.tenant_id, a.id) = (l.tenant_id, l.account));
END $$;

-- For checked_prices. Null for a percentage, which follows the regular price.
CREATE FUNCTION catalog.promotion_prices(tenant text, of_sku text, list_minor bigint, starts_at timestamptz) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN (
    SELECT jsonb_object_agg(l.account || '/' || l.offer_id, trim_scale(catalog.promotion_price(l, list_minor, greatest(starts_at, now()))))
    FROM catalog.listings l JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account)
    WHERE (l.tenant_id, l.sku) = (tenant, of_sku) AND coalesce(l.price_mode, a.price_mode) <> 'unmanaged');
END $$;

-- No price changes, so this is neither history nor work for the bridge.
ALTER TABLE catalog.promotions DISABLE TRIGGER USER;
UPDATE catalog.promotions SET checked_prices = catalog.promotion_prices(tenant_id, sku, list_price_minor, starts_at)
WHERE checked AND list_price_minor IS NOT NULL AND ends_at > now();
ALTER TABLE catalog.promotions ENABLE TRIGGER USER;

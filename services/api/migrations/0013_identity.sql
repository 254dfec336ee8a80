-- Up Migration

-- Of the file and how it was to be read.
ALTER TABLE api.imports ADD fingerprint bytea;

CREATE FUNCTION api.carry_rename() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  UPDATE api.offers SET candidates = (
    SELECT jsonb_agg(catalog.with_sku_renamed(candidate, OLD.sku, NEW.sku)) FROM jsonb_array_elements(candidates) candidate)
  WHERE tenant_id = NEW.tenant_id AND reason IS NOT NULL AND candidates @> jsonb_build_array(jsonb_build_object('sku', OLD.sku));
  RETURN NULL;
END $$;
CREATE TRIGGER carry_rename_to_api AFTER UPDATE ON catalog.products FOR EACH ROW
  WHEN (OLD.sku <> NEW.sku) EXECUTE FUNCTION api.carry_rename();

-- An offer whose link is undone waits in triage, as a pull would only make the same link again.
-- The offers that share its stock go its way.
CREATE FUNCTION api.follow_link() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  sharing constant text[] := ARRAY(
    SELECT further.offer_id FROM api.offers own JOIN api.offers further USING (tenant_id, account, seller_sku)
    WHERE (own.tenant_id, own.account, own.offer_id) = (OLD.tenant_id, OLD.account, OLD.offer_id) AND further.shares_stock);
BEGIN
  IF TG_OP = 'DELETE' THEN
    UPDATE api.offers SET reason = 'unlinked', create_as = NULL WHERE (tenant_id, account, offer_id) = (OLD.tenant_id, OLD.account, OLD.offer_id);
    DELETE FROM catalog.listings WHERE (tenant_id, account, sku) = (OLD.tenant_id, OLD.account, OLD.sku) AND offer_id = ANY(sharing);
  ELSE
    UPDATE catalog.listings SET sku = NEW.sku WHERE (tenant_id, account, sku) = (OLD.tenant_id, OLD.account, OLD.sku) AND offer_id = ANY(sharing);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER follow_unlink AFTER DELETE ON catalog.listings FOR EACH ROW
  WHEN (NOT OLD.shares_stock) EXECUTE FUNCTION api.follow_link();
CREATE TRIGGER follow_relink AFTER UPDATE ON catalog.listings FOR EACH ROW
  WHEN (NOT OLD.shares_stock AND OLD.sku <> NEW.sku) EXECUTE FUNCTION api.follow_link();

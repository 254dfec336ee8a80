-- Up Migration

-- The audit follows a rename. The ledger takes the new SKU from the bridge's next records.
CREATE FUNCTION delivery.carry_rename() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  UPDATE delivery.audit SET sku = NEW.sku WHERE (tenant_id, sku) = (NEW.tenant_id, OLD.sku);
  RETURN NULL;
END $$;
CREATE TRIGGER carry_rename_to_delivery AFTER UPDATE ON catalog.products FOR EACH ROW
  WHEN (OLD.sku <> NEW.sku) EXECUTE FUNCTION delivery.carry_rename();

-- For a write that was under way during the rename.
CREATE FUNCTION delivery.use_present_sku() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.sku := coalesce((SELECT f.sku FROM catalog.former_skus f WHERE (f.tenant_id, f.former_sku) = (NEW.tenant_id, NEW.sku)), NEW.sku);
  RETURN NEW;
END $$;
CREATE TRIGGER use_present_sku BEFORE INSERT ON delivery.audit FOR EACH ROW EXECUTE FUNCTION delivery.use_present_sku();

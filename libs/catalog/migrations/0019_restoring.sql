-- Up Migration

-- Movements outlive their product, so that a figure restored from an export loses what has shipped since.
ALTER TABLE catalog.stock_movements DROP CONSTRAINT product_exists;

CREATE FUNCTION catalog.rename_movements() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  UPDATE catalog.stock_movements m SET sku = NEW.sku WHERE (m.tenant_id, m.sku) = (OLD.tenant_id, OLD.sku);
  RETURN NULL;
END $$;
CREATE TRIGGER rename_movements AFTER UPDATE OF sku ON catalog.products FOR EACH ROW
  WHEN (OLD.sku <> NEW.sku) EXECUTE FUNCTION catalog.rename_movements();

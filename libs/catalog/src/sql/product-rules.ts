/** The rules for tags and brands of account `a`, each as a `ProductRule`. */
export const PRODUCT_RULES = `ARRAY(
  SELECT json_build_object('kind', r.kind, 'name', r.name, 'stockBuffer', r.stock_buffer, 'stockPercent', r.stock_percent,
    'stockCap', r.stock_cap, 'markupPercent', r.markup_percent::text)
  FROM catalog.product_rules r WHERE (r.tenant_id, r.account) = (a.tenant_id, a.id))`;

/** The rules for tags and brands of account `a`, each as a `ProductRule`. */
export const PRODUCT_RULES = `ARRAY(
  SELECT json_build_object('kind', r.kind, 'name', r.name, 'stockBuffer', r.stock_buffer, 'stockPercent', r.stock_percent,
    'stockCap', r.stock_cap, 'markupPercent', r.markup_percent::text)
  FROM catalog.product_rules r WHERE (r.tenant_id, r.account) = (a.tenant_id, a.id))`;

/**
 * For each label, whether history row `h` moves a product into or out of one of `rules`: a query for `kind` and `name`,
 * which is run once if it does not refer to `h`.
 */
export function relabelling(rules: string): Record<"tags" | "brand", string> {
  const names = (kind: string): string => `ARRAY(SELECT name FROM (${rules}) rules WHERE kind = '${kind}')`;
  const differs = (column: string): string => `h.old_row -> '${column}' <> h.new_row -> '${column}'`;
  return {
    tags: `(${differs("tags")} AND EXISTS (
      SELECT FROM unnest(${names("tag")}) tag WHERE (h.old_row -> 'tags' ? tag) <> (h.new_row -> 'tags' ? tag)))`,
    brand: `(${differs("brand")} AND ARRAY[h.old_row ->> 'brand', h.new_row ->> 'brand'] && ${names("brand")})`,
  };
}

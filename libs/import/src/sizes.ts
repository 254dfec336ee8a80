// Clothes have one article for all their sizes, and each size is a product.
import { isCode } from "./codes";
import { quote, type LineProblem, type Remark } from "./problems";
import type { CatalogRow, SizedRow } from "./rows";

/** An article with several sizes gives ARTICLE/SIZE, as onboarding names such offers. With one size it is the SKU itself. */
export function nameSizes(given: readonly SizedRow[]): {
  rows: readonly CatalogRow[];
  problems: LineProblem[];
  remarks: Remark[];
} {
  const [firstSizes, several] = [new Map<string, string>(), new Set<string>()];
  for (const { sku, size } of given) {
    if (!sku || size === undefined) continue;
    if ((firstSizes.get(sku) ?? size) !== size) several.add(sku);
    firstSizes.set(sku, size);
  }
  const [problems, remarks]: [LineProblem[], Remark[]] = [[], []];
  if (!given.some(({ size }) => size)) return { rows: given, problems, remarks };
  const lines = new Map<string, number>();
  const rows = given.map(({ size, ...row }): CatalogRow => {
    if (!row.sku || size === undefined) return row;
    const sizedSku = `${row.sku}/${size}`;
    if (!several.has(row.sku)) return isCode(sizedSku) ? { ...row, sizedSku } : row;
    if (!isCode(sizedSku))
      problems.push({
        line: row.line,
        cause: `article and size make ${quote(sizedSku)}, which is too long for a SKU or has an invisible character.`,
      });
    const level = `${sizedSku}\n${row.warehouse}`;
    const earlier = lines.get(level);
    if (earlier === undefined) lines.set(level, row.line);
    else
      problems.push({
        line: row.line,
        cause: `the article and size ${quote(sizedSku)} are on line ${earlier} too. If they differ in another way, such as colour, give each its own article.`,
      });
    remarks.push({ line: row.line, cell: sizedSku, about: "Read each size of an article as a product" });
    return { ...row, sku: sizedSku, sizedSku };
  });
  return { rows, problems, remarks };
}

// Clothes have one article for all their sizes, and each size is a product.
import { sumBy } from "es-toolkit";

import { isCode } from "./codes";
import { quote, type LineProblem, type Remark } from "./problems";
import type { CatalogRow, SizedRow } from "./rows";

/** An article with several sizes gives ARTICLE/SIZE, as onboarding names such offers. With one size it is the SKU itself. */
export function nameSizes(given: readonly SizedRow[]): {
  rows: readonly CatalogRow[];
  problems: LineProblem[];
  remarks: Remark[];
  /** Articles whose own row was skipped. */
  parents: string[];
} {
  const [firstSizes, several] = [new Map<string, string>(), new Set<string>()];
  for (const { sku, size } of given) {
    if (!sku || size === undefined) continue;
    if ((firstSizes.get(sku) ?? size) !== size) several.add(sku);
    firstSizes.set(sku, size);
  }
  const [problems, remarks]: [LineProblem[], Remark[]] = [[], []];
  if (!given.some(({ size }) => size)) return { rows: given, problems, remarks, parents: [] };
  const parents = findParents(given.filter(({ sku }) => several.has(sku)));
  for (const { line, sku } of parents)
    remarks.push({ line, cell: sku, about: "Skipped rows that sum up an article's sizes" });
  const lines = new Map<string, number>();
  const rows = given
    .filter((row) => !parents.has(row))
    .map(({ size, ...row }): CatalogRow => {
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
  return { rows, problems, remarks, parents: Array.from(parents, ({ sku }) => sku) };
}

/** A row with no size, and with the stock of all the sizes, would put the same goods on sale twice. */
function findParents(rows: readonly SizedRow[]): Set<SizedRow> {
  const levels = Map.groupBy(rows, ({ sku, warehouse }) => `${sku}\n${warehouse}`);
  return new Set(
    levels.values().flatMap((level) => {
      const total = sumBy(level, ({ size, onHand = 0 }) => (size === undefined ? 0 : onHand));
      return level.filter(({ size, barcode, onHand }) => size === undefined && !barcode && onHand === total);
    }),
  );
}

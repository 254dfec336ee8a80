// A file may still call a product by a former SKU. Its rows are that product's, and make no second one.

import { readRenames, type Sql } from "@shelfsync/catalog";
import { quote, refuseIfAny, type LineProblem } from "@shelfsync/import";

import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

const RENAMES_NAMED = 5;

export async function followRenames(sql: Sql, tenantId: string, file: ReadFile): Promise<ReadFile> {
  const renamed: string[] = [];
  const chunks: string[] = [];
  const givenAs = new Map<string, string>();
  const problems: LineProblem[] = [];
  for (const entries of chunksOf(file)) {
    const skus = entries.map(({ sku }) => sku);
    const renames = await readRenames(sql, tenantId, skus);
    const followed = entries.map((entry) => {
      const sku = renames.get(entry.sku) ?? entry.sku;
      const other = givenAs.get(sku);
      if (other !== undefined)
        problems.push({
          line: entry.levels[0]?.line ?? 0,
          cause: `sku ${quote(entry.sku)} and ${quote(other)} are one product, renamed to ${quote(sku)}. Keep the rows of one.`,
        });
      givenAs.set(sku, entry.sku);
      if (sku !== entry.sku) renamed.push(`${quote(entry.sku)} as ${quote(sku)}`);
      return { ...entry, sku };
    });
    chunks.push(JSON.stringify(followed));
  }
  refuseIfAny(problems);
  // A skipped row may have a former SKU too.
  const sparedRenames = file.spared.size > 0 ? await readRenames(sql, tenantId, [...file.spared]) : undefined;
  const spared = new Set([...file.spared, ...(sparedRenames?.values() ?? [])]);
  if (renamed.length === 0) return { ...file, spared };
  const more = renamed.length > RENAMES_NAMED ? ` and ${renamed.length - RENAMES_NAMED} more` : "";
  const notice = `The file has former SKUs of renamed products. It reads ${renamed.slice(0, RENAMES_NAMED).join(", ")}${more}.`;
  return { ...file, chunks, spared, notices: [...file.notices, notice] };
}

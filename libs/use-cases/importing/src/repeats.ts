// An undated figure that equals the one in its source's last file is the same count, and so puts nothing that has
// shipped since back on sale (G5).

import type { Count, Sql } from "@shelfsync/catalog";
import type { Entry } from "@shelfsync/import";

import { readLastCounts, type Source } from "./figure-queries";
import { byLevel, keyOf } from "./missing";
import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

export interface FileCount extends Count {
  /** It has the time of the count that it repeats. */
  readonly isRepeat: boolean;
}

export async function countsOf(sql: Sql, source: Source, entries: readonly Entry[]): Promise<FileCount[]> {
  const skus = entries.map(({ sku }) => sku);
  const lastByKey = byLevel(await readLastCounts(sql, source, skus));
  return entries.flatMap(({ sku, levels }) =>
    levels.flatMap(({ warehouse, onHand }) => {
      if (onHand === undefined) return [];
      const last = lastByKey.get(keyOf({ sku, warehouse }));
      const isRepeat = last?.onHand === onHand && !source.recounted.has(warehouse);
      return [{ sku, warehouse, onHand, countedAt: isRepeat ? last.countedAt : source.countedAt, isRepeat }];
    }),
  );
}

export async function repeatsEveryFigure(sql: Sql, source: Source, file: ReadFile): Promise<boolean> {
  for (const entries of chunksOf(file))
    if ((await countsOf(sql, source, entries)).some(({ isRepeat }) => !isRepeat)) return false;
  return true;
}

// What a source's files last said. An undated figure that equals its last is the same count, and puts nothing that has
// shipped since back on sale (G5).

import type { Count, Sql } from "@shelfsync/catalog";
import type { Entry } from "@shelfsync/import";

import { keyOf, namedIn } from "./missing";
import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

export interface Source {
  readonly tenantId: string;
  /** Empty for all the files that come without one. */
  readonly profile: string;
  readonly fileName: string;
  readonly countedAt: Date;
  /** Warehouses in which this file's figures are new counts, even where they equal the last. */
  readonly recounted: ReadonlySet<string>;
}

export interface FileCount extends Count {
  /** It has the time of the count that it repeats. */
  readonly isRepeat: boolean;
}

export async function countsOf(sql: Sql, source: Source, entries: readonly Entry[]): Promise<FileCount[]> {
  const rows = await sql.rows<Count>(
    `SELECT sku, warehouse, on_hand AS "onHand", counted_at AS "countedAt" FROM api.file_figures
     WHERE (tenant_id, source) = ($1, $2) AND sku = ANY($3)`,
    [source.tenantId, source.profile, entries.map(({ sku }) => sku)],
  );
  const lastByKey = new Map(rows.map((row) => [keyOf(row), row]));
  return entries.flatMap(({ sku, places }) =>
    places.flatMap(({ warehouse, onHand }) => {
      if (onHand === undefined) return [];
      const last = lastByKey.get(keyOf({ sku, warehouse }));
      const isRepeat = last?.onHand === onHand && !source.recounted.has(warehouse);
      return [{ sku, warehouse, onHand, countedAt: isRepeat ? last.countedAt : source.countedAt, isRepeat }];
    }),
  );
}

export async function repeatsEveryFigure(
  sql: Sql,
  source: Omit<Source, "recounted">,
  file: ReadFile,
): Promise<boolean> {
  for (const entries of chunksOf(file)) {
    const counts = await countsOf(sql, { ...source, recounted: new Set() }, entries);
    if (counts.some(({ isRepeat }) => !isRepeat)) return false;
  }
  return true;
}

export async function rememberCounts(sql: Sql, source: Source, counts: readonly Count[]): Promise<void> {
  await sql.rows(
    `INSERT INTO api.file_figures AS f (tenant_id, source, file_name, sku, warehouse, on_hand, counted_at)
     SELECT $1, $2, $3, n.* FROM jsonb_to_recordset($4) AS n(sku text, warehouse text, "onHand" int, "countedAt" timestamptz)
     ON CONFLICT (tenant_id, sku, warehouse, source) DO UPDATE
       SET on_hand = excluded.on_hand, counted_at = excluded.counted_at, file_name = excluded.file_name, dropped_at = NULL
       WHERE (f.on_hand, f.counted_at, f.file_name) <> (excluded.on_hand, excluded.counted_at, excluded.file_name) OR f.dropped_at IS NOT NULL`,
    // A profile's files are one series, whatever their names.
    [source.tenantId, source.profile, source.profile ? "" : source.fileName, JSON.stringify(counts)],
  );
}

/** Shelves with stock that the profile's files, or else those of this name, had until this one. */
export async function findDropped(
  sql: Sql,
  source: Source,
  file: ReadFile,
  warehouses: readonly string[],
): Promise<Count[]> {
  if (file.figures === 0 || warehouses.length === 0 || !(source.profile || source.fileName)) return [];
  const { named } = await namedIn(file);
  const dropped: Count[] = [];
  const pageAfter = (last: Count | undefined): Promise<Count[]> =>
    sql.rows(
      `SELECT sku, warehouse, s.on_hand AS "onHand", s.counted_at AS "countedAt"
       FROM api.file_figures f JOIN catalog.stock_levels s USING (tenant_id, sku, warehouse)
       WHERE (tenant_id, f.source) = ($1, $2) AND (f.source <> '' OR f.file_name = $3) AND warehouse = ANY($4)
         AND f.dropped_at IS NULL AND s.on_hand > 0 AND (sku, warehouse) > ($5, $6)
       ORDER BY sku, warehouse LIMIT 5000`,
      [source.tenantId, source.profile, source.fileName, warehouses, last?.sku ?? "", last?.warehouse ?? ""],
    );
  for (let page = await pageAfter(undefined); page.length > 0; page = await pageAfter(page.at(-1)))
    // An older file says nothing of what was counted since.
    dropped.push(...page.filter((shelf) => !named.has(keyOf(shelf)) && shelf.countedAt < source.countedAt));
  return dropped;
}

export async function rememberDropped(sql: Sql, source: Source, dropped: readonly Count[]): Promise<void> {
  if (dropped.length === 0) return;
  await sql.rows(
    `UPDATE api.file_figures f SET dropped_at = $3 FROM jsonb_to_recordset($4) AS n(sku text, warehouse text)
     WHERE (f.tenant_id, f.sku, f.warehouse, f.source) = ($1, n.sku, n.warehouse, $2)`,
    [source.tenantId, source.profile, source.countedAt, JSON.stringify(dropped)],
  );
}

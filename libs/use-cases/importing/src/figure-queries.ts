// api.file_figures: the last figure that each source's files gave for a SKU in a warehouse.

import { only, type Count, type Sql } from "@shelfsync/catalog";

/** A series of files, and the one of them that is being imported. */
export interface Source {
  readonly tenantId: string;
  /** Empty for all the files that come without a profile. */
  readonly profile: string;
  readonly fileName: string;
  readonly countedAt: Date;
  /** Warehouses in which this file's figures are new counts, even where they equal the last. */
  readonly recounted: ReadonlySet<string>;
}

/** One probe for each SKU. During a seller's first import the statistics are stale, and `= ANY` would read all of its rows. */
export function readLastCounts(sql: Sql, source: Source, skus: readonly string[]): Promise<Count[]> {
  return sql.rows(
    `SELECT f.* FROM unnest($3::text[]) asked, LATERAL (
       SELECT sku, warehouse, on_hand AS "onHand", counted_at AS "countedAt" FROM api.file_figures
       WHERE (tenant_id, sku, source) = ($1, asked, $2) OFFSET 0) f`,
    [source.tenantId, source.profile, skus],
  );
}

/** The next page of the levels in stock that the profile's files, or else those of this name, have had until now. */
export function readStockedAfter(
  sql: Sql,
  source: Source,
  warehouses: readonly string[],
  last: Count | undefined,
): Promise<Count[]> {
  return sql.rows(
    `SELECT sku, warehouse, s.on_hand AS "onHand", s.counted_at AS "countedAt"
     FROM api.file_figures f JOIN catalog.stock_levels s USING (tenant_id, sku, warehouse)
     WHERE (tenant_id, f.source) = ($1, $2) AND (f.source <> '' OR f.file_name = $3) AND warehouse = ANY($4)
       AND f.dropped_at IS NULL AND s.on_hand > 0 AND (sku, warehouse) > ($5, $6)
     ORDER BY sku, warehouse LIMIT 5000`,
    [source.tenantId, source.profile, source.fileName, warehouses, last?.sku ?? "", last?.warehouse ?? ""],
  );
}

/** The earliest time at which a source's next file counts as later than its last, or null before its first. */
export async function readNextCountTime(sql: Sql, tenantId: string, source: string): Promise<Date | null> {
  const rows = await sql.rows<{ at: Date | null }>(
    `SELECT max(counted_at) + interval '1 ms' AS at FROM api.imports
     WHERE (tenant_id, source) = ($1, $2) AND fingerprint IS NOT NULL`,
    [tenantId, source],
  );
  return only(rows).at;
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

export async function rememberDropped(sql: Sql, source: Source, dropped: readonly Count[]): Promise<void> {
  await sql.rows(
    `UPDATE api.file_figures f SET dropped_at = $3 FROM jsonb_to_recordset($4) AS n(sku text, warehouse text)
     WHERE (f.tenant_id, f.sku, f.warehouse, f.source) = ($1, n.sku, n.warehouse, $2)`,
    [source.tenantId, source.profile, source.countedAt, JSON.stringify(dropped)],
  );
}

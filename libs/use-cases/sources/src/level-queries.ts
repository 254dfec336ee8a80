// The stock that a source has written.

import type { Sql } from "@shelfsync/catalog";

import type { SourceKey } from "./kind";

export interface Level {
  /** As it was asked for. */
  readonly sku: string;
  readonly warehouse: string;
  readonly onHand: number;
  readonly countedAt: Date;
}

/** The figures that this source has written before, as they stand now. */
export function readOwnLevels(
  sql: Sql,
  { tenantId, id }: SourceKey,
  skus: readonly string[],
): Promise<Level[]> {
  return sql.rows(
    `SELECT asked AS sku, f.warehouse, l.* FROM unnest($3::text[]) asked,
       coalesce((SELECT sku FROM catalog.former_skus WHERE (tenant_id, former_sku) = ($1, asked)), asked) present,
       LATERAL (SELECT warehouse FROM api.file_figures WHERE (tenant_id, sku, source) = ($1, present, 'source:' || $2) OFFSET 0) f,
       LATERAL (SELECT on_hand AS "onHand", counted_at AS "countedAt" FROM catalog.stock_levels
         WHERE (tenant_id, sku, warehouse) = ($1, present, f.warehouse) OFFSET 0) l`,
    [tenantId, id, skus],
  );
}

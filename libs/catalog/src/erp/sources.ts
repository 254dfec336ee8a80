import { only, type Sql } from "../database";

interface ErpColumns {
  readonly key: readonly string[];
  readonly sku: string;
  readonly warehouse: string | null;
  readonly quantity: string;
}

export interface ErpSource {
  readonly tenantId: string;
  readonly id: string;
  readonly stream: string;
  /** With its schema. */
  readonly table: string;
  readonly columns: ErpColumns;
  /** For each of ours, the ERP's codes that add up to it. */
  readonly warehouses: Readonly<Record<string, readonly string[]>>;
}

/** How far a stream has been folded. It is stored with the offset. */
export interface ErpProgress {
  /** Only a snapshot leads out of `waiting` and `lost`, and only a commit out of `snapshot`. */
  readonly phase: "waiting" | "snapshot" | "streaming" | "lost";
  /** The highest commit position so far, in decimal. */
  readonly position?: string;
  readonly clock?: ErpClock;
  /** What the heartbeats since the snapshot have called the table. */
  readonly identity?: string;
  /** A record has been set aside since the snapshot began. */
  readonly damaged?: boolean;
  /** When the connector read a heartbeat or a change to the table in the open transaction. Nothing else shows that the table is still followed. */
  readonly vouchedAtMs?: number;
  /** When the sums were the ERP's whole table, by the connector's clock. Absent if they are of damaged rows. */
  readonly wholeAtMs?: number;
}

export interface ErpClock {
  /** How far the ERP's clock is ahead of the connector's. Negative for a slow one. */
  readonly aheadMs: number;
  readonly committedMs: number;
  readonly readMs: number;
}

export function listErpSources(sql: Sql): Promise<ErpSource[]> {
  return sql.rows<ErpSource>(
    `SELECT s.tenant_id AS "tenantId", s.id, s.stream, s.table_name AS "table", s.columns,
       jsonb_object_agg(w.warehouse, w.codes) AS warehouses
     FROM catalog.erp_sources s JOIN catalog.erp_warehouses w ON (w.tenant_id, w.source) = (s.tenant_id, s.id)
     GROUP BY s.tenant_id, s.id`,
  );
}

/**
 * In a transaction. The former levels stay until the new stream's snapshot is whole, and the former estimate of the
 * ERP's clock unless one is given. Gives the stream that it replaces.
 */
export async function declareErpSource(
  sql: Sql,
  { tenantId, id, stream, table, columns, warehouses }: ErpSource,
  figures: "gross" | "net",
  clock: ErpClock | undefined,
): Promise<string | undefined> {
  const [former] = await sql.rows<{ stream: string; progress: ErpProgress }>(
    "SELECT stream, progress FROM catalog.erp_sources WHERE (tenant_id, id) = ($1, $2) FOR UPDATE",
    [tenantId, id],
  );
  const progress: ErpProgress = { phase: "waiting", clock: clock ?? former?.progress.clock };
  await sql.rows(
    `INSERT INTO catalog.erp_sources (tenant_id, id, stream, table_name, columns, progress) VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (tenant_id, id) DO UPDATE SET stream = $3, table_name = $4, columns = $5, progress = $6,
       declared_at = DEFAULT, next_offset = DEFAULT, partitions = DEFAULT, connector_error = NULL`,
    [tenantId, id, stream, table, JSON.stringify(columns), JSON.stringify(progress)],
  );
  const ours = Object.keys(warehouses);
  await sql.rows(
    "DELETE FROM catalog.erp_warehouses WHERE (tenant_id, source) = ($1, $2) AND warehouse <> ALL($3)",
    [tenantId, id, ours],
  );
  await sql.rows(
    `WITH given AS (SELECT key AS warehouse, ARRAY(SELECT jsonb_array_elements_text(value)) AS codes FROM jsonb_each($3)),
     kept AS (
       UPDATE catalog.erp_warehouses w SET codes = given.codes, adopted = false FROM given
       WHERE (w.tenant_id, w.source, w.warehouse) = ($1, $2, given.warehouse) RETURNING w.warehouse)
     INSERT INTO catalog.erp_warehouses (tenant_id, source, warehouse, codes)
     SELECT $1, $2, warehouse, codes FROM given WHERE warehouse NOT IN (TABLE kept)`,
    [tenantId, id, JSON.stringify(warehouses)],
  );
  await sql.rows("UPDATE catalog.warehouses SET count_kept_by = $3 WHERE tenant_id = $1 AND id = ANY($2)", [
    tenantId,
    ours,
    `erp-${figures}`,
  ]);
  return former?.stream;
}

/** Locks the source until the transaction ends. Undefined once it is removed or declared again. */
export async function lockErpStream(
  sql: Sql,
  stream: string,
): Promise<{ nextOffset: number; progress: ErpProgress } | undefined> {
  const [row] = await sql.rows<{ nextOffset: number; progress: ErpProgress }>(
    `SELECT next_offset AS "nextOffset", progress FROM catalog.erp_sources WHERE stream = $1 FOR NO KEY UPDATE`,
    [stream],
  );
  return row;
}

export async function saveErpProgress(
  sql: Sql,
  stream: string,
  nextOffset: number,
  progress: ErpProgress,
): Promise<void> {
  await sql.rows(
    `UPDATE catalog.erp_sources SET next_offset = $2, progress = $3,
       damaged_at = CASE WHEN $4 THEN coalesce(damaged_at, now()) WHEN $4 IS NULL THEN damaged_at END
     WHERE stream = $1`,
    [stream, nextOffset, JSON.stringify(progress), progress.damaged],
  );
}

export async function saveErpPartitions(sql: Sql, stream: string, partitions: number): Promise<void> {
  await sql.rows("UPDATE catalog.erp_sources SET partitions = $2 WHERE stream = $1", [stream, partitions]);
}

export async function countErpAttention(sql: Sql): Promise<{ failingSources: number; refusedRows: number }> {
  return only(
    await sql.rows<{ failingSources: number; refusedRows: number }>(
      `SELECT (SELECT count(DISTINCT (tenant_id, source)) FROM catalog.erp_faults) AS "failingSources",
         (SELECT count(*) FROM catalog.erp_refusals) AS "refusedRows"`,
    ),
  );
}

// api.imports: the list of imports, which is also their progress.

import { columnsOf, only, type Sql } from "@shelfsync/catalog";
import { found, type Refusal } from "@shelfsync/runtime";

import type { Checked, Upload } from "./check";
import { importRecord, type ImportRecord } from "./schemas";

/** A file that is sent again any later is meant, and may follow an import whose process was lost. */
const DUPLICATE_WITHIN = "interval '2 seconds'";
/** With no heartbeat for this long, which is longer than a query may take, an import has lost its process. */
const SILENT_FOR = "interval '90 seconds'";
const KEPT_FOR = "interval '90 days'";
const FAILED = `status = 'failed', ended_at = now(),
  message = format('The import stopped after %s of %s products, because %s. Send the file again to finish.', saved_products, products, $1::text)`;

export const importList = {
  from: "api.imports",
  schema: importRecord,
  order: ["startedAt", "id"],
  descending: true,
};

export async function readImport(sql: Sql, tenantId: string, id: string): Promise<ImportRecord> {
  const [record] = await sql.rows<ImportRecord>(
    `SELECT ${columnsOf(importRecord)} FROM api.imports WHERE (tenant_id, id) = ($1, $2)`,
    [tenantId, id],
  );
  return found(record, `import ${id}`);
}

/** Until the transaction ends, no other request can start an import for this seller. */
export async function lockImportStart(sql: Sql, tenantId: string): Promise<void> {
  await sql.rows("SELECT pg_advisory_xact_lock(hashtextextended('import-start:' || $1, 0))", [tenantId]);
}

/** The seller's latest import, if it is of the same file and had not ended when this one arrived. */
export async function findDuplicate(
  sql: Sql,
  { tenantId, arrivedAt }: Upload,
  fingerprint: Buffer,
): Promise<string | undefined> {
  const [duplicate] = await sql.rows<{ id: string }>(
    `SELECT id FROM (
       SELECT * FROM api.imports WHERE tenant_id = $1 AND started_at > $3::timestamptz - ${DUPLICATE_WITHIN} AND status <> 'refused'
       ORDER BY started_at DESC LIMIT 1) latest
     WHERE fingerprint = $2 AND (status = 'running' OR (status = 'done' AND ended_at > $3::timestamptz + interval '1 ms'))`,
    [tenantId, fingerprint, arrivedAt],
  );
  return duplicate?.id;
}

/** A source keeps only its newest refusal, as it tries the same file again and again. */
export async function recordRefusal(
  sql: Sql,
  { tenantId, query, fetched }: Upload,
  refusal: Refusal,
): Promise<void> {
  await sql.rows(
    `WITH earlier AS (DELETE FROM api.imports WHERE (tenant_id, source, status) = ($1, $6, 'refused'))
     INSERT INTO api.imports (tenant_id, status, profile, file_name, ended_at, message, errors, source, started_by)
     VALUES ($1, 'refused', $2, $3, now(), $4, $5, $6, coalesce('source:' || $6, catalog.actor()))`,
    [
      tenantId,
      query.profile,
      query.fileName,
      refusal.message,
      JSON.stringify(refusal.errors ?? []),
      fetched?.source,
    ],
  );
}

export async function recordStart(
  sql: Sql,
  { tenantId, query, fetched }: Upload,
  fingerprint: Buffer,
  checked: Checked,
): Promise<string> {
  const { products, newProducts, changedProducts, unchangedProducts, figures, zeroedFigures } =
    checked.counts;
  const added = await sql.rows<{ id: string }>(
    `INSERT INTO api.imports (tenant_id, status, profile, file_name, counted_at, new_warehouses, notices,
       fingerprint, products, new_products, changed_products, unchanged_products, figures, zeroed_figures,
       source, started_by, message, errors)
     VALUES ($1, 'running', $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,
       $14, coalesce('source:' || $14, catalog.actor()), $15, $16) RETURNING id`,
    [
      ...[tenantId, query.profile, query.fileName, checked.source.countedAt, checked.newWarehouses],
      ...[checked.notices, fingerprint, products, newProducts, changedProducts, unchangedProducts],
      ...[figures, zeroedFigures, fetched?.source, fetched?.doubt?.detail],
      JSON.stringify(fetched?.doubt ? [fetched.doubt] : []),
    ],
  );
  return only(added).id;
}

/** Whether one of the seller's earlier imports is still running. Asking also counts as this import's heartbeat. */
export async function isQueued(sql: Sql, id: string): Promise<boolean> {
  const rows = await sql.rows(
    `UPDATE api.imports i SET alive_at = now() WHERE id = $1 AND status = 'running' AND EXISTS (
       SELECT FROM api.imports earlier
       WHERE (earlier.status, earlier.tenant_id) = ('running', i.tenant_id) AND (earlier.started_at, earlier.id) < (i.started_at, i.id))
     RETURNING 1`,
    [id],
  );
  return rows.length > 0;
}

/** In the chunk's transaction. It throws once the import was given up, so that a process that wakes late writes no more. */
export async function recordProgress(sql: Sql, id: string, products: number): Promise<void> {
  const rows = await sql.rows(
    `UPDATE api.imports SET saved_products = saved_products + $2, alive_at = clock_timestamp() WHERE id = $1 AND status = 'running' RETURNING 1`,
    [id, products],
  );
  if (rows.length === 0) throw new Error(`${id} is no longer running`);
}

export async function recordDone(sql: Sql, id: string, { freshAt, file }: Checked): Promise<void> {
  await sql.rows(
    `WITH done AS (UPDATE api.imports SET status = 'done', ended_at = now() WHERE id = $1 AND status = 'running' RETURNING tenant_id, profile)
     UPDATE api.import_profiles p SET fresh_at = greatest(fresh_at, $2), ends_with_line_break = $3
     FROM done WHERE (p.tenant_id, p.id) = (done.tenant_id, done.profile)`,
    [id, freshAt, file.endsWithLineBreak ?? false],
  );
}

export async function recordFailure(sql: Sql, id: string, cause: string): Promise<void> {
  await sql.rows(`UPDATE api.imports SET ${FAILED} WHERE id = $2 AND status = 'running'`, [cause, id]);
}

export async function failSilentImports(sql: Sql): Promise<void> {
  await sql.rows(
    `UPDATE api.imports SET ${FAILED} WHERE status = 'running' AND alive_at < now() - ${SILENT_FOR}`,
    ["its process was lost"],
  );
}

export async function pruneImports(sql: Sql): Promise<void> {
  await sql.rows(`DELETE FROM api.imports WHERE started_at < now() - ${KEPT_FOR}`);
}

// The list of imports, which is also their progress.

import { columnsOf, only, type Sql } from "@shelfsync/catalog";
import type { Refusal } from "@shelfsync/runtime";

import type { Checked } from "./check";
import { importRecord, type ImportRecord } from "./schemas";

/** Longer than a query may take. */
const SILENT_FOR = "interval '90 seconds'";
const KEPT_FOR = "interval '90 days'";
const FAILED = `status = 'failed', ended_at = now(),
  message = format('The import stopped after %s of %s products, because %s. Send the file again to finish.', saved_products, products, $1::text)`;

interface Origin {
  readonly profile?: string;
  readonly fileName?: string;
}

export async function readImport(sql: Sql, tenantId: string, id: string): Promise<ImportRecord | undefined> {
  const [record] = await sql.rows<ImportRecord>(
    `SELECT ${columnsOf(importRecord)} FROM api.imports WHERE (tenant_id, id) = ($1, $2)`,
    [tenantId, id],
  );
  return record;
}

export async function recordRefusal(
  sql: Sql,
  tenantId: string,
  { profile, fileName }: Origin,
  refusal: Refusal,
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.imports (tenant_id, status, profile, file_name, ended_at, message, errors) VALUES ($1, 'refused', $2, $3, now(), $4, $5)`,
    [tenantId, profile, fileName, refusal.message, JSON.stringify(refusal.errors ?? [])],
  );
}

export async function recordStart(
  sql: Sql,
  tenantId: string,
  { profile, fileName }: Origin,
  checked: Checked,
): Promise<string> {
  const { products, newProducts, changedProducts, unchangedProducts, figures, zeroedFigures } =
    checked.counts;
  const rows = await sql.rows<{ id: string }>(
    `INSERT INTO api.imports (tenant_id, status, profile, file_name, counted_at, new_warehouses, notices,
       products, new_products, changed_products, unchanged_products, figures, zeroed_figures)
     VALUES ($1, 'running', $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING id`,
    [
      ...[tenantId, profile, fileName, checked.countedAt, checked.newWarehouses, checked.notices],
      ...[products, newProducts, changedProducts, unchangedProducts, figures, zeroedFigures],
    ],
  );
  return only(rows).id;
}

/** Whether one of the seller's earlier imports is still running. Asking is a sign of life. */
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

export async function countOverdueImports(sql: Sql): Promise<number> {
  const rows = await sql.rows<{ count: number }>(
    `SELECT count(*) FROM api.import_schedules
     WHERE overdue_at < now() AND tenant_id NOT IN (SELECT tenant_id FROM api.offboardings WHERE erased_at IS NOT NULL)`,
  );
  return only(rows).count;
}

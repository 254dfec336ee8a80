import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import type { Sql } from "../database";
import { storableText } from "../sql/storable-text";

export const erpSourceStatus = z.object({
  id: z.string(),
  table: z.string(),
  columns: z.object({
    key: z.array(z.string()),
    sku: z.string(),
    warehouse: z.string().nullable(),
    quantity: z.string(),
  }),
  warehouses: z.record(z.string(), z.array(z.string())),
  url: z.string().nullable().describe("Null where someone else runs the connector"),
  topic: z.string(),
  phase: z.enum(["waiting", "snapshot", "streaming", "lost"]),
  countedAt: z
    .date()
    .nullable()
    .describe("Every change that the ERP committed up to this time has been read"),
  faults: z.array(z.string()),
  refusedRows: z.int(),
});
type Status = z.infer<typeof erpSourceStatus>;

export async function readErpSourceStatuses(
  sql: Sql,
  tenantId: string,
  topicOf: (stream: string) => string,
): Promise<Status[]> {
  const rows = await sql.rows<Omit<Status, "topic"> & { stream: string }>(
    `SELECT s.id, s.table_name AS "table", s.columns, c.database_url AS url, stream, s.progress ->> 'phase' AS phase, s.counted_at AS "countedAt",
       (SELECT jsonb_object_agg(warehouse, codes) FROM catalog.erp_warehouses WHERE (tenant_id, source) = ($1, s.id)) AS warehouses,
       ARRAY(SELECT message FROM catalog.erp_faults WHERE (tenant_id, source) = ($1, s.id)) AS faults,
       (SELECT count(*) FROM catalog.erp_refusals WHERE (tenant_id, source) = ($1, s.id)) AS "refusedRows"
     FROM catalog.erp_sources s LEFT JOIN api.erp_connectors c USING (stream) WHERE s.tenant_id = $1 ORDER BY s.id`,
    [tenantId],
  );
  return rows.map((row) => ({ ...row, topic: topicOf(row.stream) }));
}

/** Refuses a warehouse that does not exist, or that another source feeds. */
export async function checkErpWarehouses(
  sql: Sql,
  tenantId: string,
  id: string,
  warehouses: readonly string[],
): Promise<void> {
  const [unfit] = await sql.rows<{ warehouse: string; source: string | null }>(
    `SELECT given AS warehouse, e.source FROM unnest($3::text[]) given
     LEFT JOIN catalog.warehouses w ON (w.tenant_id, w.id) = ($1, given)
     LEFT JOIN catalog.erp_warehouses e ON (e.tenant_id, e.warehouse) = ($1, given) WHERE w.id IS NULL OR e.source <> $2`,
    [tenantId, id, warehouses],
  );
  if (!unfit) return;
  throw unfit.source === null
    ? new Refusal("refused", "refused", `There is no warehouse ${unfit.warehouse}.`)
    : new Refusal(
        "conflict",
        "exists",
        `Warehouse ${unfit.warehouse} takes its figures from the source ${unfit.source}.`,
      );
}

/** Gives its stream, if there was such a source. */
export async function deleteErpSource(sql: Sql, tenantId: string, id: string): Promise<string | undefined> {
  const [removed] = await sql.rows<{ stream: string }>(
    "DELETE FROM catalog.erp_sources WHERE (tenant_id, id) = ($1, $2) RETURNING stream",
    [tenantId, id],
  );
  return removed?.stream;
}

export async function deleteOffboardedErpSources(sql: Sql): Promise<void> {
  await sql.rows(
    "DELETE FROM catalog.erp_sources WHERE tenant_id IN (SELECT tenant_id FROM api.offboardings WHERE erased_at IS NOT NULL)",
  );
}

export async function saveErpConnectorError(
  sql: Sql,
  stream: string,
  error: string | undefined,
): Promise<void> {
  await sql.rows(
    "UPDATE catalog.erp_sources SET connector_error = $2 WHERE stream = $1 AND connector_error IS DISTINCT FROM $2",
    [stream, error && storableText(error)],
  );
}

import { databaseNow, type Sql } from "@shelfsync/catalog";

import { recordExport } from "./queries";
import { scanTable } from "./table-queries";
import { EXPORTED, TENANT_CONDITIONS } from "./tables";

/** A line of JSON for each row, and a last one by which a reader knows that the export is whole. */
export async function* exportTenant(sql: Sql, tenantId: string): AsyncGenerator<string> {
  const startedAt = await databaseNow(sql);
  let rows = 0;
  for (const [table, key] of Object.entries(EXPORTED)) {
    const select = `jsonb_build_object('table', '${table}', 'row', t)::text AS line`;
    const where = TENANT_CONDITIONS[table] ?? "tenant_id = $1";
    const scan = { table, key, select, where, value: tenantId, pageSize: 1000 };
    for await (const page of scanTable<{ line: string }>(sql, scan)) {
      rows += page.length;
      yield page.map(({ line }) => `${line}\n`).join("");
    }
  }
  // Dated from its start, as it may lack whatever changed after that.
  await recordExport(sql, tenantId, startedAt);
  yield `${JSON.stringify({ end: true, rows, startedAt })}\n`;
}

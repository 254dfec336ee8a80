// The rows of api.imports that stream.ts writes.

import { only, storableText, type Sql } from "@shelfsync/catalog";
import { count } from "@shelfsync/import";
import type { FieldError } from "@shelfsync/runtime";

export type Tally = Record<"products" | "newProducts" | "changedProducts" | "figures" | "skipped", number> & {
  /** The first of those skipped. */
  readonly errors: FieldError[];
  /** A SKU for each figure that lost to a later count. */
  readonly outdated: string[];
};

export async function recordStreamStart(
  sql: Sql,
  { tenantId, source, name, countedAt }: { tenantId: string; source: string; name: string; countedAt: Date },
): Promise<string> {
  const added = await sql.rows<{ id: string }>(
    `INSERT INTO api.imports (tenant_id, status, source, file_name, counted_at, started_by)
     VALUES ($1, 'running', $2, $3, $4, 'source:' || $2) RETURNING id`,
    [tenantId, source, storableText(name), countedAt],
  );
  return only(added).id;
}

/** Of the imports of one name that changed nothing, only the newest is kept, as a source may run every minute. */
export async function recordStreamEnd(
  sql: Sql,
  id: string,
  { products, newProducts, changedProducts, figures, skipped, errors }: Tally,
  newWarehouses: readonly string[],
  notices: readonly string[],
): Promise<void> {
  const storable = errors.map(({ at, detail }) => ({ at: storableText(at), detail: storableText(detail) }));
  const [first] = storable;
  await sql.rows(
    `WITH done AS (
       UPDATE api.imports SET status = 'done', ended_at = now(), products = $2, new_products = $3, changed_products = $4,
         unchanged_products = $2::int - $3::int - $4::int, figures = $5, new_warehouses = $6, notices = $7, errors = $8, message = $9
       WHERE id = $1 AND status = 'running' RETURNING tenant_id, source, file_name)
     DELETE FROM api.imports i USING done
     WHERE (i.tenant_id, i.source, i.file_name, i.status) = (done.tenant_id, done.source, done.file_name, 'done')
       AND i.new_products + i.changed_products = 0`,
    [
      ...[
        id,
        products,
        newProducts,
        changedProducts,
        figures,
        newWarehouses,
        notices.map(storableText),
        JSON.stringify(storable),
      ],
      first && `Skipped ${count(skipped, "item")}, such as ${first.at}: ${first.detail}`,
    ],
  );
}

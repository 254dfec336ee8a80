// The database's triggers carry a rename, so that plain SQL makes the same one.

import { chunk } from "es-toolkit";
import { z } from "zod";

import type { Database, Sql } from "../database";
import { code } from "../fields";
import { writeBulk, type bulkReply, type Verdict } from "../sql/bulk";
import { namingKey } from "../sql/refusal";

/** Each brings its whole history, and the tenant's orders wait for the transaction. */
const RENAMES_PER_TRANSACTION = 20;

export const productRename = z.strictObject({ sku: code, newSku: code });
type Rename = z.infer<typeof productRename>;

const key = z.strictObject({ formerSku: code });
export const formerSkuTable = {
  table: "catalog.former_skus",
  noun: "former SKUs, under which files, ERPs and offers still find a renamed product",
  key,
  row: z.object({ formerSku: z.string(), sku: z.string(), renamedAt: z.date() }),
  item: key,
};

export async function renameProducts(
  database: Database,
  tenantId: string,
  items: readonly z.ZodSafeParseResult<Rename>[],
): Promise<z.infer<typeof bulkReply>> {
  // Items for one SKU stay together, so that they are all rejected.
  const bySku = Map.groupBy(items, ({ data }) => data?.sku);
  const verdicts: Verdict[] = [];
  for (const groups of chunk([...bySku.values()], RENAMES_PER_TRANSACTION)) {
    const batch = groups.flat();
    const reply = await writeBulk(database, batch, ["sku"], (sql, renames) =>
      saveRenames(sql, tenantId, renames),
    );
    for (const item of batch)
      verdicts[items.indexOf(item)] = reply.verdicts.shift() ?? { status: "rejected" };
  }
  return { rejected: verdicts.filter(({ status }) => status === "rejected").length, verdicts };
}

async function saveRenames(sql: Sql, tenantId: string, renames: readonly Rename[]): Promise<void> {
  // Before any product is locked, or it could deadlock with an import.
  await sql.rows("SELECT catalog.take_rename_turn($1)", [tenantId]);
  const values = [tenantId, renames.map(({ sku }) => sku), renames.map(({ newSku }) => newSku)];
  await sql.rows(
    `SELECT api.refuse(why) FROM (
       SELECT CASE
         WHEN present <> n.sku THEN format('%s has been renamed to %s already.', n.sku, present)
         WHEN (SELECT true FROM catalog.products WHERE (tenant_id, sku) = ($1, n.sku) FOR UPDATE) IS NULL
           THEN format('No product has the SKU %s.', n.sku)
         WHEN n.sku = n.new_sku THEN format('%s has that SKU already.', n.sku)
       END AS why
       FROM unnest($2::text[], $3::text[]) n(sku, new_sku), catalog.present_sku($1, n.sku) present
     ) judged WHERE why IS NOT NULL`,
    values,
  );
  await sql
    .rows(
      `UPDATE catalog.products p SET sku = n.new_sku FROM unnest($2::text[], $3::text[]) n(sku, new_sku)
     WHERE (p.tenant_id, p.sku) = ($1, n.sku) AND p.sku = ANY($2)`,
      values,
    )
    .catch(namingKey(renames.map(({ newSku }) => newSku).join(" or ")));
}

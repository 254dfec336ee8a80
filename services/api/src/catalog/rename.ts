// The database's triggers carry a rename, so that plain SQL makes the same one.

import { bulkReply, code, type Sql, writeBulk } from "@shelfsync/catalog";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { tableRoutes } from "../routes/table-routes";

/** Each brings its whole history, and the tenant's orders wait for the transaction. */
const RENAMES_PER_TRANSACTION = 20;

const rename = z.strictObject({ sku: code, newSku: code });

async function renameProducts(
  sql: Sql,
  tenantId: string,
  renames: readonly z.infer<typeof rename>[],
): Promise<void> {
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
  await sql.rows(
    `UPDATE catalog.products p SET sku = n.new_sku FROM unnest($2::text[], $3::text[]) n(sku, new_sku)
     WHERE (p.tenant_id, p.sku) = ($1, n.sku) AND p.sku = ANY($2)`,
    values,
  );
}

const formerKey = z.strictObject({ formerSku: code });
const [listFormerSkus, , deleteFormerSkus] = tableRoutes("former-skus", {
  table: "catalog.former_skus",
  noun: "former SKUs, under which files, ERPs and offers still find a renamed product",
  key: formerKey,
  row: z.object({ formerSku: z.string(), sku: z.string(), renamedAt: z.date() }),
  item: formerKey,
});

export const renameRoutes = [
  route("POST /tenants/:tenant/products/rename", {
    summary: "Give products other SKUs. They keep their stock, orders, listings, bundles, rules and history",
    body: bulkOf(rename),
    reply: bulkReply,
    async handle({ database, params, body }) {
      // Items for one SKU stay together, so that they are all rejected.
      const bySku = Map.groupBy(body.entries(), ([, item]) => item.data?.sku);
      const verdicts: z.infer<typeof bulkReply>["verdicts"] = [];
      for (const groups of chunk([...bySku.values()], RENAMES_PER_TRANSACTION)) {
        const some = groups.flat();
        const reply = await writeBulk(
          database,
          some.map(([, item]) => item),
          ["sku"],
          (sql, renames) => renameProducts(sql, params.tenant, renames),
        );
        for (const [index] of some) verdicts[index] = reply.verdicts.shift() ?? { status: "rejected" };
      }
      return { rejected: verdicts.filter(({ status }) => status === "rejected").length, verdicts };
    },
  }),
  listFormerSkus,
  deleteFormerSkus,
] as const;

import { uniq } from "es-toolkit";
import { z } from "zod";

import type { Sql } from "../../database";
import { flag, slug } from "../../fields";
import { pagedList } from "../../sql/paged-list";
import { pageQuery } from "../../sql/paging";
import { columnsOf } from "../../sql/tables";

export const returned = z.object({
  account: z.string(),
  returnId: z.string(),
  orderId: z.string(),
  lineId: z.string(),
  sku: z.string().nullable(),
  quantity: z.int(),
  receivedAt: z.date(),
  sellable: z.boolean().nullable().describe("Null until someone has looked at the goods"),
  restocked: z.boolean(),
});

export const RETURNS = `(
  SELECT r.*, l.sku FROM catalog.returns r LEFT JOIN catalog.order_lines l USING (tenant_id, account, order_id, line_id))`;

export const returnList = pagedList(
  pageQuery.extend({
    account: slug.optional(),
    inspected: flag.optional().describe("Someone has said whether it is sellable"),
  }),
  returned,
  ({ account, inspected }) => ({
    from: RETURNS,
    match: { account },
    where: [["(sellable IS NOT NULL) = ?", inspected]],
    order: ["receivedAt", "account", "returnId"],
    descending: true,
  }),
);

/** Every return of these ids, or of these orders. */
export function readReturns(
  sql: Sql,
  tenantId: string,
  items: readonly { account: string; returnId: string; orderId?: string }[],
): Promise<z.infer<typeof returned>[]> {
  return sql.rows(
    `SELECT ${columnsOf(returned)} FROM ${RETURNS} r
     WHERE tenant_id = $1 AND account = ANY($2) AND (return_id = ANY($3) OR order_id = ANY($4))`,
    [
      tenantId,
      uniq(items.map(({ account }) => account)),
      items.map(({ returnId }) => returnId),
      items.flatMap(({ orderId }) => orderId ?? []),
    ],
  );
}

export interface InspectedReturn {
  readonly account: string;
  readonly returnId: string;
  readonly restocked: boolean;
  /** Why a sellable return added no stock. */
  readonly notAdded: "already-counted" | "no-figure" | null;
}

/** A trigger puts sellable returns back into stock. This gives the returns as that left them. */
export async function saveInspections(
  sql: Sql,
  tenantId: string,
  items: readonly { account: string; returnId: string; sellable: boolean }[],
): Promise<InspectedReturn[]> {
  await sql.rows(
    `UPDATE catalog.returns r SET sellable = n.sellable
     FROM jsonb_to_recordset($2) AS n(account text, "returnId" text, sellable boolean)
     WHERE (r.tenant_id, r.account, r.return_id) = ($1, n.account, n."returnId") AND r.sellable IS DISTINCT FROM n.sellable`,
    [tenantId, JSON.stringify(items)],
  );
  // A return that is still uninspected came in after the write.
  return sql.rows(
    `SELECT account, return_id AS "returnId", restocked, not_added AS "notAdded" FROM catalog.returns
     WHERE tenant_id = $1 AND account = ANY($2) AND return_id = ANY($3) AND sellable IS NOT NULL`,
    [tenantId, uniq(items.map(({ account }) => account)), items.map(({ returnId }) => returnId)],
  );
}

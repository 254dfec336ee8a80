// G12: a buyer's data is passed through. All that is kept is who was given it.

import { code, pagedList, pageQuery, slug, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import type { OrderKey } from "../fields";

const kind = z.enum(["address", "label"]);

export const addressReadList = pagedList(
  pageQuery.extend({ account: slug.optional(), orderId: code.optional() }),
  z.object({ id: z.int(), at: z.date(), account: z.string(), orderId: z.string(), kind, readBy: z.string() }),
  (match) => ({ from: "api.address_reads", match, order: ["id"], descending: true }),
);

const ORDERS = `jsonb_to_recordset($2) AS n(account text, "orderId" text)`;

export async function auditReads(
  sql: Sql,
  tenantId: string,
  orders: readonly OrderKey[],
  what: z.infer<typeof kind>,
  actor: string,
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.address_reads (tenant_id, account, order_id, kind, read_by) SELECT $1, n.*, $3, $4 FROM ${ORDERS}`,
    [tenantId, JSON.stringify(orders), what, actor],
  );
}

/** Those of the orders whose address someone has been given. */
export function readFetchedAddresses(
  sql: Sql,
  tenantId: string,
  orders: readonly OrderKey[],
): Promise<OrderKey[]> {
  return sql.rows(
    `SELECT n.* FROM ${ORDERS} WHERE EXISTS (
       SELECT FROM api.address_reads r WHERE (r.tenant_id, r.account, r.order_id, r.kind) = ($1, n.account, n."orderId", 'address'))`,
    [tenantId, JSON.stringify(orders)],
  );
}

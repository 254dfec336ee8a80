import { findUnmappedWarehouses, type Sql } from "@shelfsync/catalog";
import { quoteList } from "@shelfsync/import";
import type { FieldError } from "@shelfsync/runtime";
import { uniq } from "es-toolkit";

/** For the inbox, if none of a source's warehouses reaches a marketplace. It would look healthy while old stock stays on sale. */
export async function unmappedErrors(
  sql: Sql,
  tenantId: string,
  warehouses: readonly string[],
): Promise<FieldError[]> {
  const ids = uniq(warehouses);
  if (ids.length === 0 || (await findUnmappedWarehouses(sql, tenantId, ids)).length < ids.length) return [];
  const detail = `This stock changes no offer, as no account sells from ${quoteList(ids)}. Set the source's \`warehouses\`, or map these to your accounts.`;
  return [{ at: "warehouses", detail }];
}

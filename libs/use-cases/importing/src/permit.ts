// A file needs the permission of every column that it has a value in, whether or not that differs from the stored one.

import { readWarehouseKeepers, type Sql } from "@shelfsync/catalog";
import { isNotNarrowed, requirePermissions, requireProductFields, type Permitted } from "@shelfsync/context";
import { quote } from "@shelfsync/import";

import { productOf } from "./product";
import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

/** A file that zeroes what it lacks is refused unless it has figures, so that needs `stock` too. */
export async function requireColumns(
  sql: Sql,
  caller: Permitted,
  tenantId: string,
  file: ReadFile,
): Promise<void> {
  if (isNotNarrowed(caller)) return;
  if (file.figures > 0) requirePermissions(caller, ["stock"], "A file with stock figures");
  const known = await readWarehouseKeepers(sql, tenantId);
  const added = file.warehouses.keys().find((id) => !known.has(id));
  if (added !== undefined)
    requirePermissions(caller, ["settings"], `There is no warehouse ${quote(added)}, and adding one`);
  for (const entries of chunksOf(file))
    await requireProductFields(sql, caller, tenantId, entries.map(productOf));
}

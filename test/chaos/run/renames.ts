import type { State } from "../checker/evidence.ts";
import { FIRST_SKU } from "../plan/renames.ts";
import type { Rename } from "../plan/task.ts";
import type { Round } from "./round.ts";

/** Long enough to wait for an order poll's lock. */
const API_TIMEOUT_MS = 5000;
const PRODUCT = `tenant_id = $1 AND ${FIRST_SKU} = $2`;

/** Safe to repeat: a request that arrives late names a SKU that is gone. */
export async function rename(
  { rig, journal }: Round,
  tenant: string,
  { sku, newSku, via }: Omit<Rename, "kind">,
): Promise<void> {
  const begunMs = Date.now();
  if (via === "sql") {
    await rig.database.rows(`UPDATE catalog.products SET sku = $3 WHERE ${PRODUCT}`, [tenant, sku, newSku]);
  } else {
    const items = await rig.database.rows(
      `SELECT sku, $3::text AS "newSku" FROM catalog.products WHERE ${PRODUCT}`,
      [tenant, sku, newSku],
    );
    await rig.api("POST", `/tenants/${tenant}/products/rename`, { items }, API_TIMEOUT_MS);
  }
  journal.renames.push({ sku, value: newSku, begunMs, doneMs: Date.now() });
}

/** For a restored catalog, which has whatever SKUs the backup caught. */
export async function returnToFirstSkus(round: Round): Promise<void> {
  for (const { tenant, sku, role } of round.sellers.flatMap(({ products }) => products))
    if (role === "renamed") await rename(round, tenant, { sku, newSku: sku, via: "sql" });
}

export function readSkusInUse({ rig, tenants }: Round): Promise<State["skusInUse"]> {
  const tables = ["catalog.products", "catalog.order_lines", "catalog.reservations", "delivery.ledger"];
  const select = (table: string): string =>
    `SELECT '${table}' AS "table", ${FIRST_SKU} AS sku, sku AS stored FROM ${table} WHERE tenant_id = ANY($1) AND sku IS NOT NULL`;
  return rig.database.rows<State["skusInUse"][number]>(tables.map(select).join(" UNION "), [tenants]);
}

// The catalog's rows of one SKU, for a person to read.

import { z } from "zod";

import type { Sql } from "../database";
import { stockLevel } from "../resources/stock";
import { listing } from "../rows/listing";
import { columnsOf } from "../sql/tables";

const RESERVATIONS_SHOWN = 200;

const product = z.object({
  sku: z.string(),
  title: z.string(),
  listPriceMinor: z.int().nullable(),
  costMinor: z.int().nullable().describe("Null also for a key without the permission `prices`"),
});

const reservation = z.object({
  account: z.string(),
  orderId: z.string(),
  sku: z.string(),
  warehouse: z.string(),
  quantity: z.int(),
});

export const skuOverview = product.extend({
  parts: z
    .array(z.object({ sku: z.string(), unitsPerItem: z.int() }))
    .describe("Of a bundle, whose levels are its parts'"),
  levels: z.array(stockLevel),
  reservations: z.array(reservation).describe(`Up to ${RESERVATIONS_SHOWN}`),
  listings: z.array(listing),
});
export type SkuOverview = z.infer<typeof skuOverview>;

export async function readSkuOverview(
  sql: Sql,
  { tenantId, sku }: { tenantId: string; sku: string },
  parts: SkuOverview["parts"],
): Promise<SkuOverview | undefined> {
  const read = <Row extends z.ZodObject>(schema: Row, from: string, skus: string[], rest = "") =>
    sql.rows<z.output<Row>>(
      `SELECT ${columnsOf(schema)} FROM ${from} WHERE tenant_id = $1 AND sku = ANY($2) ${rest}`,
      [tenantId, skus],
    );
  const [own] = await read(product, "catalog.products", [sku]);
  if (!own) return undefined;
  const stocked = [sku, ...parts.map((part) => part.sku)];
  const stillReserved = `AND quantity > 0 ORDER BY account, order_id LIMIT ${RESERVATIONS_SHOWN}`;
  return {
    ...own,
    parts,
    levels: await read(stockLevel, "catalog.inventory", stocked, "ORDER BY sku, warehouse"),
    reservations: await read(reservation, "catalog.reservations", stocked, stillReserved),
    listings: await read(listing, "catalog.listings", [sku], "ORDER BY account, offer_id"),
  };
}

import type { Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf, bulkReply, writeBulk } from "../http/bulk";
import { code, instant, units } from "../http/fields";
import { pageOf, pageQuery, readPage } from "../http/paging";
import { route } from "../http/route";
import { saveRows } from "../http/tables";
import { tableRoutes } from "./table-routes";

const warehouseKey = z.strictObject({ id: code });
const warehouse = z.object({
  countKeptBy: z.enum(["shelfsync", "erp-gross", "erp-net"]),
  assumeBookedAfterSeconds: z.number().nullable(),
  reservationOverdueAfterSeconds: z.number(),
});

export const level = z.object({
  sku: z.string(),
  warehouse: z.string(),
  onHand: z.int(),
  reserved: z.int(),
  available: z.int(),
  countedAt: z.date().nullable(),
});
const LEVELS = { name: "catalog.stock_levels", key: ["sku", "warehouse"] };
const figure = z.strictObject({
  sku: code,
  warehouse: code.default("main"),
  onHand: units,
  countedAt: instant
    .nullable()
    .default(null)
    .describe("Now, if left out. Needed where an ERP keeps the count"),
});

const bundlePart = z.object({ bundleSku: z.string(), partSku: z.string(), quantity: z.int() });
const bundle = z.strictObject({
  sku: code,
  parts: z
    .array(z.strictObject({ sku: code, quantity: units }))
    .max(100)
    .refine((parts) => new Set(parts.map(({ sku }) => sku)).size === parts.length, "names a part twice")
    .describe("All of them. With none it is a plain product again"),
});

export const stockRoutes = [
  ...tableRoutes("warehouses", {
    table: "catalog.warehouses",
    noun: "warehouses",
    key: warehouseKey,
    row: warehouse.extend({ id: z.string() }),
    item: warehouseKey.extend(warehouse.partial().shape),
  }),
  route("GET /tenants/:tenant/stock", {
    summary: "List stock levels",
    query: pageQuery.extend({ sku: code.optional(), warehouse: code.optional() }),
    reply: pageOf(level),
    handle: ({ database, params, query: { limit, cursor, ...match } }) =>
      readPage(
        database,
        { from: "catalog.inventory", schema: level, match: { ...params, ...match }, order: LEVELS.key },
        { limit, cursor },
      ),
  }),
  route("PATCH /tenants/:tenant/stock", {
    summary: "Set what is on hand",
    body: bulkOf(figure),
    reply: bulkReply,
    handle: ({ database, params, body }) =>
      writeBulk(database, body, LEVELS.key, (sql, figures) => saveRows(sql, LEVELS, params.tenant, figures)),
  }),
  route("GET /tenants/:tenant/bundles", {
    summary: "List bundles' parts",
    query: pageQuery.extend({ bundleSku: code.optional(), partSku: code.optional() }),
    reply: pageOf(bundlePart),
    handle: ({ database, params, query: { limit, cursor, ...match } }) =>
      readPage(
        database,
        {
          from: "catalog.bundle_parts",
          schema: bundlePart,
          match: { ...params, ...match },
          order: ["bundleSku", "partSku"],
        },
        { limit, cursor },
      ),
  }),
  route("PATCH /tenants/:tenant/bundles", {
    summary: "Set bundles' parts",
    body: bulkOf(bundle),
    reply: bulkReply,
    handle: ({ database, params, body }) =>
      writeBulk(database, body, ["sku"], (sql, bundles) => replaceParts(sql, params.tenant, bundles)),
  }),
];

async function replaceParts(
  sql: Sql,
  tenantId: string,
  bundles: readonly z.infer<typeof bundle>[],
): Promise<void> {
  const rows = bundles.flatMap(({ sku, parts }) =>
    parts.map((part) => ({ bundleSku: sku, partSku: part.sku, quantity: part.quantity })),
  );
  const bundleSkus = rows.map(({ bundleSku }) => bundleSku);
  await sql.rows(
    `SELECT api.refuse(format('%s has stock of its own: %s in %s. Count those with its parts, and set it to 0.',
       sku, on_hand, warehouse))
     FROM catalog.stock_levels WHERE tenant_id = $1 AND sku = ANY($2) AND on_hand > 0`,
    [tenantId, bundleSkus],
  );
  await sql.rows("DELETE FROM catalog.stock_levels WHERE tenant_id = $1 AND sku = ANY($2) AND on_hand = 0", [
    tenantId,
    bundleSkus,
  ]);
  await sql.rows(
    `DELETE FROM catalog.bundle_parts WHERE tenant_id = $1 AND bundle_sku = ANY($2)
       AND (bundle_sku, part_sku) NOT IN (SELECT * FROM json_to_recordset($3) AS n("bundleSku" text, "partSku" text))`,
    [tenantId, bundles.map(({ sku }) => sku), JSON.stringify(rows)],
  );
  await saveRows(sql, { name: "catalog.bundle_parts", key: ["bundleSku", "partSku"] }, tenantId, rows);
}

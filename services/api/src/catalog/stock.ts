import {
  bulkReply,
  code,
  instant,
  only,
  pageOf,
  pageQuery,
  readAccount,
  readPage,
  saveRows,
  slug,
  stockLevel,
  units,
  writeBulk,
  type Sql,
} from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { remarksOn } from "./count-remarks";
import { tableRoutes } from "../routes/table-routes";

const warehouseKey = z.strictObject({ id: code });
const warehouse = z.object({
  countKeptBy: z.enum(["shelfsync", "erp-gross", "erp-net"]),
  assumeBookedAfterSeconds: z.number().nullable(),
  reservationOverdueAfterSeconds: z.number(),
  keptOffSale: z
    .boolean()
    .describe("It feeds no marketplace on purpose, so its stock is not reported in the inbox"),
});

const LEVELS = { name: "catalog.stock_levels", key: ["sku", "warehouse"], writesEqualRows: true } as const;
const figure = z.strictObject({
  sku: code,
  warehouse: code.default("main"),
  onHand: units,
  countedAt: instant
    .nullable()
    .default(null)
    .describe(
      "Now, if left out. What has moved since is applied to the figure. Needed where an ERP keeps the count",
    ),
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
    reply: pageOf(stockLevel),
    handle: ({ database, params, query: { limit, cursor, ...match } }) =>
      readPage(
        database,
        { from: "catalog.inventory", schema: stockLevel, match: { ...params, ...match }, order: LEVELS.key },
        { limit, cursor },
      ),
  }),
  route("PATCH /tenants/:tenant/stock", {
    summary: "Set what is on hand",
    body: bulkOf(figure),
    reply: bulkReply,
    async handle({ database, params: { tenant }, body }) {
      const reply = await writeBulk(database, body, LEVELS.key, async (sql, figures) => {
        await sql.rows("SET LOCAL shelfsync.recount = on");
        await saveRows(sql, LEVELS, tenant, figures);
      });
      const saved = body.map(({ data }, index) =>
        reply.verdicts[index]?.status === "done" ? data : undefined,
      );
      const remarks = await remarksOn(
        database,
        tenant,
        saved.filter((each) => each !== undefined),
      );
      return {
        ...reply,
        verdicts: reply.verdicts.map((verdict, index) => ({
          ...verdict,
          ...(saved[index] && remarks.get(saved[index])),
        })),
      };
    },
  }),
  route("POST /tenants/:tenant/stock/accept-zeros", {
    summary: "Accept that listed products with no stock figure have none, so that their offers go to zero",
    body: z
      .strictObject({
        account: slug.describe(
          "Its listings. Other accounts that the same warehouses feed get the zeros too",
        ),
        skus: z.array(code).min(1).max(1000).describe("The listings of these"),
      })
      .partial()
      .refine(({ account, skus }) => account ?? skus, "must have an account, skus, or both"),
    reply: z.object({ products: z.int().describe("How many had no figure, and now count as sold out") }),
    async handle({ database, params: { tenant }, body: { account, skus } }) {
      if (account !== undefined) await readAccount(database, { tenant, account });
      return only(
        await database.rows<{ products: number }>(
          `WITH accepted AS (
             INSERT INTO catalog.assumed_zeros (tenant_id, sku, warehouse)
             SELECT DISTINCT tenant_id, sku, warehouse FROM catalog.missing_figures
             WHERE tenant_id = $1 AND account = coalesce($2, account) AND ($3::text[] IS NULL OR listed_sku = ANY($3))
             ON CONFLICT DO NOTHING RETURNING sku)
           SELECT count(DISTINCT sku) AS products FROM accepted`,
          [tenant, account, skus],
        ),
      );
    },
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

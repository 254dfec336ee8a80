import { uniq } from "es-toolkit";
import { z } from "zod";

import { only, type Database, type Sql } from "../database";
import { code, instant, slug, units } from "../fields";
import { findUnmappedWarehouses, weighCounts } from "../products";
import { readAccount } from "../rows/account";
import { writeBulk, type bulkReply, type Verdict } from "../sql/bulk";
import { saveRows } from "../sql/tables";

const warehouseKey = z.strictObject({ id: code });
const warehouse = z.object({
  countKeptBy: z.enum(["shelfsync", "erp-gross", "erp-net"]),
  assumeBookedAfterSeconds: z.number().nullable(),
  reservationOverdueAfterSeconds: z.number(),
  keptOffSale: z
    .boolean()
    .describe("It feeds no marketplace on purpose, so its stock is not reported in the inbox"),
});
export const warehouseTable = {
  table: "catalog.warehouses",
  noun: "warehouses",
  key: warehouseKey,
  row: warehouse.extend({ id: z.string() }),
  item: warehouseKey.extend(warehouse.partial().shape),
};

export const stockLevel = z.object({
  sku: z.string(),
  warehouse: z.string(),
  onHand: z.int(),
  reserved: z.int(),
  available: z.int(),
  countedAt: z.date().nullable(),
});
export const stockLevelList = { from: "catalog.inventory", schema: stockLevel, order: ["sku", "warehouse"] };

const LEVELS = { name: "catalog.stock_levels", key: ["sku", "warehouse"], writesEqualRows: true } as const;
export const stockFigure = z.strictObject({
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
type Figure = z.output<typeof stockFigure>;

export async function setStock(
  database: Database,
  tenantId: string,
  items: readonly z.ZodSafeParseResult<Figure>[],
): Promise<z.infer<typeof bulkReply>> {
  const { rejected, verdicts } = await writeBulk(database, items, LEVELS.key, async (sql, figures) => {
    await sql.rows("SET LOCAL shelfsync.recount = on");
    await saveRows(sql, LEVELS, tenantId, figures);
  });
  const saved = items.flatMap(({ data }, index) =>
    data && verdicts[index]?.status === "done" ? [{ ...data, index }] : [],
  );
  const remarks = await findRemarks(database, tenantId, saved);
  return { rejected, verdicts: verdicts.map((verdict, index) => ({ ...verdict, ...remarks.get(index) })) };
}

/** Says, by `index`, where a saved figure does something other than what it seems to say. */
async function findRemarks(
  sql: Sql,
  tenantId: string,
  figures: readonly (Figure & { index: number })[],
): Promise<Map<number, Omit<Verdict, "status">>> {
  const remarks = new Map<number, Omit<Verdict, "status">>();
  const dated = figures.flatMap(({ countedAt, ...figure }) =>
    countedAt === null ? [] : [{ ...figure, countedAt: new Date(countedAt) }],
  );
  const weighed = dated.length > 0 ? await weighCounts(sql, tenantId, dated) : [];
  for (const { index, onHand, result, doubtful } of weighed)
    if (doubtful > 0)
      remarks.set(index, {
        code: "count-in-doubt",
        detail: `${doubtful} unit(s) may have moved before or after this count, so the lower figure stands: ${result}. Count again to settle it.`,
      });
    else if (result !== onHand)
      remarks.set(index, {
        code: "moved-since",
        detail: `With what has shipped or come back since this count, ${result} are on hand.`,
      });
  const unmapped = await findUnmappedWarehouses(sql, tenantId, uniq(figures.map((each) => each.warehouse)));
  for (const { index, warehouse } of figures)
    if (unmapped.includes(warehouse))
      remarks.set(index, {
        code: "unmapped-warehouse",
        detail: `Warehouse ${warehouse} is not mapped to any marketplace, so this figure changes no offer. Check the name, or map it.`,
      });
  return remarks;
}

export const zerosToAccept = z
  .strictObject({
    account: slug.describe("Its listings. Other accounts that the same warehouses feed get the zeros too"),
    skus: z.array(code).min(1).max(1000).describe("The listings of these"),
  })
  .partial()
  .refine(({ account, skus }) => account ?? skus, "must have an account, skus, or both");

/** Takes listed products that have no stock figure for sold out. */
export async function acceptZeros(
  sql: Sql,
  tenant: string,
  { account, skus }: z.infer<typeof zerosToAccept>,
): Promise<{ products: number }> {
  if (account !== undefined) await readAccount(sql, { tenant, account });
  return only(
    await sql.rows<{ products: number }>(
      `WITH accepted AS (
         INSERT INTO catalog.assumed_zeros (tenant_id, sku, warehouse)
         SELECT DISTINCT tenant_id, sku, warehouse FROM catalog.missing_figures
         WHERE tenant_id = $1 AND account = coalesce($2, account) AND ($3::text[] IS NULL OR listed_sku = ANY($3))
         ON CONFLICT DO NOTHING RETURNING sku)
       SELECT count(DISTINCT sku) AS products FROM accepted`,
      [tenant, account, skus],
    ),
  );
}

export const bundlePartList = {
  from: "catalog.bundle_parts",
  schema: z.object({ bundleSku: z.string(), partSku: z.string(), quantity: z.int() }),
  order: ["bundleSku", "partSku"],
};

export const bundleParts = z.strictObject({
  sku: code,
  parts: z
    .array(z.strictObject({ sku: code, quantity: units }))
    .max(100)
    .refine((parts) => new Set(parts.map(({ sku }) => sku)).size === parts.length, "names a part twice")
    .describe("All of them. With none it is a plain product again"),
});

export async function replaceBundleParts(
  sql: Sql,
  tenantId: string,
  bundles: readonly z.infer<typeof bundleParts>[],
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

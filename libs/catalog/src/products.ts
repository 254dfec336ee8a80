import type { Sql } from "./database";

/** A field left out keeps its stored value. */
export interface ProductRow {
  readonly sku: string;
  readonly title?: string;
  readonly listPriceMinor?: number;
  readonly costMinor?: number;
  readonly barcode?: string;
  readonly brand?: string;
  readonly tags?: readonly string[];
  readonly description?: string;
  readonly weightGrams?: number;
  readonly lengthMm?: number;
  readonly widthMm?: number;
  readonly heightMm?: number;
}

export interface FigureRow {
  readonly sku: string;
  readonly warehouse: string;
  readonly onHand: number;
}

export async function readTenantCurrency(sql: Sql, tenantId: string): Promise<string | undefined> {
  const [tenant] = await sql.rows<{ currency: string }>(
    "SELECT currency FROM catalog.tenants WHERE id = $1",
    [tenantId],
  );
  return tenant?.currency;
}

export async function readWarehouseKeepers(sql: Sql, tenantId: string): Promise<Map<string, string>> {
  const rows = await sql.rows<{ id: string; keeper: string }>(
    "SELECT id, count_kept_by AS keeper FROM catalog.warehouses WHERE tenant_id = $1 ORDER BY id",
    [tenantId],
  );
  return new Map(rows.map(({ id, keeper }) => [id, keeper]));
}

export async function addWarehouses(sql: Sql, tenantId: string, ids: readonly string[]): Promise<void> {
  await sql.rows(
    "INSERT INTO catalog.warehouses (tenant_id, id) SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING",
    [tenantId, ids],
  );
}

/** Names the import in the history, and locks out the tenant's other imports. Both end with the transaction. */
export async function beginImportChunk(sql: Sql, tenantId: string, actor: string): Promise<void> {
  await sql.rows(
    "SELECT set_config('shelfsync.actor', $2, true), set_config('shelfsync.change_id', $2, true), pg_advisory_xact_lock(hashtextextended('import:' || $1, 0))",
    [tenantId, actor],
  );
}

// The `sku = ANY` tests below keep a batch on the index. While a new tenant grows, the statistics
// still call it tiny, and each batch would otherwise read all of its rows.

const GIVEN_PRODUCTS = `jsonb_to_recordset($2) AS n(sku text, title text, "listPriceMinor" bigint, "costMinor" bigint, barcode text,
  brand text, description text, "weightGrams" int, "lengthMm" int, "widthMm" int, "heightMm" int, tags text[])`;
const PRODUCT_COLUMNS =
  "title, list_price_minor, cost_minor, barcode, brand, description, weight_grams, length_mm, width_mm, height_mm, tags";
const MERGED_PRODUCT = `coalesce(n.title, p.title), coalesce("listPriceMinor", list_price_minor), coalesce("costMinor", cost_minor),
  coalesce(n.barcode, p.barcode), coalesce(n.brand, p.brand), coalesce(n.description, p.description), coalesce("weightGrams", weight_grams),
  coalesce("lengthMm", length_mm), coalesce("widthMm", width_mm), coalesce("heightMm", height_mm), coalesce(n.tags, p.tags)`;
const PRODUCT_DIFFERS = `(${PRODUCT_COLUMNS.replaceAll(/\w+/g, "p.$&")}) IS DISTINCT FROM (${MERGED_PRODUCT})`;

/** Rows that would not change are not written, so that a repeated import wakes nothing. */
export async function saveProducts(
  sql: Sql,
  tenantId: string,
  products: readonly ProductRow[],
): Promise<void> {
  await sql.rows(
    `MERGE INTO catalog.products p USING ${GIVEN_PRODUCTS} ON (p.tenant_id, p.sku) = ($1, n.sku) AND p.sku = ANY($3)
     WHEN MATCHED AND ${PRODUCT_DIFFERS} THEN UPDATE SET (${PRODUCT_COLUMNS}) = (${MERGED_PRODUCT})
     WHEN NOT MATCHED THEN INSERT (tenant_id, sku, ${PRODUCT_COLUMNS})
       VALUES ($1, n.sku, coalesce(n.title, ''), "listPriceMinor", "costMinor", n.barcode, n.brand, coalesce(n.description, ''),
         "weightGrams", "lengthMm", "widthMm", "heightMm", coalesce(n.tags, '{}'))`,
    [tenantId, JSON.stringify(products), products.map(({ sku }) => sku)],
  );
}

export interface Count extends FigureRow {
  readonly countedAt: Date;
}

/** A count that is stored already, or a later one, stays. The catalog applies the movements since each. */
export async function saveCounts(sql: Sql, tenantId: string, counts: readonly Count[]): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.stock_levels AS s (tenant_id, sku, warehouse, on_hand, counted_at)
     SELECT $1, n.* FROM jsonb_to_recordset($2) AS n(sku text, warehouse text, "onHand" int, "countedAt" timestamptz)
     ORDER BY sku, warehouse
     ON CONFLICT (tenant_id, sku, warehouse) DO UPDATE SET on_hand = excluded.on_hand, counted_at = excluded.counted_at
       WHERE s.counted_at < excluded.counted_at`,
    [tenantId, JSON.stringify(counts)],
  );
}

export interface WeighedCount extends Count {
  /** What it comes to with the movements since. */
  readonly result: number;
  /** Units that may have moved before or after it, and are not in the result. */
  readonly doubtful: number;
}

export async function weighCounts<Given extends Count>(
  sql: Sql,
  tenantId: string,
  counts: readonly Given[],
): Promise<(Given & WeighedCount)[]> {
  const shelves = await sql.rows<{ result: number; doubtful: number }>(
    `SELECT coalesce(s.on_hand, n."onHand") AS result, coalesce(s.doubtful, 0) AS doubtful
     FROM ROWS FROM (jsonb_to_recordset($2) AS (sku text, warehouse text, "onHand" int, "countedAt" timestamptz)) WITH ORDINALITY n
     LEFT JOIN catalog.warehouses w ON (w.tenant_id, w.id) = ($1, n.warehouse)
     LEFT JOIN catalog.shelf_after($1, n.sku, n.warehouse, n."onHand", n."countedAt") s ON w.count_kept_by = 'shelfsync'
     ORDER BY n.ordinality`,
    [tenantId, JSON.stringify(counts)],
  );
  return counts.map((count, index) => ({ ...count, result: count.onHand, doubtful: 0, ...shelves[index] }));
}

/** Of these warehouses, which need not exist yet, those whose figures would reach none of the seller's marketplaces. */
export async function findUnmappedWarehouses(
  sql: Sql,
  tenantId: string,
  ids: readonly string[],
): Promise<string[]> {
  const rows = await sql.rows<{ id: string }>(
    "SELECT id FROM unnest($2::text[]) id WHERE catalog.is_unmapped($1, id) ORDER BY id",
    [tenantId, ids],
  );
  return rows.map(({ id }) => id);
}

export interface ComparedProduct {
  readonly sku: string;
  readonly differs: boolean;
  readonly isBundle: boolean;
}

/** Those of these products that are stored, and whether saving would change them. */
export function compareProducts(
  sql: Sql,
  tenantId: string,
  products: readonly ProductRow[],
): Promise<ComparedProduct[]> {
  return sql.rows(
    `SELECT p.sku, ${PRODUCT_DIFFERS} AS differs,
       EXISTS (SELECT FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = ($1, p.sku)) AS "isBundle"
     FROM ${GIVEN_PRODUCTS} JOIN catalog.products p ON (p.tenant_id, p.sku) = ($1, n.sku) AND p.sku = ANY($3)`,
    [tenantId, JSON.stringify(products), products.map(({ sku }) => sku)],
  );
}

export type StoredFields = Readonly<
  Record<"title" | "barcode" | "brand" | "tags" | "description", string | null> &
    Record<"priceMinor" | "costMinor" | "weightGrams" | "lengthMm" | "widthMm" | "heightMm", number | null>
>;

/** What an import can set, by SKU. */
export async function readProductFields(
  sql: Sql,
  tenantId: string,
  skus: readonly string[],
): Promise<Map<string, StoredFields>> {
  const rows = await sql.rows<StoredFields & { sku: string }>(
    `SELECT sku, title, list_price_minor AS "priceMinor", cost_minor AS "costMinor", barcode, brand, description,
       array_to_string(tags, ', ') AS tags, weight_grams AS "weightGrams", length_mm AS "lengthMm", width_mm AS "widthMm", height_mm AS "heightMm"
     FROM catalog.products WHERE tenant_id = $1 AND sku = ANY($2)`,
    [tenantId, skus],
  );
  return new Map(rows.map((row) => [row.sku, row]));
}

/** Its `onHand` has moved on since the count. */
export type StoredFigure = Count;

const FIGURES = `SELECT sku, warehouse, on_hand AS "onHand", counted_at AS "countedAt" FROM catalog.stock_levels WHERE tenant_id = $1`;

export function readFigures(sql: Sql, tenantId: string, skus: readonly string[]): Promise<StoredFigure[]> {
  return sql.rows(`${FIGURES} AND sku = ANY($2)`, [tenantId, skus]);
}

/** The next page of some warehouses' figures. It is empty after the last. */
export function readFiguresAfter(
  sql: Sql,
  tenantId: string,
  warehouses: readonly string[],
  last: FigureRow | undefined,
): Promise<StoredFigure[]> {
  return sql.rows(
    `${FIGURES} AND warehouse = ANY($2) AND (sku, warehouse) > ($3, $4) ORDER BY sku, warehouse LIMIT 5000`,
    [tenantId, warehouses, last?.sku ?? "", last?.warehouse ?? ""],
  );
}

import type { AccountKey, FigureRow, Sql } from "@shelfsync/catalog";

/** An offer that is to become the product `sku`. */
export interface Planned {
  readonly offerId: string;
  readonly sku: string;
  readonly title: string;
  readonly barcode: string | null;
  readonly priceTarget: string | null;
  /** The price targets of the offers that share its stock. */
  readonly furtherTargets: readonly string[];
}

/** The order lines that will take stock once their offer is linked. */
export interface Parked {
  /** Changes with every sale and cancellation. */
  readonly lines: string;
  readonly unitsByLocation: Readonly<Record<string, number>>;
  readonly since: Date;
}

export function readPlanned(sql: Sql, { tenantId, account }: AccountKey, limit: number): Promise<Planned[]> {
  return sql.rows(
    `SELECT offer_id AS "offerId", create_as AS sku, title, price_target AS "priceTarget",
       (SELECT barcode FROM unnest(barcodes) barcode WHERE catalog.is_code(barcode) ORDER BY barcode !~ '^\\d+$' LIMIT 1) AS barcode,
       ARRAY(SELECT f.price_target FROM api.offers f
             WHERE (f.tenant_id, f.account, f.seller_sku) = ($1, $2, t.seller_sku) AND f.shares_stock AND f.price_target IS NOT NULL) AS "furtherTargets"
     FROM api.offers t WHERE (tenant_id, account) = ($1, $2) AND create_as IS NOT NULL
       AND (SELECT true FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, t.offer_id)) IS NULL
     ORDER BY create_as LIMIT $3`,
    [tenantId, account, limit],
  );
}

export async function readParked(
  sql: Sql,
  { tenantId, account }: AccountKey,
  offerIds: readonly string[],
): Promise<Map<string, Parked>> {
  const rows = await sql.rows<Parked & { offerId: string }>(
    `SELECT offer_id AS "offerId", string_agg(lines, ' ' ORDER BY location) AS lines, json_object_agg(location, units) AS "unitsByLocation", min(since) AS since
     FROM (
       SELECT l.offer_id, o.location, sum(sold) AS units, min(least(o.placed_at, o.shipped_at)) AS since,
         md5(string_agg(concat_ws('/', l.order_id, l.line_id, sold), ' ' ORDER BY l.order_id, l.line_id)) AS lines
       FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id),
         LATERAL (SELECT l.open_quantity + l.shipped_quantity - l.untracked_quantity AS sold) units
       WHERE (l.tenant_id, l.account) = ($1, $2) AND l.offer_id = ANY($3) AND l.sku IS NULL
       GROUP BY l.offer_id, o.location) by_location
     GROUP BY offer_id`,
    [tenantId, account, offerIds],
  );
  return new Map(rows.map((row) => [row.offerId, row]));
}

/** Gives the SKUs that were free. */
export async function insertProducts(
  sql: Sql,
  tenantId: string,
  products: readonly (Planned & { listPriceMinor?: number })[],
): Promise<Set<string>> {
  const rows = await sql.rows<{ sku: string }>(
    `INSERT INTO catalog.products (tenant_id, sku, title, barcode, list_price_minor)
     SELECT $1, n.* FROM jsonb_to_recordset($2) AS n(sku text, title text, barcode text, "listPriceMinor" bigint)
     WHERE catalog.present_sku($1, n.sku) = n.sku ON CONFLICT DO NOTHING RETURNING sku`,
    [tenantId, JSON.stringify(products)],
  );
  return new Set(rows.map(({ sku }) => sku));
}

export async function insertFigures(
  sql: Sql,
  tenantId: string,
  figures: readonly (FigureRow & { countedAt: Date })[],
): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand, counted_at)
     SELECT $1, n.* FROM jsonb_to_recordset($2) AS n(sku text, warehouse text, "onHand" int, "countedAt" timestamptz)`,
    [tenantId, JSON.stringify(figures)],
  );
}

export async function pinPrices(
  sql: Sql,
  { tenantId, account }: AccountKey,
  minorByTarget: ReadonlyMap<string, number>,
): Promise<void> {
  await sql.rows(
    "UPDATE catalog.listings SET price_minor = ($4::jsonb ->> price_target)::bigint WHERE (tenant_id, account) = ($1, $2) AND price_target = ANY($3)",
    [tenantId, account, [...minorByTarget.keys()], Object.fromEntries(minorByTarget)],
  );
}

import { only, type Sql } from "../database";

export interface NewPromotion {
  readonly tenantId: string;
  readonly id: string;
  readonly skus: readonly string[];
  readonly startsAt: Date;
  readonly endsAt: Date;
  readonly percentOff?: string;
  readonly listPriceMinor?: number;
}

export interface LocalTime {
  readonly at: Date;
  readonly timeZone: string;
  /** False where the clocks change, so that the time never comes or comes twice. */
  readonly unique: boolean;
}

export async function resolveLocalTime(sql: Sql, tenantId: string, local: string): Promise<LocalTime> {
  return only(
    await sql.rows<LocalTime>(
      `SELECT at, time_zone AS "timeZone",
         ARRAY[0] = ARRAY(SELECT minutes FROM generate_series(-120, 120, 30) minutes
                          WHERE (at + minutes * interval '1 minute') AT TIME ZONE time_zone = $2::timestamp) AS unique
       FROM catalog.tenants, LATERAL (SELECT $2::timestamp AT TIME ZONE time_zone AS at) resolved WHERE id = $1`,
      [tenantId, local],
    ),
  );
}

/** Makes other transactions that schedule for this tenant wait, and returns what stands in this one's way. */
export async function lockAndFindClashes(
  transaction: Sql,
  promotion: NewPromotion,
): Promise<{ sku: string; other: string | null }[]> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.promotions/' || $1, 0))", [
    promotion.tenantId,
  ]);
  return transaction.rows(
    `SELECT wanted.sku, m.id AS other FROM unnest($2::text[]) wanted(sku)
     LEFT JOIN catalog.promotions m ON (m.tenant_id, m.sku) = ($1, wanted.sku) AND (m.id = $3 OR (m.starts_at < $5 AND m.ends_at > $4))
     WHERE m.id IS NOT NULL OR NOT EXISTS (SELECT FROM catalog.products p WHERE (p.tenant_id, p.sku) = ($1, wanted.sku))`,
    [promotion.tenantId, promotion.skus, promotion.id, promotion.startsAt, promotion.endsAt],
  );
}

export async function addCheckedPromotion(sql: Sql, promotion: NewPromotion): Promise<void> {
  const { tenantId, id, skus, startsAt, endsAt, percentOff, listPriceMinor } = promotion;
  await sql.rows(
    `INSERT INTO catalog.promotions (tenant_id, id, sku, starts_at, ends_at, percent_off, list_price_minor, checked, checked_prices)
     SELECT $1, $2, sku, $4, $5, $6, $7, true, catalog.promotion_prices($1, sku, $7, $4) FROM unnest($3::text[]) sku`,
    [tenantId, id, skus, startsAt, endsAt, percentOff, listPriceMinor],
  );
}

/** Returns how many SKUs it had. */
export async function deletePromotion(sql: Sql, tenantId: string, id: string): Promise<number> {
  return (
    await sql.rows("DELETE FROM catalog.promotions WHERE (tenant_id, id) = ($1, $2) RETURNING 1", [
      tenantId,
      id,
    ])
  ).length;
}

export async function readPricedSkus(sql: Sql, tenantId: string): Promise<string[]> {
  const rows = await sql.rows<{ sku: string }>(
    "SELECT DISTINCT sku FROM catalog.listings WHERE tenant_id = $1 AND price_target IS NOT NULL",
    [tenantId],
  );
  return rows.map(({ sku }) => sku);
}

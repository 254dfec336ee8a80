import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { only, type Sql } from "../database";
import { flag } from "../fields";
import { pagedList } from "../sql/paged-list";
import { pageQuery } from "../sql/paging";

export interface NewPromotion {
  readonly tenantId: string;
  readonly id: string;
  readonly skus: readonly string[];
  readonly startsAt: Date;
  readonly endsAt: Date;
  readonly percentOff?: string;
  readonly listPriceMinor?: number;
}

export const promotionList = pagedList(
  pageQuery.extend({ ended: flag.optional() }),
  z.object({
    id: z.string(),
    products: z.int(),
    startsAt: z.date(),
    endsAt: z.date(),
    percentOff: z.number().nullable(),
    listPriceMinor: z.int().nullable(),
    checked: z.boolean(),
  }),
  ({ ended }) => ({
    from: `(SELECT tenant_id, id, count(*) AS products, min(starts_at) AS starts_at, max(ends_at) AS ends_at, max(percent_off) AS percent_off,
      min(list_price_minor) AS list_price_minor, bool_and(checked) AS checked FROM catalog.promotions GROUP BY tenant_id, id)`,
    match: {},
    where: [["(ends_at <= now()) = ?", ended]],
    order: ["startsAt", "id"],
    descending: true,
  }),
);

interface LocalTime {
  readonly at: Date;
  readonly timeZone: string;
  /** False where the clocks change, so that the time never comes or comes twice. */
  readonly unique: boolean;
}

/** In Postgres, so that it goes by the same zone rules as the digest and the check on a tenant's zone. */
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
  { tenantId, id, skus, startsAt, endsAt }: NewPromotion,
): Promise<{ sku: string; other: string | null }[]> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.promotions/' || $1, 0))", [
    tenantId,
  ]);
  return transaction.rows(
    `SELECT wanted.sku, m.id AS other FROM unnest($2::text[]) wanted(sku)
     LEFT JOIN catalog.promotions m ON (m.tenant_id, m.sku) = ($1, wanted.sku) AND (m.id = $3 OR (m.starts_at < $5 AND m.ends_at > $4))
     WHERE m.id IS NOT NULL OR NOT EXISTS (SELECT FROM catalog.products p WHERE (p.tenant_id, p.sku) = ($1, wanted.sku))`,
    [tenantId, skus, id, startsAt, endsAt],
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

export async function deletePromotion(sql: Sql, tenantId: string, id: string): Promise<{ products: number }> {
  const deleted = await sql.rows(
    "DELETE FROM catalog.promotions WHERE (tenant_id, id) = ($1, $2) RETURNING 1",
    [tenantId, id],
  );
  if (deleted.length === 0) throw new Refusal("missing", "not-found", `${tenantId} has no promotion ${id}.`);
  return { products: deleted.length };
}

export async function readPricedSkus(sql: Sql, tenantId: string): Promise<string[]> {
  const rows = await sql.rows<{ sku: string }>(
    "SELECT DISTINCT sku FROM catalog.listings WHERE tenant_id = $1 AND price_target IS NOT NULL",
    [tenantId],
  );
  return rows.map(({ sku }) => sku);
}

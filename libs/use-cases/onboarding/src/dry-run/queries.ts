// `api.readings` has what the last dry run read. The view `api.dry_run` compares that with the ledger.

import { only, readPage, type AccountSql } from "@shelfsync/catalog";
import type { ObservedPrice } from "@shelfsync/domain";
import type { z } from "zod";

import { reportRow, type findingCount, type PricePair, type ReportQuery } from "./report";

export interface Reading {
  readonly kind: "stock" | "price";
  readonly target: string;
  readonly offerId: string;
  readonly orderSequence: number;
  readonly value: number | null | undefined;
  readonly location?: string;
  readonly maxValue?: number;
  readonly wrongSetting?: string;
  readonly currency?: string;
  readonly price?: ObservedPrice;
}

/** A target's second reading keeps the first one's `first_value` and `order_sequence`. */
export const saveReadings = (db: AccountSql, readings: readonly Reading[]): Promise<unknown> =>
  db.query(
    `INSERT INTO api.readings (tenant_id, account, kind, target, offer_id, location, max_value, order_sequence, value, currency, price, wrong_setting, first_value)
     SELECT $1, $2, n.*, n.value FROM jsonb_to_recordset($3)
       AS n(kind text, target text, "offerId" text, location text, "maxValue" bigint, "orderSequence" bigint, value bigint, currency text, price jsonb, "wrongSetting" text)
     ON CONFLICT (tenant_id, account, kind, target) DO UPDATE SET value = excluded.value, currency = excluded.currency, price = excluded.price,
       wrong_setting = excluded.wrong_setting`,
    JSON.stringify(readings),
  );

export const deleteReadings = (db: AccountSql): Promise<unknown> =>
  db.query("DELETE FROM api.readings WHERE (tenant_id, account) = ($1, $2)");

export const countFindings = (db: AccountSql): Promise<z.infer<typeof findingCount>[]> =>
  db.query(
    "SELECT kind, finding, count(*) FROM api.dry_run WHERE (tenant_id, account) = ($1, $2) GROUP BY rank, finding, kind ORDER BY rank, kind DESC",
  );

export async function countUncomputed(db: AccountSql): Promise<number> {
  const rows = await db.query<{ count: number }>(
    `SELECT count(*) FROM api.readings r WHERE (tenant_id, account) = ($1, $2)
       AND (location IS NULL OR location IN (SELECT location FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2)))
       AND (SELECT true FROM delivery.ledger l WHERE (l.kind, l.tenant_id, l.account, l.target) = (r.kind, $1, $2, r.target)) IS NULL`,
  );
  return only(rows).count;
}

const storedRow = reportRow.omit({ extras: true });

export function readReportPage(
  db: AccountSql,
  query: ReportQuery,
): ReturnType<typeof readPage<typeof storedRow>> {
  const match = { tenant: db.tenantId, account: db.account, kind: query.kind, finding: query.finding };
  const order = ["rank", "size", "kind", "target"];
  return readPage(db.sql, { from: "api.dry_run", schema: storedRow, match, order }, query);
}

export async function readPricePairs(
  db: AccountSql,
  rows: { target: string }[],
): Promise<Map<string, PricePair>> {
  const pairs = await db.query<PricePair & { target: string }>(
    `SELECT target, l.detail AS wanted, r.price AS live FROM api.readings r JOIN delivery.ledger l USING (tenant_id, account, kind, target)
     WHERE (tenant_id, account, kind) = ($1, $2, 'price') AND target = ANY($3) AND l.value > 0
       AND r.price -> 'currency' = l.detail -> 'currency'`,
    rows.map(({ target }) => target),
  );
  return new Map(pairs.map((pair) => [pair.target, pair]));
}

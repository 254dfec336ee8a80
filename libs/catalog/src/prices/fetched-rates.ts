// The rows of catalog.exchange_rates that sources add.

import type { Decimal } from "@shelfsync/domain";

import type { Sql } from "../database";

interface StoredRate {
  readonly rate: Decimal;
  readonly validFrom: Date;
  readonly validUntil: Date | null;
  readonly source: string | null;
  readonly doubt: string | null;
}

interface Currencies {
  readonly fromCurrency: string;
  readonly toCurrency: string;
}

export type FetchedRate = Currencies & StoredRate;

export interface RatePair extends Currencies {
  /** The latest that has begun. */
  readonly latest: StoredRate | undefined;
  /** The latest that has begun and is not doubted. */
  readonly lastTaken: Decimal | null;
}

const BEGUN = `FROM catalog.exchange_rates r
  WHERE (r.tenant_id, r.from_currency, r.to_currency) = ($1, p."fromCurrency", p."toCurrency") AND r.valid_from <= $2`;

/** The pairs that the seller's accounts need. Until the transaction ends, no other source adds a rate for this seller. */
export async function lockRatePairs(transaction: Sql, tenantId: string, now: Date): Promise<RatePair[]> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.rates/' || $1, 0))", [
    tenantId,
  ]);
  const rows = await transaction.rows<Omit<RatePair, "latest"> & (StoredRate | { rate: null })>(
    `SELECT p.*, latest.*, (SELECT r.rate::text ${BEGUN} AND r.doubt IS NULL ORDER BY r.valid_from DESC LIMIT 1) AS "lastTaken"
     FROM (
       SELECT DISTINCT t.currency AS "fromCurrency", a.currency AS "toCurrency"
       FROM catalog.accounts a JOIN catalog.tenants t ON t.id = a.tenant_id
       WHERE t.id = $1 AND a.currency <> t.currency AND a.detached IS NULL) p
     LEFT JOIN LATERAL (
       SELECT r.rate::text, r.valid_from AS "validFrom", nullif(r.valid_until, 'infinity') AS "validUntil", r.source, r.doubt
       ${BEGUN} ORDER BY r.valid_from DESC LIMIT 1) latest ON true
     ORDER BY p."toCurrency"`,
    [tenantId, now],
  );
  return rows.map(({ fromCurrency, toCurrency, lastTaken, ...latest }) => ({
    ...{ fromCurrency, toCurrency, lastTaken },
    latest: latest.rate === null ? undefined : latest,
  }));
}

export async function addFetchedRate(sql: Sql, tenantId: string, row: FetchedRate): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.exchange_rates (tenant_id, from_currency, to_currency, rate, valid_from, valid_until, source, doubt)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
    [
      tenantId,
      row.fromCurrency,
      row.toCurrency,
      row.rate,
      row.validFrom,
      row.validUntil,
      row.source,
      row.doubt,
    ],
  );
}

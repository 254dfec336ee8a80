// The seller's own figures, such as a discount, that our prices have displaced and that are to be put back.

import type { AccountKey, Sql } from "@shelfsync/catalog";
import type { Displacement } from "@shelfsync/domain";
import type { PriceMemory } from "@shelfsync/ports";

import { lockingRows } from "./row";

type Displacements = ReadonlyMap<string, Displacement | undefined>;

const GIVEN = `json_to_recordset($1) AS n(target text, currency text, own jsonb, showings jsonb, "setAside" text)`;

const toJson = (displacements: Displacements): string =>
  JSON.stringify([...displacements].map(([target, displacement]) => ({ target, ...displacement })));

const storing = (rows: string): string =>
  `WITH n AS MATERIALIZED (${rows}),
   forgotten AS (
     DELETE FROM delivery.displaced_prices d USING n WHERE (d.tenant_id, d.account, d.target) = ($2, $3, n.target) AND n.own IS NULL)
   INSERT INTO delivery.displaced_prices AS d (tenant_id, account, target, currency, own, showings, set_aside)
   SELECT $2, $3, target, currency, own, showings, "setAside" FROM n WHERE own IS NOT NULL
   ON CONFLICT (tenant_id, account, target) DO UPDATE
   SET (currency, own, showings, set_aside) = (excluded.currency, excluded.own, excluded.showings, excluded.set_aside),
     since = CASE WHEN d.set_aside IS NULL THEN now() ELSE d.since END
   WHERE (d.currency, d.own, d.showings, d.set_aside) IS DISTINCT FROM (excluded.currency, excluded.own, excluded.showings, excluded.set_aside)`;

export function openPriceMemory(sql: Sql, { tenantId, account }: AccountKey): PriceMemory {
  return {
    async recall(targets) {
      if (targets.length === 0) return new Map();
      const rows = await sql.rows<Displacement & { target: string }>(
        `SELECT target, currency, own, showings, set_aside AS "setAside",
           (SELECT l.resend_after IS NOT NULL FROM delivery.ledger l
            WHERE (l.kind, l.tenant_id, l.account, l.target) = ('price', $1, $2, d.target)) IS TRUE AS "inDoubt"
         FROM delivery.displaced_prices d WHERE (tenant_id, account) = ($1, $2) AND target = ANY($3)`,
        [tenantId, account, targets],
      );
      return new Map(rows.map(({ target, ...displacement }) => [target, displacement]));
    },
    async remember(displacements) {
      if (displacements.size > 0)
        await sql.rows(storing(`SELECT * FROM ${GIVEN}`), [toJson(displacements), tenantId, account]);
    },
  };
}

/** `remember`, for what a read that began at `readAt` found. A target with a write since, or one in doubt, is left alone. */
export async function rememberReading(
  sql: Sql,
  { tenantId, account }: AccountKey,
  displacements: Displacements,
  readAt: Date,
): Promise<void> {
  if (displacements.size === 0) return;
  await sql.rows(
    storing(`SELECT n.* FROM ${lockingRows(GIVEN, "'price'")}
      WHERE l.lease_id IS NULL AND l.resend_after IS NULL AND coalesce(l.sent_at, '-infinity') < $4
        AND (l.sent_version IS NULL OR l.sent_version <= l.confirmed_version)`),
    [toJson(displacements), tenantId, account, readAt],
  );
}

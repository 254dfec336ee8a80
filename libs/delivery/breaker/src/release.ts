import type { Sql } from "@shelfsync/catalog";
import { AUDIT_AND_WAKE, BREAKER_CODE, isRowOf, LEDGER_KEY, type Released } from "@shelfsync/ledger";

import { HELD_BY_BREAKER } from "./conditions";

/** A tenant, or one of its accounts or kinds. */
interface BreakerScope {
  readonly tenant: string;
  readonly account?: string;
  readonly kind?: string;
}

interface MassChange extends Released {
  /** When the latest of them was held. */
  readonly heldAt: Date;
}

const IN_SCOPE = `l.kind IN ('stock', 'price') AND l.kind = coalesce($3, l.kind) AND l.tenant_id = $1 AND l.account = coalesce($2, l.account)`;

export function readMassChanges(sql: Sql, { tenant, account, kind }: BreakerScope): Promise<MassChange[]> {
  return sql.rows(
    `SELECT account, kind, count(*) AS targets, max(held_at) AS "heldAt" FROM delivery.holds l
     WHERE ${IN_SCOPE} AND code = '${BREAKER_CODE}' GROUP BY account, kind ORDER BY account, kind`,
    [tenant, account, kind],
  );
}

/** Lets go what the breaker holds now, or only what it held by `seenUpTo`, and starts those accounts' counts afresh. */
export function releaseBreaker(
  sql: Sql,
  { tenant, account, kind, seenUpTo }: BreakerScope & { readonly seenUpTo?: string },
): Promise<Released[]> {
  return sql.rows<Released>(
    `WITH locked AS MATERIALIZED (
       SELECT ${LEDGER_KEY} FROM delivery.ledger l
       WHERE ${IN_SCOPE} AND ${HELD_BY_BREAKER} AND date_trunc('milliseconds', l.due_at) <= coalesce($4::timestamptz, 'infinity')
       ORDER BY ${LEDGER_KEY} FOR UPDATE),
     changed AS (
       UPDATE delivery.ledger l SET stage = 'send', due_at = now(), status = 'approved', vendor_code = NULL, message = NULL
       FROM locked WHERE ${isRowOf("locked")} RETURNING l.*),
     counted AS MATERIALIZED (
       SELECT ${LEDGER_KEY} FROM delivery.breaker_moves l
       WHERE l.counts AND (l.kind, l.tenant_id, l.account) IN (SELECT kind, tenant_id, account FROM changed)
       ORDER BY ${LEDGER_KEY} FOR UPDATE),
     forgotten AS (UPDATE delivery.breaker_moves l SET counts = false FROM counted WHERE ${isRowOf("counted")}),
     ${AUDIT_AND_WAKE}`,
    [tenant, account, kind, seenUpTo],
  );
}

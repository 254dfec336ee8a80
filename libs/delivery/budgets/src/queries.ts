import { direct, only, sharedRows, type AccountIdentity, type Sql } from "@shelfsync/catalog";
import type { Limit } from "@shelfsync/ports";

import { burstMs, FRESH_BUDGET, HORIZON_MS, intervalMs, type BudgetState } from "./rule";
import { RECENTLY_SPENT_MS } from "./usage";

export interface NamedBudget {
  readonly key: string;
  readonly limit: Limit;
}

/**
 * The rule's commonest case in one statement: nobody waits for any of these limits, and each has a slot soon.
 * Gives how long to wait for it. In any other case it gives undefined.
 */
export async function takeIfFree(sql: Sql, budgets: readonly NamedBudget[]): Promise<number | undefined> {
  const asked = budgets.map(({ key, limit }) => ({ key, step: intervalMs(limit), burst: burstMs(limit) }));
  const taken = await sharedRows<{ waitMs: number }>(
    // A statement changes a row once. Of two calls for one budget, the other gets no row for it, and so no slot.
    budgets.some(({ limit }) => limit.sharedBy) ? direct(sql) : sql,
    {
      select: `SELECT * FROM (
          SELECT n.key, n.step, paid_at, max(paid_at - n.burst) OVER () AS at, count(*) OVER () AS free,
            max((extract(epoch FROM clock_timestamp()) * 1000)::float8) OVER () AS now
          FROM (SELECT * FROM json_to_recordset($1::json) AS n(key text, step float8, burst float8) ORDER BY key) n,
            LATERAL (SELECT state, (state ->> 'paidAtMs')::float8 AS paid_at FROM delivery.budgets WHERE key = n.key LIMIT 1 FOR UPDATE) b
          WHERE b.state -> 'waiting' = '{}') soonest
        WHERE free = $2 AND at <= now + ${HORIZON_MS}`,
      change: `UPDATE delivery.budgets b SET revision = b.revision + 1, spent_ms = ${RECENTLY_SPENT_MS} + s.step, spent_at = now(),
          state = jsonb_set(b.state, '{paidAtMs}', to_jsonb(greatest(s.paid_at, s.at, s.now) + s.step))
        FROM selected s WHERE b.key = s.key RETURNING s.call, greatest(0, s.at - s.now) AS "waitMs"`,
    },
    [JSON.stringify(asked), asked.length],
  );
  return taken.length === asked.length ? taken[0]?.waitMs : undefined;
}

/** Applies a rule to a budget. Compare and swap, so that a process that freezes keeps no lock between statements. */
export async function changeBudget<T extends { state: BudgetState }>(
  sql: Sql,
  account: AccountIdentity,
  { key, limit }: NamedBudget,
  rule: (state: BudgetState, limit: Limit, nowMs: number) => T,
): Promise<T> {
  const owner = limit.sharedBy ? [null, null] : [account.tenantId, account.account];
  for (;;) {
    const { state, revision, nowMs } = only(
      await sql.rows<{ state: BudgetState | null; revision: number | null; nowMs: number }>(
        `SELECT b.state, b.revision, (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS "nowMs"
         FROM (SELECT) always LEFT JOIN delivery.budgets b ON b.key = $1`,
        [key],
      ),
    );
    const decision = rule(state ?? FRESH_BUDGET, limit, nowMs);
    const spentMs = Math.max(0, decision.state.paidAtMs - Math.max(state?.paidAtMs ?? 0, nowMs));
    const swapped = await sql.rows(
      `INSERT INTO delivery.budgets AS b (key, state, revision, spent_ms, spent_at, limit_name, marketplace, tenant_id, account)
       VALUES ($1, $3, 1, $4, now(), $5, $6, $7, $8)
       ON CONFLICT (key) DO UPDATE SET state = excluded.state, revision = b.revision + 1,
         spent_ms = ${RECENTLY_SPENT_MS} + $4, spent_at = now(), tenant_id = $7, account = $8
       WHERE b.revision = $2
       RETURNING 1`,
      [
        key,
        revision ?? 0,
        JSON.stringify(decision.state),
        spentMs,
        limit.name,
        account.marketplace,
        ...owner,
      ],
    );
    if (swapped.length > 0) return decision;
  }
}

import { direct, only, sharedRows, type AccountIdentity, type Sql } from "@shelfsync/catalog";
import type { Limit } from "@shelfsync/ports";

import { burstMs, FRESH_BUDGET, HORIZON_MS, intervalMs, type BudgetState } from "./rule";
import { RECENTLY_SPENT_MS } from "./usage";

export interface NamedBudget {
  readonly key: string;
  readonly limit: Limit;
}

/** Many accounts ask for an application's budget at once, and a batch could serve only one of them. */
const wayTo = (budgets: readonly NamedBudget[], sql: Sql): Sql =>
  budgets.some(({ limit }) => limit.sharedBy) ? direct(sql) : sql;

/**
 * The rule's commonest case in one statement: nobody waits for any of these limits, and each has a slot soon.
 * Gives how long to wait for it. In any other case it gives undefined.
 */
export async function takeIfFree(sql: Sql, budgets: readonly NamedBudget[]): Promise<number | undefined> {
  const asked = budgets.map(({ key, limit }) => ({ key, step: intervalMs(limit), burst: burstMs(limit) }));
  const taken = await sharedRows<{ waitMs: number }>(
    // A statement changes a row once. Of two calls for one budget, the other gets no row for it, and so no slot.
    wayTo(budgets, sql),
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

const COLUMNS = "key, state, revision, spent_ms, spent_at, limit_name, marketplace, tenant_id, account";

/** Applies a rule to a budget. Compare and swap, so that a process that freezes keeps no lock between statements. */
export async function changeBudget<T extends { state: BudgetState }>(
  sql: Sql,
  account: AccountIdentity,
  { key, limit }: NamedBudget,
  rule: (state: BudgetState, limit: Limit, nowMs: number) => T,
): Promise<T> {
  const owner = limit.sharedBy ? [null, null] : [account.tenantId, account.account];
  // After a miss it waits for no batch, or a quicker rival would win every time.
  for (let way = wayTo([{ key, limit }], sql); ; way = direct(sql)) {
    const { state, revision, nowMs } = only(
      await sharedRows<{ state: BudgetState | null; revision: number | null; nowMs: number }>(
        way,
        `SELECT b.state, b.revision, (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS "nowMs"
         FROM (SELECT) always LEFT JOIN delivery.budgets b ON b.key = $1`,
        [key],
      ),
    );
    const decision = rule(state ?? FRESH_BUDGET, limit, nowMs);
    const spentMs = Math.max(0, decision.state.paidAtMs - Math.max(state?.paidAtMs ?? 0, nowMs));
    const swapped = await sharedRows(
      way,
      {
        select: `SELECT $1 AS key, $3::jsonb AS state, $2::bigint + 1 AS revision, $4 AS spent_ms, now() AS spent_at,
          $5 AS limit_name, $6 AS marketplace, $7 AS tenant_id, $8 AS account`,
        // Of two calls for one budget, the second tries again.
        change: `, firsts AS (SELECT DISTINCT ON (key) * FROM selected ORDER BY key, call),
          swapped AS (
            INSERT INTO delivery.budgets AS b (${COLUMNS}) SELECT ${COLUMNS} FROM firsts
            ON CONFLICT (key) DO UPDATE SET state = excluded.state, revision = excluded.revision, tenant_id = excluded.tenant_id,
              account = excluded.account, spent_ms = ${RECENTLY_SPENT_MS} + excluded.spent_ms, spent_at = now()
            WHERE b.revision + 1 = excluded.revision RETURNING key)
          SELECT call FROM firsts JOIN swapped USING (key)`,
      },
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

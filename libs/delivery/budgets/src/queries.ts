import type { Sql } from "@shelfsync/catalog";
import type { Limit } from "@shelfsync/ports";

import { burstMs, HORIZON_MS, intervalMs } from "./rule";
import { RECENTLY_SPENT_MS } from "./usage";

/**
 * The rule's commonest case in one statement: nobody waits for any of these limits, and each has a slot soon.
 * Gives how long to wait for it. In any other case it takes nothing, and gives undefined.
 */
export async function takeIfFree(
  sql: Sql,
  budgets: readonly { key: string; limit: Limit }[],
): Promise<number | undefined> {
  const asked = budgets.map(({ key, limit }) => ({ key, step: intervalMs(limit), burst: burstMs(limit) }));
  const [taken] = await sql.rows<{ waitMs: number }>(
    `WITH free AS MATERIALIZED (
       SELECT n.*, (b.state ->> 'paidAtMs')::float8 AS paid_at
       FROM (SELECT * FROM json_to_recordset($1) AS n(key text, step float8, burst float8) ORDER BY key) n,
         LATERAL (SELECT state FROM delivery.budgets WHERE key = n.key LIMIT 1 FOR UPDATE) b
       WHERE b.state -> 'waiting' = '{}'),
     soonest AS MATERIALIZED (
       SELECT max(paid_at - burst) AS at, (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS now FROM free HAVING count(*) = $2)
     UPDATE delivery.budgets b SET revision = b.revision + 1, spent_ms = ${RECENTLY_SPENT_MS} + step, spent_at = now(),
       state = jsonb_set(b.state, '{paidAtMs}', to_jsonb(greatest(paid_at, soonest.at, soonest.now) + step))
     FROM free, soonest WHERE b.key = free.key AND soonest.at <= soonest.now + ${HORIZON_MS}
     RETURNING greatest(0, soonest.at - soonest.now) AS "waitMs"`,
    [JSON.stringify(asked), asked.length],
  );
  return taken?.waitMs;
}

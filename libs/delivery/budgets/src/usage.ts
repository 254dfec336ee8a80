import type { Sql } from "@shelfsync/catalog";
import { observeGauges, worst, type Sample } from "@shelfsync/runtime";

/** Spending fades by a factor of e in this time, so a limit in full use settles at this much. */
const MEMORY_MS = 300_000;

/** For a row `b`. The exponent has a floor because Postgres takes an underflow for an error. */
export const RECENTLY_SPENT_MS = `b.spent_ms * exp(-least(30, extract(epoch FROM now() - b.spent_at)::float8 * 1000 / ${MEMORY_MS}))`;

const USED = `least(1, ${RECENTLY_SPENT_MS} / ${MEMORY_MS})`;

export function observeBudgets(sql: Sql): void {
  observeGauges(
    {
      shelfsync_budget_used_ratio:
        "How much of a budget its busiest account uses, from 0 to 1, as a five-minute moving average over all services. A pause that the vendor asks for counts as use.",
      shelfsync_worst_budget_used_ratio: "The ten accounts that are nearest to a limit.",
    },
    async () => ({
      shelfsync_budget_used_ratio: await readUseByLimit(sql),
      shelfsync_worst_budget_used_ratio: worst(await readUseByAccount(sql)),
    }),
  );
}

function readUseByLimit(sql: Sql): Promise<Sample[]> {
  return sql.rows<Sample>(
    `SELECT max(${USED}) AS value, json_build_object('marketplace', b.marketplace, 'limit', b.limit_name) AS labels
     FROM delivery.budgets b GROUP BY b.marketplace, b.limit_name`,
  );
}

function readUseByAccount(sql: Sql): Promise<Sample[]> {
  return sql.rows<Sample>(
    `SELECT DISTINCT ON (b.tenant_id, b.account) ${USED} AS value,
       json_build_object('tenant', b.tenant_id, 'account', b.account, 'marketplace', b.marketplace, 'limit', b.limit_name) AS labels
     FROM delivery.budgets b WHERE b.account IS NOT NULL ORDER BY b.tenant_id, b.account, value DESC`,
  );
}

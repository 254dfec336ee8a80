// Reports share the database with the sync, so few run at once, each on one core, and none for long (G8).

import type { Sql } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { Refusal } from "@shelfsync/runtime";
import { memoize } from "es-toolkit";
import pLimit, { type Limit } from "p-limit";

import type { SellerPeriod } from "./period";

export type ReportContext = Pick<Context, "database" | "signal">;

/** Per replica. A seller has one of them at most, so its reports always leave room for another's. */
const AT_ONCE = 2;
const STATEMENT_SECONDS = 45;
const QUERY_CANCELED = "57014";

const anySeller = pLimit(AT_ONCE);
const oneSeller = memoize<(tenant: string) => Limit>(() => pLimit(1));

/** Runs `read` in a read-only transaction, when it is this seller's turn. */
export function inTurn<Result>(
  { database, signal }: ReportContext,
  tenant: string,
  read: (sql: Sql) => Promise<Result>,
): Promise<Result> {
  async function run(): Promise<Result> {
    signal.throwIfAborted();
    try {
      return await database.transaction(async (sql) => (await restrain(sql), read(sql)));
    } catch (error) {
      if ((error as { code?: unknown }).code !== QUERY_CANCELED) throw error;
      const detail = `The report on ${tenant} was stopped after ${STATEMENT_SECONDS} seconds. Ask for a shorter or later period, or for one SKU.`;
      throw new Refusal("refused", "report-too-slow", detail);
    }
  }
  return oneSeller(tenant)(() => anySeller(run));
}

async function restrain(transaction: Sql): Promise<void> {
  await transaction.rows(
    `SELECT set_config('transaction_read_only', 'on', true), set_config('statement_timeout', '${STATEMENT_SECONDS}s', true),
       set_config('max_parallel_workers_per_gather', '0', true), set_config('work_mem', '32MB', true), set_config('jit', 'off', true)`,
  );
}

/** Adds details to the rows that a report shows, in one turn for each of their sellers. `add` keeps its rows' order. */
export async function withDetails<Row extends { readonly tenant: string }, Detailed>(
  context: ReportContext,
  sellers: readonly SellerPeriod[],
  rows: readonly Row[],
  add: (sql: Sql, seller: SellerPeriod, rows: readonly Row[]) => Promise<Detailed[]>,
): Promise<Detailed[]> {
  const bySeller = Map.groupBy(rows, ({ tenant }) => tenant);
  const detailed = new Map<string, Iterator<Detailed, undefined>>();
  for (const seller of sellers) {
    const own = bySeller.get(seller.tenant);
    if (own)
      detailed.set(
        seller.tenant,
        (await inTurn(context, seller.tenant, (sql) => add(sql, seller, own))).values(),
      );
  }
  return rows.flatMap(({ tenant }) => detailed.get(tenant)?.next().value ?? []);
}

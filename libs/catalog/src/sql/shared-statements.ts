// Starting a statement costs far more than the few rows that one account has. So a statement is written for one
// account, and run once for all the accounts that call it at about the same time.

import type { Clock } from "@shelfsync/runtime";
import type { QueryResultRow } from "pg";

import type { Sql } from "../database";

/** In the statement these are text, float8, boolean and text[]. Null is text. */
export type SharedValue = string | number | boolean | readonly string[] | null;

export interface SharedStatement {
  /** The query of one call. In a batch its `FOR UPDATE` skips locked rows, so that no account waits for another's. */
  readonly select: string;
  /** Changes what all calls selected, which it finds in `selected`. The rows that it returns must have their `call`. */
  readonly change?: string;
}

export type Batcher = (text: string, values: readonly SharedValue[]) => Promise<QueryResultRow[]>;

/** Runs the statement in a batch if `sql` has a batcher, and else at once. */
export function sharedRows<Row extends QueryResultRow>(
  sql: Sql,
  statement: SharedStatement | string,
  values: readonly SharedValue[],
): Promise<Row[]> {
  const text = textOf(typeof statement === "string" ? { select: statement } : statement, values);
  return (sql.batcher?.(text, values) ?? runAlone(sql, text, values)) as Promise<Row[]>;
}

/** For a call that must wait for its locks, and for no batch. */
export const unbatched = (sql: Sql): Sql => ({ ...sql, batcher: undefined });

/** After a batch the next one gathers for this long for each call that it had. So a lone account does not wait. */
const GATHER_MS_PER_CALL = 5;
const LONGEST_GATHER_MS = 50;

interface Call {
  readonly values: readonly SharedValue[];
  readonly resolve: (rows: QueryResultRow[] | Promise<QueryResultRow[]>) => void;
}

/** A call joins only a batch that has not left, so it sees all that was committed before it was made. */
export function openBatcher(sql: Sql, clock: Clock): Batcher {
  const batches = new Map<string, { calls: Call[]; gathersUntilMs: number }>();

  async function run(text: string, calls: readonly Call[]): Promise<void> {
    const all = calls.map(({ values }) => values);
    const skipping = text.replaceAll("FOR UPDATE", "FOR UPDATE SKIP LOCKED");
    // Alone again if the batch fails, so that no account gets another's failure (G8).
    const rows = calls.length > 1 ? await runCalls(sql, skipping, all).catch(() => undefined) : undefined;
    for (const [index, { values, resolve }] of calls.entries())
      resolve(rows?.[index] ?? runAlone(sql, text, values));
  }

  return (text, values) => {
    const batch = batches.get(text) ?? { calls: [], gathersUntilMs: 0 };
    batches.set(text, batch);
    if (batch.calls.length === 0) {
      clock.after(batch.gathersUntilMs - clock.nowMs(), () => {
        const calls = batch.calls.splice(0);
        const gatherMs = Math.min(LONGEST_GATHER_MS, (calls.length - 1) * GATHER_MS_PER_CALL);
        batch.gathersUntilMs = clock.nowMs() + gatherMs;
        void run(text, calls);
      });
    }
    return new Promise((resolve) => batch.calls.push({ values, resolve }));
  };
}

async function runAlone(sql: Sql, text: string, values: readonly SharedValue[]): Promise<QueryResultRow[]> {
  return (await runCalls(sql, text, [values])).flat();
}

/** Gives each call's rows. */
async function runCalls(
  sql: Sql,
  text: string,
  calls: readonly (readonly SharedValue[])[],
): Promise<QueryResultRow[][]> {
  const given = calls.map((values, index) => Object.fromEntries([index, ...values].entries()));
  const results = calls.map((): QueryResultRow[] => []);
  for (const { call = 0, ...row } of await sql.rows<{ call?: number }>(text, [JSON.stringify(given)]))
    results[call]?.push(row);
  return results;
}

const SQL_TYPES: Readonly<Record<string, string>> = { number: "float8", boolean: "boolean" };
const texts = new Map<string, string>();

function textOf(
  { select, change = "TABLE selected" }: SharedStatement,
  values: readonly SharedValue[],
): string {
  const types = values.map((value) =>
    Array.isArray(value) ? "text[]" : (SQL_TYPES[typeof value] ?? "text"),
  );
  const key = types.join() + select + change;
  // The OFFSET keeps the planner to one lookup for each call, as if the query were run alone.
  const text =
    texts.get(key) ??
    `WITH selected AS MATERIALIZED (
       SELECT calls."0" AS call, own.*
       FROM json_to_recordset($1) AS calls("0" int, ${types.map((type, index) => `"${index + 1}" ${type}`).join(", ")}),
         LATERAL (SELECT * FROM (${select.replaceAll(/\$(\d+)/g, 'calls."$1"')}) own OFFSET 0) own)
     ${change}`;
  texts.set(key, text);
  return text;
}

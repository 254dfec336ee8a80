// Starting a statement costs far more than the few rows that one account has. So a statement is written for one
// account, and run once for all the accounts that call it at about the same time.

import type { Clock } from "@shelfsync/runtime";
import { chunk, Semaphore } from "es-toolkit";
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
// An account with a sell-out is in no batch. These leave it connections, and turns of the event loop (G7).
const BATCHES_AT_ONCE = 3;
const ANSWERS_PER_TURN = 16;

interface Batch {
  readonly skippingText: string;
  readonly calls: {
    readonly values: readonly SharedValue[];
    readonly resolve: (rows: QueryResultRow[] | Promise<QueryResultRow[]>) => void;
  }[];
  gathersUntilMs: number;
}

/** A call joins only a batch that has not left, so it sees all that was committed before it was made. */
export function openBatcher(sql: Sql, clock: Clock): Batcher {
  const batches = new Map<string, Batch>();
  const slots = new Semaphore(BATCHES_AT_ONCE);

  async function run(text: string, batch: Batch): Promise<void> {
    await slots.acquire();
    const calls = batch.calls.splice(0);
    batch.gathersUntilMs =
      clock.nowMs() + Math.min(LONGEST_GATHER_MS, (calls.length - 1) * GATHER_MS_PER_CALL);
    const all = calls.map(({ values }) => values);
    // Each alone if the batch fails, so that no account gets another's failure (G8).
    const rows =
      calls.length > 1 ? await runCalls(sql, batch.skippingText, all).catch(() => undefined) : undefined;
    slots.release();
    for (const some of chunk([...calls.entries()], ANSWERS_PER_TURN)) {
      for (const [index, { values, resolve }] of some) resolve(rows?.[index] ?? runAlone(sql, text, values));
      await new Promise<void>((resolve) => clock.after(0, resolve));
    }
  }

  return (text, values) => {
    const batch = batches.get(text) ?? {
      skippingText: text.replaceAll("FOR UPDATE", "FOR UPDATE SKIP LOCKED"),
      calls: [],
      gathersUntilMs: 0,
    };
    batches.set(text, batch);
    if (batch.calls.length === 0)
      clock.after(batch.gathersUntilMs - clock.nowMs(), () => void run(text, batch));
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
/** By `select`, which therefore always has the same `change` and the same types. */
const texts = new Map<string, string>();

function textOf(
  { select, change = "TABLE selected" }: SharedStatement,
  values: readonly SharedValue[],
): string {
  const known = texts.get(select);
  if (known !== undefined) return known;
  const columns = values.map(
    (value, index) =>
      `"${index + 1}" ${Array.isArray(value) ? "text[]" : (SQL_TYPES[typeof value] ?? "text")}`,
  );
  // The OFFSET and the WHERE make Postgres plan as for one call. For a hundred it would read whole tables.
  const text = `WITH selected AS MATERIALIZED (
      SELECT calls."0" AS call, own.* FROM json_to_recordset($1) AS calls("0" int, ${columns.join(", ")}),
        LATERAL (SELECT * FROM (${select.replaceAll(/\$(\d+)/g, 'calls."$1"')}) own OFFSET 0) own
      WHERE 0 * calls."0" = 0)
    ${change}`;
  texts.set(select, text);
  return text;
}

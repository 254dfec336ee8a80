// Starting a statement costs far more than the few rows that one account has. So a statement is written for one
// account, and run once for all the accounts that call it at about the same time.

import type { QueryResultRow } from "pg";

import type { SharedValue, Sql } from "../database";

/** Always true. With the OFFSET beside it, it makes Postgres plan as for one call. For a hundred it would read whole tables. */
const AS_ONE_CALL = `0 * calls."0" = 0`;

interface SharedStatement {
  /** The query of one call. In a batch its `FOR UPDATE` skips locked rows. */
  readonly select: string;
  /** Changes what all calls selected, which it finds in `selected`. The rows that it returns must have their `call`. */
  readonly change?: string;
}

/** Runs the statement in a batch if `sql` is a shared database, and else at once. */
export function sharedRows<Row extends QueryResultRow>(
  sql: Sql,
  statement: SharedStatement | string,
  values: readonly SharedValue[],
): Promise<Row[]> {
  const text = textOf(typeof statement === "string" ? { select: statement } : statement, values);
  return (sql.batch?.(text, values) ?? runAlone(sql, text, values)) as Promise<Row[]>;
}

/** For a batch: no account waits for another's lock (G8). It is skipped, or else the batch fails soon. */
export function withoutWaiting(text: string): string {
  return text
    .replaceAll("FOR UPDATE", "FOR UPDATE SKIP LOCKED")
    .replace(
      AS_ONE_CALL,
      `${AS_ONE_CALL} AND (SELECT set_config('lock_timeout', '100ms', true)) IS NOT NULL`,
    );
}

export async function runAlone(
  sql: Sql,
  text: string,
  values: readonly SharedValue[],
): Promise<QueryResultRow[]> {
  return (await runCalls(sql, text, [values])).flat();
}

/** Gives each call's rows. */
export async function runCalls(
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
  const text = `WITH selected AS MATERIALIZED (
      SELECT calls."0" AS call, own.* FROM json_to_recordset($1) AS calls("0" int, ${columns.join(", ")}),
        LATERAL (SELECT * FROM (${select.replaceAll(/\$(\d+)/g, 'calls."$1"')}) own OFFSET 0) own
      WHERE ${AS_ONE_CALL})
    ${change}`;
  texts.set(select, text);
  return text;
}

import type { Sql } from "@shelfsync/catalog";

/** All of it is our own SQL, about the alias `t`. */
export interface Walk {
  readonly table: string;
  /** Columns that are never null, and are unique together among the rows wanted. */
  readonly key: string;
  readonly select: string;
  /** With `$1` for the value. */
  readonly where: string;
  readonly value: unknown;
  readonly pageSize: number;
}

/** A table's rows, a page to a statement, so that no transaction is long. `position` is a row's key as JSON. */
export async function* walk<Row extends object>(
  sql: Sql,
  { table, key, select, where, value, pageSize }: Walk,
): AsyncGenerator<(Row & { position: string })[]> {
  const after = `AND (${key}) > (SELECT ${key} FROM json_populate_record(NULL::${table}, $2))`;
  for (let position: string | undefined; ;) {
    const rows: (Row & { position: string })[] = await sql.rows(
      `SELECT ${select}, (SELECT to_json(k)::text FROM (SELECT ${key}) k) AS position FROM ${table} t
       WHERE ${where} ${position ? after : ""} ORDER BY ${key} LIMIT ${pageSize}`,
      position ? [value, position] : [value],
    );
    if (rows.length > 0) yield rows;
    if (rows.length < pageSize) return;
    position = rows.at(-1)?.position;
  }
}

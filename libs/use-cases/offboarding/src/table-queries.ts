// Statements that work on any table of tables.ts. The names in them never come from a request.

import { only, type Sql } from "@shelfsync/catalog";

import type { SealedColumn } from "./tables";

const BATCH_ROWS = 1000;

/** All of it is our own SQL, about the alias `t`. */
interface Scan {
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
export async function* scanTable<Row extends object>(
  sql: Sql,
  { table, key, select, where, value, pageSize }: Scan,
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

export async function deleteTenantRows(sql: Sql, table: string, tenantId: string): Promise<void> {
  await sql.rows(`DELETE FROM ${table} WHERE tenant_id = $1`, [tenantId]);
}

/** Says whether rows may be left. */
export async function deleteTenantBatch(sql: Sql, table: string, tenantId: string): Promise<boolean> {
  const gone = await sql.rows(
    `DELETE FROM ${table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE tenant_id = $1 LIMIT ${BATCH_ROWS} FOR UPDATE)) RETURNING 1`,
    [tenantId],
  );
  return gone.length === BATCH_ROWS;
}

/** An older export lacks newer columns, which get their defaults. The column names come from the database. */
export async function addMissingRows(sql: Sql, table: string, rows: readonly object[]): Promise<number> {
  const known = await sql.rows<{ name: string }>(
    `SELECT quote_ident(attname) AS name FROM pg_attribute
     WHERE attrelid = $1::regclass AND attname = ANY($2) AND attnum > 0 AND attgenerated = '' AND NOT attisdropped`,
    [table, Object.keys(rows[0] ?? {})],
  );
  const columns = known.map(({ name }) => name).join(", ");
  const added = await sql.rows(
    `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM jsonb_populate_recordset(NULL::${table}, $1) ON CONFLICT DO NOTHING RETURNING 1`,
    [JSON.stringify(rows)],
  );
  return added.length;
}

/** A sealed value starts with a header that names its key. */
export const underOtherKey = (column: string, header: Buffer): string =>
  `substring(${column} FOR ${header.length}) <> $1`;

export async function countUnderOtherKeys(
  sql: Sql,
  { table, column }: SealedColumn,
  header: Buffer,
): Promise<number> {
  const text = `SELECT count(*) FROM ${table} WHERE ${underOtherKey(column, header)}`;
  return only(await sql.rows<{ count: number }>(text, [header])).count;
}

/** Replaces only values that are still `former`, so a token or credentials renewed meanwhile are never put back. */
export async function replaceSealed(
  sql: Sql,
  { table, key, column }: SealedColumn,
  rows: readonly { position: string; former: Buffer; fresh: Buffer }[],
): Promise<number> {
  const keyOf = (alias: string): string => key.replaceAll(/\w+/g, `${alias}.$&`);
  const replaced = await sql.rows(
    `UPDATE ${table} t SET ${column} = n.fresh
     FROM unnest($1::json[], $2::bytea[], $3::bytea[]) AS n(position, former, fresh), json_populate_record(NULL::${table}, n.position) k
     WHERE (${keyOf("t")}) = (${keyOf("k")}) AND t.${column} = n.former RETURNING 1`,
    [rows.map((row) => row.position), rows.map((row) => row.former), rows.map((row) => row.fresh)],
  );
  return replaced.length;
}

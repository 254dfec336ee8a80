// Most resources mirror a public table. A field is its column in camel case; one that ends in Seconds is an interval.
// Names in this SQL come from our schemas, never from a request.

import type { z } from "zod";

import { TEST_SELLER_PREFIX } from "../accounts";
import type { Sql } from "../database";
import type { Verdict } from "./bulk";

export function columnOf(field: string): string {
  if (field === "tenant") return "tenant_id";
  return field.replace(/Seconds$/, "").replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** The select list that gives a schema's fields. */
export function columnsOf({ shape }: z.ZodObject): string {
  return Object.keys(shape)
    .map((field) => {
      const column = columnOf(field);
      if (field.endsWith("Seconds")) return `extract(epoch FROM ${column})::float8 AS "${field}"`;
      if (field === "testEnvironment") return `starts_with(seller_id, '${TEST_SELLER_PREFIX}') AS "${field}"`;
      // pg gives numerics, and arrays of a domain's type, as text.
      return `${/percent/i.test(field) ? `${column}::float8` : field === "photos" ? "photos::text[]" : column} AS "${field}"`;
    })
    .join(", ");
}

export type Fields = Readonly<Record<string, unknown>>;

const asRow = (tenantId: string, fields: Fields): Fields =>
  Object.fromEntries(
    Object.entries({ ...fields, tenant: tenantId }).map(([field, value]) => [columnOf(field), value]),
  );

export interface Table {
  readonly name: string;
  /** The fields of its key, apart from the tenant. The last one tells most rows apart. */
  readonly key: readonly string[];
  /** Its triggers store something other than what is given, so a row that looks unchanged is written too. */
  readonly writesEqualRows?: true;
}

/** The `= ANY` keeps a batch on the index while the statistics still call a new tenant tiny. */
function sameKey({ name, key }: Table): string {
  const columns = ["tenant", ...key].map(columnOf);
  const last = columns.at(-1) ?? "";
  return `${columns.map((column) => `t.${column} = n.${column}`).join(" AND ")}
    AND t.${last} = ANY(ARRAY(SELECT ${last} FROM jsonb_populate_recordset(NULL::${name}, $1)))`;
}

/** Adds or changes rows. A field left out keeps its value, and a row that would not change is not written. */
export async function saveRows(
  sql: Sql,
  table: Table,
  tenantId: string,
  items: readonly Fields[],
): Promise<void> {
  const rows = items.map((item) => asRow(tenantId, item));
  for (const [list, alike] of Map.groupBy(rows, (row) => Object.keys(row).sort().join())) {
    const columns = list.split(",");
    const of = (alias: string): string => columns.map((column) => `${alias}.${column}`).join(", ");
    const differs = table.writesEqualRows ? "true" : `(${of("t")}) IS DISTINCT FROM (${of("n")})`;
    await sql.rows(
      `MERGE INTO ${table.name} t USING jsonb_populate_recordset(NULL::${table.name}, $1) n ON ${sameKey(table)}
       WHEN MATCHED AND ${differs} THEN UPDATE SET (${list}) = (${of("n")})
       WHEN NOT MATCHED THEN INSERT (${list}) VALUES (${of("n")})`,
      [JSON.stringify(alike)],
    );
  }
}

/** Gives the verdicts of the keys that named no row. */
export async function deleteRows(
  sql: Sql,
  table: Table,
  tenantId: string,
  keys: readonly Fields[],
): Promise<Map<Fields, Verdict>> {
  const deleted = await sql.rows<{ place: number }>(
    `DELETE FROM ${table.name} t USING jsonb_populate_recordset(NULL::${table.name}, $1) WITH ORDINALITY n
     WHERE ${sameKey(table)} RETURNING n.ordinality AS place`,
    [JSON.stringify(keys.map((key) => asRow(tenantId, key)))],
  );
  const places = new Set(deleted.map(({ place }) => place));
  const absent: Verdict = {
    status: "done",
    code: "not-found",
    detail: "There was no such row, so nothing was deleted.",
  };
  return new Map(keys.filter((_key, index) => !places.has(index + 1)).map((key) => [key, absent]));
}

/** Changes the given fields of the rows that match, and returns those rows. */
export function updateRows<Schema extends z.ZodObject>(
  sql: Sql,
  tableName: string,
  schema: Schema,
  match: Fields,
  change: Fields,
): Promise<z.output<Schema>[]> {
  const given = Object.entries({ ...change, ...match }).map(
    ([field, value]) => [columnOf(field), value] as const,
  );
  const listOf = (fields: Fields): string => Object.keys(fields).map(columnOf).join(", ");
  const record = `FROM jsonb_populate_record(NULL::${tableName}, $1)`;
  const set = listOf({ ...change, ...match });
  return sql.rows(
    `UPDATE ${tableName} SET (${set}) = (SELECT ${set} ${record})
     WHERE (${listOf(match)}) = (SELECT ${listOf(match)} ${record}) RETURNING ${columnsOf(schema)}`,
    [JSON.stringify(Object.fromEntries(given))],
  );
}

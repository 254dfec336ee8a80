import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import type { Sql } from "../database";
import { columnOf, columnsOf, type Fields } from "./tables";

export const pageQuery = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
  cursor: z.base64url().max(4000).optional().describe("The `next` of the page before"),
});

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** SQL with `?` for its one value. It is left out if that is undefined or null. */
export type Condition = readonly [text: string, value: unknown];

export interface Listing<Schema extends z.ZodObject> {
  /** A table, or a query in brackets, that has the schema's columns. */
  readonly from: string;
  readonly schema: Schema;
  /** Fields that must have these values. Undefined and null match anything. */
  readonly match: Fields;
  readonly where?: readonly Condition[];
  /** Fields that are never null and together unique. */
  readonly order: readonly string[];
  readonly descending?: boolean;
}

/** One page, by key, so that rows added or removed meanwhile shift nothing. */
export async function readPage<Schema extends z.ZodObject>(
  sql: Sql,
  { from, schema, match, where = [], order, descending }: Listing<Schema>,
  { limit, cursor }: z.output<typeof pageQuery>,
): Promise<{ items: z.output<Schema>[]; next: string | null }> {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const equal = Object.entries(match).map(([field, value]): Condition => [`${columnOf(field)} = ?`, value]);
  const conditions = [...equal, ...where]
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([text, value]) => `(${text.replaceAll("?", bind(value))})`);
  const keys = order.map((field) => `t.${columnOf(field)}`);
  if (cursor) {
    const [position, beyond] = [positionOf(cursor, keys.length).map(bind), descending ? "<" : ">"];
    // The first key alone too, as keys from two tables of a view cannot use an index together.
    conditions.push(
      `(${keys.join()}) ${beyond} (${position.join()})`,
      `${keys[0] ?? ""} ${beyond}= ${position[0] ?? ""}`,
    );
  }
  // The position is made in SQL, as a Date would lose a time's microseconds.
  const rows = await sql.rows<z.output<Schema> & { pagePosition: string }>(
    `SELECT ${columnsOf(schema)}, json_build_array(${keys.join()})::text AS "pagePosition" FROM ${from} t
     WHERE ${conditions.join(" AND ") || "true"} ORDER BY ${keys.map((key) => key + (descending ? " DESC" : "")).join()} LIMIT ${limit + 1}`,
    values,
  );
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit),
    next: last ? Buffer.from(last.pagePosition).toString("base64url") : null,
  };
}

function positionOf(cursor: string, length: number): unknown[] {
  try {
    return z
      .array(z.union([z.string(), z.number()]))
      .length(length)
      .parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new Refusal("invalid", "invalid-cursor", "The cursor is not the `next` of this list.");
  }
}

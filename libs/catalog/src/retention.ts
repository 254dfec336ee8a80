import type { Sql } from "./database";

/** Deletes one batch of an append-only table's rows that have outlived the retention, and returns how many. */
export async function pruneTable(
  sql: Sql,
  table:
    | "delivery.audit"
    | "delivery.past_prices"
    | "catalog.order_events"
    | "catalog.history"
    | "catalog.sales"
    | "catalog.stock_movements",
  retentionDays: number,
): Promise<number> {
  const deleted = await sql.rows(
    `DELETE FROM ${table} WHERE id = ANY(ARRAY(
       SELECT id FROM (SELECT id, at FROM ${table} ORDER BY id LIMIT 5000) oldest WHERE at < now() - $1 * interval '1 day'))
     RETURNING 1`,
    [retentionDays],
  );
  return deleted.length;
}

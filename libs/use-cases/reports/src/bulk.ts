import type { Sql } from "@shelfsync/catalog";

/**
 * For a statement that joins many of a seller's rows. The planner takes a seller that its statistics lack for one row,
 * and would then read all of its lines for each of its orders.
 */
export async function bulkRows<Row extends object>(
  transaction: Sql,
  text: string,
  values: readonly unknown[],
): Promise<Row[]> {
  await transaction.rows("SET LOCAL enable_nestloop = off");
  const rows = await transaction.rows<Row>(text, values);
  await transaction.rows("SET LOCAL enable_nestloop = on");
  return rows;
}

// Bulk writes: one transaction, and a verdict for each item. A bad item stops no other.

import { describeIssues, inOneLine } from "@shelfsync/runtime";
import { z } from "zod";

import type { Database, Sql } from "../database";
import { asDatabaseRefusal } from "./refusal";
import { retryingDeadlocks } from "./retry";

export const bulkReply = z.object({
  rejected: z.int(),
  verdicts: z
    .array(
      z.object({
        status: z.enum(["done", "rejected"]),
        code: z.string().optional(),
        detail: z.string().optional(),
      }),
    )
    .describe("One for each item, in their order"),
});
type BulkReply = z.infer<typeof bulkReply>;
export type Verdict = BulkReply["verdicts"][number];

/** It may give the verdicts of items that it left out, or that had no effect. The rest are done. */
export type Save<Item> = (sql: Sql, items: readonly Item[]) => Promise<unknown>;

/** `key` names the fields that identify an item. Items that share them are all rejected, as either may be the mistake. */
export async function writeBulk<Item extends object>(
  database: Database,
  items: readonly z.ZodSafeParseResult<Item>[],
  key: readonly string[],
  save: Save<Item>,
): Promise<BulkReply> {
  const valid = items.flatMap(({ data }) => (data ? [data] : []));
  const groups = [...Map.groupBy(valid, (item) => JSON.stringify(item, [...key])).values()];
  const distinct = groups.filter((group) => group.length === 1).flat();
  const refusals = await retryingDeadlocks(() =>
    database.transaction((sql) => saveApart(sql, distinct, save)),
  );
  for (const item of groups.filter((group) => group.length > 1).flat())
    refusals.set(item, {
      status: "rejected",
      code: "repeated",
      detail: `Another item has the same ${key.join(" and ")}.`,
    });
  const verdicts = items.map((item): Verdict =>
    item.success
      ? (refusals.get(item.data) ?? { status: "done" })
      : { status: "rejected", code: "invalid", detail: inOneLine(describeIssues(item.error)) },
  );
  return { rejected: verdicts.filter(({ status }) => status === "rejected").length, verdicts };
}

/** Halves a refused batch until the items at fault stand alone. */
async function saveApart<Item>(
  sql: Sql,
  items: readonly Item[],
  save: Save<Item>,
): Promise<Map<Item, Verdict>> {
  if (items.length === 0) return new Map();
  await sql.rows("SAVEPOINT part");
  try {
    const verdicts = await save(sql, items);
    await sql.rows("RELEASE part");
    return verdicts instanceof Map ? (verdicts as Map<Item, Verdict>) : new Map();
  } catch (error) {
    const refusal = asDatabaseRefusal(error);
    if (!refusal) throw error;
    await sql.rows("ROLLBACK TO part");
    await sql.rows("RELEASE part");
    if (items.length === 1)
      return new Map(
        items.map((item) => [item, { status: "rejected", code: refusal.code, detail: refusal.message }]),
      );
    const half = items.length >> 1;
    return new Map([
      ...(await saveApart(sql, items.slice(0, half), save)),
      ...(await saveApart(sql, items.slice(half), save)),
    ]);
  }
}

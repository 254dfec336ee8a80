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
export type Verdict = Verdicts["verdicts"][number];

/** It may give the verdicts of items that it left out, or that had no effect. The rest are done. */
export type Save<Item> = (sql: Sql, items: readonly Item[]) => Promise<unknown>;

export type ParsedItems<Item> = readonly z.ZodSafeParseResult<Item>[];
export type Verdicts = z.infer<typeof bulkReply>;

export const validItems = <Item>(items: ParsedItems<Item>): Item[] => items.flatMap(({ data }) => data ?? []);

export const rejection = (code: string, detail: string): Verdict => ({ status: "rejected", code, detail });

/** Gives each valid item the verdict that `judge` has for it, and rejects the others. */
export function judgeItems<Item>(
  items: ParsedItems<Item>,
  judge: (item: Item) => Verdict,
): { reply: Verdicts; accepted: Item[] } {
  const verdicts = items.map((item) =>
    item.success ? judge(item.data) : rejection("invalid", inOneLine(describeIssues(item.error))),
  );
  const accepted = validItems(items.filter((_item, index) => verdicts[index]?.status === "done"));
  return { reply: { rejected: items.length - accepted.length, verdicts }, accepted };
}

/** `key` names the fields that identify an item. Items that share them are all rejected, as either may be the mistake. */
export async function writeBulk<Item extends object>(
  database: Database,
  items: ParsedItems<Item>,
  key: readonly string[],
  save: Save<Item>,
): Promise<Verdicts> {
  const groups = [...Map.groupBy(validItems(items), (item) => JSON.stringify(item, [...key])).values()];
  const distinct = groups.filter((group) => group.length === 1).flat();
  const refusals = await retryingDeadlocks(() =>
    database.transaction((sql) => saveOrBisect(sql, distinct, save)),
  );
  for (const item of groups.filter((group) => group.length > 1).flat())
    refusals.set(item, rejection("repeated", `Another item has the same ${key.join(" and ")}.`));
  return judgeItems(items, (item) => refusals.get(item) ?? { status: "done" }).reply;
}

/** Halves a refused batch until the items at fault stand alone. */
async function saveOrBisect<Item>(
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
      return new Map(items.map((item) => [item, rejection(refusal.code, refusal.message)]));
    const half = items.length >> 1;
    return new Map([
      ...(await saveOrBisect(sql, items.slice(0, half), save)),
      ...(await saveOrBisect(sql, items.slice(half), save)),
    ]);
  }
}

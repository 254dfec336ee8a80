// For bulk requests whose items are judged against what is stored before anything is written.

import { describeIssues, inOneLine } from "@shelfsync/runtime";
import type { z } from "zod";

import type { bulkReply, Verdict } from "./bulk";

export type ParsedItems<Item> = readonly z.ZodSafeParseResult<Item>[];
export type Verdicts = z.infer<typeof bulkReply>;

export const validItems = <Item>(items: ParsedItems<Item>): Item[] => items.flatMap(({ data }) => data ?? []);

export const rejection = (code: string, detail: string): Verdict => ({ status: "rejected", code, detail });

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

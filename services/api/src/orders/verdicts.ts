// What the bulk writes on orders and returns share. Their items are judged against what is stored.

import { code, type bulkReply } from "@shelfsync/catalog";
import { describeIssues, inOneLine } from "@shelfsync/runtime";
import type { z } from "zod";

type BulkReply = z.infer<typeof bulkReply>;
export type Verdict = BulkReply["verdicts"][number];

/** Postgres would refuse the whole batch for one such character. */
export const vendorId = code.regex(/^[^\p{Cc}\p{Cs}]*$/u, "must have no control characters");

export const keyOf = (account: string, id: string): string => `${account}/${id}`;

export function verdictsOf<Item>(
  items: readonly z.ZodSafeParseResult<Item>[],
  judge: (item: Item, index: number) => Verdict,
): BulkReply {
  const verdicts = items.map((item, index): Verdict =>
    item.success
      ? judge(item.data, index)
      : { status: "rejected", code: "invalid", detail: inOneLine(describeIssues(item.error)) },
  );
  return { rejected: verdicts.filter(({ status }) => status === "rejected").length, verdicts };
}

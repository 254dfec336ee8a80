// Tells the seller where a file's figures do something other than what they seem to say.

import { count, quoteList } from "@shelfsync/import";
import { uniq } from "es-toolkit";

const NOTICES = {
  repeated:
    "the same as in the last file, so taken for the same count. The stock has changed since, and stays as it is. If you counted again, say when with `countedAt`.",
  outdated: "not applied, as the stored figure was counted at the same time or later.",
  moved: "what has shipped or come back since the count is applied.",
  doubtful:
    "units may have moved before or after the count, so the lower figure stands. Count again to settle it.",
  dropped: "in the last file, and missing from this one. The stock stays on sale. Write 0 to sell out.",
};

/** A SKU for each figure that a notice is about. */
export type Findings = Record<keyof typeof NOTICES, string[]>;

export function stockNotices(findings: Findings, unmapped: readonly string[]): string[] {
  const notices = Object.entries(NOTICES).flatMap(([kind, words]) => {
    const skus = findings[kind as keyof Findings];
    return skus.length > 0
      ? [`${count(skus.length, "stock figure")} (${quoteList(uniq(skus))}): ${words}`]
      : [];
  });
  if (unmapped.length > 0)
    notices.push(
      `Warehouse ${quoteList(unmapped)} is not mapped to any marketplace, so its figures change no offer. Check the name, or map it.`,
    );
  return notices;
}

// Where a file's figures do something other than what they seem to say. Pure.

import { count, quoteList } from "@shelfsync/import";

export interface StockFindings {
  /** These three hold a SKU for each such figure. */
  readonly repeated: readonly string[];
  readonly moved: readonly string[];
  readonly doubtful: readonly string[];
  readonly dropped: readonly { readonly sku: string }[];
  readonly unmapped: readonly string[];
}

export function stockNotices({ repeated, moved, doubtful, dropped, unmapped }: StockFindings): string[] {
  const about = (skus: readonly string[], words: string): string[] =>
    skus.length === 0
      ? []
      : [`${count(skus.length, "stock figure")} (${quoteList([...new Set(skus)])}): ${words}`];
  return [
    ...about(
      repeated,
      "the same as in the last file, so taken for the same count. The stock has changed since, and stays as it is. If you counted again, say when with `countedAt`.",
    ),
    ...about(moved, "what has shipped or come back since the count is applied."),
    ...about(
      doubtful,
      "units may have moved before or after the count, so the lower figure stands. Count again to settle it.",
    ),
    ...about(
      dropped.map(({ sku }) => sku),
      "in the last file, and missing from this one. The stock stays on sale. Write 0 to sell out.",
    ),
    ...(unmapped.length === 0
      ? []
      : [
          `Warehouse ${quoteList(unmapped)} is not mapped to any marketplace, so its figures change no offer. Check the name, or map it.`,
        ]),
  ];
}

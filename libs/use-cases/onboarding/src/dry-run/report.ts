// The rows of a dry run's report, which sets what the marketplace shows against the desired value. Pure.

import { pageQuery } from "@shelfsync/catalog";
import {
  EXTRA_OUTCOMES,
  extraChanges,
  extrasOf,
  formatExtraChange,
  type Keep,
  type ReadPrice,
  type WantedPrice,
} from "@shelfsync/domain";
import { z } from "zod";

const kind = z.enum(["stock", "price"]);
const finding = z
  .enum(["zero", "large-price-move", "no-figure", "held", "missing", "change", "unread", "same"])
  .describe(
    "Gravest first. A large move is beyond `maxStepPercent`; with `no-figure` the stock is left alone; `held` by a guard; `missing` at the marketplace",
  );

export const findingCount = z.object({ kind, finding, count: z.int() });

export const reportQuery = pageQuery.extend({ kind: kind.optional(), finding: finding.optional() });
export type ReportQuery = z.output<typeof reportQuery>;

const extraChange = z.object({
  name: z
    .string()
    .describe(
      "crossedOutMinor, discountPercent, minimumMinor, maximumMinor, saleMinor, bestsellerMinor or volumeMinor:QUANTITY",
    ),
  live: z.int().nullable(),
  desired: z.int().nullable(),
  outcome: z
    .enum(EXTRA_OUTCOMES)
    .describe(
      "`ours` by a promotion or `crossedOutPercent`; `set-aside` while the marketplace forbids it; a crossed-out price `follows` from a kept discount",
    ),
  description: z.string(),
});

export const reportRow = z.object({
  finding,
  kind,
  target: z.string(),
  sku: z.string(),
  offerId: z.string(),
  live: z.int().nullable().describe("Units, or a price in minor units of `liveCurrency`"),
  desired: z.int(),
  currency: z.string().nullable(),
  liveCurrency: z.string().nullable(),
  reason: z.string().describe("Why that is the desired value, or why it is held"),
  extras: z.array(extraChange).describe("The figures beside a price, and what its write does to each"),
});
export type ReportRow = z.infer<typeof reportRow>;

export interface PricePair {
  readonly wanted: WantedPrice;
  readonly live: ReadPrice;
}

/** Adds what a price's write would do to the figures beside it, such as a crossed-out price. */
export function withExtras(
  row: Omit<ReportRow, "extras">,
  pair: PricePair | undefined,
  keep: Keep,
): ReportRow {
  if (row.kind !== "price" || !pair) return { ...row, extras: [] };
  const { wanted, live } = pair;
  const own = live.own ?? extrasOf(live);
  const planned = row.finding === "same" ? live : keep(wanted, own);
  const extras = extraChanges(wanted, live, own, planned).map((change) => ({
    ...change,
    description: formatExtraChange(change, wanted.currency),
  }));
  return { ...row, desired: planned.priceMinor, extras };
}

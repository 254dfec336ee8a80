// The dry run's price rows, with all that their writes would do beside the price.

import type { AccountKey, Sql } from "@shelfsync/catalog";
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

export const extraChange = z.object({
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

interface Row {
  readonly kind: string;
  readonly finding: string;
  readonly target: string;
  readonly desired: number;
}

export async function withWholePrices<R extends Row>(
  sql: Sql,
  { tenantId, account }: AccountKey,
  keep: Keep,
  rows: readonly R[],
): Promise<(R & { extras: z.infer<typeof extraChange>[] })[]> {
  const prices = await sql.rows<{ target: string; wanted: WantedPrice; live: ReadPrice }>(
    `SELECT target, l.detail AS wanted, r.price AS live FROM api.readings r JOIN delivery.ledger l USING (tenant_id, account, kind, target)
     WHERE (tenant_id, account, kind) = ($1, $2, 'price') AND target = ANY($3) AND l.value > 0
       AND r.price -> 'currency' = l.detail -> 'currency'`,
    [tenantId, account, rows.map(({ target }) => target)],
  );
  const byTarget = new Map(prices.map((price) => [price.target, price]));
  return rows.map((row) => {
    const price = row.kind === "price" ? byTarget.get(row.target) : undefined;
    if (!price) return { ...row, extras: [] };
    const { wanted, live } = price;
    const own = live.own ?? extrasOf(live);
    const planned = row.finding === "same" ? live : keep(wanted, own);
    const extras = extraChanges(wanted, live, own, planned).map((change) => ({
      ...change,
      description: formatExtraChange(change, wanted.currency),
    }));
    return { ...row, desired: planned.priceMinor, extras };
  });
}

import { code, columnsOf, pagedList, pageQuery, slug, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

const hold = z.object({
  tenant: z.string(),
  account: z.string(),
  kind: z.string(),
  target: z.string(),
  sku: z.string(),
  value: z.int().describe("The units or minor units that are wanted"),
  currency: z.string().nullable(),
  status: z.string(),
  code: z.string(),
  message: z.string(),
  since: z.date(),
  heldAt: z.date().nullable().describe("When the breaker held it, for a release's `seenUpTo`"),
});
export type ListedHold = z.infer<typeof hold>;

export const holdList = pagedList(
  pageQuery.extend(z.object({ tenant: slug, account: slug, sku: code, code }).partial().shape),
  hold,
  (match) => ({ from: "delivery.holds", match, order: ["tenant", "account", "kind", "target"] }),
);

export function readPriceHolds(
  sql: Sql,
  tenantId: string,
  targets: readonly string[],
): Promise<ListedHold[]> {
  return sql.rows(
    `SELECT ${columnsOf(hold)} FROM delivery.holds WHERE (kind, tenant_id) = ('price', $1) AND target = ANY($2)`,
    [tenantId, targets],
  );
}

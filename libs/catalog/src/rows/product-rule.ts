import { z } from "zod";

import type { Sql } from "../database";
import { code, slug } from "../fields";
import { listing } from "./listing";

const key = z.strictObject({ account: slug, kind: z.enum(["tag", "brand"]), name: code });
/** Null follows the account's. */
const fields = listing.pick({ stockBuffer: true, stockPercent: true, stockCap: true, markupPercent: true });

export const productRuleTable = {
  table: "catalog.product_rules",
  noun: "rules for a tag or a brand",
  key,
  row: z.object({ ...key.shape, ...fields.shape }),
  item: key.extend(fields.partial().shape),
};

/** For each kind of label that a seller has rules for, what those rules move. */
export function readRuleEffects(
  sql: Sql,
  tenantId: string,
): Promise<{ kind: "tag" | "brand"; onPrices: boolean; onStock: boolean }[]> {
  return sql.rows(
    `SELECT kind, bool_or(markup_percent IS NOT NULL) AS "onPrices",
       bool_or(num_nonnulls(stock_buffer, stock_percent, stock_cap) > 0) AS "onStock"
     FROM catalog.product_rules WHERE tenant_id = $1 GROUP BY kind`,
    [tenantId],
  );
}

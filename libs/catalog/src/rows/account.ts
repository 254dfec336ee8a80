import { found } from "@shelfsync/runtime";
import { z } from "zod";

import type { Sql } from "../database";
import { currency, mode, percent, units } from "../fields";
import { columnsOf } from "../sql/tables";
import { stockRule } from "./stock-rule";

export const accountRules = stockRule.extend({
  currency: currency.nullable().describe("Null for the tenant's"),
  priceStepMinor: units.nullable(),
  priceEndingMinor: units.nullable(),
  crossedOutPercent: percent.nullable(),
  minMarginPercent: percent,
  floorRequired: z.boolean(),
  maxStepPercent: z.int32(),
  breakerPercent: z.int32().nullable().describe("Null switches the breaker off"),
  breakerMinTargets: z.int32(),
  contentLanguage: z.string().nullable(),
  contentTerms: z.record(z.string(), z.string()),
  reconcileEverySeconds: z.number(),
  settleTimeSeconds: z.number(),
});

export const account = accountRules.extend({
  id: z.string(),
  marketplace: z.string(),
  sellerId: z.string(),
  sandbox: z.boolean(),
  testEnvironment: z.boolean().describe("Whether it is in the marketplace's own test environment"),
  currency: z.string().nullable(),
  stockMode: mode,
  priceMode: mode,
  contentMode: mode,
  detached: z.enum(["zero", "leave"]).nullable(),
});
export type Account = z.infer<typeof account>;

export async function readAccount(sql: Sql, params: { tenant: string; account: string }): Promise<Account> {
  const [row] = await sql.rows<Account>(
    `SELECT ${columnsOf(account)} FROM catalog.accounts WHERE (tenant_id, id) = ($1, $2)`,
    [params.tenant, params.account],
  );
  return found(row, `account ${params.account}`);
}

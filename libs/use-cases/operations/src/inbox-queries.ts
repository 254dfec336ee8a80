import { pagedList, pageQuery, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

export const inboxGroup = z.object({
  tenant: z.string(),
  account: z.string().describe("Empty where it concerns no one account"),
  cause: z.string(),
  code: z.string().describe("The guard's or the marketplace's, or empty"),
  count: z.int(),
  atRiskMinor: z.int(),
  currency: z.string(),
  since: z.date(),
  example: z.string(),
});
export type InboxGroup = z.infer<typeof inboxGroup>;

export function readInboxGroups(sql: Sql, tenantId: string | null): Promise<InboxGroup[]> {
  return sql.rows(
    `SELECT tenant_id AS tenant, account, cause, code, currency, count(*), least(sum(at_risk_minor), 1e15)::bigint AS "atRiskMinor",
       min(since) AS since, min(message) AS example
     FROM api.inbox WHERE $1::text IS NULL OR tenant_id = $1 GROUP BY tenant_id, account, cause, code, currency`,
    [tenantId],
  );
}

const text = z.string().max(200);

export const inboxItems = pagedList(
  pageQuery.extend({ account: text, cause: text, code: text }),
  z.object({
    ref: z.string().describe("For a value on a marketplace, its kind and target with a slash between"),
    sku: z.string().nullable(),
    message: z.string(),
    since: z.date(),
    atRiskMinor: z.int(),
    currency: z.string(),
    value: z.int().nullable(),
  }),
  (match) => ({ from: "api.inbox", match, order: ["atRiskMinor", "ref"], descending: true }),
);

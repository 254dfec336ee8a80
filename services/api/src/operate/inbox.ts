import { LANE_WAKE_CHANNEL, pageOf, pageQuery, readPage, slug, type Sql } from "@shelfsync/catalog";
import { minorDigits } from "@shelfsync/domain";
import { z } from "zod";

import { tenantFilter } from "../http/guard";
import { route } from "../http/route";

const GROUPS_SHOWN = 500;

const group = z.object({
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
export type InboxGroup = z.infer<typeof group>;

const item = z.object({
  ref: z.string().describe("For a value on a marketplace, its kind and target with a slash between"),
  sku: z.string().nullable(),
  message: z.string(),
  since: z.date(),
  atRiskMinor: z.int(),
  currency: z.string(),
  value: z.int().nullable(),
});

const text = z.string().max(200);

/** Most money at risk first. */
export async function readInbox(
  sql: Sql,
  tenantId: string | null,
  rates: Readonly<Record<string, number>>,
): Promise<InboxGroup[]> {
  const groups = await sql.rows<InboxGroup>(
    `SELECT tenant_id AS tenant, account, cause, code, currency, count(*), least(sum(at_risk_minor), 1e15)::bigint AS "atRiskMinor",
       min(since) AS since, min(message) AS example
     FROM api.inbox WHERE $1::text IS NULL OR tenant_id = $1 GROUP BY tenant_id, account, cause, code, currency`,
    [tenantId],
  );
  const worth = ({ atRiskMinor, currency }: InboxGroup): number =>
    (atRiskMinor / 10 ** minorDigits(currency)) * (rates[currency] ?? 1);
  return groups.sort((a, b) => worth(b) - worth(a) || a.since.getTime() - b.since.getTime());
}

export const inboxRoutes = [
  route("GET /inbox", {
    summary: `List what needs a person, grouped by cause: the ${GROUPS_SHOWN} groups with the most money at risk`,
    query: z.strictObject({ tenant: slug.optional(), cause: text.optional() }),
    reply: z.object({
      items: z.array(group),
      causes: z.record(z.string(), z.int()).describe("How many items each cause has in all"),
    }),
    async handle({ database, caller, settings, query }) {
      const groups = await readInbox(database, tenantFilter(caller, query.tenant), settings.rankingRates);
      const causes: Record<string, number> = {};
      for (const { cause, count } of groups) causes[cause] = (causes[cause] ?? 0) + count;
      return {
        items: groups.filter(({ cause }) => cause === (query.cause ?? cause)).slice(0, GROUPS_SHOWN),
        causes,
      };
    },
  }),
  route("GET /tenants/:tenant/inbox", {
    summary: "List the items of one such group, most money at risk first",
    query: pageQuery.extend({ account: text, cause: text, code: text }),
    reply: pageOf(item),
    handle: ({ database, params, query: { limit, cursor, ...match } }) =>
      readPage(
        database,
        {
          from: "api.inbox",
          schema: item,
          match: { ...params, ...match },
          order: ["atRiskMinor", "ref"],
          descending: true,
        },
        { limit, cursor },
      ),
  }),
  route("POST /tenants/:tenant/retry", {
    summary: "Try failing writes again now, once their cause is cured",
    body: z.strictObject({ account: slug, code: text }).partial(),
    reply: z.object({ targets: z.int() }),
    async handle({ database, params, body }) {
      const retried = await database.rows(
        `WITH locked AS MATERIALIZED (
           SELECT kind, account, target FROM delivery.ledger
           WHERE kind IN ('stock', 'price', 'content') AND tenant_id = $1 AND account = coalesce($2, account) AND vendor_code = coalesce($3, vendor_code)
             AND dirty_since IS NOT NULL AND failures > 0 AND due_at > now() FOR UPDATE SKIP LOCKED)
         UPDATE delivery.ledger l SET due_at = now() FROM locked
         WHERE (l.kind, l.tenant_id, l.account, l.target) = (locked.kind, $1, locked.account, locked.target)
         RETURNING pg_notify($4, l.tenant_id || '/' || l.account)`,
        [params.tenant, body.account, body.code, LANE_WAKE_CHANNEL],
      );
      return { targets: retried.length };
    },
  }),
];

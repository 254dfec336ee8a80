import { account, only, readAccount, updateRows, type Sql } from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { CHECKS, judge, KINDS, type Check, type Facts, type Kind } from "./checks";

const kinds = z.array(z.enum(KINDS)).min(1).max(KINDS.length);
const checks = z.array(z.object({ name: z.enum(CHECKS), passed: z.boolean(), detail: z.string() }));

const OWN = "(tenant_id, account) = ($1, $2)";

// Amazon lists orders two minutes late, and is polled every three.
const FACTS = `
  SELECT EXISTS (SELECT FROM catalog.account_credentials WHERE ${OWN}) AS connected, a.detached IS NOT NULL AS detached,
    (SELECT min(message) FROM delivery.account_faults WHERE ${OWN} AND kind = 'account') AS fault,
    EXISTS (SELECT FROM catalog.order_feeds WHERE ${OWN}
            AND covered_until > now() - greatest(interval '10 minutes' / a.sandbox_speed, interval '30 seconds')) AS "ordersAreFresh",
    (SELECT count(*) FROM catalog.parked_lines WHERE ${OWN} AND (reason = 'linked' OR (reason = 'no-mapping' AND open_quantity > 0))) AS "unreservedLines",
    (SELECT count(*) FROM catalog.unclear_items WHERE ${OWN} AND dismissed_at IS NULL AND offer_ids IS DISTINCT FROM '{}') AS "unreadableOrders",
    (SELECT count(*) FROM catalog.warehouse_mappings WHERE ${OWN}) AS mappings,
    EXISTS (SELECT FROM catalog.warehouse_mappings JOIN catalog.stock_levels USING (tenant_id, warehouse) WHERE ${OWN}) AS "hasFigures",
    ARRAY(SELECT location FROM catalog.warehouse_mappings WHERE ${OWN} EXCEPT SELECT id FROM api.locations WHERE ${OWN}) AS "goneLocations",
    ARRAY(SELECT format('%s (%s)', name, id) FROM api.locations l WHERE ${OWN}
          AND id NOT IN (SELECT location FROM catalog.warehouse_mappings WHERE ${OWN})
          AND (j.step = 'second-reading' AND (SELECT max(value) FROM api.readings WHERE ${OWN} AND location = l.id) = 0) IS NOT TRUE
          ORDER BY id) AS "unmappedLocations",
    CASE WHEN j.kind IS NULL THEN 'none' WHEN j.finished_at IS NULL THEN 'running' WHEN j.error IS NOT NULL THEN 'failed'
      WHEN j.finished_at < now() - interval '1 day'
        OR (NOT EXISTS (SELECT FROM api.readings WHERE ${OWN}) AND EXISTS (SELECT FROM catalog.listings WHERE ${OWN})) THEN 'stale'
      ELSE 'done' END AS "dryRun",
    ARRAY(SELECT json_build_object('kind', r.kind, 'count', count(*), 'example', min(format('%s from %s to %s', o.sku, r.first_value, r.value)))
          FROM api.readings r JOIN catalog.known_offers o USING (tenant_id, account, offer_id)
          WHERE ${OWN} AND ($3::text[] IS NULL OR offer_id = ANY($3)) AND r.value <> r.first_value AND (r.kind = 'price' OR o.order_sequence = r.order_sequence)
            AND NOT EXISTS (SELECT FROM delivery.ledger l
                            WHERE (l.kind, l.tenant_id, l.account, l.target) = (r.kind, $1, $2, r.target) AND l.sent_at > j.started_at - a.settle_time)
          GROUP BY r.kind) AS unexplained
  FROM catalog.accounts a LEFT JOIN LATERAL (SELECT kind, step, error, started_at, finished_at FROM api.account_jobs WHERE ${OWN} AND kind = 'dry-run') j ON true
  WHERE (a.tenant_id, a.id) = ($1, $2)`;

/** With `offerIds`, another writer matters only if it writes to those. */
export async function runChecks(
  sql: Sql,
  params: { tenant: string; account: string },
  asked: readonly Kind[],
  offerIds?: readonly string[],
): Promise<Check[]> {
  const { marketplace } = await readAccount(sql, params);
  const { orderFeed, contentWriter } = marketplaceNamed(marketplace);
  if (asked.includes("content") && !contentWriter)
    throw new Refusal("refused", "refused", `Shelfsync writes no content to ${marketplace}.`);
  const facts = only(
    await sql.rows<Omit<Facts, "takesOrders">>(FACTS, [params.tenant, params.account, offerIds]),
  );
  return judge({ ...facts, takesOrders: orderFeed !== undefined }, asked);
}

export const goLiveRoutes = [
  route("GET /tenants/:tenant/accounts/:account/go-live", {
    summary: "Run the checks before going live. The one for other writers needs a finished dry run",
    query: z.strictObject({
      kinds: z
        .string()
        .default("stock,price")
        .transform((list): unknown => list.split(","))
        .pipe(kinds)
        .describe("Of stock, price and content, with commas"),
    }),
    reply: z.object({ ready: z.boolean(), checks }),
    async handle({ database, params, query }) {
      const results = await runChecks(database, params, query.kinds);
      return { ready: results.every(({ passed }) => passed), checks: results };
    },
  }),
  route("POST /tenants/:tenant/accounts/:account/go-live", {
    summary:
      "Make an account live if the checks pass. Otherwise it is a 409 with each failed check in `errors`",
    body: z.strictObject({
      kinds,
      overrideOtherWriter: z
        .boolean()
        .default(false)
        .describe("A person vouches that no other tool writes. The history records it"),
    }),
    reply: z.object({ account, checks }),
    handle: ({ database, params, body }) =>
      database.transaction(async (sql) => {
        const results = await runChecks(sql, params, body.kinds);
        const failed = results.filter(({ passed }) => !passed);
        const errors = failed
          .filter(({ name }) => name !== "other-writer" || !body.overrideOtherWriter)
          .map(({ name, detail }) => ({ at: name, detail }));
        if (errors.length > 0)
          throw new Refusal("conflict", "not-ready", errors.map(({ detail }) => detail).join(" "), errors);
        if (failed.length > 0)
          await sql.rows(
            "SELECT set_config('shelfsync.change_id', 'override-other-writer-' || pg_current_xact_id(), true)",
          );
        const modes = Object.fromEntries(body.kinds.map((kind) => [`${kind}Mode`, "live"]));
        const changed = await updateRows(
          sql,
          "catalog.accounts",
          account,
          { tenant: params.tenant, id: params.account },
          modes,
        );
        return { account: only(changed), checks: results };
      }),
  }),
];

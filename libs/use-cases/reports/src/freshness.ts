// How long changes took to be confirmed, beside what has not been confirmed yet.

import type { Sql } from "@shelfsync/catalog";
import { csvOfRows } from "@shelfsync/importing";
import { z } from "zod";

import { days, periodQuery, readPeriods, type SellerPeriod } from "./period";
import { bounded, FirstRows, MOST_CSV_ROWS, whole, type Report } from "./report";
import { inTurn } from "./turns";

const percentile = z.int().nullable().describe("From change to confirmation. Null if nothing was confirmed");

const lane = z.object({
  tenant: z.string(),
  account: z.string(),
  marketplace: z.string(),
  kind: z.enum(["stock", "price", "content"]),
  confirmed: z.int().describe("Changes that were confirmed in the period, and are still in the audit"),
  measuredFrom: z.date().nullable().describe("The first of those"),
  medianMs: percentile,
  p95Ms: percentile,
  p99Ms: percentile,
  waiting: z.int().describe("Targets that are owed a write now. They are in no percentile"),
  held: z.int().describe("Those of them that wait for a person"),
  longestWaitMs: z.int().nullable().describe("Of those that are waiting now"),
});
type Lane = z.infer<typeof lane>;

const reply = days.extend(bounded(lane).shape);

export const freshnessReport: Report<typeof periodQuery, typeof reply> = {
  summary:
    "how long changes took to be confirmed, by account and kind, and what still waits. The longest wait comes first",
  query: periodQuery,
  csvQuery: periodQuery,
  reply,
  async read(context, tenantId, query, limit) {
    const period = await readPeriods(context.database, tenantId, query);
    const lanes = new FirstRows<Lane>(
      limit,
      (a, b) => (b.longestWaitMs ?? -1) - (a.longestWaitMs ?? -1) || (b.p95Ms ?? 0) - (a.p95Ms ?? 0),
    );
    for (const seller of period.sellers)
      lanes.add(await inTurn(context, seller.tenant, (sql) => readLanes(sql, seller)));
    return { ...period.days, ...lanes.list() };
  },
  async csv(context, tenantId, query) {
    return csvOfRows(
      Object.keys(lane.shape),
      whole(await this.read(context, tenantId, query, MOST_CSV_ROWS)),
    );
  },
};

/** A kind that is live has a row even if nothing has happened. */
function readLanes(sql: Sql, { tenant, startsAt, endsAt }: SellerPeriod): Promise<Lane[]> {
  return sql.rows<Lane>(
    `WITH done AS MATERIALIZED (
       SELECT account COLLATE "C", action COLLATE "C", count(*) AS confirmed, min(at) AS first_at,
         percentile_disc(ARRAY[0.5, 0.95, 0.99]) WITHIN GROUP (ORDER BY waited_ms) AS waits
       FROM delivery.audit WHERE tenant_id = $1 AND at >= $2 AND at < $3 AND waited_ms IS NOT NULL GROUP BY 1, 2)
     SELECT a.tenant_id AS tenant, a.id AS account, a.marketplace, k.kind, coalesce(d.confirmed, 0) AS confirmed, d.first_at AS "measuredFrom",
       d.waits[1] AS "medianMs", d.waits[2] AS "p95Ms", d.waits[3] AS "p99Ms", owed.waiting, owed.held,
       (extract(epoch FROM now() - owed.since) * 1000)::bigint AS "longestWaitMs"
     FROM catalog.accounts a
     CROSS JOIN LATERAL (VALUES ('stock', a.stock_mode), ('price', a.price_mode), ('content', a.content_mode)) k(kind, mode)
     LEFT JOIN done d ON (d.account, d.action) = (a.id, 'set-' || k.kind)
     CROSS JOIN LATERAL (
       SELECT count(*) AS waiting, count(*) FILTER (WHERE l.stage = 'held') AS held, min(least(l.changed_at, l.dirty_since)) AS since
       FROM delivery.ledger l
       WHERE (l.kind, l.tenant_id, l.account) = (k.kind, $1, a.id) AND l.dirty_since IS NOT NULL AND l.mode = 'live'
         AND (l.confirmed_version >= l.changed_version) IS NOT TRUE) owed
     WHERE a.tenant_id = $1 AND ((k.mode = 'live' AND a.detached IS NULL) OR d.confirmed > 0 OR owed.waiting > 0)
     ORDER BY a.id, k.kind DESC`,
    [tenant, startsAt, endsAt],
  );
}

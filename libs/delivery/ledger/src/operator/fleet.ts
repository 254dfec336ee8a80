import { instant, mode, TEST_SELLER_PREFIX, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

export const accountStatus = z.object({
  account: z.string(),
  marketplace: z.string(),
  testEnvironment: z.boolean(),
  stockMode: mode,
  priceMode: mode,
  contentMode: mode,
  liveListings: z.int().describe("Those with a live mode of their own"),
  detached: z.boolean(),
  connected: z.boolean(),
  controls: z.array(z.string()),
  holidayUntil: instant
    .nullable()
    .describe("Set while the seller is on holiday, which counts as `off-sale` in `controls`"),
  owed: z.int().describe("Live values that are still to be delivered, those held included"),
  held: z.int(),
  failing: z.int(),
  oldestOwedSeconds: z.number().nullable().describe("Of those that are neither held nor failing"),
  ordersBehindSeconds: z.number().nullable(),
  fault: z.string().nullable(),
});
export type AccountStatus = z.infer<typeof accountStatus>;

/** Reads only the ledger's dirty rows, so its cost does not grow with the listings. */
export function readAccountStatuses(
  sql: Sql,
  tenantId: string | null,
): Promise<{ tenant: string; name: string; accounts: AccountStatus[] }[]> {
  const ofAccount = (alias: string): string => `(${alias}.tenant_id, ${alias}.account) = (a.tenant_id, a.id)`;
  return sql.rows(
    `WITH backlog AS (
       SELECT tenant_id, account, count(*) AS owed, count(*) FILTER (WHERE stage = 'held') AS held,
         count(*) FILTER (WHERE stage <> 'held' AND (failures > 0 OR overdue_at < now())) AS failing,
         min(dirty_since) FILTER (WHERE stage <> 'held' AND failures = 0 AND ticket IS NULL) AS oldest
       FROM delivery.ledger WHERE dirty_since IS NOT NULL AND mode = 'live' AND ($1::text IS NULL OR tenant_id = $1) GROUP BY 1, 2)
     SELECT t.id AS tenant, t.name, coalesce(json_agg(facts ORDER BY a.id) FILTER (WHERE a.id IS NOT NULL), '[]') AS accounts
     FROM catalog.tenants t LEFT JOIN catalog.accounts a ON a.tenant_id = t.id
     LEFT JOIN backlog b ON ${ofAccount("b")} LEFT JOIN catalog.order_feeds o ON ${ofAccount("o")},
     LATERAL (SELECT a.id AS account, a.marketplace, a.stock_mode AS "stockMode", a.price_mode AS "priceMode", a.content_mode AS "contentMode",
       starts_with(a.seller_id, '${TEST_SELLER_PREFIX}') AS "testEnvironment",
       (SELECT count(*) FROM catalog.listings l
        WHERE ${ofAccount("l")} AND (l.stock_mode = 'live' OR l.price_mode = 'live' OR l.content_mode = 'live')) AS "liveListings",
       a.detached IS NOT NULL AS detached, EXISTS (SELECT FROM catalog.account_credentials c WHERE ${ofAccount("c")}) AS connected,
       ARRAY(SELECT DISTINCT c.action FROM catalog.account_controls c WHERE ${ofAccount("c")}) AS controls,
       catalog.holiday_until(a.tenant_id) AS "holidayUntil",
       coalesce(b.owed, 0) AS owed, coalesce(b.held, 0) AS held, coalesce(b.failing, 0) AS failing,
       round(extract(epoch FROM now() - b.oldest)) AS "oldestOwedSeconds", round(extract(epoch FROM now() - o.covered_until)) AS "ordersBehindSeconds",
       (SELECT f.activity || ': ' || f.message FROM delivery.account_faults f WHERE ${ofAccount("f")} ORDER BY f.since LIMIT 1) AS fault) facts
     WHERE $1::text IS NULL OR t.id = $1 GROUP BY t.id ORDER BY t.id`,
    [tenantId],
  );
}

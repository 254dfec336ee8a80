import { only, type AccountSql } from "@shelfsync/catalog";

import type { Facts } from "./checks";

const OWN = "(tenant_id, account) = ($1, $2)";

// Orders count as fresh for ten minutes, since a marketplace may list them minutes late and allow a poll only every few.
const FACTS = `
  SELECT $4::boolean AS "takesOrders",
    EXISTS (SELECT FROM catalog.account_credentials WHERE ${OWN}) AS connected, a.detached IS NOT NULL AS detached,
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

/** With `offerIds`, only those offers' changes count as unexplained. */
export const readFacts = async (
  db: AccountSql,
  takesOrders: boolean,
  offerIds?: readonly string[],
): Promise<Facts> => only(await db.query<Facts>(FACTS, offerIds, takesOrders));

// What the shares need to know beyond the catalog's snapshot.

import { epochMs, type Sql } from "@shelfsync/catalog";
import { SALES_MEMORY_MS, SALES_REMEMBERED, type Claimant } from "@shelfsync/domain";

import { OBSERVED_IS_NEWER } from "./row";

export interface AskedTarget {
  readonly tenantId: string;
  readonly account: string;
  readonly target: string;
  readonly offerId: string;
  readonly sku: string;
  /** Its offer's last sale in the snapshot, and the last that its share has taken in. */
  readonly lastSaleId: number;
  readonly seenSaleId: number;
  readonly shareId: number | null;
}

export interface TargetFacts extends Omit<Claimant, "mirrored" | "share"> {
  readonly delayMs: number;
  /** Of its product, through the seller's own channels. */
  readonly salesElsewhere: Claimant["sales"];
  /** The marketplace keeps the offer off sale, whatever its stock. */
  readonly offSale: boolean;
  /** What a target that may not be raised can show at most. Null if that is not known. */
  readonly ceiling: number | null;
  /** When its share's write has had its delay. Null until that is confirmed. */
  readonly maturesAtMs: number | null;
}

/** How many of the seller's latest orders say where its buyers are. */
const APPEAL_ORDERS = 1000;

const recentSales = (from: string): string => `
  SELECT json_build_object('atMs', ${epochMs("at")}, 'units', quantity) AS sale
  FROM (SELECT s.at, s.quantity ${from} ORDER BY s.id DESC LIMIT ${SALES_REMEMBERED}) latest
  WHERE quantity > 0 AND at > now() - interval '${SALES_MEMORY_MS} ms'`;

/** In the order asked. */
export function readTargetFacts(sql: Sql, targets: readonly AskedTarget[]): Promise<TargetFacts[]> {
  const ofAccount = (alias: string): string =>
    `(${alias}.tenant_id, ${alias}.account) = (n."tenantId", n.account)`;
  const sales = `FROM catalog.sales s WHERE ${ofAccount("s")} AND s.target = n.target AND s.id <= n."lastSaleId"`;
  return sql.rows<TargetFacts>(
    `WITH n AS MATERIALIZED (
       SELECT * FROM ROWS FROM (json_to_recordset($1) AS ("tenantId" text, account text, target text, "offerId" text, sku text,
         "lastSaleId" bigint, "seenSaleId" bigint, "shareId" bigint)) WITH ORDINALITY),
     appeal AS MATERIALIZED (
       SELECT tenant_id, account, count(*) AS orders
       FROM (SELECT DISTINCT "tenantId" AS tenant_id FROM n) t,
         LATERAL (SELECT account FROM catalog.orders o WHERE o.tenant_id = t.tenant_id ORDER BY placed_at DESC LIMIT ${APPEAL_ORDERS}) latest
       GROUP BY tenant_id, account)
     SELECT moved.*, ${epochMs("a.settle_time")} AS "delayMs", coalesce(appeal.orders, 0) AS "accountOrders", ${epochMs("written.matures_at")} AS "maturesAtMs",
       ARRAY(${recentSales(sales)}) AS sales,
       ARRAY(SELECT sale FROM catalog.channels c,
               LATERAL (SELECT id FROM catalog.warehouses WHERE tenant_id = c.tenant_id UNION ALL SELECT '') location,
               LATERAL (${recentSales(`FROM catalog.sales s WHERE (s.tenant_id, s.account, s.target) = (c.tenant_id, c.id, location.id || '/' || n.sku)`)}) sold
             WHERE c.tenant_id = n."tenantId" AND NOT c.is_account) AS "salesElsewhere",
       shown.at_most AS "mayShow", falls.ceiling, l.observed_detail IS NOT NULL AS "offSale",
       (shown.at_most = 0 AND (l.mode <> 'live' OR (l.status = 'rejected' AND (l.detail ->> 'shareId')::bigint = n."shareId"))) IS TRUE AS empty,
       -- Orders stored since the snapshot are not in its stock, so they must not count as known.
       (written.matures_at <= f.covered_until AND k.last_sale_id = n."lastSaleId") IS TRUE AS settled,
       NOT EXISTS (SELECT FROM catalog.account_controls c WHERE ${ofAccount("c")} AND c.action <> 'off-sale')
         AND EXISTS (SELECT FROM catalog.account_credentials c WHERE ${ofAccount("c")})
         AND NOT EXISTS (SELECT FROM delivery.account_faults x WHERE ${ofAccount("x")} AND x.activity = 'stock' AND x.kind = 'account')
         AND (l.failures > 0 AND l.dirty_since + a.settle_time < now()) IS NOT TRUE AS reachable
     FROM n JOIN catalog.accounts a ON (a.tenant_id, a.id) = (n."tenantId", n.account)
     JOIN catalog.known_offers k ON ${ofAccount("k")} AND k.offer_id = n."offerId"
     LEFT JOIN catalog.order_feeds f ON ${ofAccount("f")} LEFT JOIN appeal ON ${ofAccount("appeal")}
     LEFT JOIN delivery.ledger l ON l.kind = 'stock' AND ${ofAccount("l")} AND l.target = n.target
     LEFT JOIN LATERAL (
       -- A withheld share is in place too, as the marketplace shows no more than it.
       SELECT CASE WHEN l.status = 'withheld' THEN l.due_at ELSE l.confirmed_at END + a.settle_time AS matures_at
       WHERE l.dirty_since IS NULL
         AND (CASE WHEN l.status = 'withheld' THEN l.detail ELSE l.confirmed_detail END ->> 'shareId')::bigint = n."shareId") written ON true
     LEFT JOIN LATERAL (
       SELECT greatest(l.shown_at_most, CASE WHEN ${OBSERVED_IS_NEWER} THEN l.observed_value END) AS ceiling
       WHERE l.detail ? 'fallsOnly' OR l.value = 0) falls ON true
     LEFT JOIN LATERAL (
       SELECT greatest(l.shown_at_most, CASE WHEN l.detail ? 'fallsOnly' THEN falls.ceiling END, CASE WHEN l.lease_id IS NOT NULL THEN l.sent_value END, 0) AS at_most
       WHERE l.confirmed_at IS NULL OR l.confirmed_at + a.settle_time <= now()) shown ON true,
     LATERAL (
       SELECT coalesce(sum(greatest(s.quantity, 0)), 0) AS sold, coalesce(sum(greatest(-s.quantity, 0)), 0) AS cancelled
       ${sales} AND s.id > n."seenSaleId") moved
     ORDER BY n.ordinality`,
    [JSON.stringify(targets)],
  );
}

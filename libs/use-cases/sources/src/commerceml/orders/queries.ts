// api.commerceml_orders and its cursor.

import type { Sql } from "@shelfsync/catalog";

import type { SourceKey } from "../../kind";

const OF_SOURCE = "(tenant_id, source) = ($1, $2)";

/** 1C's items for the order line `l`. */
const ITEMS_OF_LINE = `api.commerceml_items WHERE ${OF_SOURCE}
  AND sku = ANY(l.sku || ARRAY(SELECT former_sku FROM catalog.former_skus f WHERE (f.tenant_id, f.sku) = ($1, l.sku)))`;

export interface GivenOrder {
  readonly account: string;
  readonly orderId: string;
  readonly status: string;
  /** By 1C's clock, as 2026-03-01T09:30:00. */
  readonly placedAt: string;
  readonly lines: readonly {
    readonly itemId: string | null;
    readonly sku: string | null;
    readonly offerId: string;
    readonly title: string | null;
    readonly ordered: number;
    readonly open: number;
    readonly shipped: number;
    readonly unitPriceMinor: number | null;
    readonly currency: string | null;
  }[];
}

/** Until the transaction ends, no other call gives or confirms this seller's orders. */
export async function lockOrders(transaction: Sql, { tenantId }: SourceKey): Promise<void> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.1c-orders/' || $1, 0))", [
    tenantId,
  ]);
}

/**
 * The first time, and after events have outlived their retention, it takes the open orders and those received meanwhile.
 * One that had shipped before the source was made stays out when it is delivered or returned, or 1C would sell it again.
 */
export async function noteChangedOrders(
  sql: Sql,
  { tenantId, id }: SourceKey,
  { oldest, newest }: { oldest: number; newest: number },
): Promise<void> {
  await sql.rows(
    `WITH last AS (
       SELECT c.position, s.created_at, coalesce(c.read_at, s.created_at) AS read_at, (c.position BETWEEN $3::bigint - 1 AND $4) IS TRUE AS is_whole
       FROM api.sources s LEFT JOIN api.commerceml_cursors c ON (c.tenant_id, c.source) = ($1, $2) WHERE (s.tenant_id, s.id) = ($1, $2)),
     moved AS (
       INSERT INTO api.commerceml_cursors VALUES ($1, $2, $4, now())
       ON CONFLICT (tenant_id, source) DO UPDATE SET position = $4, read_at = now())
     INSERT INTO api.commerceml_orders (tenant_id, source, account, order_id, changed_position)
     SELECT $1, $2, account, order_id, $4 FROM (
       SELECT account, order_id FROM catalog.order_events e JOIN catalog.orders o USING (tenant_id, account, order_id)
       WHERE tenant_id = $1 AND e.position > (SELECT position FROM last) AND e.position <= $4
         AND (o.has_open_units OR o.shipped_at IS NULL OR greatest(o.received_at, o.shipped_at) >= (SELECT created_at FROM last))
       UNION
       SELECT account, order_id FROM catalog.orders
       WHERE tenant_id = $1 AND NOT (SELECT is_whole FROM last) AND (has_open_units OR received_at >= (SELECT read_at FROM last))) changed
     ON CONFLICT (tenant_id, source, account, order_id) DO UPDATE SET changed_position = $4`,
    [tenantId, id, oldest, newest],
  );
}

/** In place of those that this exchange was given before, which it may never have got. */
export async function handOutOrders(
  sql: Sql,
  { tenantId, id }: SourceKey,
  { exchangeId, timeZone, limit }: { exchangeId: string; timeZone: string; limit: number },
): Promise<GivenOrder[]> {
  await sql.rows(`UPDATE api.commerceml_orders SET given_to = NULL WHERE ${OF_SOURCE} AND given_to = $3`, [
    tenantId,
    id,
    exchangeId,
  ]);
  return sql.rows(
    `WITH given AS (
       UPDATE api.commerceml_orders g SET given_to = $3, given_position = changed_position, given_matched = NOT EXISTS (
         SELECT FROM catalog.order_lines l WHERE (l.tenant_id, l.account, l.order_id) = ($1, g.account, g.order_id)
           AND NOT EXISTS (SELECT FROM ${ITEMS_OF_LINE} OFFSET 0))
       WHERE ${OF_SOURCE} AND (account, order_id) IN (
         SELECT account, order_id FROM api.commerceml_orders WHERE ${OF_SOURCE} ORDER BY changed_position, account, order_id LIMIT $5)
       RETURNING tenant_id, account, order_id)
     SELECT account, order_id AS "orderId", status, to_char(placed_at AT TIME ZONE $4, 'YYYY-MM-DD"T"HH24:MI:SS') AS "placedAt", (
       SELECT coalesce(json_agg(json_build_object('sku', l.sku, 'offerId', offer_id, 'title', nullif(p.title, ''), 'ordered', ordered_quantity,
         'open', open_quantity, 'shipped', shipped_quantity, 'unitPriceMinor', unit_price_minor, 'currency', l.currency, 'itemId', (
           SELECT id FROM ${ITEMS_OF_LINE} ORDER BY is_deleted LIMIT 1)) ORDER BY line_id), '[]')
       FROM catalog.order_lines l LEFT JOIN catalog.products p USING (tenant_id, sku)
       WHERE (l.tenant_id, l.account, l.order_id) = ($1, o.account, o.order_id)) AS lines
     FROM given JOIN catalog.orders o USING (tenant_id, account, order_id) ORDER BY placed_at, account, order_id`,
    [tenantId, id, exchangeId, timeZone, limit],
  );
}

/** One that has changed since it was given stays, to be given again. */
export function takeConfirmedOrders(
  sql: Sql,
  { tenantId, id }: SourceKey,
  exchangeId: string,
): Promise<{ account: string; orderId: string; wasMatched: boolean }[]> {
  const [given, taken] = [
    `${OF_SOURCE} AND given_to = $3`,
    `account, order_id AS "orderId", given_matched AS "wasMatched"`,
  ];
  return sql.rows(
    `WITH done AS (DELETE FROM api.commerceml_orders WHERE ${given} AND given_position = changed_position RETURNING ${taken}),
     changed AS (UPDATE api.commerceml_orders SET given_to = NULL WHERE ${given} AND given_position <> changed_position RETURNING ${taken})
     TABLE done UNION ALL TABLE changed`,
    [tenantId, id, exchangeId],
  );
}

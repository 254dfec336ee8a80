import { epochMs, type Sql } from "@shelfsync/catalog";

import { bulkRows } from "../bulk";
import type { SellerPeriod } from "../period";
import type { Evidence } from "./judge";
import type { OversoldLine } from "./schema";

/** The newest, each with the totals of all. */
export function readOversoldLines(
  sql: Sql,
  { tenant, startsAt, endsAt }: SellerPeriod,
  onlySku: string | undefined,
  limit: number,
): Promise<(OversoldLine & { total: number; totalUnits: number })[]> {
  return bulkRows(
    sql,
    `SELECT l.tenant_id AS tenant, l.account, a.marketplace, l.order_id AS "orderId", l.line_id AS "lineId", l.sku, o.placed_at AS "placedAt",
       o.received_at AS "receivedAt", l.ordered_quantity AS "orderedUnits", l.oversold_quantity AS "oversoldUnits", l.open_quantity AS "openUnits",
       count(*) OVER () AS total, sum(l.oversold_quantity) OVER () AS "totalUnits"
     FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id)
     LEFT JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account)
     WHERE l.tenant_id = $1 AND o.placed_at >= $2 AND o.placed_at < $3 AND l.oversold_quantity > 0 AND l.sku IS NOT NULL
       AND ($4::text IS NULL OR l.sku = (SELECT catalog.present_sku($1, $4)))
       -- A part of a split order inherits its parent's shortage, and is no second case.
       AND (o.parent_order_id IS NULL OR NOT EXISTS (
         SELECT FROM catalog.order_lines p
         WHERE (p.tenant_id, p.account, p.order_id, p.offer_id) = ($1, o.account, o.parent_order_id, l.offer_id) AND p.oversold_quantity > 0))
     ORDER BY o.placed_at DESC, l.account, l.order_id, l.line_id LIMIT $5`,
    [tenant, startsAt, endsAt, onlySku, limit],
  );
}

/** The audit row of ledger row `t` that is nearest to the order's placing, as an Outcome. */
const nearest = (side: "before" | "after", condition: string): string => `(
  SELECT json_build_object('atMs', ${epochMs("d.at")}, 'value', d.value, 'status', d.status, 'code', d.vendor_code, 'message', d.message, 'waitedMs', d.waited_ms)
  FROM delivery.audit d
  WHERE (d.tenant_id, d.sku, d.account, d.target) = ($1, l.sku, t.account, t.target) AND d.at ${side === "before" ? "<=" : ">"} o.placed_at AND ${condition}
  ORDER BY ${side === "before" ? "d.at DESC" : "d.at"} LIMIT 1)`;

const CONFIRMS = "d.action = 'set-stock' AND d.status = 'confirmed'";

const TARGETS = `
  SELECT t.account, a.marketplace, t.target, t.account = o.account AND w.location = o.location AND (k.offer_id = l.offer_id OR sold.shares_stock) AS "soldHere",
    ${nearest("before", CONFIRMS)} AS "lastConfirmed",
    ${nearest("before", "(d.action = 'set-stock' OR (d.action = 'check-stock' AND d.status IN ('drift', 'contested')))")} AS "lastOutcome",
    ${nearest("after", "d.action = 'set-stock' AND d.status IN ('confirmed', 'dry-run')")} AS "nextSettled",
    json_build_object('mode', t.mode, 'value', t.value, 'confirmedValue', t.confirmed_value, 'confirmedAtMs', ${epochMs("t.confirmed_at")},
      'owedSinceMs', CASE WHEN t.dirty_since IS NOT NULL THEN ${epochMs("least(t.changed_at, t.dirty_since)")} END) AS ledger
  FROM catalog.known_offers k
  JOIN catalog.known_locations w USING (tenant_id, account)
  JOIN catalog.accounts a ON (a.tenant_id, a.id) = (k.tenant_id, k.account),
  LATERAL (SELECT * FROM delivery.ledger t WHERE (t.kind, t.tenant_id, t.account, t.target) = ('stock', $1, k.account, w.location || '/' || k.offer_id) LIMIT 1) t,
  coalesce((SELECT s.shares_stock FROM catalog.known_offers s WHERE (s.tenant_id, s.account, s.offer_id) = ($1, l.account, l.offer_id)), false) sold(shares_stock)
  WHERE (k.tenant_id, k.sku) = ($1, l.sku) ORDER BY t.account, t.target`;

/** What took the line's goods, a bundle's parts included, between its placing and its reading. */
const MEANWHILE = `
  SELECT coalesce(sum(taken) FILTER (WHERE is_earlier_order), 0) AS unread, coalesce(sum(taken) FILTER (WHERE NOT is_earlier_order), 0) AS fallen
  FROM (SELECT DISTINCT r.sku FROM catalog.reservations r WHERE (r.tenant_id, r.account, r.order_id, r.line_id) = ($1, l.account, l.order_id, l.line_id)) part,
  LATERAL (
    SELECT CASE h.table_name WHEN 'reservations' THEN coalesce((h.new_row -> 'quantity')::bigint, 0) - coalesce((h.old_row -> 'quantity')::bigint, 0)
        ELSE coalesce((h.old_row -> 'on_hand')::bigint, 0) - coalesce((h.new_row -> 'on_hand')::bigint, 0) END AS taken,
      h.table_name = 'reservations' AND h.old_row IS NULL AND (
        SELECT e.placed_at <= o.placed_at FROM catalog.orders e
        WHERE (e.tenant_id, e.account, e.order_id) = ($1, h.new_row ->> 'account', h.new_row ->> 'order_id')) AS is_earlier_order
    FROM catalog.history h
    WHERE (h.tenant_id, h.sku) = ($1, part.sku) AND h.at > o.placed_at AND h.at <= o.received_at AND h.table_name IN ('stock_levels', 'reservations')
      AND (h.new_row ->> 'account', h.new_row ->> 'order_id') IS DISTINCT FROM (o.account, o.order_id) OFFSET 0) moves`;

/** For each of the lines, in their order. */
export function readEvidence(sql: Sql, tenant: string, lines: readonly OversoldLine[]): Promise<Evidence[]> {
  return sql.rows<Evidence>(
    `SELECT found.* FROM unnest($2::text[], $3::text[], $4::text[]) WITH ORDINALITY n(account, order_id, line_id, position), LATERAL (
       SELECT meanwhile.unread::float8 AS "unreadUnits", meanwhile.fallen::float8 AS "fallenUnits",
         o.received_at < coalesce((SELECT min(at) FROM delivery.audit WHERE tenant_id = $1), 'infinity') AS "isBeforeAudit",
         (SELECT coalesce(json_agg(one), '[]') FROM (${TARGETS}) one) AS targets
       FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id), LATERAL (${MEANWHILE}) meanwhile
       WHERE (l.tenant_id, l.account, l.order_id, l.line_id) = ($1, n.account, n.order_id, n.line_id) LIMIT 1) found
     ORDER BY n.position`,
    [
      tenant,
      lines.map(({ account }) => account),
      lines.map(({ orderId }) => orderId),
      lines.map(({ lineId }) => lineId),
    ],
  );
}

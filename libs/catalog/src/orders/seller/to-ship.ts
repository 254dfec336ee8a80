// What the person who packs reads.

import { z } from "zod";

import type { Sql } from "../../database";
import { code, instant, slug } from "../../fields";
import { pagedList } from "../../sql/paged-list";
import { pageQuery } from "../../sql/paging";
import { columnsOf } from "../../sql/tables";
import { OF_ORDER, order, ORDERS, stage } from "./orders";
import { orderRequest } from "./requests";

const pick = z.object({
  sku: z
    .string()
    .nullable()
    .describe("For a bundle, one of its parts. Null for a line that matches no product"),
  offerId: z.string().nullable().describe("Only where there is no `sku`"),
  warehouse: z.string().nullable(),
  title: z.string().nullable(),
  barcode: z.string().nullable(),
  quantity: z.int(),
});

const lastRequest = orderRequest
  .pick({ id: true, action: true, state: true, code: true, message: true, terms: true })
  .extend({ endedAt: z.string().nullable() });

const TO_SHIP = `(
  SELECT o.*,
    ARRAY(SELECT to_json(p) FROM (SELECT ${columnsOf(pick)} FROM catalog.picks WHERE ${OF_ORDER}) p ORDER BY sku, warehouse) AS picks,
    (SELECT to_json(r) FROM (
       SELECT ${columnsOf(lastRequest)} FROM catalog.order_requests WHERE ${OF_ORDER} AND dismissed_at IS NULL ORDER BY id DESC LIMIT 1) r) AS request
  FROM ${ORDERS} o WHERE status = 'active' AND (has_open_units OR cancellation_requested))`;

// A scanner may pad a barcode to 13 or 14 digits, or drop the zeros that it has.
const IS_SCANNED = `? = order_id OR ? = ANY(barcodes) OR EXISTS (
  SELECT FROM catalog.order_lines l LEFT JOIN catalog.reservations r USING (tenant_id, account, order_id, line_id)
  LEFT JOIN catalog.products p ON p.tenant_id = l.tenant_id AND p.sku IN (l.sku, r.sku)
  WHERE (l.tenant_id, l.account, l.order_id) = (t.tenant_id, t.account, t.order_id) AND l.open_quantity > 0
    AND (? IN (l.offer_id, p.sku) OR ltrim(p.barcode, '0') = ltrim(?, '0')))`;

export const ordersToShip = pagedList(
  pageQuery.extend({
    account: slug.optional(),
    stage: stage.optional(),
    scan: code.optional().describe("An order's id, the barcode of its label, or a product's barcode or SKU"),
  }),
  order.extend({ picks: z.array(pick), request: lastRequest.nullable().describe("Its latest") }),
  ({ scan, ...match }) => ({
    from: TO_SHIP,
    match,
    where: [[IS_SCANNED, scan]],
    order: ["shipBy", "account", "orderId"],
  }),
);

export const pickListQuery = z.strictObject({
  account: slug.optional(),
  until: instant.optional().describe("Only the orders that must ship by then"),
});
export const pickListRow = pick.extend({ orders: z.int() });

/**
 * Of the orders that are to be packed, and that nobody has asked to ship whole or to cancel.
 * One that the feed still shows as unpacked long after it was shipped has to be sent again.
 */
export function readPickList(
  sql: Sql,
  tenantId: string,
  { account, until }: z.infer<typeof pickListQuery>,
): Promise<z.infer<typeof pickListRow>[]> {
  return sql.rows(
    `SELECT sku, offer_id AS "offerId", warehouse, title, barcode, sum(quantity) AS quantity, count(DISTINCT (account, order_id)) AS orders
     FROM catalog.orders o JOIN catalog.picks USING (tenant_id, account, order_id)
     WHERE tenant_id = $1 AND status = 'active' AND has_open_units AND coalesce(stage, 'to-pack') = 'to-pack'
       AND cancellation_requested IS NOT TRUE AND account = coalesce($2, account) AND catalog.ship_by(o) <= coalesce($3::timestamptz, 'infinity')
       AND NOT EXISTS (SELECT FROM catalog.order_requests WHERE ${OF_ORDER} AND action IN ('ship', 'cancel') AND NOT terms ? 'lines'
         AND (state = 'pending' OR (state = 'done' AND (action = 'cancel' OR NOT EXISTS (
           SELECT FROM catalog.order_feeds f
           WHERE (f.tenant_id, f.account) = ($1, o.account) AND f.covered_until > ended_at + interval '10 minutes')))))
     GROUP BY warehouse, sku, offer_id, title, barcode ORDER BY warehouse, sku, offer_id`,
    [tenantId, account, until],
  );
}

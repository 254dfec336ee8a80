import { found } from "@shelfsync/runtime";
import { z } from "zod";

import type { Sql } from "../../database";
import { code, flag, instant, slug } from "../../fields";
import { pagedList } from "../../sql/paged-list";
import { pageQuery, type Condition } from "../../sql/paging";
import { columnsOf } from "../../sql/tables";
import { returned, RETURNS } from "./returns";

const orderStatus = z.enum(["active", "delivered", "cancelled", "split"]);

export const stage = z.enum(["on-hold", "to-pack", "packed", "handed-over"]);

export const orderLine = z.object({
  lineId: z.string(),
  offerId: z.string(),
  sku: z.string().nullable().describe("Null while the line matches no product"),
  orderedQuantity: z.int(),
  openQuantity: z.int(),
  shippedQuantity: z.int(),
  untrackedQuantity: z.int().describe("Shipped before the account was connected"),
  oversoldQuantity: z.int().describe("How many were missing when it came"),
  unitPriceMinor: z.int().nullable(),
  currency: z.string().nullable(),
});

export const order = z.object({
  account: z.string().describe("Or the channel of a sale from elsewhere"),
  orderId: z.string(),
  parentOrderId: z.string().nullable().describe("The order that this one was split from"),
  location: z.string(),
  status: orderStatus,
  vendorStatus: z.string(),
  placedAt: z.date(),
  receivedAt: z.date(),
  shippedAt: z.date().nullable().describe("When its latest shipment was seen"),
  shippedQuantity: z.int().describe("Of all lines. It names the shipment in an acknowledgement"),
  bookedAt: z.date().nullable(),
  shipmentBookedAt: z.date().nullable(),
  stage: stage.nullable().describe("Of its open units. Null if it has none, or the marketplace has not said"),
  shipBy: z.date(),
  shipByIsEstimate: z.boolean().describe("The marketplace names no such time"),
  deliveredBy: z.enum(["seller", "marketplace"]).nullable(),
  cancellationRequested: z.boolean().describe("The buyer has asked to cancel, and waits for an answer"),
  needsMarkingCodes: z.boolean(),
  hidesAddress: z.boolean().describe("Its address must be fetched before it is shipped"),
  lines: z.array(orderLine),
});

const reservation = z.object({
  lineId: z.string(),
  sku: z.string().describe("For a bundle, one of its parts"),
  warehouse: z.string(),
  quantity: z.int().describe("What it still keeps off sale"),
  missingQuantity: z.int().describe("Of those, what was cancelled for lack of stock and waits for a count"),
  openQuantity: z.int(),
  shippedQuantity: z.int(),
  restockedQuantity: z.int(),
});

export const OF_ORDER = "(tenant_id, account, order_id) = (o.tenant_id, o.account, o.order_id)";
export const SHIPPED_QUANTITY = `(SELECT coalesce(sum(shipped_quantity), 0) FROM catalog.order_lines WHERE ${OF_ORDER})`;
export const ORDERS = `(
  SELECT tenant_id, account, order_id, parent_order_id, location, status, vendor_status, has_open_units, placed_at, received_at,
    shipped_at, booked_at, shipment_booked_at, delivered_by, barcodes, CASE WHEN has_open_units THEN stage END AS stage,
    catalog.ship_by(o) AS ship_by, ship_by_is_estimate IS NOT FALSE AS ship_by_is_estimate,
    (cancellation_requested AND status = 'active') IS TRUE AS cancellation_requested,
    needs_marking_codes IS TRUE AS needs_marking_codes, hides_address IS TRUE AS hides_address,
    ${SHIPPED_QUANTITY} AS shipped_quantity, ARRAY(
    SELECT to_json(line) FROM (SELECT ${columnsOf(orderLine)} FROM catalog.order_lines WHERE ${OF_ORDER}) line
    ORDER BY "lineId") AS lines
  FROM catalog.orders o)`;
const OVERSOLD_LINES =
  "(SELECT * FROM catalog.order_lines WHERE oversold_quantity > 0 AND open_quantity > 0)";

function havingLines(lines: string, tenantId: string | null, wanted: boolean | undefined): Condition[] {
  const has = `EXISTS (SELECT FROM ${lines} l WHERE (l.tenant_id, l.account, l.order_id) = (?, t.account, t.order_id))`;
  return wanted === undefined ? [] : [[wanted ? has : `NOT ${has}`, tenantId]];
}

const HAS_SKU = `EXISTS (
  SELECT FROM catalog.order_lines l WHERE (l.tenant_id, l.account, l.order_id, l.sku) = (t.tenant_id, t.account, t.order_id, ?))`;
const UNACKNOWLEDGED =
  "CASE ? WHEN 'order' THEN booked_at IS NULL ELSE shipped_at IS NOT NULL AND shipment_booked_at IS NULL END";

export const orderList = pagedList(
  pageQuery.extend({
    account: slug.optional(),
    status: orderStatus.optional(),
    sku: code.optional(),
    oversold: flag.optional().describe("Has unshipped items that were sold beyond the stock"),
    parked: flag.optional().describe("Has a line that matches no product, and so reserves nothing"),
    cancellationRequested: flag.optional(),
    unacknowledged: z.enum(["order", "shipment"]).optional().describe("What the ERP has yet to book"),
    from: instant.optional().describe("Placed at or after"),
    until: instant.optional().describe("Placed before"),
  }),
  order,
  (filters, tenant) => ({
    from: ORDERS,
    match: {
      account: filters.account,
      status: filters.status,
      cancellationRequested: filters.cancellationRequested,
    },
    where: [
      ["placed_at >= ?", filters.from],
      ["placed_at < ?", filters.until],
      [HAS_SKU, filters.sku],
      [UNACKNOWLEDGED, filters.unacknowledged],
      ...havingLines(OVERSOLD_LINES, tenant, filters.oversold),
      ...havingLines("catalog.parked_lines", tenant, filters.parked),
    ],
    order: ["placedAt", "account", "orderId"],
    descending: true,
  }),
);

export const orderDetails = order.extend({ reservations: z.array(reservation), returns: z.array(returned) });

export async function readOrderDetails(
  sql: Sql,
  { tenant, account, orderId }: { tenant: string; account: string; orderId: string },
): Promise<z.infer<typeof orderDetails>> {
  const read = <Row extends z.ZodObject>(schema: Row, from: string, by: string) =>
    sql.rows<z.output<Row>>(
      `SELECT ${columnsOf(schema)} FROM ${from} t WHERE (tenant_id, account, order_id) = ($1, $2, $3) ORDER BY ${by}`,
      [tenant, account, orderId],
    );
  return {
    ...found((await read(order, ORDERS, "order_id"))[0], `order ${orderId} on ${account}`),
    reservations: await read(reservation, "catalog.reservations", "line_id, position"),
    returns: await read(returned, RETURNS, "received_at, return_id"),
  };
}

/** What is still sold of one local day's orders, so that neither a cancellation nor a split counts twice. */
export function readDailySales(sql: Sql, tenantId: string, day: string, timeZone: string): Promise<object[]> {
  return sql.rows(
    `SELECT account, l.currency, count(DISTINCT order_id) AS orders, sum(sold) AS items,
       sum(sold * l.unit_price_minor)::bigint AS "amountMinor"
     FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id),
       LATERAL (SELECT l.open_quantity + l.shipped_quantity AS sold) s
     WHERE tenant_id = $1 AND o.status <> 'cancelled' AND sold > 0
       AND o.placed_at >= $3::date::timestamp AT TIME ZONE $2 AND o.placed_at < ($3::date + 1)::timestamp AT TIME ZONE $2
     GROUP BY account, l.currency ORDER BY account, l.currency`,
    [tenantId, timeZone, day],
  );
}

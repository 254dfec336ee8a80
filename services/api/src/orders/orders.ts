import {
  code,
  columnsOf,
  flag,
  instant,
  pageOf,
  pageQuery,
  readPage,
  slug,
  type Condition,
} from "@shelfsync/catalog";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { returned, RETURNS } from "./returns";

export const orderStatus = z.enum(["active", "delivered", "cancelled", "split"]);
export const orderShippedQuantity = z
  .int()
  .describe("Of all lines. It names the shipment in an acknowledgement");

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

const order = z.object({
  account: z.string(),
  orderId: z.string(),
  parentOrderId: z.string().nullable().describe("The order that this one was split from"),
  location: z.string(),
  status: orderStatus,
  vendorStatus: z.string(),
  placedAt: z.date(),
  receivedAt: z.date(),
  shippedAt: z.date().nullable().describe("When its latest shipment was seen"),
  shippedQuantity: orderShippedQuantity,
  bookedAt: z.date().nullable(),
  shipmentBookedAt: z.date().nullable(),
  lines: z.array(orderLine),
});

const reservation = z.object({
  lineId: z.string(),
  sku: z.string().describe("For a bundle, one of its parts"),
  warehouse: z.string(),
  quantity: z.int().describe("What it still keeps off sale"),
  openQuantity: z.int(),
  shippedQuantity: z.int(),
  restockedQuantity: z.int(),
});

const OF_ORDER = "(tenant_id, account, order_id) = (o.tenant_id, o.account, o.order_id)";
export const SHIPPED_QUANTITY = `(SELECT coalesce(sum(shipped_quantity), 0) FROM catalog.order_lines WHERE ${OF_ORDER})`;
const ORDERS = `(
  SELECT o.*, ${SHIPPED_QUANTITY} AS shipped_quantity, ARRAY(
    SELECT to_json(line) FROM (SELECT ${columnsOf(orderLine)} FROM catalog.order_lines WHERE ${OF_ORDER}) line
    ORDER BY "lineId") AS lines
  FROM catalog.orders o)`;
const OVERSOLD_LINES =
  "(SELECT * FROM catalog.order_lines WHERE oversold_quantity > 0 AND open_quantity > 0)";

function havingLines(lines: string, tenantId: string, wanted: boolean | undefined): Condition[] {
  const has = `EXISTS (SELECT FROM ${lines} l WHERE (l.tenant_id, l.account, l.order_id) = (?, t.account, t.order_id))`;
  return wanted === undefined ? [] : [[wanted ? has : `NOT ${has}`, tenantId]];
}

export const orderRoutes = [
  route("GET /tenants/:tenant/orders", {
    summary: "List orders with their lines, newest first",
    query: pageQuery.extend({
      account: slug.optional(),
      status: orderStatus.optional(),
      sku: code.optional(),
      oversold: flag.optional().describe("Has unshipped items that were sold beyond the stock"),
      parked: flag.optional().describe("Has a line that matches no product, and so reserves nothing"),
      unacknowledged: z.enum(["order", "shipment"]).optional().describe("What the ERP has yet to book"),
      from: instant.optional().describe("Placed at or after"),
      until: instant.optional().describe("Placed before"),
    }),
    reply: pageOf(order),
    handle: ({ database, params: { tenant }, query }) =>
      readPage(
        database,
        {
          from: ORDERS,
          schema: order,
          match: { tenant, account: query.account, status: query.status },
          where: [
            ["placed_at >= ?", query.from],
            ["placed_at < ?", query.until],
            [
              `EXISTS (SELECT FROM catalog.order_lines l
                 WHERE (l.tenant_id, l.account, l.order_id, l.sku) = (t.tenant_id, t.account, t.order_id, ?))`,
              query.sku,
            ],
            [
              "CASE ? WHEN 'order' THEN booked_at IS NULL ELSE shipped_at IS NOT NULL AND shipment_booked_at IS NULL END",
              query.unacknowledged,
            ],
            ...havingLines(OVERSOLD_LINES, tenant, query.oversold),
            ...havingLines("catalog.parked_lines", tenant, query.parked),
          ],
          order: ["placedAt", "account", "orderId"],
          descending: true,
        },
        query,
      ),
  }),
  route("GET /tenants/:tenant/orders/:account/:orderId", {
    summary: "Show an order with its reservations and returns",
    reply: order.extend({ reservations: z.array(reservation), returns: z.array(returned) }),
    async handle({ database, params: { tenant, account, orderId } }) {
      const read = <Schema extends z.ZodObject>(
        schema: Schema,
        from: string,
        by: string,
      ): Promise<z.output<Schema>[]> =>
        database.rows(
          `SELECT ${columnsOf(schema)} FROM ${from} t WHERE (tenant_id, account, order_id) = ($1, $2, $3) ORDER BY ${by}`,
          [tenant, account, orderId],
        );
      return {
        ...found((await read(order, ORDERS, "order_id"))[0], `order ${orderId} on ${account}`),
        reservations: await read(reservation, "catalog.reservations", "line_id, position"),
        returns: await read(returned, RETURNS, "received_at, return_id"),
      };
    },
  }),
];

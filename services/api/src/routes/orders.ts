import {
  bulkReply,
  orderDetails,
  orderEvent,
  orderList,
  pageQuery,
  readOrderDetails,
  returnList,
  validItems,
} from "@shelfsync/catalog";
import { requirePermissions } from "@shelfsync/context";
import * as orders from "@shelfsync/orders";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { byContent } from "../http/needs";
import { route } from "../http/route";

export const orderRoutes = [
  route("GET /tenants/:tenant/orders", {
    summary: "List orders with their lines, newest first",
    needs: "orders",
    query: orderList.query,
    reply: orderList.reply,
    handle: ({ database, params, query }) => orderList.read(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/orders", {
    summary:
      "Enter sales from elsewhere, such as the seller's own shop, which reserves their units. A repeat changes nothing",
    needs: "orders",
    body: bulkOf(orders.sale),
    reply: bulkReply,
    handle: ({ database, params, body }) => orders.enterSales(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/orders/:account/:orderId", {
    summary: "Show an order with its reservations and returns",
    needs: "orders",
    reply: orderDetails,
    handle: ({ database, params }) => readOrderDetails(database, params),
  }),
  route("POST /tenants/:tenant/orders/acknowledge", {
    summary: "Say that the ERP has booked orders or their shipments. A repeat changes nothing",
    needs: "orders",
    body: bulkOf(orders.acknowledgement),
    reply: bulkReply,
    handle: ({ database, params, body }) => orders.acknowledgeOrders(database, params.tenant, body),
  }),
  route("POST /tenants/:tenant/orders/dismiss", {
    summary:
      "Take unclear orders or returns out of the inbox, and let the stock that they held back be raised",
    needs: "orders",
    body: bulkOf(orders.dismissal),
    reply: bulkReply,
    handle: ({ database, params, body }) => orders.dismissUnclear(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/order-events", {
    summary: "Read order events, oldest first. Following `cursor` skips none",
    needs: "orders",
    query: pageQuery.extend({
      cursor: pageQuery.shape.cursor.describe(
        "The `cursor` of the reply before. Without it, from the oldest event kept",
      ),
    }),
    reply: z.object({
      items: z.array(orderEvent),
      cursor: z
        .string()
        .describe("Store it once the items are dealt with. There is one even if there are none"),
      more: z.boolean().describe("Further events are waiting"),
    }),
    handle: ({ database, params, query }) => orders.readOrderFeed(database, params.tenant, query),
  }),
  route("GET /tenants/:tenant/returns", {
    summary: "List returns, newest first",
    needs: "orders",
    query: returnList.query,
    reply: returnList.reply,
    handle: ({ database, params, query }) => returnList.read(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/returns", {
    summary: "Enter returns that no marketplace reports. They move no stock until they are inspected",
    needs: "orders",
    body: bulkOf(orders.newReturn),
    reply: bulkReply,
    handle: ({ database, params, body }) => orders.enterReturns(database, params.tenant, body),
  }),
  route("POST /tenants/:tenant/returns/inspect", {
    summary: "Say whether returns are sellable. Those that are go back into stock, which cannot be undone",
    needs: byContent("orders"),
    body: bulkOf(orders.inspection),
    reply: bulkReply,
    handle({ database, caller, params, body }) {
      if (validItems(body).some(({ sellable }) => sellable))
        requirePermissions(caller, ["stock"], "Putting a return back into stock");
      return orders.inspectReturns(database, params.tenant, body);
    },
  }),
];

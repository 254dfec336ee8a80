import {
  bulkReply,
  orderRequest,
  orderRequestList,
  ordersToShip,
  pickListQuery,
  pickListRow,
  readOrderRequest,
  readPickList,
} from "@shelfsync/catalog";
import * as orders from "@shelfsync/orders";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { Download, route } from "../http/route";

const pdf = { reply: z.instanceof(Download), produces: "application/pdf" };

export const fulfilmentRoutes = [
  route("GET /tenants/:tenant/orders-to-ship", {
    summary:
      "List the orders that have units to ship or a buyer's request to answer, earliest deadline first",
    needs: "orders",
    query: ordersToShip.query,
    reply: ordersToShip.reply,
    handle: ({ database, params, query }) => ordersToShip.read(database, params.tenant, query),
  }),
  route("GET /tenants/:tenant/pick-list", {
    summary: "Sum up what the orders that are to be packed need from the shelves",
    needs: "orders",
    query: pickListQuery,
    reply: z.object({ items: z.array(pickListRow) }),
    handle: async ({ database, params, query }) => ({
      items: await readPickList(database, params.tenant, query),
    }),
  }),
  route("POST /tenants/:tenant/orders/ship", {
    summary: "Ask for orders to be shipped, or made ready for the hand-over. A repeat changes nothing",
    needs: "orders",
    body: bulkOf(orders.shipItem),
    reply: orders.requestReply,
    handle: (call) => orders.shipOrders(call, call.params.tenant, call.body),
  }),
  route("POST /tenants/:tenant/orders/cancel", {
    summary: "Ask for the open units of orders to be cancelled. A repeat changes nothing",
    needs: "orders",
    body: bulkOf(orders.cancelItem),
    reply: orders.requestReply,
    handle: (call) => orders.cancelOrders(call, call.params.tenant, call.body),
  }),
  route("POST /tenants/:tenant/orders/answer-cancellation", {
    summary: "Accept or refuse buyers' requests to cancel",
    needs: "orders",
    body: bulkOf(orders.answerItem),
    reply: orders.requestReply,
    handle: (call) => orders.answerCancellations(call, call.params.tenant, call.body),
  }),
  route("POST /tenants/:tenant/orders/hand-over", {
    summary: "Close the day's hand-over of the orders that are packed",
    needs: "orders",
    body: bulkOf(orders.handOverItem),
    reply: orders.requestReply,
    handle: (call) => orders.handOver(call, call.params.tenant, call.body),
  }),
  route("POST /tenants/:tenant/returns/accept", {
    summary: "Accept returns on the marketplace, which may refund the buyer. It moves no stock",
    needs: "orders",
    body: bulkOf(orders.returnItem),
    reply: orders.requestReply,
    handle: (call) => orders.acceptReturns(call, call.params.tenant, call.body),
  }),
  route("GET /tenants/:tenant/order-requests", {
    summary: "List requests to act on orders, newest first",
    needs: "orders",
    query: orderRequestList.query,
    reply: orderRequestList.reply,
    handle: ({ database, params, query }) => orderRequestList.read(database, params.tenant, query),
  }),
  route("GET /tenants/:tenant/order-requests/:id", {
    summary: "Show a request's state",
    needs: "orders",
    reply: orderRequest,
    handle: ({ database, params }) => readOrderRequest(database, params.tenant, params.id),
  }),
  route("POST /tenants/:tenant/order-requests/dismiss", {
    summary: "Take refusals out of the inbox, or withdraw requests that have not been sent",
    needs: "orders",
    body: bulkOf(orders.requestKey),
    reply: bulkReply,
    handle: ({ database, params, body }) => orders.dismissOrderRequests(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/order-requests/:id/papers", {
    summary: "Fetch the papers of a hand-over as one PDF",
    needs: "orders",
    ...pdf,
    handle: async (call) =>
      new Download(await orders.printPapers(call, call.params.tenant, call.params.id), "hand-over.pdf"),
  }),
  route("POST /tenants/:tenant/orders/labels", {
    summary: "Fetch the marketplaces' labels as one PDF. It is refused if any is missing",
    needs: "orders",
    body: orders.labelsRequest,
    ...pdf,
    handle: async (call) =>
      new Download(await orders.printLabels(call, call.params.tenant, call.body.items), "labels.pdf"),
  }),
  route("GET /tenants/:tenant/orders/:account/:orderId/address", {
    summary:
      "Fetch the buyer's address from the marketplace. The read is audited, and the address is not stored",
    needs: { scope: "writer", all: ["orders"] },
    reply: orders.address,
    handle: (call) => orders.fetchAddress(call, call.params.tenant, call.params),
  }),
  route("GET /tenants/:tenant/address-reads", {
    summary: "List who was given buyers' addresses and labels, newest first",
    needs: "orders",
    query: orders.addressReadList.query,
    reply: orders.addressReadList.reply,
    handle: ({ database, params, query }) => orders.addressReadList.read(database, params.tenant, query),
  }),
];

// Requests about orders.
import { lenient, listOf, orEmpty, refusedError, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { LIMITS } from "./limits";

// An order on the wire.

/** Without BUYER and RECIPIENT, Amazon sends no personal data. */
const ORDER_DATA = "FULFILLMENT,CANCELLATION,PACKAGES";

const units = z.int().nonnegative();
const programs = lenient(z.array(z.string()));
export const skuSchema = z.object({ sellerSku: z.string().min(1) });

const itemSchema = z.object({
  orderItemId: lenient(wireId),
  quantityOrdered: units,
  product: skuSchema.extend({
    price: lenient(z.object({ unitPrice: z.object({ amount: z.string(), currencyCode: z.string() }) })),
  }),
  fulfillment: lenient(z.object({ quantityFulfilled: lenient(units), quantityUnfulfilled: lenient(units) })),
  programs,
  cancellation: lenient(
    z.object({
      /** Only the buyer's wish. */
      cancellationRequest: lenient(z.object({})),
      cancellationExecution: lenient(
        z.object({ cancelledBy: lenient(z.string()), cancelReason: lenient(z.string()) }),
      ),
    }),
  ),
});
export type Item = z.infer<typeof itemSchema>;

const packageSchema = z.object({
  packageReferenceId: lenient(wireId),
  trackingNumber: lenient(wireId),
  packageStatus: lenient(z.object({ status: lenient(z.string()), detailedStatus: lenient(z.string()) })),
  packageItems: lenient(z.array(z.object({ orderItemId: wireId, quantity: units }))),
});
export type Package = z.infer<typeof packageSchema>;

export const orderSchema = z.object({
  orderId: wireId,
  createdTime: lenient(wireTime),
  lastUpdatedTime: lenient(wireTime),
  programs,
  salesChannel: lenient(z.object({ marketplaceId: lenient(z.string()) })),
  fulfillment: orEmpty(
    z.object({
      fulfillmentStatus: lenient(z.string()),
      fulfilledBy: lenient(z.string()),
      shipByWindow: lenient(z.object({ latestDateTime: lenient(wireTime) })),
    }),
  ),
  orderItems: listOf(itemSchema),
  packages: listOf(packageSchema),
});
export type WireOrder = z.infer<typeof orderSchema>;

export const ORDERS = "/orders/2026-01-01/orders";

const pageSchema = z.object({
  orders: listOf(orderSchema),
  pagination: orEmpty(z.object({ nextToken: z.string().nullish() })),
  createdBefore: lenient(wireTime),
  lastUpdatedBefore: lenient(wireTime),
});

export function searchOrders(
  api: Api,
  filters: Readonly<Record<string, string | number>>,
): Promise<z.infer<typeof pageSchema>> {
  const query = { fulfilledBy: "MERCHANT", includedData: ORDER_DATA, maxResultsPerPage: 100, ...filters };
  return api.get(ORDERS, [LIMITS.orders], pageSchema, query);
}

export function orderPath(orderId: string, under = ORDERS): string {
  if (/^\.{1,2}$/.test(orderId))
    throw refusedError("bad-order-id", "This order cannot be named in a request to Amazon");
  return `${under}/${encodeURIComponent(orderId)}`;
}

export async function getOrder(api: Api, orderId: string): Promise<WireOrder> {
  const path = orderPath(orderId);
  const schema = z.object({ order: orderSchema });
  return (await api.get(path, [LIMITS.order], schema, { includedData: ORDER_DATA })).order;
}

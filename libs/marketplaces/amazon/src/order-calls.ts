import { lenient, listOf, orEmpty, VendorError, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { LIMITS } from "./limits";
import { ORDER_DATA, orderSchema, type WireOrder } from "./order";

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
  return api.call({ method: "GET", path: ORDERS, query, limits: [LIMITS.orders] }, pageSchema);
}

export async function getOrder(api: Api, orderId: string): Promise<WireOrder> {
  if (/^\.{1,2}$/.test(orderId))
    throw new VendorError("refused", "bad-order-id", "This order cannot be named in a request to Amazon");
  const path = `${ORDERS}/${encodeURIComponent(orderId)}`;
  const { order } = await api.call(
    { method: "GET", path, query: { includedData: ORDER_DATA }, limits: [LIMITS.order] },
    z.object({ order: orderSchema }),
  );
  return order;
}

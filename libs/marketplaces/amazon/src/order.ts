// An order on the wire.
import { lenient, listOf, orEmpty, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

/** Without BUYER and RECIPIENT, Amazon sends no personal data. */
export const ORDER_DATA = "FULFILLMENT,CANCELLATION,PACKAGES";

const units = z.int().nonnegative();
export const skuSchema = z.object({ sellerSku: z.string().min(1) });

const itemSchema = z.object({
  orderItemId: lenient(wireId),
  quantityOrdered: units,
  product: skuSchema.extend({
    price: lenient(z.object({ unitPrice: z.object({ amount: z.string(), currencyCode: z.string() }) })),
  }),
  fulfillment: lenient(z.object({ quantityFulfilled: lenient(units), quantityUnfulfilled: lenient(units) })),
  // A `cancellationRequest` is only the buyer's wish.
  cancellation: lenient(z.object({ cancellationExecution: lenient(z.object({})) })),
});
export type Item = z.infer<typeof itemSchema>;

const packageSchema = z.object({
  packageStatus: lenient(z.object({ status: lenient(z.string()), detailedStatus: lenient(z.string()) })),
  packageItems: lenient(z.array(z.object({ orderItemId: wireId, quantity: units }))),
});
export type Package = z.infer<typeof packageSchema>;

export const orderSchema = z.object({
  orderId: wireId,
  createdTime: lenient(wireTime),
  lastUpdatedTime: lenient(wireTime),
  fulfillment: orEmpty(
    z.object({ fulfillmentStatus: lenient(z.string()), fulfilledBy: lenient(z.string()) }),
  ),
  orderItems: listOf(itemSchema),
  packages: listOf(packageSchema),
});
export type WireOrder = z.infer<typeof orderSchema>;

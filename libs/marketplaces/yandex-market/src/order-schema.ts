// The fields of an order that the feed reads. None is about the buyer.
import { lenient, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import { flag, numericId } from "./api";
import { moneySchema } from "./price-rules";

const units = z.int().nonnegative();
export const itemSchema = z.object({
  offerId: z.string().min(1),
  count: units,
  prices: lenient(z.object({ payment: lenient(moneySchema), cashback: lenient(moneySchema) })),
  // Unreadable statuses may say that units left, so they count as a state that we do not know.
  itemStatuses: z
    .array(z.object({ status: z.string(), count: units }))
    .nullish()
    .catch([{ status: "(unreadable)", count: 0 }]),
  requiredInstanceTypes: lenient(z.array(z.string())),
});
export type Item = z.infer<typeof itemSchema>;

/** Says whose order it is. */
export const ownerSchema = z.object({
  campaignId: lenient(numericId),
  programType: lenient(z.string()),
  fake: flag,
});

export const deliverySchema = z.object({
  warehouseId: lenient(wireId),
  deliveryPartnerType: lenient(z.string()),
  dates: lenient(z.object({ fromDate: lenient(z.iso.date()), realDeliveryDate: lenient(z.string()) })),
  shipment: lenient(z.object({ shipmentDate: z.iso.date(), shipmentTime: lenient(z.string()) })),
  boxesLayout: lenient(z.array(z.object({ barcode: lenient(z.string()) }))),
});

export const orderSchema = ownerSchema.extend({
  orderId: numericId,
  status: lenient(z.string()),
  substatus: lenient(z.string()),
  creationDate: lenient(wireTime),
  updateDate: lenient(wireTime),
  // All or nothing, since a line that is left out counts as cancelled.
  items: z.array(itemSchema).min(1),
  delivery: lenient(deliverySchema),
  cancelRequested: flag,
});
export type Order = z.infer<typeof orderSchema>;

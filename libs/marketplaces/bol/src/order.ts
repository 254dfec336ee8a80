// An order on the wire. Only what stock-keeping needs is read, so nothing about the buyer comes in.
import { lenient, type List, listOf, type VendorRequest, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, replyWith } from "./api";
import { centsSchema } from "./euros";
import { LIMITS } from "./limits";

const ORDERS_PATH = "/retailer/orders";
/** By default bol lists open orders alone, and a cancellation would vanish unseen. */
const EVERY_STATUS = { status: "ALL", "fulfilment-method": "FBR" };
/** The demo refuses a search that it has no reply for. */
const DEMO_SEARCH = { status: "OPEN", "fulfilment-method": "FBR" };

const count = lenient(z.int().nonnegative());
const text = lenient(z.string().min(1));
/** The list and the details both have these, so each can make up for the other. */
const counts = {
  orderItemId: wireId,
  quantity: count,
  quantityShipped: count,
  quantityCancelled: count,
  latestChangedDateTime: lenient(wireTime),
};

const listedItemSchema = z.object({ ...counts, ean: text, fulfilmentMethod: text, fulfilmentStatus: text });
export type ListedItem = z.infer<typeof listedItemSchema>;

const listedSchema = z.object({
  orderId: wireId,
  orderPlacedDateTime: lenient(wireTime),
  orderItems: listOf(listedItemSchema),
});
/** It may hold only those of the order's items that the search matched. */
export type ListedOrder = z.infer<typeof listedSchema>;
const pageSchema = replyWith({ orders: listOf(listedSchema) });

const itemSchema = z
  .object({
    ...counts,
    fulfilment: lenient(z.object({ method: text })),
    offer: lenient(z.object({ offerId: text, reference: text })),
    product: lenient(z.object({ ean: text })),
    unitPrice: lenient(centsSchema),
  })
  .transform(({ fulfilment, offer, product, unitPrice, ...rest }) => ({
    ...rest,
    fulfilmentMethod: fulfilment?.method,
    fulfilmentStatus: undefined,
    offerId: offer?.offerId,
    reference: offer?.reference,
    ean: product?.ean,
    unitPriceMinor: unitPrice,
  }));
/** All that the list and the details say of an item. */
export type Item = ListedItem & Partial<Omit<z.infer<typeof itemSchema>, keyof ListedItem>>;

const orderSchema = z.object({ orderPlacedDateTime: lenient(wireTime), orderItems: listOf(itemSchema) });
export type Order = z.infer<typeof orderSchema>;

export async function listOrders(
  api: Api,
  filter: VendorRequest["query"],
  page: number,
): Promise<List<ListedOrder>> {
  const query = api.isDemo ? DEMO_SEARCH : { ...EVERY_STATUS, ...filter };
  return (await api.readPage({ path: ORDERS_PATH, query, limit: LIMITS.orderList }, page, pageSchema)).orders;
}

export const getOrder = (api: Api, orderId: string): Promise<Order> =>
  api.read({ path: `${ORDERS_PATH}/${encodeURIComponent(orderId)}`, limit: LIMITS.order }, orderSchema);

/** What the list said of an order, as JSON that `recalled` reads. The list cannot be asked for one order. */
export const toRetry = ({ orderId, orderPlacedDateTime, orderItems }: ListedOrder): unknown => ({
  orderId,
  orderPlacedDateTime: orderPlacedDateTime?.toISOString(),
  orderItems: orderItems.items,
});

/** An order known by its id, and by what `toRetry` kept of it, if anything. */
export const recalled = (orderId: string, retry?: unknown): ListedOrder =>
  listedSchema.safeParse(retry).data ?? listedSchema.parse({ orderId });

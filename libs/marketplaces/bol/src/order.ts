// An order on the wire. Only what stock-keeping and packing need is read, so nothing about the buyer comes in.
import type { OrderSnapshot } from "@shelfsync/domain";
import { lenient, type List, listOf, type VendorRequest, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, replyWith, type Request } from "./api";
import { LIMITS } from "./limits";
import { centsSchema } from "./offers";
import { meaningOf, unknownStates } from "./states";

const ORDERS_PATH = "/retailer/orders";
/** By default bol lists open orders alone, and a cancellation would vanish unseen. */
const EVERY_STATUS = { status: "ALL", "fulfilment-method": "FBR" };
/** The demo refuses a search that it has no reply for. */
const DEMO_SEARCH = { status: "OPEN", "fulfilment-method": "FBR" };

const count = lenient(z.int().nonnegative());
const date = lenient(z.iso.date());
const text = lenient(z.string().min(1));
/** The list and the details both have these, so each can make up for the other. */
const counts = {
  orderItemId: wireId,
  quantity: count,
  quantityShipped: count,
  quantityCancelled: count,
  cancellationRequest: lenient(z.boolean()),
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
    fulfilment: lenient(z.object({ method: text, latestDeliveryDate: date, exactDeliveryDate: date })),
    offer: lenient(z.object({ offerId: text, reference: text })),
    product: lenient(z.object({ ean: text })),
    unitPrice: lenient(centsSchema),
  })
  .transform(({ fulfilment, offer, product, unitPrice, ...rest }) => ({
    ...rest,
    fulfilmentMethod: fulfilment?.method,
    fulfilmentStatus: undefined,
    deliveryDate: fulfilment?.exactDeliveryDate ?? fulfilment?.latestDeliveryDate,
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

export const orderRequest = (orderId: string): Request => ({
  path: `${ORDERS_PATH}/${encodeURIComponent(orderId)}`,
  limit: LIMITS.order,
});

export const getOrder = (api: Api, orderId: string): Promise<Order> =>
  api.read(orderRequest(orderId), orderSchema);

/** What the list said of an order, as JSON that `recalled` reads. The list cannot be asked for one order. */
export const toRetry = ({ orderId, orderPlacedDateTime, orderItems }: ListedOrder): unknown => ({
  orderId,
  orderPlacedDateTime: orderPlacedDateTime?.toISOString(),
  orderItems: orderItems.items,
});

/** An order known by its id, and by what `toRetry` kept of it, if anything. */
export const recalled = (orderId: string, retry?: unknown): ListedOrder =>
  listedSchema.safeParse(retry).data ?? listedSchema.parse({ orderId });

// What an order item's counts and states mean. Pure.

export const isOurs = (item: ListedItem): boolean =>
  meaningOf("fulfilmentMethod", item.fulfilmentMethod) !== "bol's";

/** A missing count frees nothing, and nor does a buyer's request to cancel: the seller may still ship. */
export const openUnits = ({ quantity = 0, quantityShipped = 0, quantityCancelled = 0 }: ListedItem): number =>
  Math.max(0, quantity - quantityShipped - quantityCancelled);

/** The flag stays on an item that has since been shipped or cancelled. */
export const awaitsAnswer = (item: ListedItem): boolean =>
  item.cancellationRequest === true && openUnits(item) > 0;

/** Why the units that count as open may not be. */
export function doubtAbout(item: ListedItem): string | undefined {
  if (item.quantity === undefined) return "an item has no quantity";
  const status = meaningOf("fulfilmentStatus", item.fulfilmentStatus);
  if (openUnits(item) === 0 || status === "some-to-ship") return undefined;
  if (item.quantityShipped === undefined || item.quantityCancelled === undefined)
    return "an item lacks quantityShipped or quantityCancelled";
  return status === "none-to-ship" ? "a HANDLED item has units neither shipped nor cancelled" : undefined;
}

/** The details are the later reading, so the list only fills their gaps. */
export function mergeItems(listed: readonly ListedItem[], detailed: readonly Item[]): Item[] {
  const items = new Map<string, Item>(listed.map((item) => [item.orderItemId, item]));
  for (const item of detailed) {
    const given = Object.entries<unknown>(item).filter(([, value]) => value !== undefined);
    items.set(item.orderItemId, { ...item, ...items.get(item.orderItemId), ...Object.fromEntries(given) });
  }
  return [...items.values()];
}

/** The list may leave items out, so it rules a request to cancel out only if it has every open line. */
export function showsRequest(
  lines: OrderSnapshot["lines"],
  items: readonly ListedItem[],
): boolean | undefined {
  if (items.some(awaitsAnswer)) return true;
  const isTold = (lineId: string): boolean =>
    items.some((item) => item.orderItemId === lineId && item.cancellationRequest !== undefined);
  return lines.every(({ lineId, openQuantity }) => openQuantity === 0 || isTold(lineId)) ? false : undefined;
}

/** Whether the list is plain, and tells nothing that the snapshot lacks. */
export function isCurrent(snapshot: OrderSnapshot, { orderItems }: ListedOrder): boolean {
  if (orderItems.items.length === 0 || orderItems.unreadable.length > 0) return false;
  const ours = orderItems.items.filter(isOurs);
  const isRequested = showsRequest(snapshot.lines, ours);
  if (isRequested !== undefined && isRequested !== snapshot.handling?.cancellationRequested) return false;
  return ours.every((item) => {
    const line = snapshot.lines.find(({ lineId }) => lineId === item.orderItemId);
    const isPlain = !doubtAbout(item) && unknownStates(item).length === 0;
    const hasCounts = item.quantityCancelled !== undefined && line?.shippedQuantity === item.quantityShipped;
    return isPlain && hasCounts && line?.openQuantity === openUnits(item);
  });
}

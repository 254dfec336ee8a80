// What an order item's counts and states mean. Pure.
import type { OrderSnapshot } from "@shelfsync/domain";

import type { Item, ListedItem, ListedOrder } from "./order";
import { meaningOf, unknownStates } from "./states";

export const isOurs = (item: ListedItem): boolean =>
  meaningOf("fulfilmentMethod", item.fulfilmentMethod) !== "bol's";

/** A missing count frees nothing, and nor does a buyer's request to cancel: the seller may still ship. */
export const openUnits = ({ quantity = 0, quantityShipped = 0, quantityCancelled = 0 }: ListedItem): number =>
  Math.max(0, quantity - quantityShipped - quantityCancelled);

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

/** Whether the list is plain, and tells nothing that the snapshot lacks. */
export function isCurrent(snapshot: OrderSnapshot, { orderItems }: ListedOrder): boolean {
  if (orderItems.items.length === 0 || orderItems.unreadable.length > 0) return false;
  return orderItems.items.filter(isOurs).every((item) => {
    const line = snapshot.lines.find(({ lineId }) => lineId === item.orderItemId);
    const isPlain = !doubtAbout(item) && unknownStates(item).length === 0;
    const hasCounts = item.quantityCancelled !== undefined && line?.shippedQuantity === item.quantityShipped;
    return isPlain && hasCounts && line?.openQuantity === openUnits(item);
  });
}

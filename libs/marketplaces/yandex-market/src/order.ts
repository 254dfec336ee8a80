import type { Money, OrderLineSnapshot, OrderSnapshot } from "@shelfsync/domain";
import { sum } from "es-toolkit";

import { handlingOf } from "./handling";
import type { Item, Order } from "./order-schema";
import { STATES } from "./states";

/** Where the order's units are, unless their own statuses say more. */
type Fate = "open" | "left" | "delivered" | "cancelled" | "cancelled-late" | "cancelled-in-doubt" | "unknown";

const unitsThatAre = ({ itemStatuses }: Item, where: "left" | "cancelled"): number =>
  sum((itemStatuses ?? []).map(({ status, count }) => (STATES.unit.get(status) === where ? count : 0)));

const unitsWithStatus = (item: Item): number => sum((item.itemStatuses ?? []).map(({ count }) => count));

/** Right whether or not `count` still includes the cancelled units. */
const soldUnits = (item: Item): number =>
  Math.max(unitsWithStatus(item), item.count) - unitsThatAre(item, "cancelled");

/** Of an order that is open. */
export const openUnits = (item: Item): number => soldUnits(item) - unitsThatAre(item, "left");

export const anyUnitLeft = (order: Order): boolean =>
  order.items.some((item) => unitsThatAre(item, "left") > 0);

const unknownUnitStatuses = ({ items }: Order): string[] =>
  items
    .flatMap((item) => item.itemStatuses ?? [])
    .flatMap(({ status }) => (STATES.unit.has(status) ? [] : status));

const vendorStatusOf = ({ status = "(none)", substatus }: Order): string =>
  substatus ? `${status}/${substatus}` : status;

/** For a person, with any unit status that we do not know. */
export const stateOf = (order: Order): string =>
  [vendorStatusOf(order), ...new Set(unknownUnitStatuses(order))].join(" with units ");

/** The last update is no earlier than the cancellation. It may be much later. The day is taken in Moscow. */
function wasCancelledBeforeShipmentDay({ updateDate, delivery }: Order): boolean {
  const day = delivery?.shipment?.shipmentDate;
  return (
    day !== undefined && updateDate !== undefined && updateDate.getTime() < Date.parse(`${day}T00:00+03:00`)
  );
}

export function fateOf(order: Order): Fate {
  const status = STATES.status.get(order.status ?? "UNKNOWN") ?? "unknown";
  if (status !== "open" && status !== "cancelled") return status;
  const goods = STATES.substatus.get(order.substatus ?? "UNKNOWN");
  if (goods === undefined || unknownUnitStatuses(order).length > 0) return "unknown";
  if (status === "open") return goods === "left" ? "left" : "open";

  if (goods === "left" || anyUnitLeft(order) || order.delivery?.dates?.realDeliveryDate !== undefined)
    return "cancelled-late";
  return goods === "stayed" || wasCancelledBeforeShipmentDay(order) ? "cancelled" : "cancelled-in-doubt";
}

function quantities(order: Order, fate: Fate, item: Item): { open: number; shipped: number } {
  const sold = soldUnits(item);
  const left = unitsThatAre(item, "left");
  switch (fate) {
    case "open":
      return { open: sold - left, shipped: left };
    case "unknown": {
      // A cancellation may have marked units as cancelled wherever they are.
      const held = order.status === "CANCELLED" ? Math.max(sold, item.count) : sold;
      return { open: held - left, shipped: left };
    }
    case "left":
    case "delivered":
      return { open: 0, shipped: sold };
    case "cancelled":
      return { open: 0, shipped: 0 };
    case "cancelled-late":
    case "cancelled-in-doubt":
      // Goods that may have left must not go back on sale. Cancelled units stayed only if others are marked as gone.
      return { open: 0, shipped: anyUnitLeft(order) ? sold : Math.max(sold, item.count) };
  }
}

/** The amounts are totals of the line. What the buyer paid is money and points together. */
function unitPrice(items: readonly Item[]): Money | undefined {
  const count = sum(items.map((item) => item.count));
  const currency = items[0]?.prices?.payment?.currency;
  if (count === 0 || currency === undefined || items.some((item) => !item.prices?.payment)) return undefined;
  const amounts = items.flatMap(({ prices }) => [prices?.payment, prices?.cashback]);
  const totalMinor = sum(amounts.map((money) => money?.amountMinor ?? 0));
  return { amountMinor: (totalMinor - (totalMinor % count)) / count, currency };
}

export function toSnapshot(order: Order, location: string, now: Date): OrderSnapshot {
  const fate = fateOf(order);
  // A return names only the SKU, so that is the line's id, and items of one SKU are summed.
  const lines = [...Map.groupBy(order.items, (item) => item.offerId)].map(
    ([offerId, items]): OrderLineSnapshot => {
      const counted = items.map((item) => quantities(order, fate, item));
      return {
        lineId: offerId,
        offerId,
        openQuantity: sum(counted.map(({ open }) => open)),
        shippedQuantity: sum(counted.map(({ shipped }) => shipped)),
        unitPrice: unitPrice(items),
      };
    },
  );
  const unlessCancelled = fate === "delivered" ? "delivered" : "active";
  return {
    orderId: order.orderId,
    placedAt: order.creationDate ?? order.updateDate ?? now,
    shippedBy: order.updateDate,
    ...(fate === "cancelled-in-doubt" && { shippingInDoubt: true }),
    location,
    status: fate.startsWith("cancelled") ? "cancelled" : unlessCancelled,
    vendorStatus: vendorStatusOf(order),
    lines,
    // SHOP_FAILED stands for every reason that a seller may have, so it does not tell.
    ...(fate === "cancelled" && order.substatus === "MISSING_ITEM" && { cancelledForLackOfStock: true }),
    handling: handlingOf(order, fate === "open"),
  };
}

import type { Money, OrderLineSnapshot, OrderSnapshot } from "@shelfsync/domain";
import { lenient, wireId, wireTime } from "@shelfsync/ports";
import { sum } from "es-toolkit";
import { z } from "zod";

import { flag, numericId } from "./api";
import { handlingOf } from "./handling";
import { moneySchema } from "./price-rules";
import { STATES } from "./states";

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

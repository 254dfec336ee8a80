// Where an order item's units are. Neither a shipment nor a cancellation can be undone, so units in doubt stay open.
import { z } from "zod";

import type { Item, Package, WireOrder } from "./order";
import { STATES, whereIs } from "./states";

export type Stage = (typeof STATES.order)[keyof typeof STATES.order];

interface Units {
  readonly open: number;
  readonly shipped: number;
}

/** Undefined if its state is unknown. One without a state stands for a shipment that the seller confirmed. */
export function whereIsPackage({ packageStatus }: Package): "here" | "left" | "delivered" | undefined {
  const { status, detailedStatus } = packageStatus ?? {};
  const broadly = status === undefined ? "left" : whereIs(STATES.package, status);
  if (broadly !== "here" || detailedStatus === undefined) return broadly;
  return whereIs(STATES.packageDetail, detailedStatus);
}

/** The first of the order's states that does not say where its units are. */
export function strangeState({ fulfillment, packages }: WireOrder): string | undefined {
  const { fulfillmentStatus, fulfilledBy = "MERCHANT" } = fulfillment;
  if ((whereIs(STATES.order, fulfillmentStatus) ?? "unclear") === "unclear")
    return fulfillmentStatus ?? "(none)";
  if (!whereIs(STATES.fulfilledBy, fulfilledBy)) return `fulfilledBy ${fulfilledBy}`;
  const parcel = packages.items.find((each) => !whereIsPackage(each))?.packageStatus;
  return parcel && `${parcel.status ?? ""} ${parcel.detailedStatus ?? ""}`.trim() + " of a package";
}

const packagesGone = ({ packages }: WireOrder): Package[] =>
  packages.items.filter((parcel) => whereIsPackage(parcel) !== "here");

const fulfilledSchema = z.object({
  fulfillment: z.object({ quantityFulfilled: z.coerce.number().positive() }),
});

const countsAnyFulfilled = ({ orderItems: { items, unreadable } }: WireOrder): boolean =>
  [...items, ...unreadable.map(({ raw }) => raw)].some((item) => fulfilledSchema.safeParse(item).success);

export const mayHaveShipped = (order: WireOrder): boolean =>
  countsAnyFulfilled(order) || packagesGone(order).length + order.packages.unreadable.length > 0;

/** For an item of which some or all units are cancelled. That may clear `quantityFulfilled`, so packages count too. */
function unitsAfterCancellation(item: Item, order: WireOrder, stage: Stage): Units {
  const { quantityOrdered: ordered, fulfillment } = item;
  const { quantityFulfilled: fulfilled, quantityUnfulfilled: unfulfilled } = fulfillment ?? {};
  const gone = packagesGone(order);
  const packed = gone
    .flatMap(({ packageItems = [] }) => packageItems)
    .reduce((sum, { orderItemId, quantity }) => sum + (orderItemId === item.orderItemId ? quantity : 0), 0);
  const shipped = Math.max(fulfilled ?? 0, Math.min(packed, ordered));
  const rest = Math.max(0, ordered - shipped);

  const isCounted = fulfilled !== undefined && countsAnyFulfilled(order);
  const unlisted = gone.filter(({ packageItems }) => !packageItems?.length);
  if (!isCounted && unlisted.length + order.packages.unreadable.length > 0) {
    const isOnlyItem = order.orderItems.items.length + order.orderItems.unreadable.length === 1;
    const hasLeft = unlisted.some(({ packageStatus }) => packageStatus?.status !== undefined);
    return stage === "cancelled" && isOnlyItem && hasLeft
      ? { open: 0, shipped: shipped + rest }
      : { open: rest, shipped };
  }
  if (stage === "cancelled") return { open: 0, shipped };
  const isAllTold = stage === "left" && (isCounted || gone.length > 0);
  return { open: Math.min(rest, unfulfilled ?? (isAllTold ? 0 : rest)), shipped };
}

export function unitsOf(item: Item, order: WireOrder, stage: Stage): Units {
  const { quantityOrdered: ordered, fulfillment, cancellation } = item;
  const { quantityFulfilled: fulfilled = 0, quantityUnfulfilled: unfulfilled } = fulfillment ?? {};
  if (stage === "unclear") return { open: ordered, shipped: 0 };
  if (stage === "cancelled" || cancellation?.cancellationExecution)
    return unitsAfterCancellation(item, order, stage);
  if (stage === "open") return { open: Math.max(0, ordered - fulfilled), shipped: fulfilled };
  // The count can lag behind the status, so fewer have left only if Amazon says that none is still due.
  return { open: 0, shipped: fulfilled > 0 && unfulfilled === 0 ? fulfilled : Math.max(ordered, fulfilled) };
}

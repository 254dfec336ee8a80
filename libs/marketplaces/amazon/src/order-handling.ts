// What an order tells the person who packs. None of it moves stock.
import type { Handling } from "@shelfsync/domain";

import type { Item, WireOrder } from "./order";
import { unitsOf } from "./order-units";
import { STATES, whereIs } from "./states";

/** The reason is free text. */
const LACK_OF_STOCK = /no.?inventory|out.?of.?stock/i;

export const isPending = ({ fulfillment }: WireOrder): boolean =>
  fulfillment.fulfillmentStatus?.startsWith("PENDING") ?? false;

export const isAskedToCancel = ({ cancellation }: Item): boolean =>
  cancellation?.cancellationRequest !== undefined;

export const needsCodes = ({ programs }: Item): boolean => programs?.includes("TRANSPARENCY") ?? false;

export const lackedStock = ({ orderItems }: WireOrder): boolean =>
  orderItems.items.some(({ cancellation }) => {
    const { cancelledBy, cancelReason = "" } = cancellation?.cancellationExecution ?? {};
    return cancelledBy !== "BUYER" && LACK_OF_STOCK.test(cancelReason);
  });

export function handlingOf(order: WireOrder): Handling {
  const { fulfillmentStatus, shipByWindow } = order.fulfillment;
  const stage = whereIs(STATES.order, fulfillmentStatus) ?? "unclear";
  const open = order.orderItems.items.filter((item) => unitsOf(item, order, stage).open > 0);
  const at = shipByWindow?.latestDateTime;
  return {
    ...(open.length > 0 && { stage: stage === "open" && !isPending(order) ? "to-pack" : "on-hold" }),
    ...(at && { shipBy: { at, isEstimate: false } }),
    deliveredBy: "seller",
    cancellationRequested: open.some(isAskedToCancel),
    needsMarkingCodes: open.some(needsCodes),
  };
}

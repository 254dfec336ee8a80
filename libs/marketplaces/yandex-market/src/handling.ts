// What the person who packs needs to know of an order.
import type { Handling } from "@shelfsync/domain";
import { isEqual } from "es-toolkit";

import type { Item, Order } from "./order-schema";

/** Express orders go through the courier's stages once they are ready. */
const PACKED = /^(?:READY_TO_SHIP|COURIER_\w+)$/;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d/;

/** Of an order that has not left. */
export function stageOf({ status, substatus = "" }: Order): "on-hold" | "to-pack" | "packed" {
  if (status !== "PROCESSING") return "on-hold";
  if (PACKED.test(substatus)) return "packed";
  return substatus === "STARTED" || substatus === "PACKAGING" ? "to-pack" : "on-hold";
}

export const sellerDelivers = ({ programType, delivery }: Order): boolean =>
  programType === undefined ? delivery?.deliveryPartnerType === "SHOP" : programType === "DBS";

export const requiredCodeTypes = ({ requiredInstanceTypes = [] }: Item): string[] =>
  requiredInstanceTypes.filter((type) => type !== "CIS_OPTIONAL");

/** Yandex names no time zone, so it is taken to be Moscow's. */
function shipBy({ delivery }: Order): Handling["shipBy"] {
  const day = delivery?.shipment?.shipmentDate ?? delivery?.dates?.fromDate;
  const time = TIME.exec(delivery?.shipment?.shipmentTime ?? "")?.[0];
  if (day === undefined) return undefined;
  return { at: new Date(`${day}T${time ?? "23:59"}+03:00`), isEstimate: time === undefined };
}

/** A field that is left out keeps its stored value. */
export const isNews = (seen: Handling = {}, stored: Handling = {}): boolean =>
  (Object.keys(seen) as (keyof Handling)[]).some(
    (field) => seen[field] !== undefined && !isEqual(seen[field], stored[field]),
  );

export function handlingOf(order: Order, isOpen: boolean): Handling {
  return {
    stage: isOpen ? stageOf(order) : undefined,
    shipBy: shipBy(order),
    deliveredBy: sellerDelivers(order) ? "seller" : "marketplace",
    cancellationRequested: order.cancelRequested === true && order.status !== "CANCELLED",
    needsMarkingCodes: order.items.some((item) => requiredCodeTypes(item).length > 0),
    barcodes: order.delivery?.boxesLayout?.flatMap(({ barcode }) => barcode ?? []),
  };
}

// Makes a snapshot of an order. A line that a snapshot leaves out counts as cancelled for good.
import { type OrderLineSnapshot, type OrderSnapshot, soldQuantity } from "@shelfsync/domain";
import {
  clip,
  lenient,
  offersOrAny,
  type UnclearItem,
  unknownState,
  Unreadable,
  unreadableItem,
  wireId,
} from "@shelfsync/ports";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { LOCATION } from "./directory";
import { skuSchema, type WireOrder } from "./order";
import { handlingOf, lackedStock } from "./order-handling";
import { mayHaveShipped, type Stage, strangeState, unitsOf, whereIsPackage } from "./order-units";
import { STATES, whereIs } from "./states";
import { stockOfferId, type Store, toMinor } from "./stores";

export interface Reading {
  readonly orderId: string;
  /** With neither this nor `unclear`, the order takes none of our stock. */
  readonly snapshot?: OrderSnapshot;
  readonly unclear?: UnclearItem;
}

/** One line for each SKU, because that is all by which the returns report names a line. */
function linesOf(order: WireOrder, stage: Stage, home: Store): OrderLineSnapshot[] {
  const lines = new Map<string, OrderLineSnapshot>();
  for (const item of order.orderItems.items) {
    const offerId = stockOfferId(item.product.sellerSku, home);
    const { open, shipped } = unitsOf(item, order, stage);
    const { amount = "", currencyCode: currency = "" } = item.product.price?.unitPrice ?? {};
    const amountMinor = toMinor(amount, currency);
    const twin = lines.get(offerId);
    const priced = amountMinor !== undefined && (!twin || twin.unitPrice?.amountMinor === amountMinor);
    lines.set(offerId, {
      lineId: offerId,
      offerId,
      openQuantity: open + (twin?.openQuantity ?? 0),
      shippedQuantity: shipped + (twin?.shippedQuantity ?? 0),
      ...(priced && { unitPrice: { amountMinor, currency } }),
    });
  }
  return [...lines.values()];
}

/** The offer of each item, or undefined where it names none. */
function offerIdsOf(rawItems: readonly unknown[], home: Store): (string | undefined)[] {
  return rawItems.map((raw) => {
    const sku = z.object({ product: skuSchema }).safeParse(raw).data?.product.sellerSku;
    return sku && stockOfferId(sku, home);
  });
}

export function salvageOrder(order: Unreadable, home: Store): Reading {
  const remains = z.object({ orderId: lenient(wireId), orderItems: lenient(z.array(z.unknown())) });
  const { orderId: id, orderItems = [] } = remains.safeParse(order.raw).data ?? {};
  const unclear = unreadableItem(order, { id, offerIds: offersOrAny(offerIdsOf(orderItems, home)) });
  return { orderId: unclear.id, unclear };
}

/** The first part of the order that cannot be read. */
export function flawOf({ orderItems, packages }: WireOrder): Unreadable | undefined {
  const [flaw] = [...orderItems.unreadable, ...packages.unreadable];
  return flaw ?? (orderItems.items.length === 0 ? new Unreadable(null, "orderItems: none") : undefined);
}

/** Adds the stored units that the readable items, given as `ordered`, do not account for. */
function withStoredUnits(
  lines: readonly OrderLineSnapshot[],
  ordered: readonly OrderLineSnapshot[],
  stored: readonly OrderLineSnapshot[],
): OrderLineSnapshot[] {
  const soldIn = (all: readonly OrderLineSnapshot[], id: string): number =>
    sumBy(all, (line) => (line.lineId === id ? soldQuantity(line) : 0));
  return [
    ...lines.map((line) => {
      const unread = Math.max(0, soldIn(stored, line.lineId) - soldIn(ordered, line.lineId));
      return { ...line, openQuantity: line.openQuantity + unread };
    }),
    ...stored.filter(({ lineId }) => !lines.some((line) => line.lineId === lineId)),
  ];
}

/** `stored` is needed only for an order with a flaw, and only if it has units to ship. */
export function readOrder(order: WireOrder, home: Store, now: Date, stored?: OrderSnapshot): Reading {
  const { orderId, createdTime: placedAt = now, fulfillment, orderItems, packages } = order;
  if (whereIs(STATES.fulfilledBy, fulfillment.fulfilledBy) === "not-ours") return { orderId };
  const vendorStatus = clip(fulfillment.fulfillmentStatus ?? "");
  const snapshot = (status: OrderSnapshot["status"], lines: OrderLineSnapshot[]): OrderSnapshot => ({
    orderId,
    placedAt,
    shippedBy: order.lastUpdatedTime,
    location: LOCATION,
    status,
    vendorStatus,
    lines,
    handling: handlingOf(order),
    ...(lackedStock(order) && { cancelledForLackOfStock: true }),
  });

  const strange = strangeState(order);
  const stage = (strange === undefined && whereIs(STATES.order, vendorStatus)) || "unclear";
  const hasEnded = stage === "left" || stage === "cancelled";
  const lines = linesOf(order, stage, home);

  const flaw = flawOf(order);
  if (flaw) {
    if (stage === "cancelled" && !mayHaveShipped(order))
      return { orderId, ...((stored ?? lines.length > 0) && { snapshot: snapshot("cancelled", lines) }) };
    const oddItems = orderItems.unreadable.map(({ raw }) => raw);
    const lost = offerIdsOf(oddItems, home);
    const ordered = linesOf(order, "unclear", home);
    const offerIds = offersOrAny([...lost, ...ordered.map(({ offerId }) => offerId)]);
    const unclear = unreadableItem(flaw, { id: orderId, offerIds });
    if (stored && !hasEnded) return { orderId, unclear };
    // A stored line cannot grow, so it waits until all the items of its SKU can be read.
    const readable = (hasEnded ? lines : ordered).filter(({ offerId }) => !lost.includes(offerId));
    const known = withStoredUnits(readable, ordered, stored?.lines ?? []);
    return { orderId, unclear, ...(known.length > 0 && { snapshot: snapshot("active", known) }) };
  }

  // While an order is open, its end may still tell.
  if (hasEnded && lines.some(({ openQuantity }) => openQuantity > 0)) {
    const message = `It is ${vendorStatus}, and Amazon does not say which of its units left. They stay reserved`;
    const unclear = { id: orderId, code: "unclear-units", message, offerIds: [] };
    return { orderId, snapshot: snapshot("active", lines), unclear };
  }
  const arrived =
    packages.items.length > 0 && packages.items.every((each) => whereIsPackage(each) === "delivered");
  const status = stage === "cancelled" ? "cancelled" : stage === "left" && arrived ? "delivered" : "active";
  return {
    orderId,
    snapshot: snapshot(status, lines),
    ...(strange !== undefined && { unclear: unknownState(orderId, clip(strange)) }),
  };
}

import type { OrderLineSnapshot, OrderSnapshot } from "@shelfsync/domain";
import {
  clip,
  lenient,
  listOf,
  orEmpty,
  type UnclearItem,
  unknownState,
  Unreadable,
  unreadableItem,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { LOCATION } from "./directory";
import { toMinor } from "./money";
import { STATES, whereIs } from "./states";
import { stockOfferId, type Store } from "./stores";

/** Without BUYER and RECIPIENT, Amazon sends no personal data. */
export const ORDER_DATA = "FULFILLMENT,CANCELLATION,PACKAGES";

const units = z.int().nonnegative();
const skuSchema = z.object({ sellerSku: z.string().min(1) });

const itemSchema = z.object({
  orderItemId: lenient(wireId),
  quantityOrdered: units,
  product: skuSchema.extend({
    price: lenient(z.object({ unitPrice: z.object({ amount: z.string(), currencyCode: z.string() }) })),
  }),
  fulfillment: lenient(z.object({ quantityFulfilled: lenient(units), quantityUnfulfilled: lenient(units) })),
  // A `cancellationRequest` is only the buyer's wish.
  cancellation: lenient(z.object({ cancellationExecution: lenient(z.object({})) })),
});
type Item = z.infer<typeof itemSchema>;

const packageSchema = z.object({
  packageStatus: lenient(z.object({ status: lenient(z.string()), detailedStatus: lenient(z.string()) })),
  packageItems: lenient(z.array(z.object({ orderItemId: wireId, quantity: units }))),
});
type Package = z.infer<typeof packageSchema>;

export const orderSchema = z.object({
  orderId: wireId,
  createdTime: lenient(wireTime),
  lastUpdatedTime: lenient(wireTime),
  fulfillment: orEmpty(
    z.object({ fulfillmentStatus: lenient(z.string()), fulfilledBy: lenient(z.string()) }),
  ),
  orderItems: listOf(itemSchema),
  packages: listOf(packageSchema),
});
export type WireOrder = z.infer<typeof orderSchema>;

export interface Reading {
  readonly orderId: string;
  /** With neither this nor `unclear`, the order is Amazon's to ship. */
  readonly snapshot?: OrderSnapshot;
  /** The snapshot lacks lines. Laid over a stored order, it would cancel them. */
  readonly incomplete?: boolean;
  readonly unclear?: UnclearItem;
}

/** Undefined if its state is unknown. One without a state stands for a shipment that the seller confirmed. */
function placeOfPackage({ packageStatus }: Package): "here" | "left" | "delivered" | undefined {
  const { status, detailedStatus } = packageStatus ?? {};
  const broadly = status === undefined ? "left" : whereIs(STATES.package, status);
  if (broadly !== "here" || detailedStatus === undefined) return broadly;
  return whereIs(STATES.packageDetail, detailedStatus);
}

/** The first of the order's states that does not say where its units are. */
function strangeState({ fulfillment, packages }: WireOrder): string | undefined {
  const { fulfillmentStatus, fulfilledBy = "MERCHANT" } = fulfillment;
  if ((whereIs(STATES.order, fulfillmentStatus) ?? "unclear") === "unclear")
    return fulfillmentStatus ?? "(none)";
  if (!whereIs(STATES.fulfilledBy, fulfilledBy)) return `fulfilledBy ${fulfilledBy}`;
  const parcel = packages.items.find((each) => !placeOfPackage(each))?.packageStatus;
  return parcel && `${parcel.status ?? ""} ${parcel.detailedStatus ?? ""}`.trim() + " of a package";
}

/** A cancellation may clear `quantityFulfilled`, and then only the packages show what had gone. */
function unitsInPackages(item: Item, { packages, orderItems }: WireOrder): number {
  const gone = packages.items.filter((parcel) => placeOfPackage(parcel) !== "here");
  const counted = orderItems.items.some(({ fulfillment }) => fulfillment?.quantityFulfilled);
  if (!counted && gone.some(({ packageItems }) => !packageItems?.length)) return item.quantityOrdered;
  const packed = gone
    .flatMap(({ packageItems = [] }) => packageItems)
    .reduce((sum, { orderItemId, quantity }) => sum + (orderItemId === item.orderItemId ? quantity : 0), 0);
  return Math.min(packed, item.quantityOrdered);
}

type Stage = (typeof STATES.order)[keyof typeof STATES.order];

function unitsOf(item: Item, order: WireOrder, stage: Stage): { open: number; shipped: number } {
  const { quantityOrdered: ordered, fulfillment, cancellation } = item;
  const { quantityFulfilled: fulfilled = 0, quantityUnfulfilled: unfulfilled } = fulfillment ?? {};
  if (stage === "unclear") return { open: ordered, shipped: 0 };
  if (stage === "cancelled" || cancellation?.cancellationExecution) {
    const shipped = Math.max(fulfilled, unitsInPackages(item, order));
    // A cancellation may be of some of the item's units only.
    return { open: stage === "open" ? (unfulfilled ?? 0) : 0, shipped };
  }
  if (stage === "open") return { open: Math.max(0, ordered - fulfilled), shipped: fulfilled };
  // The count can lag behind the status, so fewer have left only if Amazon says that none is still due.
  return { open: 0, shipped: fulfilled > 0 && unfulfilled === 0 ? fulfilled : Math.max(ordered, fulfilled) };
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

const allOrAny = (offerIds: (string | undefined)[]): UnclearItem["offerIds"] =>
  offerIds.length > 0 && offerIds.every((id) => id !== undefined) ? [...new Set(offerIds)] : "any";

export function salvageOrder(order: Unreadable, home: Store): Reading {
  const remains = z.object({ orderId: lenient(wireId), orderItems: lenient(z.array(z.unknown())) });
  const { orderId: id, orderItems = [] } = remains.safeParse(order.raw).data ?? {};
  const unclear = unreadableItem(order, { id, offerIds: allOrAny(offerIdsOf(orderItems, home)) });
  return { orderId: unclear.id, unclear };
}

export function readOrder(order: WireOrder, home: Store, now: Date): Reading {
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
  });

  const [flaw = orderItems.items.length === 0 ? new Unreadable(null, "orderItems: none") : undefined] = [
    ...orderItems.unreadable,
    ...packages.unreadable,
  ];
  if (flaw) {
    const lost = offerIdsOf(
      orderItems.unreadable.map(({ raw }) => raw),
      home,
    );
    const readable = linesOf(order, "unclear", home);
    // A stored line cannot grow, so it waits until all the items of its SKU can be read.
    const lines = readable.filter(({ offerId }) => !lost.includes(offerId));
    const offerIds = allOrAny([...lost, ...readable.map(({ offerId }) => offerId)]);
    const unclear = unreadableItem(flaw, { id: orderId, offerIds });
    return {
      orderId,
      unclear,
      ...(lines.length > 0 && { snapshot: snapshot("active", lines), incomplete: true }),
    };
  }

  const strange = strangeState(order);
  const stage = (strange === undefined && whereIs(STATES.order, vendorStatus)) || "unclear";
  const arrived =
    packages.items.length > 0 && packages.items.every((each) => placeOfPackage(each) === "delivered");
  const status = stage === "cancelled" ? "cancelled" : stage === "left" && arrived ? "delivered" : "active";
  return {
    orderId,
    snapshot: snapshot(status, linesOf(order, stage, home)),
    ...(strange !== undefined && { unclear: unknownState(orderId, clip(strange)) }),
  };
}

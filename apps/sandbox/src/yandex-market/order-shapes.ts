// An order is its first part, together with the parts that units were cancelled into.
import { buyerOf, hasLeft, type Part, type Return } from "../core/order-book";
import { DAY_MS } from "../core/time";
import { boxBarcode, codesOf, isCancelRequested, parcelOf, withoutCryptoTail } from "./fulfilment/parcels";
import type { Business, Campaign } from "./settings";
import { money, moscowTime } from "./wire";

const STAGES = {
  new: { status: "PROCESSING", substatus: "STARTED", unit: "CREATED" },
  packed: { status: "PROCESSING", substatus: "READY_TO_SHIP", unit: "CREATED" },
  shipped: { status: "DELIVERY", substatus: "DELIVERY_SERVICE_RECEIVED", unit: "SHIPPED" },
  delivered: { status: "DELIVERED", substatus: "DELIVERY_SERVICE_DELIVERED", unit: "DELIVERED_TO_BUYER" },
} as const;

/** Eleven digits, as Yandex has them today, or else the nineteen that its int64 allows. */
export const newOrderId = ({ behaviour }: Business, key: number): string =>
  String((behaviour.largeIds ? 9_000_000_000_000_000_000n : 50_000_000_000n) + BigInt(key));

function stageOf(
  { behaviour }: Business,
  { state, cancellation }: Part,
): Record<"status" | "substatus" | "unit", string> {
  if (state !== "cancelled") return STAGES[state];
  const left = hasLeft(cancellation?.from ?? "new");
  const byBuyer = left ? "USER_REFUSED_PRODUCT" : "USER_CHANGED_MIND";
  const bySeller = left ? "DELIVERY_SERVICE_FAILED" : "SHOP_FAILED";
  return {
    status: "CANCELLED",
    substatus: behaviour.cancelReason ?? (cancellation?.by === "buyer" ? byBuyer : bySeller),
    unit: left ? "REJECTED" : "CANCELLED",
  };
}

export function statusOf(account: Business, order: Part): { status: string; substatus: string } {
  const live = account.orders.partsOf(order.orderId).find((part) => part.state !== "cancelled");
  const { status, substatus } = stageOf(account, live ?? order);
  return { status, substatus };
}

function itemsOf(account: Business, order: Part): object[] {
  const { itemStatuses } = account.behaviour;
  const lines = account.orders.partsOf(order.orderId).flatMap((part) =>
    part.lines.map((line) => {
      const { unit } = stageOf(account, part);
      return { ...line, unit, removed: part !== order && unit === "CANCELLED" };
    }),
  );
  const units = (some: typeof lines): number => some.reduce((sum, line) => sum + line.quantity, 0);
  return [...Map.groupBy(lines, (line) => line.sku)].flatMap(([sku, all]) => {
    const count = units(itemStatuses === "in-count" ? all : all.filter((line) => !line.removed));
    if (count === 0) return [];
    const totalMinor = count * (all[0]?.priceMinor ?? 0);
    // A share is paid in points, so that reading `payment` alone shows.
    const cashbackMinor = Math.floor(totalMinor / 50);
    const statuses = [...Map.groupBy(all, (line) => line.unit)].map(([status, some]) => ({
      status,
      count: units(some),
    }));
    const id = account.offers.require(sku).key;
    const codes = codesOf(parcelOf(account, order), id);
    const instances = codes.map((cisFull) => ({ cis: withoutCryptoTail(cisFull), cisFull }));
    return {
      id,
      offerId: sku,
      offerName: sku,
      count,
      prices: { payment: money(totalMinor - cashbackMinor), cashback: money(cashbackMinor) },
      itemStatuses: itemStatuses === "absent" ? undefined : statuses,
      requiredInstanceTypes: order.marked ? ["CIS"] : undefined,
      instances: instances.length > 0 ? instances : undefined,
    };
  });
}

export function orderRow(account: Business, order: Part, campaign: Campaign, fake: boolean): object {
  const buyer = buyerOf(order.orderKey);
  const { boxes, tracks, shipmentId } = parcelOf(account, order);
  const isDbs = campaign.placementType === "DBS";
  return {
    orderId: BigInt(order.orderId),
    campaignId: campaign.id,
    programType: campaign.placementType,
    ...statusOf(account, order),
    creationDate: moscowTime(order.placedMs),
    updateDate: moscowTime(order.statusChangedMs),
    paymentType: "PREPAID",
    paymentMethod: "YANDEX",
    fake,
    items: itemsOf(account, order),
    delivery: {
      type: "DELIVERY",
      serviceName: "Sandbox",
      deliveryServiceId: 1,
      deliveryPartnerType: isDbs ? "SHOP" : "YANDEX_MARKET",
      warehouseId: campaign.warehouse && String(campaign.warehouse.id),
      dates: { fromDate: moscowTime(order.placedMs).slice(0, 10) },
      shipment: {
        id: shipmentId,
        shipmentDate: moscowTime(order.shippedMs ?? order.placedMs + DAY_MS).slice(0, 10),
      },
      courier: { address: { city: buyer.city, street: buyer.address } },
      boxesLayout: boxes?.map((box, index) => ({ ...box, barcode: boxBarcode(order, index) })),
      tracks,
    },
    notes: buyer.comment,
    cancelRequested: isCancelRequested(account, order) || (isDbs ? false : undefined),
  };
}

export function returnRow(item: Return, order: Part): object {
  return {
    // As long as its order's.
    id: BigInt(order.orderId) + BigInt(item.key - order.orderKey),
    orderId: BigInt(order.orderId),
    creationDate: moscowTime(item.atMs),
    updateDate: moscowTime(item.atMs),
    returnType: item.cause === "buyer" ? "RETURN" : "UNREDEEMED",
    refundStatus: item.cause === "buyer" ? "REFUNDED" : undefined,
    shipmentStatus: "IN_TRANSIT",
    items: [{ shopSku: item.sku, count: item.quantity }],
  };
}

// What the seller has told Yandex of an order: its boxes, marking codes and tracking.
import type { Part } from "../../core/order-book";
import type { Table } from "../../core/store";
import type { Business } from "../settings";

interface BoxItem {
  readonly id: number;
  readonly fullCount?: number;
  readonly partialCount?: { readonly current: number; readonly total: number };
  readonly instances?: readonly { readonly cis?: string }[];
}

export interface Parcel {
  readonly boxes?: readonly { readonly boxId: number; readonly items: readonly BoxItem[] }[];
  /** When the check of its codes ends. */
  readonly checkedMs?: number;
  readonly tracks?: readonly { readonly trackCode: string; readonly deliveryServiceId: number }[];
  /** The confirmed shipment that holds it. */
  readonly shipmentId?: number;
}

const GROUP_SEPARATOR = "\u001d";

const parcels = (account: Business): Table<Parcel> => account.table("parcels");

export const parcelOf = (account: Business, order: Part): Parcel =>
  parcels(account).rows.get(order.orderId) ?? {};

export function amendParcel(account: Business, order: Part, change: Parcel): void {
  parcels(account).put(order.orderId, { ...parcelOf(account, order), ...change });
}

export const liveParts = (account: Business, order: Part): Part[] =>
  account.orders.partsOf(order.orderId).filter((part) => part.state !== "cancelled");

export const stateOf = (account: Business, order: Part): Part["state"] =>
  liveParts(account, order)[0]?.state ?? "cancelled";

export const isCancelRequested = (account: Business, order: Part): boolean =>
  liveParts(account, order).some((part) => part.cancellationRequestedMs !== undefined);

/** The units that are not cancelled, by the item's id. */
export function unitsByItem(account: Business, order: Part): Map<number, number> {
  const units = new Map<number, number>();
  for (const { sku, quantity } of liveParts(account, order).flatMap((part) => part.lines)) {
    const { key } = account.offers.require(sku);
    units.set(key, (units.get(key) ?? 0) + quantity);
  }
  return units;
}

/** A unit in several boxes has its code in each. */
export function codesOf({ boxes = [] }: Parcel, itemId: number): string[] {
  const entries = boxes.flatMap((box) => box.items).filter(({ id }) => id === itemId);
  return [...new Set(entries.flatMap(({ instances = [] }) => instances.flatMap(({ cis }) => cis ?? [])))];
}

export const withoutCryptoTail = (code: string): string => code.split(GROUP_SEPARATOR)[0] ?? code;

/** A code passes if it begins as a real one does, with the tag of a GTIN. */
export function checkOf(account: Business, { checkedMs = 0 }: Parcel, code: string): string {
  if (account.now() < checkedMs) return "IN_PROGRESS";
  return code.startsWith("01") ? "OK" : "INVALID";
}

export const boxBarcode = (order: Part, index: number): string => `${order.orderId}-${index + 1}`;

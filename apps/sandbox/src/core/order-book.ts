import { SortedIndex } from "./sorted-index";
import type { Table } from "./store";

export type PartState = "new" | "packed" | "shipped" | "delivered" | "cancelled";

export interface Units {
  readonly sku: string;
  readonly quantity: number;
}

export interface Line extends Units {
  readonly priceMinor: number;
  returned: number;
}

/** What a vendor lists: a parcel, or a single unit. An order is one or more of them. */
export interface Part {
  readonly key: number;
  readonly id: string;
  readonly orderKey: number;
  readonly orderId: string;
  readonly parentId?: string;
  readonly locationId: number;
  readonly placedMs: number;
  /** The vendor's API knows nothing of the part before this. */
  readonly listedMs: number;
  readonly placedAgainstZero: boolean;
  lines: Line[];
  state: PartState;
  statusChangedMs: number;
  shippedMs?: number;
  /** Whether its units count in the offers' `reserved`. */
  reserving: boolean;
  /** Each unit needs a marking code, where the vendor has such a thing. */
  readonly marked?: boolean;
  /** Since when the buyer has waited for an answer to a request to cancel. */
  cancellationRequestedMs?: number;
  cancellation?: Cancellation & { readonly from: PartState };
}

export interface Cancellation {
  readonly by: "buyer" | "seller" | "split";
  /** The reason that the seller gave: `out-of-stock` from the control API, or else the vendor's own code. */
  readonly reason?: string;
}

export interface Return extends Units {
  readonly key: number;
  readonly partId: string;
  readonly priceMinor: number;
  readonly atMs: number;
  /** A parcel cancelled on its way comes back too. */
  readonly cause: "buyer" | "cancellation";
}

export const hasLeft = (state: PartState): boolean => state === "shipped" || state === "delivered";

/** What a fault goes by, where a reply lists parts. */
export const firstSku = (part: Part): string => part.lines[0]?.sku ?? "";

export const unitsOf = (parts: Part[], sku: string): number =>
  parts.flatMap((part) => part.lines).reduce((sum, line) => sum + (line.sku === sku ? line.quantity : 0), 0);

const byPlacedIf = (holds: (part: Part) => boolean): SortedIndex<Part> =>
  new SortedIndex((part) => (holds(part) ? [part.placedMs, part.key] : undefined));

export class OrderBook {
  readonly byOrder = new Map<string, Part[]>();
  readonly bySku = new Map<string, Part[]>();
  readonly byPlaced = byPlacedIf(() => true);
  readonly byStatusChange = new SortedIndex<Part>((part) => [part.statusChangedMs, part.key]);
  readonly unfinished = byPlacedIf((part) => part.state !== "delivered" && part.state !== "cancelled");
  readonly unpacked = byPlacedIf((part) => part.state === "new");
  readonly declinedUnpacked = byPlacedIf(
    ({ cancellation }) => cancellation?.by === "buyer" && cancellation.from === "new",
  );
  readonly returnsByKey = new SortedIndex<Return>((item) => [item.key, 0]);
  readonly returnsByTime = new SortedIndex<Return>((item) => [item.atMs, item.key]);

  constructor(
    private readonly parts: Table<Part>,
    private readonly returns: Table<Return>,
  ) {
    for (const part of parts.rows.values()) {
      this.group(part);
      this.index(part);
    }
    for (const item of returns.rows.values()) this.indexReturn(item);
  }

  part(id: string): Part | undefined {
    return this.parts.rows.get(id);
  }

  partsOf(orderId: string): Part[] {
    return this.byOrder.get(orderId) ?? [];
  }

  save(part: Part): void {
    if (!this.parts.rows.has(part.id)) this.group(part);
    this.parts.put(part.id, part);
    this.index(part);
  }

  addReturn(item: Return): void {
    this.returns.put(item.key, item);
    this.indexReturn(item);
  }

  unitsSoldAfter(key: number, sku: string, locationId: number): number {
    const parts = this.bySku.get(sku) ?? [];
    const later = parts
      .slice(parts.findLastIndex((part) => part.key <= key) + 1)
      .filter((part) => part.orderKey > key && part.locationId === locationId && part.state !== "cancelled");
    return unitsOf(later, sku);
  }

  private group(part: Part): void {
    append(this.byOrder, part.orderId, part);
    for (const line of part.lines) append(this.bySku, line.sku, part);
  }

  private index(part: Part): void {
    const { byPlaced, byStatusChange, unfinished, unpacked, declinedUnpacked } = this;
    for (const index of [byPlaced, byStatusChange, unfinished, unpacked, declinedUnpacked])
      index.update(part);
  }

  private indexReturn(item: Return): void {
    this.returnsByKey.update(item);
    this.returnsByTime.update(item);
  }
}

function append(groups: Map<string, Part[]>, key: string, part: Part): void {
  const group = groups.get(key);
  if (group) group.push(part);
  else groups.set(key, [part]);
}

export const BUYER_MARKER = "SYNTHETIC-BUYER";

type Buyer = Record<"name" | "phone" | "email" | "city" | "address" | "comment", string>;

export const buyerOf = (orderKey: number): Buyer => ({
  name: `${BUYER_MARKER} ${orderKey}`,
  phone: `+7 000 000 00 00 ${BUYER_MARKER}`,
  email: `${BUYER_MARKER}-${orderKey}@example.invalid`,
  city: `${BUYER_MARKER} town`,
  address: `${BUYER_MARKER} street ${(orderKey % 200) + 1}, flat ${(orderKey % 90) + 1}`,
  comment: `${BUYER_MARKER} asks the courier to ring twice`,
});

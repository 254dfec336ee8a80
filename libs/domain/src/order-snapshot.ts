import type { Money } from "./money";

/** An order as a marketplace shows it now. It holds nothing about the buyer. */
export interface OrderSnapshot {
  /** Unique within the account, for ever. */
  readonly orderId: string;
  /** The order that this one was split from. */
  readonly parentOrderId?: string;
  readonly placedAt: Date;
  /** The marketplace's word that its shipped units had all left by then, such as the time of its last change. */
  readonly shippedBy?: Date;
  /** Its shipped units only may have left. That is too little to ship an order that is stored as cancelled. */
  readonly shippingInDoubt?: boolean;
  /** The marketplace's id of the warehouse that must ship it. */
  readonly location: string;
  /** `active` lasts until the buyer has the goods. `split` ends an order whose units all moved to others. */
  readonly status: "active" | "delivered" | "cancelled" | "split";
  /** The marketplace's own status, verbatim. */
  readonly vendorStatus: string;
  /** Every line that the order has now. Units that are neither open nor shipped count as cancelled. */
  readonly lines: readonly OrderLineSnapshot[];
  /** The marketplace says that it lost units because the seller had none. */
  readonly cancelledForLackOfStock?: boolean;
  readonly handling?: Handling;
}

/** What the person who packs needs to know. It moves no stock. A field that is left out keeps its stored value. */
export interface Handling {
  /** Of the units that are open. `on-hold` may not be packed yet, as when it is unpaid. */
  readonly stage?: "on-hold" | "to-pack" | "packed" | "handed-over";
  /** When it must have left the seller. `isEstimate` where the marketplace names no such time. */
  readonly shipBy?: { readonly at: Date; readonly isEstimate: boolean };
  /** The seller needs an address and a carrier, and the marketplace gives a label. */
  readonly deliveredBy?: "seller" | "marketplace";
  /** The buyer has asked to cancel, and has had no answer. */
  readonly cancellationRequested?: boolean;
  readonly needsMarkingCodes?: boolean;
  /** The marketplace stops showing the address once shipping begins. */
  readonly hidesAddress?: boolean;
  /** What a scanner reads on its label, if that is not its id. */
  readonly barcodes?: readonly string[];
}

export interface OrderLineSnapshot {
  /** Unique within the order, and the same in every snapshot. */
  readonly lineId: string;
  readonly offerId: string;
  /** Units still in the warehouse that the buyer still wants. */
  readonly openQuantity: number;
  /** Units that left the warehouse, even if the order was cancelled afterwards. */
  readonly shippedQuantity: number;
  readonly unitPrice?: Money;
}

/** Goods on their way back. Whether they can be sold again is for a person to say. */
export interface ReturnSnapshot {
  /** Unique within the account, for ever. */
  readonly returnId: string;
  readonly orderId: string;
  readonly lineId: string;
  readonly quantity: number;
}

/** The code of a notice that an order's units came off the count in doubt. */
export const MAY_HAVE_LEFT = "may-have-left";

/** An order or return that a feed could not understand. It is kept for a person, and for another try. */
export interface UnclearItem {
  /** The order's or the return's. */
  readonly id: string;
  readonly code: string;
  /** It holds nothing about the buyer. */
  readonly message: string;
  /** The offers of which it may have sold units that are not reserved. Their stock is not raised meanwhile (G4). */
  readonly offerIds: readonly string[] | "any";
  /** JSON that the feed needs to read this order again, if the id is not enough. */
  readonly retry?: unknown;
}

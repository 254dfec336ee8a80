import type { Write, Writer } from "./writer";

export interface StockTarget extends Write {
  readonly offerId: string;
  /** The marketplace's id of its warehouse. */
  readonly location: string;
}

export interface StockWrite extends StockTarget {
  /** Free to sell: already net of every order that we know. */
  readonly quantity: number;
  /** A sell-out or a fall near zero, which must not wait for a bulk upload (G7). */
  readonly urgent: boolean;
  /** What the target showed when it was last confirmed or read. A writer that sees less has seen a new sale. */
  readonly previousQuantity?: number;
}

export interface StockWriter extends Writer<StockWrite> {
  /** The largest quantity that the marketplace takes. More than this is sent as this. */
  readonly maxQuantity: number;
  /** How long these take to send, in vendor time, where that is not one batch of `maxItems` for each request of `limits`. */
  sendingMs?(writes: number, urgentWrites: number): number;
}

export interface LiveStock {
  /** The marketplace's count of what can be ordered now. Null if it has the offer, and we cannot read the count. */
  readonly quantity: number | null;
  /** The figure last set, where the marketplace keeps that separately and only it can be compared with ours. */
  readonly setTo?: number;
  /** A setting that our writes make and that is now otherwise, in words. It is drift whatever the figures. */
  readonly wrongSetting?: string;
  /** Why the marketplace keeps the offer off sale although it has stock. A write would not cure it. */
  readonly offSale?: { readonly code: string; readonly message: string };
}

export interface StockReader {
  /** A target that the marketplace says nothing of is left out. */
  read(targets: readonly StockTarget[]): Promise<ReadonlyMap<string, LiveStock>>;
}

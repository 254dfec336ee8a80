// What a seller asks a marketplace to do with an order (G13).

export const CANCEL_REASONS = [
  "out-of-stock",
  "damaged",
  "buyer-asked",
  "cannot-deliver",
  "wrong-price",
  "other",
] as const;
export type CancelReason = (typeof CANCEL_REASONS)[number];

export interface ShipTerms {
  readonly orderId: string;
  /** The units of a part. Without it, all that are open. */
  readonly lines?: readonly { readonly lineId: string; readonly quantity: number }[];
  /** As the seller wrote it, such as "PostNL" or the marketplace's own code. */
  readonly carrier?: string;
  readonly trackingNumber?: string;
  /** By line, one for each unit. */
  readonly markingCodes?: Readonly<Record<string, readonly string[]>>;
}

/** Cancels all the units that are open. */
export interface CancelTerms {
  readonly orderId: string;
  readonly reason: CancelReason;
  /** The seller's words, for a marketplace that takes some. */
  readonly comment?: string;
}

/** Answers a buyer's request to cancel. */
export interface AnswerTerms {
  readonly orderId: string;
  readonly accept: boolean;
  readonly comment?: string;
}

export interface ReturnTerms {
  readonly orderId: string;
  readonly returnId: string;
  readonly lineId: string;
  readonly quantity: number;
}

/** Closes the day's hand-over of packed orders. */
export interface HandOverTerms {
  /** Without it, at all of the account's locations. */
  readonly location?: string;
  /** The marketplace's id of where the goods are taken, if it must be told. */
  readonly dropOffPoint?: string;
}

export interface TermsByAction {
  readonly ship: ShipTerms;
  readonly cancel: CancelTerms;
  readonly "answer-cancellation": AnswerTerms;
  readonly "accept-return": ReturnTerms;
  readonly "hand-over": HandOverTerms;
}
export type OrderAction = keyof TermsByAction;

export interface RequestEnd {
  readonly state: "done" | "refused";
  readonly code?: string;
  readonly message?: string;
  readonly handOverIds?: readonly string[];
}

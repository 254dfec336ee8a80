import type { OrderSnapshot, ReturnSnapshot, UnclearItem } from "@shelfsync/domain";

export type { UnclearItem };

interface FeedPosition {
  /** JSON from the last committed page, or null on a first connection. Opaque to all but the feed. */
  readonly cursor: unknown;
  readonly now: Date;
}

export interface FeedPage {
  /** Committed together with the page, so a crash repeats a page and never skips one. */
  readonly cursor: unknown;
  /** Whether to read again at once. */
  readonly more: boolean;
}

export interface OrderQuery extends FeedPosition {
  /** Stored `active` orders: those with units still to ship, or those whose units have all left. */
  readonly activeOrders: (stage: "open" | "shipped") => Promise<readonly OrderSnapshot[]>;
}

export interface Orders {
  /** Repeats are harmless. The children of a split come no later than their parent's loss of units. */
  readonly orders: readonly OrderSnapshot[];
  /** Each stays in the inbox until its id comes in `orders` or `settledIds`, and not here. */
  readonly unclear?: readonly UnclearItem[];
  /** Orders that were understood and are none of ours, such as those that the marketplace ships itself. */
  readonly settledIds?: readonly string[];
}

export interface OrderPage extends FeedPage, Orders {
  /**
   * Set once every order placed up to this time has been returned, or named as unclear, by this page or an earlier one.
   * Stock writes rely on it (G4), so it is never later than the `now` at which that reading began.
   */
  readonly coveredUntil?: Date;
}

/**
 * New and changed orders, after an absence of any length. A first connection must find every open
 * order; it may return finished ones too, which move no stock.
 */
export interface OrderFeed {
  /** The least time between the starts of two polls, however eagerly a lane asks. */
  readonly minIntervalMs: number;
  /** An order listed later than its dates say is found only by a sweep, which comes this often. */
  readonly sweepMs?: number;
  /** Units that it reports as open may have left the shelf already, so a shipment can be as old as its order. */
  readonly openMayHaveLeft?: boolean;
  read(query: OrderQuery): Promise<OrderPage>;
  /** Another try at up to 20 unclear orders. One that it says nothing of stays unclear. */
  reread(items: readonly UnclearItem[], query: Omit<OrderQuery, "cursor">): Promise<Orders>;
  /**
   * Reads up to 10 orders by id, for a feed whose list is slow or late. The ids may be anyone's invention, so it gives
   * only the orders that exist, are ours and are wholly understood. It may run beside `read`.
   */
  lookUp?(orderIds: readonly string[], query: Omit<OrderQuery, "cursor">): Promise<readonly OrderSnapshot[]>;
}

export interface ReturnPage extends FeedPage {
  readonly returns: readonly ReturnSnapshot[];
  /**
   * Each stays in the inbox until a page has it among its returns or in `settledIds`. For another try, `read` is
   * called again with the cursor that gave this page.
   */
  readonly unclear?: readonly UnclearItem[];
  /** Those that were understood, and bring no goods back, or none yet. */
  readonly settledIds?: readonly string[];
}

export interface ReturnFeed {
  readonly intervalMs: number;
  read(position: FeedPosition): Promise<ReturnPage>;
}

import type { Limit, Send } from "./connection";

/** What became of one item of a write. `code` is the vendor's, verbatim. */
export type Verdict =
  | { readonly status: "confirmed"; readonly code?: string }
  /** Not applied, and sending it again will not help until a person acts. */
  | { readonly status: "rejected"; readonly code: string; readonly message: string }
  /** Not applied, through no lasting fault of this item. */
  | {
      readonly status: "deferred";
      readonly code: string;
      readonly message: string;
      readonly retryInMs: number;
      /** How long this refusal normally lasts, if that is not the writer's `overdueAfterMs`. */
      readonly overdueAfterMs?: number;
    }
  /** It may have been applied, or may yet be. */
  | { readonly status: "unknown"; readonly code: string; readonly message: string };

/** With the outcomes of a write that the marketplace judges later. */
export type AnyVerdict =
  | Verdict
  /** Accepted, with the outcome still to come. The ticket is opaque, and is stored. */
  | { readonly status: "pending"; readonly ticket: string; readonly code?: string }
  /** Held by the marketplace, which keeps the former price on sale. */
  | { readonly status: "quarantined"; readonly code: string; readonly message: string };

export interface Write {
  /** The slot that this write sets; unique within the account. */
  readonly target: string;
  /**
   * For a coupled writer, where Shelfsync manages the offer's stock: the quantity to send along, net and
   * fresh. Without it the write must leave the offer's stock as it finds it.
   */
  readonly stock?: number;
}

/** How writes that got a `pending` verdict are followed up. Durations are in vendor time. */
export interface Tickets<W extends Write> {
  /** How long to wait before asking about a ticket, and before asking again. */
  readonly intervalMs: number;
  /** After this long a ticket counts as forgotten, and its outcome as unknown. */
  readonly deadlineMs: number;
  /**
   * What waits while a write is pending: the whole lane, where tasks can be applied in any order; its own
   * target; or nothing, where the marketplace fetches the latest value for itself. A zero never waits.
   */
  readonly blocks: "lane" | "target" | "nothing";
  /**
   * Asks what became of the writes that have this ticket, which several requests may have given. It may be
   * asked in another process than the one that wrote. Targets left out are still pending.
   */
  settle(ticket: string, writes: readonly W[]): Promise<ReadonlyMap<string, AnyVerdict>>;
}

/** Sets one kind of value on one account. It lives as long as the account's lane, and may keep state. */
export interface Writer<W extends Write> {
  /** The limits of a write's first request, slowest first. The lane takes them before it picks rows. */
  readonly limits: readonly Limit[];
  readonly maxItems: number;
  /** How many calls of `write` may be under way at once; one if left out. They never share a target. */
  readonly concurrency?: number;
  /**
   * A price or content write that also sets, or resets, the rest of its offer. Its target must be the offer's
   * id. No other write to that offer is under way beside it, and it waits for orders as stock does (G4).
   */
  readonly coupled?: true;
  /** The least time between two writes to one target. */
  readonly itemIntervalMs: number;
  /** How long after a timeout the marketplace might still apply the write. */
  readonly lateApplyMs: number;
  /** How long a target can normally stay deferred, pending or unknown. After that it is in the inbox, and is still retried. */
  readonly overdueAfterMs: number;
  /** Required of a writer that gives `pending` verdicts. */
  readonly tickets?: Tickets<W>;
  /** How long `write` reads before it sends, where that is more than a few seconds. Its rows are leased for that too. */
  preparationMs?(batch: readonly W[]): number;
  /** Picks one batch from up to `maxItems` writes, most urgent first. Never picks nothing. */
  pick(candidates: readonly W[]): readonly W[];
  /**
   * Every request that changes something goes through `send`, which takes what budget the lane has not, and
   * fails as `not-sent` if the kill switch forbids it. Returns verdicts by target; a target left out counts
   * as unknown. A VendorError stands for the whole batch, so throw one only while nothing can have been applied
   * by another request of the batch (see `writeEach`).
   */
  write(batch: readonly W[], send: Send): Promise<ReadonlyMap<string, AnyVerdict>>;
}

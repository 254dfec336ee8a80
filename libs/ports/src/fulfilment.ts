// Acting on orders (G13). No marketplace takes an idempotency key, so a client only ever reads the order and names the
// next step. order-ingest decides whether that step's write may leave, and asks again until the request has ended.

import type { HandOverTerms, OrderAction, OrderSnapshot, TermsByAction } from "@shelfsync/domain";

import type { Send } from "./connection";

export interface Attempt {
  /** Twelve digits that stand for this request of this order, at every attempt and after a restore from a backup. */
  readonly reference: string;
  /** The JSON that this request's steps last gave, or null. It holds nothing about the buyer. */
  readonly memo: unknown;
  /** The names of this request's writes that have left, whatever came of them. */
  readonly sent: readonly string[];
  /** The order as the feed last gave it, which may be out of date. Undefined for a hand-over. */
  readonly stored: OrderSnapshot | undefined;
  readonly now: Date;
}

export type RequestStep =
  /** The marketplace shows what was asked for, whoever did it. `code` and `message` tell of what had no effect. */
  | {
      readonly status: "done";
      readonly code?: string;
      readonly message?: string;
      /** For a hand-over, what `papers` takes. */
      readonly handOverIds?: readonly string[];
    }
  /** Trying again will not help until a person acts. The message says what they can do. */
  | { readonly status: "refused"; readonly code: string; readonly message: string }
  /** The marketplace is at work on it. `retryInMs` is in vendor time. */
  | {
      readonly status: "waiting";
      readonly code: string;
      readonly message: string;
      readonly retryInMs: number;
      readonly memo?: unknown;
    }
  | WriteStep;

/**
 * One write that the reading shows to be missing. A reply proves nothing: only a later reading ends the request (G3).
 * If that reading names the same write again, it is repeated only after `lateApplyMs`, and never after a refusal.
 */
export interface WriteStep {
  readonly status: "write";
  /** The same whenever this write is meant, and different for any other of the request, as in `cancel/ITEM`. */
  readonly name: string;
  /** Stored before the write leaves. */
  readonly memo?: unknown;
  /**
   * Makes one request through `send`. It may give a new memo, such as a ticket. It throws a VendorError of kind `refused`
   * also for a refusal inside a 200. A repeat is not permitted after an unknown outcome, so `send` does not loop.
   */
  send(send: Send): Promise<{ readonly memo: unknown } | undefined> | Promise<void>;
}

/** Reads the order afresh, changes nothing, and says what comes next. It may run in another process each time. */
export type NextStep<Terms> = (terms: Terms, attempt: Attempt) => Promise<RequestStep>;

/** A file to print. An image is one page of the given size. */
export type Printable =
  | { readonly type: "pdf"; readonly bytes: Uint8Array }
  | { readonly type: "png"; readonly bytes: Uint8Array; readonly widthMm: number; readonly heightMm: number };

export interface Labels {
  /** In the order in which they were asked for, as far as the marketplace keeps it. */
  readonly files: readonly Printable[];
  /** Every order that has no label among the files. */
  readonly missing: readonly { readonly orderId: string; readonly code: string; readonly message: string }[];
}

/** A buyer's personal data. It is passed through, and never stored, cached, logged or quoted in an error (G12). */
export interface Address {
  readonly name?: string;
  readonly phone?: string;
  /** As on an envelope. */
  readonly lines: readonly string[];
  readonly comment?: string;
}

export interface Fulfilment {
  /** How long after a write left the marketplace might still apply it, or begin to show it. In vendor time. */
  readonly lateApplyMs: number;
  /** An action that the marketplace has no call for is left out. */
  readonly actions: { readonly [Action in OrderAction]?: NextStep<TermsByAction[Action]> };

  // These change nothing, and a person waits for them. So they give up within 20 seconds, and throw a VendorError of
  // kind `refused` for what is not there, or not yet.
  /** For up to 200 orders. */
  labels?(orders: readonly OrderSnapshot[]): Promise<Labels>;
  papers?(handOverIds: readonly string[], terms: HandOverTerms): Promise<readonly Printable[]>;
  address(order: OrderSnapshot): Promise<Address>;
}

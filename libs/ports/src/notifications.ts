// A marketplace's notifications. Each is only a cue to read orders early: nothing in it is believed, and polls go on.

import type { Send } from "./connection";

export interface Cue {
  /** Orders that it names, for a feed that has `lookUp`. */
  readonly orderIds: readonly string[];
}

export interface Push {
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** As it came, since a signature covers these bytes. */
  readonly body: Uint8Array;
  readonly now: Date;
}

export interface PushAnswer {
  /** In the form that the marketplace expects. */
  readonly status: number;
  readonly body?: unknown;
  /** Left out for a handshake, a bad signature, or news that concerns no order. */
  readonly cue?: Cue;
}

export interface Notifications {
  /** For a marketplace that posts to the account's secret URL. Anyone may have sent it, and it is answered within a second. */
  receive?(push: Push): Promise<PushAnswer>;
  /**
   * Has the marketplace notify us, at `url` if it posts. It replaces our earlier subscription, and leaves the seller's
   * others alone. Left out where the seller enters the URL in the portal.
   */
  subscribe?(url: string, send: Send): Promise<void>;
}

/** For a marketplace that puts all sellers' notifications in one queue. */
export interface NotificationQueue {
  /** Waits for the next few, and takes them off the queue. It gives up when `signal` aborts. */
  take(signal: AbortSignal): Promise<readonly (Cue & { readonly sellerId: string })[]>;
}

// What can befall an order that is acted on through Shelfsync.
import type { Account, Wish } from "../checker/evidence.ts";

/** After one of these the marketplace shows the write within seconds. */
export const QUICK_FAULTS = ["lost-reply", "garbage"] as const;
/** After most of these a request waits out its doubt, for up to half a minute. So they come early. */
export const WRITE_FAULTS = ["5xx", "hang", "ignore", "429", "late-write", ...QUICK_FAULTS] as const;
export type WriteFault = (typeof WRITE_FAULTS)[number];

export type Asking = Omit<Wish, "account" | "orderId">;

export type Move =
  | { readonly by: "seller"; readonly wish: Asking }
  | { readonly by: "buyer"; readonly action: "cancel" | "request-cancellation" }
  | { readonly by: "portal" }
  | { readonly by: "nobody"; readonly lastsMs: number };

/** One order, from its sale on. */
export interface Story {
  readonly kind: "story";
  /** Undefined for a sale from elsewhere. */
  readonly account: Account | undefined;
  readonly sku: string;
  readonly units: number;
  readonly moves: readonly Move[];
  /** It lies in wait for the account's next write of the kind that the story first asks for. */
  readonly fault?: WriteFault;
}

export type FulfilmentAction =
  | Story
  | { readonly kind: "hand-over"; readonly account: Account; readonly fault?: WriteFault }
  | { readonly kind: "recount"; readonly sku: string };

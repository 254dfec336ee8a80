// What a simulated marketplace supplies. Accounts, offers, orders, faults and logs come from the core.
import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";

import type { Account } from "./account";
import type { Offer } from "./offers";
import type { OrderRules } from "./order-actions";

export const commonSwitches = z.strictObject({
  cancelRestocks: z.boolean().default(true),
  delayedWrites: z.enum(["overwrite", "net"]).default("overwrite"),
  shortPages: z.boolean().default(false),
  orderDelayMs: z.int().nonnegative().default(0),
});
export type CommonSwitches = z.infer<typeof commonSwitches>;

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  /** A string or a Buffer is sent as it is; anything else as JSON. A `content-type` header is kept. */
  readonly body?: unknown;
}

export interface Call {
  readonly host: string;
  readonly method: string;
  /** Still percent-encoded. */
  readonly path: string;
  readonly query: Record<string, unknown>;
  readonly headers: IncomingHttpHeaders;
  /** Parsed JSON, or the text if it is not JSON. */
  readonly body: unknown;
  /** Orders with a higher key were placed after this call arrived. */
  readonly arrivalKey: number;
  /** Set by a fault: answer as usual, but change nothing. */
  readonly ignored: boolean;
  /** The items of a request or reply, less any that a fault loses. */
  surviving<Item>(items: Item[], skuOf: (item: Item) => string | undefined): Item[];
}

export type Admission =
  | { readonly refusal: Reply }
  | {
      /** Does the work. A fault may skip or postpone it. */
      answer(call: Call): Reply;
      /** Adds limit headers and charges what depends on the outcome. */
      finish(reply: Reply): Reply;
      /** Called once when the call is over, whether it was answered or its connection was lost. */
      end?(): void;
    };

export interface Credentials {
  readonly values: Record<string, string>;
  readonly expiresMs: number;
}

/** One seller's side of a marketplace. */
export interface Shop<Traits = object> {
  /** Checks credentials, route and limits. */
  admit(call: Call): Admission;
  orderRules(): OrderRules;
  /** Takes a new offer in, or an edit made in the portal. */
  editOffer(offer: Offer, edit: Traits & { priceMinor?: number; archived?: boolean }): void;
  releaseQuarantine(offer: Offer): void;
  /** The vendor's ids and traits, for the control API. A `quantity` here replaces the sum of the levels. */
  describeOffer(offer: Offer): object;
  /** What the marketplace does of its own accord, by name, for `POST /_sandbox/accounts/:name/actions/:action`. */
  readonly actions?: Readonly<Record<string, (input: unknown) => object | Promise<object>>>;
}

export interface ConsentPage {
  /** Each is a host and a path. */
  readonly addresses: readonly string[];
  accepts(query: Readonly<Record<string, unknown>>): boolean;
  /** What the seller's browser takes back, beside the state. */
  answer(code: string, sellerId: string): Record<string, string>;
}

export interface Simulator<Switches extends CommonSwitches = CommonSwitches, Traits = object> {
  readonly marketplace: string;
  readonly hosts: readonly string[];
  readonly consentPage?: ConsentPage;
  readonly switches: z.ZodType<Switches>;
  /** The vendor's own offer fields in the control API, for a new offer and for an edit. */
  readonly newTraits: z.ZodType<Traits>;
  readonly editedTraits: z.ZodType<Traits>;
  newSellerId(key: number): string;
  /** The key itself, if left out. */
  newLocationId?(key: number): number;
  issueCredentials(sellerId: string, switches: Switches, nowMs: number): Credentials;
  /** Whose call this claims to be. */
  sellerIdOf(call: Call): string | undefined;
  unknownSeller(call: Call): Reply;
  /** The vendor's error envelope, for faults. */
  error(call: Call, status: number, message: string): Reply;
  throttled(waitMs: number): Reply;
  open(account: Account<Switches>): Shop<Traits>;
}

/** Thrown by an operation to end the call with this reply. */
export class Refusal extends Error {
  constructor(readonly reply: Reply) {
    super(`refused with ${reply.status}`);
  }
}

export function parseOrRefuse<T>(schema: z.ZodType<T>, input: unknown, refusal: (why: string) => Reply): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Refusal(refusal(`${issue?.path.join(".") ?? ""}: ${issue?.message ?? ""}`));
}

export const withHeaders = (reply: Reply, headers: Record<string, string>): Reply => ({
  ...reply,
  headers: { ...reply.headers, ...headers },
});

// What a simulated marketplace supplies. Its folder exports one Simulator, and list.ts lists it.
// Accounts, offers, orders, faults and logs come from the core.
import { z } from "zod";

import type { Account, CommonSwitches, Credentials } from "./account";
import type { Call, Reply } from "./call";
import type { Offer, PortalEdit } from "./offers";
import type { OrderRules } from "./order-actions";

export type Admission =
  | { readonly refusal: Reply }
  | {
      /** Does the work. A fault may skip or postpone it. */
      answer(call: Call): Reply;
      /** Adds limit headers and charges what depends on the outcome. */
      finish?(reply: Reply): Reply;
      /** Called once when the call is over, whether it was answered or its connection was lost. */
      end?(): void;
    };

/** One seller's side of a marketplace. */
export interface Shop<Traits = object> {
  /** Checks credentials, route and limits. */
  admit(call: Call): Admission;
  orderRules(): OrderRules;
  /** Takes a new offer in, or an edit made in the portal. */
  editOffer(offer: Offer, edit: Traits & PortalEdit): void;
  /** For a marketplace that holds prices back. */
  releaseQuarantine?(offer: Offer): void;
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
  /** A seller's own system, which sells nothing. Its accounts are found only by name. */
  readonly isSource?: true;
  readonly hosts: readonly string[];
  readonly consentPage?: ConsentPage;
  readonly switches: z.ZodType<Switches>;
  /** The vendor's own offer fields in the control API, for a new offer and for an edit. */
  readonly newTraits: z.ZodType<Traits>;
  readonly editedTraits: z.ZodType<Traits>;
  /** Each of these two is the key itself, if left out. */
  newSellerId?(key: number): string;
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

import type { Displacement } from "@shelfsync/domain";
import type { z } from "zod";

/** One of a vendor's request limits. Every service and replica draws on the same budget for it. */
export interface Limit {
  /** Names the limit within one seller account. */
  readonly name: string;
  readonly requests: number;
  readonly perMs: number;
  /** Requests that may go back to back after a pause. Use 1 where the vendor counts in a window. */
  readonly burst: number;
  /** Names the application, where the limit covers all the sellers that use it. They are served in order of arrival. */
  readonly sharedBy?: string;
}

export interface VendorRequest {
  readonly method: "GET" | "POST" | "PUT" | "PATCH";
  /** The vendor's real host. For a sandbox account the request goes to the sandbox instead. */
  readonly host: string;
  /** Already percent-encoded. It may end in a signed query, which is then sent as it is and never logged. */
  readonly path: string;
  /** A list repeats its name. */
  readonly query?: Readonly<Record<string, string | number | boolean | readonly string[]>>;
  readonly headers: Readonly<Record<string, string>>;
  /** Sent as a form if it is URLSearchParams, as it is if it is bytes, and else as JSON. A `content-type` header is kept. */
  readonly body?: unknown;
  /** The limits that this request counts against, slowest first. */
  readonly limits: readonly Limit[];
  /** Where the vendor caps the requests that one seller has under way, across all services and replicas. */
  readonly inFlight?: { readonly name: string; readonly max: number };
}

export interface VendorReply {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** The body, with any echo of the account's secrets blanked out. */
  readonly text: string;
  /** The body as it came, for files. Nothing is blanked out, so never quote from it. */
  readonly bytes: Uint8Array;
  /** Set by whoever gave the client its connection, to learn how the client read this reply. */
  readonly onParse?: (parse: ReplyParse) => void;
}

export interface ReplyParse {
  /** What the client expects. */
  readonly schema: z.ZodType;
  /** Undefined if the body is not JSON. It can hold a buyer's data. */
  readonly json: unknown;
  /** Why each item that was left out of a list could not be read. */
  readonly problems: readonly string[];
}

/** What a vendor's token endpoint gave. */
export interface Grant {
  readonly accessToken: string;
  /** In vendor time. */
  readonly lifetimeMs: number;
  readonly refreshToken?: string;
}

/** An account's one access token, which all services and replicas share. It is stored encrypted. */
export interface Tokens {
  /**
   * A token with some life left. One caller at a time runs `renew`, and gets the latest refresh token
   * that a grant has held, if any has.
   */
  get(renew: (refreshToken: string | undefined) => Promise<Grant>): Promise<string>;
  /** The vendor has refused this token, so the next `get` renews it, unless another caller already has. */
  drop(accessToken: string): Promise<void>;
}

/** JSON that is costly to fetch, kept per seller in Postgres. Never secrets. */
export interface VendorCache {
  /** Undefined if there is none, or it has expired. */
  get(key: string): Promise<unknown>;
  /** `forMs` is in vendor time; 0 forgets the key. */
  set(key: string, value: unknown, forMs: number): Promise<void>;
}

/** The seller's figures that our prices have displaced, by target. It is kept in Postgres, and never expires. */
export interface PriceMemory {
  recall(targets: readonly string[]): Promise<ReadonlyMap<string, Displacement>>;
  /** Undefined forgets a target. */
  remember(displacements: ReadonlyMap<string, Displacement | undefined>): Promise<void>;
}

/** Makes one request and never retries. Any HTTP status is a reply; the lack of one is a VendorError. */
export type Send = (request: VendorRequest) => Promise<VendorReply>;

/** All that a client gets for one account, so it can neither skip the budget nor pick its own network. */
export interface Connection {
  /** Decrypted, and not yet validated. */
  readonly credentials: Readonly<Record<string, string>>;
  /** Waits for budget under the request's limits, then sends. */
  readonly call: Send;
  readonly tokens: Tokens;
  readonly cache: VendorCache;
  readonly priceMemory: PriceMemory;
  /** Stops all use of a limit for as long as the vendor's retry header says. */
  pause(limit: Limit, forMs: number): Promise<void>;
  /** Spends more of a limit, where the vendor counts one request as several. */
  charge(limit: Limit, requests: number): Promise<void>;
  /**
   * How many times faster than life this account's sandbox runs; 1 for a real account. Limits and the
   * durations declared on ports are scaled by the caller. A client divides only its own timers by it.
   */
  readonly speed: number;
}

export type VendorErrorKind =
  /** The account needs a person: a bad, expired or weak key, a ban, an unpaid bill. Nothing was applied. */
  | "account"
  /** Over a limit, or told to come back later. Nothing was applied. */
  | "throttled"
  /** The vendor refused the request as a whole. Nothing was applied. */
  | "refused"
  /** The request never left this machine. */
  | "not-sent"
  /** A timeout, a 5xx or a reply that we cannot read. A write may have been applied, or may yet be. */
  | "unknown";

/** A whole request failed. */
export class VendorError extends Error {
  override readonly name = "VendorError";

  constructor(
    readonly kind: VendorErrorKind,
    /** The vendor's code verbatim, or else the HTTP status or the network error's code. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

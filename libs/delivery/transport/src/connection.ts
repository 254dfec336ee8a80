// Every request to a marketplace goes through `send` here: it waits for budget, asks for its permit, and leaves.
// Next: the marketplace's writer reads verdicts from the reply, and ledger/src/settle.ts stores them.

import { createHash } from "node:crypto";

import {
  openBudget,
  openWindows,
  sellerKey,
  withInFlightSlot,
  type Budget,
  type Purpose,
} from "@shelfsync/budgets";
import type { AccountIdentity, Credentials, Keyring, Sql } from "@shelfsync/catalog";
import {
  VendorError,
  type Connection,
  type HasCredentials,
  type Limit,
  type PriceMemory,
  type VendorReply,
  type VendorRequest,
} from "@shelfsync/ports";
import { InputError, inRequestSpan, meter } from "@shelfsync/runtime";

import { openCache } from "./stored/cache";
import { openTokens } from "./stored/tokens";
import { watchForUnreadableItems } from "./stored/unreadable-replies";
import { createTransport, STOPPING, type Transport, type VendorSettings } from "./transport";

/** Called when all waiting is over. What it gives is asked just before the first byte is written. */
type Permit = () => Promise<() => boolean>;

/** A client's connection, with what a lane needs besides. */
export interface VendorLink extends Connection {
  readonly budget: Budget;
  readonly timeoutMs: number;
  /** `call`, for a request that changes something. `unpaid` are those of its limits that have not been taken yet. */
  send(request: VendorRequest, permit: Permit, unpaid?: readonly Limit[]): Promise<VendorReply>;
  /** Blanks this out of replies and errors too. */
  keepSecret(text: string): void;
  /** Once these credentials have replaced others. */
  dropFormerTokens(): Promise<void>;
}

export interface LinkOptions {
  readonly sql: Sql;
  readonly settings: VendorSettings;
  readonly account: AccountIdentity;
  readonly credentials: Credentials;
  readonly keyring: Keyring;
  readonly marketplace: HasCredentials;
  readonly purpose: Purpose;
  readonly priceMemory: PriceMemory;
  readonly signal: AbortSignal;
}

const requests = meter().createCounter("shelfsync_vendor_requests", {
  description: "Marketplace calls, by HTTP status, which is `none` without a reply.",
});

export function openVendorLink(options: LinkOptions): VendorLink {
  const { sql, settings, account, credentials, keyring, marketplace, purpose, priceMemory, signal } = options;
  const { timeoutMs } = settings;
  // A sandbox account must never fall through to the real host.
  if (account.sandbox && settings.sandboxUrl === undefined) {
    throw new InputError(`${account.account} is a sandbox account, but SHELFSYNC_SANDBOX_URL is not set`);
  }
  const sandboxUrl = account.sandbox ? settings.sandboxUrl : undefined;
  const budget = openBudget(sql, account, purpose, signal);
  const inWindows = openWindows(account.speed, signal);
  const fingerprint = fingerprintOf(credentials);
  const tokens = openTokens({ sql, keyring, account, fingerprint, renewalMs: 3 * timeoutMs, signal });
  const secrets = Object.entries(credentials).flatMap(([field, value]) =>
    marketplace.publicCredentialFields.includes(field) ? [] : [value],
  );
  const http = createTransport({ sandboxUrl, timeoutMs, secrets: () => [...secrets, ...tokens.secrets()] });
  const transport = withReporting(http, options);

  async function send(
    request: VendorRequest,
    permit?: Permit,
    unpaid = request.limits,
  ): Promise<VendorReply> {
    const { limits, inFlight } = request;
    const exchange = (): Promise<VendorReply> =>
      inWindows(limits, async (leaving) => {
        const mayStart = await permit?.();
        leaving();
        return transport(request, mayStart);
      });
    try {
      await budget.take(unpaid);
      if (!inFlight) return await exchange();
      const key = `${sellerKey(account)}/${inFlight.name}`;
      return await withInFlightSlot(
        sql,
        { key, count: inFlight.max, holdMs: 2 * timeoutMs },
        signal,
        exchange,
      );
    } catch (error) {
      if (error !== signal.reason) throw error;
      throw new VendorError(
        "not-sent",
        STOPPING,
        "The account's work was stopped here before the request left",
      );
    }
  }

  return {
    credentials,
    speed: account.speed,
    timeoutMs,
    budget,
    tokens,
    cache: openCache(sql, account, fingerprint),
    priceMemory,
    send,
    call: (request) => send(request),
    pause: (limit, forMs) => budget.pause(limit, forMs),
    charge: (limit, count) => budget.charge(limit, count),
    keepSecret: (text) => void secrets.push(text),
    dropFormerTokens: tokens.dropFormer,
  };
}

function fingerprintOf(credentials: Credentials): string {
  const entries = Object.entries(credentials).sort();
  return createHash("sha256").update(JSON.stringify(entries)).digest("hex").slice(0, 16);
}

/** Counts and traces each request, and reports the items of its reply that the client cannot read. */
function withReporting(transport: Transport, { sql, account, purpose }: LinkOptions): Transport {
  const labels = { marketplace: account.marketplace, purpose };
  // Prometheus sees no increase in a series that starts above zero.
  for (const status of ["200", "429", "500", "none"]) requests.add(0, { ...labels, status });
  const watched = watchForUnreadableItems(sql, account);
  return async (request, mayStart) => {
    const { method, host } = request;
    let status = "none";
    try {
      // The path can hold a signature, and so stays out (G12).
      const reply = await inRequestSpan(
        `${method} ${account.marketplace}`,
        { "http.request.method": method, "server.address": host, purpose },
        () => transport(request, mayStart),
      );
      status = String(reply.status);
      // Order feeds name each such item themselves.
      return purpose === "orders" ? reply : watched(request, reply);
    } finally {
      requests.add(1, { ...labels, status });
    }
  };
}

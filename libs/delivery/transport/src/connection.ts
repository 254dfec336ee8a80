import { createHash } from "node:crypto";

import { inPlace, openBudget, openWindows, sellerKey, type Budget, type Purpose } from "@shelfsync/budgets";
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
import { httpUrl, InputError, inRequestSpan, meter, positiveInteger, readSettings } from "@shelfsync/runtime";

import { openCache } from "./stored/cache";
import { dropOtherTokens, openTokens } from "./stored/tokens";
import { createTransport, type Transport } from "./transport";
import { watchForUnreadableItems } from "./stored/unreadable-replies";

export interface VendorSettings {
  readonly sandboxUrl: string | undefined;
  readonly timeoutMs: number;
}

export function readVendorSettings(env: NodeJS.ProcessEnv = process.env): VendorSettings {
  const settings = readSettings(
    {
      /** Where the calls of sandbox accounts go. Without it they fail, and never reach the real host. */
      SHELFSYNC_SANDBOX_URL: httpUrl.optional(),
      /** The limit on one call to a marketplace, from connecting to the last byte. */
      SHELFSYNC_VENDOR_TIMEOUT_MS: positiveInteger(10_000),
    },
    env,
  );
  return { sandboxUrl: settings.SHELFSYNC_SANDBOX_URL, timeoutMs: settings.SHELFSYNC_VENDOR_TIMEOUT_MS };
}

/** Called when all waiting is over. What it gives is asked just before the first byte is written. */
export type Permit = () => Promise<() => boolean>;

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

/** The code of a request given up because its worker is ending, which is no fault of the account. */
export const STOPPING = "stopping";

const requests = meter().createCounter("shelfsync_vendor_requests", {
  description: "Marketplace calls, by HTTP status, which is `none` without a reply.",
});

export function openVendorLink({
  sql,
  settings,
  account,
  credentials,
  keyring,
  marketplace,
  purpose,
  priceMemory,
  signal,
}: LinkOptions): VendorLink {
  // A sandbox account must never fall through to the real host.
  if (account.sandbox && settings.sandboxUrl === undefined) {
    throw new InputError(`${account.account} is a sandbox account, but SHELFSYNC_SANDBOX_URL is not set`);
  }
  const budget = openBudget(sql, account, purpose, signal);
  const inWindows = openWindows(account.speed, signal);
  const { timeoutMs } = settings;
  const fingerprint = createHash("sha256")
    .update(JSON.stringify(Object.entries(credentials).sort()))
    .digest("hex")
    .slice(0, 16);
  const tokens = openTokens({ sql, keyring, account, fingerprint, renewalMs: 3 * timeoutMs, signal });
  const secrets = Object.entries(credentials).flatMap(([field, value]) =>
    marketplace.publicCredentialFields.includes(field) ? [] : [value],
  );
  const exchange = createTransport({
    sandboxUrl: account.sandbox ? settings.sandboxUrl : undefined,
    timeoutMs,
    secrets: () => [...secrets, ...tokens.secrets()],
  });
  const labels = { marketplace: account.marketplace, purpose };
  for (const status of ["200", "429", "500", "none"]) requests.add(0, { ...labels, status });
  const watched = watchForUnreadableItems(sql, account);
  const transport: Transport = async (request, mayStart) => {
    const { method, host } = request;
    let status = "none";
    try {
      // The path can hold a signature, and so stays out (G12).
      const reply = await inRequestSpan(
        `${method} ${account.marketplace}`,
        { "http.request.method": method, "server.address": host, purpose },
        () => exchange(request, mayStart),
      );
      status = String(reply.status);
      // Order feeds name each such item themselves.
      return purpose === "orders" ? reply : watched(request, reply);
    } finally {
      requests.add(1, { ...labels, status });
    }
  };

  async function send(
    request: VendorRequest,
    permit?: Permit,
    unpaid = request.limits,
  ): Promise<VendorReply> {
    const { limits, inFlight } = request;
    const go = (): Promise<VendorReply> =>
      inWindows(limits, async (leaving) => {
        const mayStart = await permit?.();
        leaving();
        return transport(request, mayStart);
      });
    try {
      await budget.take(unpaid);
      if (!inFlight) return await go();
      const places = {
        key: `${sellerKey(account)}/${inFlight.name}`,
        count: inFlight.max,
        holdMs: 2 * timeoutMs,
      };
      return await inPlace(sql, places, signal, go);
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
    dropFormerTokens: () => dropOtherTokens(sql, account, fingerprint),
  };
}

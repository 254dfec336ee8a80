import {
  clip,
  type Connection,
  lenient,
  type Limit,
  type List,
  parseReply,
  retryHeaderMs,
  type Send,
  tryParseReply,
  type VendorCache,
  VendorError,
  type VendorReply,
  type VendorRequest,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { readToken, type Token } from "./token";

type Group = "marketplace" | "content" | "analytics" | "prices" | "calendar";

const SERVICES: Record<Group, string> = {
  marketplace: "marketplace-api",
  content: "content-api",
  analytics: "seller-analytics-api",
  prices: "discounts-prices-api",
  calendar: "dp-calendar-api",
};

const ACCOUNT_BANS = new Set(["StatusNotAcceptable", "StocksUpdateBlock"]);

/** In the marketplace group, any 4XX counts as this many requests. */
const COST_OF_4XX = 10;

// Bursts are under the published ones, as requests bunch up on the way. Warehouses, stocks
// and orders share one budget, because the documents disagree on whether they have one bucket or three.
function limitsFor({ isPlainBase, isTest }: Token): Record<Group, Limit> {
  const limits = {
    marketplace: isPlainBase
      ? { name: "marketplace", requests: 150, perMs: 60_000, burst: 5 }
      : { name: "marketplace", requests: 300, perMs: 60_000, burst: 10 },
    content: { name: "content", requests: 80, perMs: 60_000, burst: 2 },
    analytics: isPlainBase
      ? { name: "analytics", requests: 1, perMs: 1_860_000, burst: 1 }
      : { name: "analytics", requests: 1, perMs: 62_000, burst: 5 },
    prices: isPlainBase
      ? { name: "prices", requests: 1, perMs: 905_000, burst: 1 }
      : { name: "prices", requests: 10, perMs: 6000, burst: 3 },
    calendar: isPlainBase
      ? { name: "calendar", requests: 1, perMs: 3_660_000, burst: 1 }
      : { name: "calendar", requests: 10, perMs: 6000, burst: 3 },
  };
  if (!isTest) return limits;
  const slow = (name: Group): Limit => ({ name, requests: 1, perMs: 1100, burst: 1 });
  return { ...limits, marketplace: slow("marketplace"), content: slow("content"), prices: slow("prices") };
}

export interface Call extends Pick<VendorRequest, "method" | "path" | "query" | "body"> {
  readonly group: Group;
}

export interface Api {
  readonly token: Token;
  readonly limits: Readonly<Record<Group, Limit>>;
  readonly cache: VendorCache;
  /** Returns any reply but a 429, after settling what it cost. */
  exchange(call: Call, send?: Send): Promise<VendorReply>;
  /** Throws a VendorError for anything but a readable success. */
  read<T>(call: Call, schema: z.ZodType<T>, send?: Send): Promise<T>;
}

export function createApi(connection: Connection): Api {
  const token = readToken(connection.credentials);
  const limits = limitsFor(token);

  const exchange: Api["exchange"] = async ({ group, ...request }, send = connection.call) => {
    const limit = limits[group];
    const host = `${SERVICES[group]}${token.isTest ? "-sandbox" : ""}.wildberries.ru`;
    const reply = await send({ ...request, host, headers: token.headers, limits: [limit] });
    if (group === "marketplace" && reply.status >= 400 && reply.status < 500) {
      await connection.charge(limit, COST_OF_4XX - 1);
    }
    if (reply.status !== 429) return reply;
    const headerMs =
      retryHeaderMs(reply.headers["x-ratelimit-retry"]) ?? retryHeaderMs(reply.headers["retry-after"]);
    await connection.pause(limit, headerMs ?? Math.max(5000, limit.perMs / limit.requests));
    throw failure(request.path, reply);
  };

  return {
    token,
    limits,
    cache: connection.cache,
    exchange,
    read: async (call, schema, send) => parseAnswer(call.path, schema, await exchange(call, send)),
  };
}

const errorEnvelopeSchema = z.union([
  z.object({ error: z.literal(true) }),
  z.object({ code: z.string().min(1) }),
  z.object({ title: z.string().min(1) }),
  z.strictObject({ errorText: z.string().min(1) }),
]);

/** An error can come inside a 200, where it would read as an empty list. */
export const hasError = (reply: VendorReply): boolean =>
  tryParseReply(errorEnvelopeSchema, reply) !== undefined;

/** Throws a VendorError for anything but a readable success. */
export function parseAnswer<T>(path: string, schema: z.ZodType<T>, reply: VendorReply): T {
  if ((reply.status !== 200 && reply.status !== 204) || hasError(reply)) throw failure(path, reply);
  return parseReply(schema, reply);
}

/** How many items the reply held, readable or not. */
export const sizeOf = ({ items, unreadable }: List<unknown>): number => items.length + unreadable.length;

export const stuckCursor = (what: string): VendorError =>
  new VendorError("unknown", "stuck-cursor", `Wildberries gave no way to the next page of ${what}`);

const faultSchema = z.object({
  code: lenient(wireId),
  message: lenient(z.string()),
  // The gateway's errors have a title in place of a message.
  title: lenient(z.string()),
  // The price methods have neither, nor a code.
  errorText: lenient(z.string()),
  data: lenient(z.array(z.object({ chrtId: lenient(wireId) }))),
});

export interface Fault {
  readonly code: string;
  readonly message: string;
  /** The sizes that it blames. */
  readonly chrtIds: readonly string[];
}

/** What an error reply says. A 409 is an array of faults; the others are one. */
export function faultsOf(reply: VendorReply): [Fault, ...Fault[]] {
  const body = tryParseReply(z.union([z.array(faultSchema), faultSchema]), reply) ?? [];
  const [first, ...others] = [body].flat().map((fault) => ({
    code: clip(fault.code ?? String(reply.status)),
    message: clip(fault.message ?? fault.title ?? fault.errorText ?? ""),
    chrtIds: (fault.data ?? []).flatMap((item) => item.chrtId ?? []),
  }));
  return [first ?? { code: String(reply.status), message: "", chrtIds: [] }, ...others];
}

export function failure(path: string, reply: VendorReply): VendorError {
  const { status } = reply;
  const faults = faultsOf(reply);
  const { code, message: words } = faults.find((fault) => ACCOUNT_BANS.has(fault.code)) ?? faults[0];
  const message = `Wildberries ${path}: HTTP ${status} ${words}`.trim();
  if (status === 429) return new VendorError("throttled", code, message);
  if ([401, 402, 403].includes(status) || ACCOUNT_BANS.has(code)) {
    return new VendorError("account", code, message);
  }
  const refused = status >= 400 && status < 500 && status !== 408;
  return new VendorError(refused ? "refused" : "unknown", code, message);
}

import {
  accountError,
  clip,
  type Connection,
  HttpError,
  lenient,
  type Limit,
  type List,
  parseReply,
  type Problem,
  retryHeaderMs,
  type Send,
  sizeOf,
  stuckCursor,
  tryParseReply,
  VendorError,
  type VendorReply,
  type VendorRequest,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { COST_OF_4XX, type Group, limitsFor, MAX_ITEMS } from "./limits";
import { readToken, type Token } from "./token";

const SERVICES: Record<Group, string> = {
  marketplace: "marketplace-api",
  content: "content-api",
  analytics: "seller-analytics-api",
  prices: "discounts-prices-api",
  calendar: "dp-calendar-api",
};

const ACCOUNT_BANS = new Set(["StatusNotAcceptable", "StocksUpdateBlock"]);

/** Wildberries delivers FBS tasks, and the seller DBS ones. Each kind has its own methods. */
export type Scheme = "fbs" | "dbs";

export type Call = Pick<VendorRequest, "method" | "path" | "query" | "body"> & { readonly ownLimit?: Limit };

export interface Api {
  /** Whose tasks the queries are about. */
  readonly scheme: Scheme;
  readonly connection: Connection;
  readonly token: Token;
  readonly limits: Readonly<Record<Group, Limit>>;
  /** Returns any reply but a 429, after settling what it cost. */
  exchange(call: Call, send?: Send): Promise<VendorReply>;
  /** These two throw a VendorError for anything but a readable success. */
  get<T>(path: string, schema: z.ZodType<T>, query?: VendorRequest["query"]): Promise<T>;
  post<T>(path: string, body: object, schema: z.ZodType<T>, send?: Send): Promise<T>;
}

function groupOf(path: string): Group {
  if (path.startsWith("/content/")) return "content";
  if (path.startsWith("/api/analytics/")) return "analytics";
  if (path.startsWith("/api/v1/calendar/")) return "calendar";
  return path.startsWith("/api/v2/") ? "prices" : "marketplace";
}

export function createApi(connection: Connection): Api {
  const token = readToken(connection.credentials);
  const limits = limitsFor(token);

  const exchange: Api["exchange"] = async ({ ownLimit, ...request }, send = connection.call) => {
    const group = groupOf(request.path);
    const limit = ownLimit ?? limits[group];
    const counted = ownLimit ? [ownLimit, limits[group]] : [limit];
    const host = `${SERVICES[group]}${token.isTest ? "-sandbox" : ""}.wildberries.ru`;
    const reply = await send({ ...request, host, headers: token.headers, limits: counted });
    if (group === "marketplace" && reply.status >= 400 && reply.status < 500) {
      for (const each of counted) await connection.charge(each, COST_OF_4XX - 1);
    }
    if (reply.status !== 429) return reply;
    const headerMs =
      retryHeaderMs(reply.headers["x-ratelimit-retry"]) ?? retryHeaderMs(reply.headers["retry-after"]);
    await connection.pause(limit, headerMs ?? Math.max(5000, limit.perMs / limit.requests));
    throw failure(request.path, reply);
  };

  return {
    scheme: "fbs",
    connection,
    token,
    limits,
    exchange,
    get: async (path, schema, query) =>
      parseAnswer(path, schema, await exchange({ method: "GET", path, query })),
    post: async (path, body, schema, send) =>
      parseAnswer(path, schema, await exchange({ method: "POST", path, body }, send)),
  };
}

export const forDbs = (api: Api): Api => ({ ...api, scheme: "dbs" });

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
  if (![200, 201, 204].includes(reply.status) || hasError(reply)) throw failure(path, reply);
  return parseReply(schema, reply);
}

export const noNextPage = (what: string): VendorError =>
  stuckCursor(`Wildberries gave no way to the next page of ${what}`);

/** A list that is paged by offset, by id. A page that is undefined ends it. */
export async function readByOffset<T extends { id: string }>(
  what: string,
  pageAt: (offset: number) => Promise<List<T> | undefined>,
): Promise<Map<string, T>> {
  const byId = new Map<string, T>();
  for (let offset = 0; ; offset += MAX_ITEMS) {
    const page = await pageAt(offset);
    const sizeBefore = byId.size;
    for (const item of page?.items ?? []) byId.set(item.id, item);
    if (!page || sizeOf(page) < MAX_ITEMS) return byId;
    if (byId.size === sizeBefore) throw noNextPage(what);
  }
}

const faultSchema = z.object({
  code: lenient(wireId),
  message: lenient(z.string()),
  // The gateway's errors have a title in place of a message.
  title: lenient(z.string()),
  // The price methods have neither, nor a code.
  errorText: lenient(z.string()),
  data: lenient(z.array(z.object({ chrtId: lenient(wireId) }))),
});

export interface Fault extends Problem {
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
  const isBarred = status === 402 || (status !== 429 && ACCOUNT_BANS.has(code));
  return isBarred ? accountError(code, message) : new HttpError(status, code, message);
}

import { randomUUID } from "node:crypto";
import { STATUS_CODES } from "node:http";

import { z } from "zod";

import { type Call, type Reply, withHeaders } from "../core/call";
import { HOUR_MS, iso, wholeSeconds } from "../core/time";

export const MOSCOW_OFFSET_MS = 3 * HOUR_MS;

/** A method group has one limit. */
export type Group =
  | "ping"
  | "seller"
  | "cards"
  | "warehouses"
  | "stocks"
  | "orders"
  | "cancel"
  | "dbsStatus"
  | "dbsMarking"
  | "prices"
  | "calendar"
  | "claims"
  | "report";

export interface Operation {
  readonly group: Group;
  readonly writes?: true;
  run(call: Call): Reply;
}
/** Keyed by method and path, with `{id}` for an id. */
export type Operations = Record<string, Operation>;

const problem = (status: number, body: object): Reply => ({
  status,
  headers: { "Content-Type": "application/problem+json" },
  body: { title: STATUS_CODES[status]?.toLowerCase() ?? "error", ...body },
});

export const gatewayError = (status: number, detail: string): Reply =>
  problem(status, { detail, code: "gateway", requestId: randomUUID(), status });

export const reportError = (status: number, detail: string): Reply =>
  problem(status, { detail, requestId: randomUUID() });

export const marketplaceError = (status: number, code: string, message: string): Reply => ({
  status,
  body: { code, message },
});

export const badBody = (why: string): Reply => marketplaceError(400, "IncorrectRequestBody", why);
export const badParameter = (why: string): Reply => marketplaceError(400, "IncorrectParameter", why);

export const ID_IN_PATH = /(?<=\/)(WB-GI-)?\d+(?=\/|$)/;
export const idIn = ({ path }: Call): string => ID_IN_PATH.exec(path)?.[0] ?? "";

export const taskId = z.union([z.int(), z.bigint()]).transform(String);
export const taskIds = (max: number): z.ZodType<string[]> =>
  z
    .array(taskId)
    .min(1)
    .max(max)
    .transform((ids) => [...new Set(ids)]);

export const textError = (status: number, errorText: string): Reply => ({
  status,
  body: { data: null, error: true, errorText },
});

/** Each host has its own envelope, and the gateway in front of them another. */
export function errorFor({ host }: Call, status: number, message: string): Reply {
  if (status === 401 || status === 429) return gatewayError(status, message);
  if (status === 402) return problem(status, { detail: message });
  if (host.startsWith("marketplace-api")) {
    return marketplaceError(
      status,
      status === 403 ? "AccessDenied" : (STATUS_CODES[status] ?? "Error").replaceAll(" ", ""),
      message,
    );
  }
  return /^(content|discounts-prices)-api/.test(host)
    ? textError(status, message)
    : reportError(status, message);
}

export const throttled = (waitMs: number, resetMs = waitMs, burst = 1): Reply =>
  withHeaders(gatewayError(429, "the limit of this method group is used up"), {
    "X-Ratelimit-Retry": wholeSeconds(waitMs),
    "X-Ratelimit-Reset": wholeSeconds(resetMs),
    "X-Ratelimit-Limit": String(burst),
  });

export const queryInt = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodType<number> =>
  z.string().regex(/^\d+$/).transform(Number).pipe(z.number().min(min).max(max));

export const isoSeconds = (timeMs: number): string => `${iso(timeMs).slice(0, 19)}Z`;

/** Moscow time, with nothing to say so. */
export const moscowTime = (timeMs: number): string => iso(timeMs + MOSCOW_OFFSET_MS).slice(0, 19);

import { z } from "zod";

import { type Call, parseOrRefuse, Refusal, type Reply } from "../core/call";
import { type Position, type SortedIndex, takePage } from "../core/sorted-index";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../core/time";
import type { Campaign } from "./settings";

export const CURRENCY = "RUR";

const MOSCOW_OFFSET_MS = 3 * HOUR_MS;
const ERROR_CODES: Record<number, string> = {
  400: "BAD_REQUEST",
  401: "UNAUTHORIZED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  420: "LIMIT_EXCEEDED",
  423: "LOCKED",
};

export interface Quota {
  readonly amount: number;
  /** On the Medium subscription, where that gives more. */
  readonly medium?: number;
  readonly perMs: number;
  /** Where items are counted and not calls. */
  readonly cost?: (call: Call) => number;
}

export interface Operation {
  /** Absent if any key may call it. */
  readonly scope?: "INVENTORY_AND_ORDER_PROCESSING" | "OFFERS_AND_CARDS_MANAGEMENT" | "PRICING";
  readonly writes?: true;
  readonly quota: Quota;
  readonly parallel?: number;
  /** Returns the body of a 200, where a Buffer is a PDF. `campaign` gives the one in the URL. */
  run(call: Call, campaign: () => Campaign): object;
}

/** By method and path, with `{id}` for the business, campaign, order or shipment. */
export type Operations = Record<string, Operation>;

export const success = (result?: object): object => ({ status: "OK", result });

export const failure = (status: number, message: string, code = ERROR_CODES[status]): Reply => ({
  status,
  body: { status: "ERROR", errors: [{ code: code ?? "INTERNAL_ERROR", message }] },
});

export const badRequest = (message: string): Refusal => new Refusal(failure(400, message));

export function limitHeaders(
  amount: number,
  remaining: number,
  nowMs: number,
  waitMs: number,
): Record<string, string> {
  const untilMs = Math.ceil((nowMs + waitMs) / SECOND_MS) * SECOND_MS;
  return {
    Date: new Date(nowMs).toUTCString(),
    "X-RateLimit-Resource-Limit": String(amount),
    "X-RateLimit-Resource-Remaining": String(remaining),
    "X-RateLimit-Resource-Until": new Date(untilMs).toUTCString(),
  };
}

export const parseInput = <T>(schema: z.ZodType<T>, input: unknown): T =>
  parseOrRefuse(schema, input ?? {}, (why) => failure(400, `Illegal input at ${why}`));

/** The length of a list in a body that nobody has checked yet. */
export function lengthOf(call: Call, field: string): number | undefined {
  const list = (call.body as Record<string, unknown> | null | undefined)?.[field];
  return Array.isArray(list) ? list.length : undefined;
}

export const itemsAsked = (call: Call): number =>
  lengthOf(call, "offerIds") ?? (Number(call.query.limit) || 100);

export const sku = z.string().trim().min(1).max(255);

export const distinct = <T>(item: z.ZodType<T>, max: number): z.ZodType<T[] | undefined> =>
  z
    .array(item)
    .min(1)
    .max(max)
    .refine((items) => new Set(items).size === items.length, "must be unique")
    .optional();

interface Paging {
  readonly limit: number;
  readonly after: Position | undefined;
}

/** What a method does with a `limit` over its maximum. */
export type Excess = "cut" | "refused";

/** Only the query string counts: a limit or a token in the body is ignored. */
export function pagingOf(call: Call, max: number, byDefault: number, excess: Excess = "refused"): Paging {
  const { limit: asked, pageToken } = parseInput(
    z.object({
      limit: z.coerce
        .number()
        .int()
        .min(1)
        .max(excess === "cut" ? Infinity : max)
        .default(byDefault),
      pageToken: z.string().optional(),
    }),
    call.query,
  );
  const limit = Math.min(asked, max);
  if (pageToken === undefined) return { limit, after: undefined };
  const match = /^(-?\d+):(\d+)$/.exec(Buffer.from(pageToken, "base64url").toString());
  if (!match) throw badRequest("Bad page token");
  return { limit, after: [Number(match[1]), Number(match[2])] };
}

export interface Page<Item> {
  readonly items: Item[];
  readonly paging: { readonly nextPageToken?: string };
}

export function pageOf<Item>(
  found: Iterable<Item>,
  limit: number,
  positionOf: SortedIndex<Item>["positionOf"],
): Page<Item> {
  const { items, hasNext } = takePage(found, limit);
  const last = items.at(-1);
  const position = hasNext && last !== undefined ? positionOf(last) : undefined;
  return {
    items,
    paging: { nextPageToken: position && Buffer.from(position.join(":")).toString("base64url") },
  };
}

export function pageOfList<Item>(list: readonly Item[], { limit, after }: Paging): Page<Item> {
  return pageOf(list.slice(after?.[0] ?? 0), limit, (item) => [list.indexOf(item) + 1, 0]);
}

export const moscowTime = (timeMs: number): string =>
  new Date(timeMs + MOSCOW_OFFSET_MS).toISOString().replace("Z", "+03:00");

export const moscowMidnightMs = (timeMs: number): number => timeMs - ((timeMs + MOSCOW_OFFSET_MS) % DAY_MS);

export const dateMs = z.iso.date().transform((date) => Date.parse(date) - MOSCOW_OFFSET_MS);

export const money = (amountMinor: number): { value: number; currencyId: string } => ({
  value: amountMinor / 100,
  currencyId: CURRENCY,
});

import { z } from "zod";

import { type Call, ok, parseOrRefuse, Refusal, type Reply, withHeaders } from "../core/call";
import type { Rate } from "../core/limits";
import { wholeSeconds } from "../core/time";
import type { BolAccount } from "./settings";

const PAGE_SIZE = 50;

/** Operations with the same rule draw on one budget. Limits that bol does not state are made up. */
export interface Rule extends Rate {
  readonly name: string;
}

export interface Route {
  /** The method and path, with `*` for the `id`. */
  readonly route: string;
  readonly rule: Rule;
  run(call: Call, id: string): Reply;
}

export const mediaType = ({ route }: Route): string =>
  `application/vnd.retailer.v${route.includes("/retailer/offers") ? 11 : 10}+json`;

export const problem = (status: number, detail: string, violations: object[] = []): Reply => ({
  status,
  body: { type: "https://api.bol.com/problems", title: `HTTP ${status}`, status, detail, violations },
});

export const throttled = (waitMs: number): Reply =>
  withHeaders(problem(429, "Too many requests"), {
    "Retry-After": wholeSeconds(waitMs),
    "X-RateLimit-Remaining": "0",
  });

const violation = (name: string, reason: string): Reply => problem(400, "Bad request", [{ name, reason }]);

export const invalid = (name: string, reason: string): Refusal => new Refusal(violation(name, reason));
export const notFound = (what: string): Refusal => new Refusal(problem(404, `${what} was not found`));

export const parse = <T>(schema: z.ZodType<T>, input: unknown): T =>
  parseOrRefuse(schema, input, (why) => {
    const [name = "", ...reason] = why.split(": ");
    return violation(name, reason.join(": "));
  });

export const pageNumber = z.coerce.number().int().min(1).default(1);
export const flag = z.enum(["true", "false"]).transform((text) => text === "true");

export function pageOf<Item>(account: BolAccount, items: Item[], page: number): Item[] {
  const size = account.orderPageSize(PAGE_SIZE);
  return items.slice((page - 1) * size, page * size);
}

export const listReply = (account: BolAccount, name: string, items: object[]): Reply =>
  ok(items.length === 0 && account.behaviour.emptyLists !== "present" ? {} : { [name]: items });

export const uuidOf = (key: number | string): string =>
  `b0100000-0000-4000-8000-${String(key).padStart(12, "0")}`;

export const keyIn = (uuid: string): number => Number(/^b0100000-0000-4000-8000-(\d{12})$/.exec(uuid)?.[1]);

export const euros = (amountMinor: number): number => amountMinor / 100;

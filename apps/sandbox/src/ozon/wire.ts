import { z } from "zod";

import { type Call, parseOrRefuse, Refusal, type Reply, withHeaders } from "../core/call";
import type { Offer } from "../core/offers";
import type { Position } from "../core/sorted-index";
import { wholeSeconds } from "../core/time";
import type { OzonAccount, Role } from "./settings";

export const CURRENCY = "RUB";

// Keeps Ozon's `sku` apart from `product_id`, so that sending one for the other finds nothing.
const SKU_OFFSET = 5_000_000_000;
const LARGE_ID_OFFSET = 9_000_000_000_000_000_000n;
const RPC_CODES: Record<number, number> = { 400: 3, 401: 16, 403: 7, 404: 5, 409: 6, 429: 8 };
const RPC_INTERNAL = 13;

export interface Operation {
  /** POST if absent. */
  readonly method?: "GET";
  /** Absent if any key may call it. */
  readonly role?: Role;
  /** The media type of a reply that is a file. */
  readonly fileType?: string;
  /** Returns the body of a 200. */
  run(call: Call): object;
}
export type Operations = Record<string, Operation>;

export const failure = (status: number, message: string): Reply => ({
  status,
  body: { code: RPC_CODES[status] ?? RPC_INTERNAL, message, details: [] },
});

export const throttled = (waitMs: number): Reply =>
  withHeaders(failure(429, "You have reached request rate limit per second"), {
    "Retry-After": wholeSeconds(waitMs),
    "Ratelimit-Remaining": "0",
  });

export const badRequest = (message: string): Refusal => new Refusal(failure(400, message));

export const parseBody = <T>(schema: z.ZodType<T>, call: Call): T =>
  parseOrRefuse(schema, call.body ?? {}, (why) =>
    failure(
      400,
      why.includes("Invalid input") ? `proto: syntax error (${why})` : `Request validation error: ${why}`,
    ),
  );

/** Protobuf's JSON takes a 64-bit integer as a number or as a string. */
export const int64 = z.union([
  z.int(),
  z.int64(),
  z
    .string()
    .regex(/^-?\d+$/)
    .transform((digits) => (Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits))),
]);
type Int64 = z.infer<typeof int64>;

export const limitUpTo = (max: number): z.ZodInt => z.int().min(1).max(max);

export const cursor = z
  .string()
  .optional()
  .transform((text, context): Position | undefined => {
    if (!text) return undefined;
    const match = /^(-?\d+):(\d+)$/.exec(Buffer.from(text, "base64").toString());
    if (match) return [Number(match[1]), Number(match[2])];
    context.addIssue("not a cursor from an earlier reply");
    return z.NEVER;
  });

export const cursorAt = (position: Position | undefined): string =>
  position ? Buffer.from(position.join(":")).toString("base64") : "";

export const cursorAfter = (offers: Offer[]): string => {
  const last = offers.at(-1);
  return cursorAt(last && [last.key, 0]);
};

export const wireIdOf = ({ behaviour }: OzonAccount, key: number): Int64 =>
  behaviour.largeIds ? LARGE_ID_OFFSET + BigInt(key) : key;
export const keyOf = ({ behaviour }: OzonAccount, id: Int64): number =>
  Number(behaviour.largeIds ? BigInt(id) - LARGE_ID_OFFSET : id);

export const skuOf = (account: OzonAccount, offer: Offer, ordinal = 1): Int64 =>
  wireIdOf(account, offer.key + ordinal * SKU_OFFSET);
export const offerWithSku = (account: OzonAccount, sku: Int64): Offer | undefined =>
  account.offers.byKey(keyOf(account, sku) - SKU_OFFSET);

export interface ItemError {
  readonly code: string;
  readonly message: string;
}

export const itemError = (code: string, message = "The item was refused"): ItemError => ({ code, message });

interface ItemIds {
  readonly offer_id?: string;
  readonly product_id?: Int64;
}

const offerNamed = (account: OzonAccount, item: ItemIds): Offer | undefined =>
  item.offer_id
    ? account.offers.bySku.get(item.offer_id)
    : account.offers.byKey(keyOf(account, item.product_id ?? 0));

/** Writes each item and gives its verdict, with the further fields that `echo` repeats. */
export function writeItems<Item extends ItemIds>(
  account: OzonAccount,
  call: Call,
  items: Item[],
  write: (item: Item, offer: Offer) => ItemError | undefined,
  echo?: (item: Item) => object,
): object[] {
  const heard = call.surviving(items, (item) => offerNamed(account, item)?.sku);
  return heard.map((item) => {
    const offer = offerNamed(account, item);
    const error = offer ? write(item, offer) : itemError("NOT_FOUND_ERROR");
    return {
      offer_id: offer?.sku ?? item.offer_id ?? "",
      product_id: offer ? wireIdOf(account, offer.key) : (item.product_id ?? 0),
      updated: !error,
      errors: error ? [error] : [],
      ...echo?.(item),
    };
  });
}

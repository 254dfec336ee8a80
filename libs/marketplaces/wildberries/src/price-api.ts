import type { Connection, Limit, PriceMemory, Send, VendorReply } from "@shelfsync/ports";
import type { z } from "zod";

import { type Api, type Call, createApi } from "./api";
import { missingScope } from "./token";

export type PriceCall = Omit<Call, "group">;

/** An upload names no currency, so all that we know of the account's comes from reading prices. */
export interface AccountCurrency {
  lastRead?: string;
  /** An upload was refused because the currency is being changed, and nothing has been read since. */
  inDoubt: boolean;
}

export interface PriceApi {
  readonly base: Api;
  readonly limit: Limit;
  /** Shared by the readers and writers of one connection. */
  readonly currency: AccountCurrency;
  readonly memory: PriceMemory;
  readonly speed: number;
  /** Returns any reply but a 429. */
  exchange(call: PriceCall, send?: Send): Promise<VendorReply>;
  /** Throws a VendorError for anything but a readable success. */
  read<T>(call: PriceCall, schema: z.ZodType<T>, send?: Send): Promise<T>;
}

const currencies = new WeakMap<Connection, AccountCurrency>();

export function createPriceApi(connection: Connection): PriceApi {
  const api = createApi(connection);
  if (!api.token.setsPrices) throw missingScope("Prices and discounts");
  const currency = currencies.get(connection) ?? { inDoubt: false };
  currencies.set(connection, currency);

  return {
    base: api,
    limit: api.limits.prices,
    currency,
    memory: connection.priceMemory,
    speed: connection.speed,
    exchange: (call, send) => api.exchange({ ...call, group: "prices" }, send),
    read: (call, schema, send) => api.read({ ...call, group: "prices" }, schema, send),
  };
}

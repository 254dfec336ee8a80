import { z } from "zod";

import { type Call, parseOrRefuse, Refusal, type Reply } from "../core/call";
import type { BucketRate } from "../core/limits";
import { SECOND_MS } from "../core/time";
import { type AmazonAccount, type Country, STORES } from "./settings";

export const API_HOST = "sellingpartnerapi-eu.amazon.com";
export const TOKEN_HOST = "api.amazon.com";
export const FILE_HOST = "tortuga-prod-eu.s3-eu-west-1.amazonaws.com";

const CODES: Record<number, string> = {
  400: "InvalidInput",
  403: "Unauthorized",
  404: "NOT_FOUND",
  409: "Conflict",
  429: "QuotaExceeded",
};

export interface Operation {
  /** The method and path, with `*` for each parameter. */
  readonly route: string;
  readonly rate: BucketRate;
  /** The application's ceilings that a call counts against, in requests a second by name. */
  readonly ceilings?: (call: Call) => Record<string, number>;
  /** It takes the application's own token, and not a seller's. */
  readonly grantless?: boolean;
  run(call: Call, ...parameters: string[]): Reply;
}

export const rate = (count: number, burst: number): BucketRate => ({ count, perMs: SECOND_MS, burst });

export const failure = (status: number, message: string): Reply => ({
  status,
  body: { errors: [{ code: CODES[status] ?? "InternalFailure", message }] },
});
export const denied = (): Reply => failure(403, "Access to the resource is denied");
/** Amazon does not say how long to wait. */
export const throttled = (): Reply => failure(429, "The quota for this operation is spent");

export function refuse(status: number, message: string): never {
  throw new Refusal(failure(status, message));
}

export const parse = <T>(schema: z.ZodType<T>, input: unknown): T =>
  parseOrRefuse(schema, input, (why) => failure(400, why));

export const commaList = z.string().transform((text) => text.split(","));

export function onlyStore({ behaviour }: AmazonAccount, marketplaceIds: unknown): Country {
  const found = behaviour.stores.find((country) => STORES[country].id === String(marketplaceIds));
  return found ?? refuse(400, "marketplaceIds must name one store in which the seller takes part");
}

import { type Call, Refusal, type Reply } from "../core/call";
import type { MarktplaatsAccount } from "./settings";

export const HOSTS = { production: "admarkt.marktplaats.nl", test: "admarkt.demo.qa-mp.so" };
export const BASE_PATH = "/api/sellside";

export type Id = number | bigint;

const LARGE_IDS_FROM = 9_000_000_000_000_000_000n;

export const newId = ({ behaviour }: MarktplaatsAccount, key: number): Id =>
  behaviour.largeIds ? LARGE_IDS_FROM + BigInt(key) : key;

/** The key behind an id of either size. */
export const keyIn = (id: string): number => (/^\d+$/.test(id) ? Number(BigInt(id) % LARGE_IDS_FROM) : NaN);

const TEXTS: Readonly<Record<number, string>> = {
  1000: "internal error",
  1003: "access denied",
  1004: "not found",
  1005: "invalid json",
  1007: "access denied",
  1008: "access denied",
  1009: "missing token",
  2000: "missing argument",
  2002: "out of range",
  2004: "value too short",
  2005: "value too long",
  2006: "invalid url",
  2011: "too many active ads",
  2012: "category change not allowed",
  2017: "ad status change not allowed",
  2019: "insufficient budget",
  2020: "insufficient daily budget",
  2022: "category not active",
  2023: "category deleted",
  2024: "vendorId change not allowed",
  2025: "duplicate vendorId",
  2037: "unknown field",
};

export interface Operation {
  readonly method: "GET" | "POST" | "PUT";
  /** Below the base path. Its groups are handed to `run`, decoded. */
  readonly path: RegExp;
  /** The name in the media type, with its version. */
  readonly media: string;
  run(call: Call, parameters: string[]): Reply;
}

export const mediaType = (name: string): string => `application/sellside.${name}+json`;

export const failure = (status: number, code: number, msg: string, field?: string): Reply => ({
  status,
  headers: { "content-type": `${mediaType("error-v1")}; charset=UTF-8` },
  body: [{ code, text: TEXTS[code] ?? "invalid argument", msg, field }],
});

/** A 400. An import reports its words against the row. */
export class Invalid extends Refusal {
  constructor(
    code: number,
    readonly words: string,
    field?: string,
  ) {
    super(failure(400, code, words, field));
  }
}

export const notFound = (): Refusal => new Refusal(failure(404, 1004, "No such resource for this user"));

/** No limit is documented, so neither is its reply: it has no retry header. */
export const throttled = (): Reply => ({ status: 429, body: "Too Many Requests" });

export function limitOf(call: Call, fallback: number): number {
  const limit = Number(call.query.limit ?? fallback);
  if (Number.isInteger(limit) && limit >= 1 && limit <= 100) return limit;
  throw new Invalid(2002, "limit must be from 1 to 100", "limit");
}

export const isWebAddress = (text: string): boolean => /^https?:$/.test(URL.parse(text)?.protocol ?? "");

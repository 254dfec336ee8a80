// Reads a vendor's JSON. Ids keep their digits, an empty reply is an empty list, and an odd item spoils only itself.
import { z } from "zod";

import type { Connection, VendorReply } from "../connection";
import { unknownError } from "./errors";

/** An item of a list that lacks something that we cannot do without. */
export class Unreadable {
  constructor(
    /** For salvaging ids. It can hold a buyer's data, so never store or quote it. */
    readonly raw: unknown,
    /** Names fields, and quotes no value. */
    readonly problem: string,
  ) {}
}

export interface List<T> {
  readonly items: T[];
  readonly unreadable: Unreadable[];
}

/** How many items the reply held, readable or not. */
export const sizeOf = ({ items, unreadable }: List<unknown>): number => items.length + unreadable.length;

export const joinLists = <T>(lists: readonly List<T>[]): List<T> => ({
  items: lists.flatMap((list) => list.items),
  unreadable: lists.flatMap((list) => list.unreadable),
});

/** What the lists of the reply being parsed have left out. Parsing is synchronous, so replies cannot mix. */
let leftOut: Unreadable[] = [];

/** A list that may be absent, null or `{}`, and whose items are read one by one. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<List<T>> {
  // Making a JSON Schema calls this with nothing.
  const orUnreadable = (item as z.ZodType<T | Unreadable | undefined>).catch(
    (failure?: z.core.$ZodCatchCtx) =>
      failure && new Unreadable(failure.value, describe(item.safeParse(failure.value).error?.issues ?? [])),
  );
  return z
    .union([z.array(orUnreadable), z.strictObject({})])
    .nullish()
    .transform((given) => {
      const all = Array.isArray(given) ? given : [];
      const unreadable = all.filter((each) => each instanceof Unreadable);
      leftOut = leftOut.concat(unreadable);
      return { items: all.filter((each): each is T => !(each instanceof Unreadable)), unreadable };
    });
}

/** A wrapper that reads as `{}` when it is absent or null. All its fields must be able to be absent. */
export function orEmpty<T>(wrapper: z.ZodType<T>): z.ZodType<T> {
  return wrapper.nullish().transform((given) => given ?? wrapper.parse({}));
}

/** A field that we can do without: missing, null or malformed, it reads as undefined. */
export function lenient<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema
    .nullish()
    .catch(undefined)
    .transform((given) => given ?? undefined);
}

/** The reply's JSON, if it has the fields that we use. For error bodies, whose shape nobody promises. */
export function tryParseReply<T>(schema: z.ZodType<T>, reply: VendorReply): T | undefined {
  leftOut = [];
  return schema.safeParse(parseVendorJson(reply.text)).data;
}

/**
 * The reply's JSON, where no body and `null` read as `{}`. The error names fields but never quotes the body,
 * which can hold a buyer's data.
 */
export function parseReply<T>(schema: z.ZodType<T>, reply: VendorReply): T {
  const given = reply.text.trim() === "" ? null : parseVendorJson(reply.text);
  const json = given === null ? {} : given;
  leftOut = [];
  const parsed = schema.safeParse(json);
  reply.onParse?.({ schema, json, problems: leftOut.map(({ problem }) => problem) });
  if (parsed.success) return parsed.data;
  const message = `Unreadable HTTP ${reply.status} reply (${describe(parsed.error.issues)})`;
  throw unknownError("unreadable-reply", message);
}

/** For a reply that may repeat a secret that we need back, such as a token, which `text` has blanked out. */
export const unredacted = (reply: VendorReply): VendorReply => ({
  ...reply,
  text: new TextDecoder().decode(reply.bytes),
});

/** The value under a key of the account's cache, if it still has the shape that this version expects. */
export async function readCache<T>(
  { cache }: Connection,
  key: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return schema.safeParse(await cache.get(key)).data;
}

/** Undefined if it is not JSON. An integer that a float would round is given as its digits, which `wireId` takes. */
export function parseVendorJson(text: string): unknown {
  try {
    // A reviver makes parsing several times slower, and only 16 digits or more can be rounded.
    if (!/\d{16}/.test(text)) return JSON.parse(text);
    return JSON.parse(text, (_key, value: unknown, { source = "" }: { source?: string } = {}) =>
      typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? source : value,
    );
  } catch {
    return undefined;
  }
}

function describe(issues: readonly z.core.$ZodIssue[]): string {
  return issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".") || "the whole"}: ${message}`)
    .join("; ");
}

import {
  type Connection,
  isTestEnvironment,
  type Limit,
  type List,
  parseReply,
  type Send,
  type VendorCache,
  VendorError,
  type VendorReply,
  type VendorRequest,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { faultOf, pauseFor, pauseIfSpent } from "./faults";
import { createLogin } from "./login";

/** The one location of every account. */
export const LOCATION = "default";

/** bol counts a 403 among the faults that pass. */
const RETRIES_AFTER_403 = 2;
const READS_AT_ONCE = 5;

export interface Request extends Pick<VendorRequest, "path" | "query" | "body"> {
  readonly method?: "POST" | "PATCH";
  readonly limit: Limit;
  readonly language?: string;
}

/** Its calls throw a VendorError for anything but a 2xx. */
export interface Api {
  /** bol's demo environment has the same host, tokens and limits. It gives canned replies and keeps no state. */
  readonly isDemo: boolean;
  readonly cache: VendorCache;
  read<T>(request: Request, schema: z.ZodType<T>): Promise<T>;
  /** For a list whose pages are numbered from 1. */
  readPage<T>(request: Request, page: number, schema: z.ZodType<T>): Promise<T>;
  write(request: Request, send: Send): Promise<VendorReply>;
}

export function createApi(connection: Connection): Api {
  const getToken = createLogin(connection);
  const isDemo = isTestEnvironment(connection.credentials);

  async function exchange(request: Request, send: Send): Promise<VendorReply> {
    const { method = "GET", query, body, limit, language } = request;
    const path = isDemo ? request.path.replace(/^\/\w+/, "$&-demo") : request.path;
    // Each resource has a version of its own, which only the media type names.
    const type = `application/vnd.retailer.v${request.path.startsWith("/retailer/offers") ? 11 : 10}+json`;
    const common = {
      accept: type,
      ...(body !== undefined && { "content-type": type }),
      ...(language !== undefined && { "accept-language": language }),
    };
    let token = await getToken();
    for (let renewed = false, retries = 0; ;) {
      const headers = { ...common, authorization: `Bearer ${token}` };
      const reply = await send({ method, host: "api.bol.com", path, query, headers, body, limits: [limit] });
      if (reply.status >= 200 && reply.status < 300) {
        await pauseIfSpent(connection, limit, reply);
        return reply;
      }
      if (reply.status === 403 && isDemo && method === "PATCH")
        throw new VendorError("refused", "403", "bol's demo environment takes no changes to offers");
      if (reply.status === 401 && !renewed) {
        renewed = true;
        token = await getToken(token);
      } else if (reply.status === 403 && retries < RETRIES_AFTER_403) {
        retries += 1;
      } else {
        if (reply.status === 429) await pauseFor(connection, limit, reply);
        throw faultOf(path, reply);
      }
    }
  }

  const read: Api["read"] = async (request, schema) =>
    parseReply(schema, await exchange(request, connection.call));

  return {
    isDemo,
    cache: connection.cache,
    read,
    async readPage(request, page, schema) {
      if (isDemo && page > 1) return schema.parse({});
      return read({ ...request, query: { ...request.query, page } }, schema);
    },
    write: exchange,
  };
}

/** Reads a few at a time, so that the wait for replies does not leave the budget unused. */
export async function readEach<Item, T>(
  items: readonly Item[],
  read: (item: Item) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  for (const some of chunk(items, READS_AT_ONCE)) results.push(...(await Promise.all(some.map(read))));
  return results;
}

export const isEmpty = ({ items, unreadable }: List<unknown>): boolean =>
  items.length + unreadable.length === 0;

/**
 * A reply whose fields can all be absent, as bol leaves an empty list out. One that has none of them, but has others,
 * is some error and not an empty list.
 */
export function replyWith<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  return z.preprocess((body, context) => {
    const names = Object.keys(body ?? {});
    if (names.length > 0 && !names.some((name) => name === "page" || Object.hasOwn(shape, name)))
      context.addIssue({ code: "custom", message: `It has none of ${Object.keys(shape).join(", ")}` });
    return body;
  }, z.object(shape));
}

import {
  accountError,
  asNotSent,
  type Connection,
  type Grant,
  headerValue,
  isTestEnvironment,
  type Limit,
  mapInBatches,
  parseCredentials,
  parseReply,
  refusedError,
  type Send,
  unredacted,
  VendorError,
  type VendorReply,
  type VendorRequest,
} from "@shelfsync/ports";
import { z } from "zod";

import { faultOf, pauseFor, pauseIfSpent } from "./faults";
import { LIMITS } from "./limits";

const credentialsSchema = z.object({ clientId: headerValue.regex(/^[^:]+$/), clientSecret: headerValue });
const grantSchema = z.object({ access_token: headerValue, expires_in: z.number().positive().catch(299) });

/** The account's token, or the successor of one that bol has just refused. */
type GetToken = (refused?: string) => Promise<string>;

function createLogin(connection: Connection): GetToken {
  const help = "bol needs a clientId and a clientSecret, without spaces";
  const credentials = parseCredentials(connection, credentialsSchema, help);
  const basic = Buffer.from(`${credentials.clientId}:${credentials.clientSecret}`).toString("base64");

  async function renew(): Promise<Grant> {
    const reply = await connection.call({
      method: "POST",
      host: "login.bol.com",
      path: "/token",
      headers: { authorization: `Basic ${basic}`, accept: "application/json" },
      body: new URLSearchParams({ grant_type: "client_credentials" }),
      limits: [LIMITS.token],
    });
    if (reply.status === 200) {
      const grant = parseReply(grantSchema, unredacted(reply));
      return { accessToken: grant.access_token, lifetimeMs: grant.expires_in * 1000 };
    }
    // The body is never quoted: it could echo the Basic header, a spelling of the secret that nothing blanks out.
    const code = String(reply.status);
    if ([400, 401, 403].includes(reply.status))
      throw accountError(code, `bol refused the clientId and clientSecret (HTTP ${code})`);
    if (reply.status === 429) await pauseFor(connection, LIMITS.token, reply);
    const kind = reply.status === 429 ? "throttled" : "not-sent";
    throw new VendorError(kind, code, `bol gave no token (HTTP ${code})`);
  }

  async function obtain(refused: string | undefined): Promise<string> {
    if (refused !== undefined) await connection.tokens.drop(refused);
    return connection.tokens.get(renew).catch(asNotSent);
  }

  // Calls that run side by side share one attempt, failed or not: bol blocks an address that keeps logging in.
  const attempts = new Map<string | undefined, Promise<string>>();
  return (refused) => {
    const attempt = attempts.get(refused) ?? obtain(refused).finally(() => attempts.delete(refused));
    attempts.set(refused, attempt);
    return attempt;
  };
}

/** The one location of every account. */
export const LOCATION = "default";

/** bol counts a 403 among the faults that pass. */
const RETRIES_AFTER_403 = 2;
const READS_AT_ONCE = 5;

export interface Request extends Pick<VendorRequest, "path" | "query" | "body"> {
  readonly method?: "POST" | "PUT" | "PATCH";
  readonly limit: Limit;
  readonly language?: string;
}

/** Its calls throw a VendorError for anything but a 2xx. */
export interface Api {
  /** bol's demo environment has the same host, tokens and limits. It gives canned replies and keeps no state. */
  readonly isDemo: boolean;
  readonly connection: Connection;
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
        throw refusedError("403", "bol's demo environment takes no changes to offers");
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
    connection,
    read,
    async readPage(request, page, schema) {
      if (isDemo && page > 1) return schema.parse({});
      return read({ ...request, query: { ...request.query, page } }, schema);
    },
    write: exchange,
  };
}

/** Reads a few at a time, so that the wait for replies does not leave the budget unused. */
export const readEach = <Item, T>(items: readonly Item[], read: (item: Item) => Promise<T>): Promise<T[]> =>
  mapInBatches(items, READS_AT_ONCE, read);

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

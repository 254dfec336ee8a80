import {
  accountError,
  asNotSent,
  clip,
  type Connection,
  type Grant,
  hasKind,
  HttpError,
  isRefusal,
  isTestEnvironment,
  kindOfStatus,
  lenient,
  type Limit,
  oauthErrorOf,
  paginate,
  parseCredentials,
  parseReply,
  requestGrant,
  retryHeaderMs,
  type Send,
  type TokenEndpoint,
  tryParseReply,
  unredacted,
  VendorError,
  type VendorReply,
  type VendorRequest,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { optional } from "./ad";
import { CALL_LIMIT, PAGE_ITEMS, TOKEN_LIMIT } from "./limits";

/** Each serves its own consent page and tokens too. */
export const hostOf = (credentials: Connection["credentials"]): string =>
  isTestEnvironment(credentials) ? "admarkt.demo.qa-mp.so" : "admarkt.marktplaats.nl";
const TOKEN_PATH = "/accounts/oauth/token";

export const tokenEndpoint = ({ credentials }: Connection): TokenEndpoint => ({
  host: hostOf(credentials),
  path: TOKEN_PATH,
  headers: { accept: "application/json" },
  limits: [TOKEN_LIMIT],
});

const DEFAULT_PAUSE_MS = 10_000;
const USUAL_TOKEN_SECONDS = 300;
const NOT_IMPLEMENTED = "1001";

export interface Call extends Pick<VendorRequest, "method" | "path" | "query" | "body"> {
  /** The name in the media type, with its version. */
  readonly media: string;
}

export interface Api {
  readonly via: "api" | "feed";
  readonly connection: Connection;
  /** Throws a VendorError for anything but a 2xx. */
  request(call: Call, send?: Send): Promise<VendorReply>;
  get<T>(path: string, media: string, schema: z.ZodType<T>, query?: Call["query"]): Promise<T>;
}

/** This seller may not make this one call, though its credentials are good. */
export const isDenied = (error: unknown): boolean =>
  isRefusal(error) || (error instanceof VendorError && ["1003", "403"].includes(error.code));

const filled = z.string().trim().min(1);
const credentialsSchema = z.object({
  clientId: filled,
  clientSecret: filled,
  refreshToken: filled,
  via: z.enum(["api", "feed"]).default("api"),
  environment: z.enum(["production", "test"]).optional(),
});
type Credentials = z.infer<typeof credentialsSchema>;

const grantSchema = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: lenient(z.number().positive()),
  refresh_token: lenient(z.string().min(1)),
  scope: lenient(z.string()),
});
const words = lenient(z.string());
const errorsSchema = z.array(z.object({ code: lenient(wireId), text: words, msg: words, field: words }));

/** Whatever became of a call that only prepares a write, the write itself has not left. A refusal still stands. */
export const beforeWriting = <T>(preparation: Promise<T>): Promise<T> =>
  preparation.catch((error: unknown) => {
    if (hasKind(error, "refused")) throw error;
    return asNotSent(error);
  });

/** Not lenient: a token that we cannot read would cut the list short. */
export const nextPageToken = optional(z.string());

export function everyPage<Page extends { readonly nextPageToken?: string }>(
  read: (query: { limit: number; pageToken?: string }) => Promise<Page>,
): AsyncGenerator<Page> {
  const readPage = (pageToken?: string): Promise<Page> =>
    read({ limit: PAGE_ITEMS, ...(pageToken && { pageToken }) });
  return paginate("Marktplaats", readPage, (page) => page.nextPageToken);
}

export function createApi(connection: Connection): Api {
  const help =
    'Marktplaats needs a clientId, a clientSecret and a refreshToken; via is "api" or "feed", and environment "production" or "test"';
  const credentials = parseCredentials(connection, credentialsSchema, help);
  const token = (): Promise<string> =>
    connection.tokens.get((latest) => renew(connection, credentials, latest ?? credentials.refreshToken));

  async function request({ media, path, ...call }: Call, send = connection.call): Promise<VendorReply> {
    const type = `application/sellside.${media}+json`;
    for (let isRetry = false; ; isRetry = true) {
      const accessToken = await (call.method === "GET" ? token() : beforeWriting(token()));
      const headers = {
        authorization: `Bearer ${accessToken}`,
        accept: `${type}, application/json`,
        ...(call.body !== undefined && { "content-type": type }),
      };
      const host = hostOf(connection.credentials);
      const reply = await send({
        ...call,
        host,
        path: `/api/sellside${path}`,
        headers,
        limits: [CALL_LIMIT],
      });
      if (reply.status >= 200 && reply.status < 300) return reply;
      const error = await failure(connection, CALL_LIMIT, path, reply);
      if (isRetry || reply.status !== 401 || error.code === "1008") throw error;
      await connection.tokens.drop(accessToken);
    }
  }

  return {
    via: credentials.via,
    connection,
    request,
    get: async (path, media, schema, query) =>
      parseReply(schema, await request({ method: "GET", path, media, query })),
  };
}

async function renew(connection: Connection, credentials: Credentials, refreshToken: string): Promise<Grant> {
  const form = { grant_type: "refresh_token", refresh_token: refreshToken };
  const reply = await requestGrant(connection, tokenEndpoint(connection), credentials, form);
  if (reply.status !== 200) {
    const error = await failure(connection, TOKEN_LIMIT, TOKEN_PATH, reply);
    if (error.kind !== "refused" && error.kind !== "account") throw error;
    // The seller may have authorised us afresh since the stored token was issued.
    if (refreshToken !== credentials.refreshToken)
      return renew(connection, credentials, credentials.refreshToken);
    const code = clip(oauthErrorOf(reply) ?? error.code);
    throw accountError(code, `Marktplaats refused the client or its refresh token (${code})`);
  }
  // A refresh token that does not rotate comes back as it went, and would be blanked out.
  const grant = parseReply(grantSchema, unredacted(reply));
  if (grant.scope !== undefined && !/\b(api|console)_rw\b/.test(grant.scope))
    throw accountError("missing-scope", "The Marktplaats grant lacks the scope api_rw");
  return {
    accessToken: grant.access_token,
    lifetimeMs: (grant.expires_in ?? USUAL_TOKEN_SECONDS) * 1000,
    refreshToken: grant.refresh_token ?? refreshToken,
  };
}

async function failure(
  connection: Connection,
  limit: Limit,
  path: string,
  reply: VendorReply,
): Promise<VendorError> {
  const { status } = reply;
  const errors = tryParseReply(errorsSchema, reply) ?? [];
  const code = clip(errors[0]?.code ?? String(status));
  const said = errors
    .map(({ field, msg, text }) => [field, msg ?? text].filter(Boolean).join(": "))
    .join("; ");
  const message = `Marktplaats ${path}: HTTP ${status} ${clip(said)}`.trim();
  if (status === 429) {
    const toldMs = retryHeaderMs(reply.headers["retry-after"]);
    await connection.pause(limit, toldMs ?? DEFAULT_PAUSE_MS / connection.speed);
  }
  const isUnsupported = code === NOT_IMPLEMENTED && status !== 429;
  return new HttpError(status, code, message, isUnsupported ? "refused" : kindOfStatus(status));
}

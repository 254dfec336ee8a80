import {
  clip,
  type Connection,
  type Grant,
  isTestEnvironment,
  lenient,
  type Limit,
  parseReply,
  retryHeaderMs,
  type Send,
  tryParseReply,
  VendorError,
  type VendorReply,
  type VendorRequest,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

/** Each serves its own consent page and tokens too. */
export const hostOf = (credentials: Connection["credentials"]): string =>
  isTestEnvironment(credentials) ? "admarkt.demo.qa-mp.so" : "admarkt.marktplaats.nl";
export const TOKEN_PATH = "/accounts/oauth/token";

// Marktplaats documents no limit, so these are our own. Tokens have theirs, as every other call waits on one.
export const CALL_LIMIT: Limit = { name: "calls", requests: 5, perMs: 1000, burst: 5 };
export const TOKEN_LIMIT: Limit = { name: "tokens", requests: 1, perMs: 1000, burst: 2 };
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

/** The HTTP status tells a missing ad from a bad request; the vendor's own code stays in `code`. */
export class Refusal extends VendorError {
  constructor(
    readonly status: number,
    code: string,
    message: string,
  ) {
    super("refused", code, message);
  }
}

/** This seller may not make this one call, though its credentials are good. */
export const isDenied = (error: unknown): boolean =>
  error instanceof Refusal || (error instanceof VendorError && ["1003", "403"].includes(error.code));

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
const oauthErrorSchema = z.object({ error: z.string() });

/** For replies that may repeat a secret which we need back as it is. */
export const unredacted = (reply: VendorReply): VendorReply => ({
  ...reply,
  text: Buffer.from(reply.bytes).toString(),
});

/** Whatever became of a call that only prepares a write, the write itself has not left. */
export async function beforeWriting<T>(preparation: Promise<T>): Promise<T> {
  try {
    return await preparation;
  } catch (error) {
    if (error instanceof VendorError && error.kind === "unknown")
      throw new VendorError("not-sent", error.code, error.message);
    throw error;
  }
}

export function createApi(connection: Connection): Api {
  const credentials = credentialsSchema.safeParse(connection.credentials).data;
  if (!credentials) {
    throw new VendorError(
      "account",
      "bad-credentials",
      'Marktplaats needs a clientId, a clientSecret and a refreshToken; via is "api" or "feed", and environment "production" or "test"',
    );
  }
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
      const reply = await send({
        ...call,
        host: hostOf(connection.credentials),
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
  const body = new URLSearchParams({
    grant_type: "refresh_token",
    refresh_token: refreshToken,
    client_id: credentials.clientId,
    client_secret: credentials.clientSecret,
  });
  const headers = { accept: "application/json" };
  const reply = await connection.call({
    method: "POST",
    host: hostOf(connection.credentials),
    path: TOKEN_PATH,
    headers,
    body,
    limits: [TOKEN_LIMIT],
  });
  if (reply.status !== 200) {
    const error = await failure(connection, TOKEN_LIMIT, TOKEN_PATH, reply);
    if (error.kind !== "refused" && error.kind !== "account") throw error;
    // The seller may have authorised us afresh since the stored token was issued.
    if (refreshToken !== credentials.refreshToken)
      return renew(connection, credentials, credentials.refreshToken);
    const code = clip(tryParseReply(oauthErrorSchema, reply)?.error ?? error.code);
    throw new VendorError("account", code, `Marktplaats refused the client or its refresh token (${code})`);
  }
  // A refresh token that does not rotate comes back as it went, and would be blanked out.
  const grant = parseReply(grantSchema, unredacted(reply));
  if (grant.scope !== undefined && !/\b(api|console)_rw\b/.test(grant.scope))
    throw new VendorError("account", "missing-scope", "The Marktplaats grant lacks the scope api_rw");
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
    await connection.pause(
      limit,
      retryHeaderMs(reply.headers["retry-after"]) ?? DEFAULT_PAUSE_MS / connection.speed,
    );
    return new VendorError("throttled", code, message);
  }
  if (code === NOT_IMPLEMENTED) return new Refusal(status, code, message);
  if (status < 400 || status >= 500 || status === 408) return new VendorError("unknown", code, message);
  if (status === 401 || status === 403) return new VendorError("account", code, message);
  return new Refusal(status, code, message);
}

import {
  clip,
  type Connection,
  type Grant,
  isTestEnvironment,
  lenient,
  type Limit,
  parseReply,
  type Send,
  tryParseReply,
  VendorError,
  type VendorReply,
  type VendorRequest,
} from "@shelfsync/ports";
import { z } from "zod";

import { LIMITS, SANDBOX_LIMIT, SECOND_MS } from "./limits";
import { type Store, storeWithId } from "./stores";

const HOST = "sellingpartnerapi-eu.amazon.com";
const SANDBOX_HOST = `sandbox.${HOST}`;
const THROTTLED_PAUSE_MS = 2 * SECOND_MS;
const DENIED_PAUSE_MS = 30 * SECOND_MS;
const LOST_CONSENT = ["invalid_grant", "invalid_client", "unauthorized_client"];

export interface Api {
  readonly connection: Connection;
  readonly sellerId: string;
  readonly clientId: string;
  readonly home: Store;
  /** Calls go to Amazon's own sandbox, which keeps no state and answers only with its examples. */
  readonly isTest: boolean;
  /** What stands for these limits in the account's environment. */
  limitsFor(limits: readonly Limit[]): readonly Limit[];
  /** Throws a VendorError for anything but a readable success. */
  call<T>(request: Omit<VendorRequest, "host" | "headers">, schema: z.ZodType<T>, send?: Send): Promise<T>;
}

export class HttpError extends VendorError {
  constructor(
    readonly status: number,
    code: string,
    message: string,
  ) {
    const refused = status >= 400 && status < 500 && status !== 408;
    // Amazon has denied valid tokens for many minutes on end, so only its token endpoint can condemn an account.
    super([401, 403, 429].includes(status) ? "throttled" : refused ? "refused" : "unknown", code, message);
  }
}

export const hasStatus = (error: unknown, status: number): error is HttpError =>
  error instanceof HttpError && error.status === status;

/** Whether a failed read of one listing or order may be that item's alone, so that others are still worth asking for. */
export const concernsOneItem = (error: unknown): error is VendorError =>
  error instanceof VendorError && (error.kind === "refused" || error.code === "unreadable-reply");

export function unlessMissing(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

/** For the steps that lead up to a write: whatever went wrong with them, nothing was changed or judged. */
export function asNotSent(error: unknown): never {
  const misleads = error instanceof VendorError && (error.kind === "unknown" || error.kind === "refused");
  throw misleads ? new VendorError("not-sent", error.code, error.message) : error;
}

const word = z
  .string()
  .trim()
  .regex(/^[!-~]+$/);
const credentialsSchema = z.object({
  sellerId: word.regex(/^[A-Z0-9]+$/),
  marketplaceId: word,
  clientId: word,
  clientSecret: word,
  refreshToken: word,
});
const grantSchema = z.object({ access_token: word, expires_in: z.number().positive() });
const errorSchema = z.object({
  error: lenient(z.string()),
  errors: lenient(z.array(z.object({ code: lenient(z.string()), message: lenient(z.string()) }))),
});

async function renew(connection: Connection, credentials: z.infer<typeof credentialsSchema>): Promise<Grant> {
  const reply = await connection.call({
    method: "POST",
    host: "api.amazon.com",
    path: "/auth/o2/token",
    headers: {},
    body: new URLSearchParams({
      grant_type: "refresh_token",
      refresh_token: credentials.refreshToken,
      client_id: credentials.clientId,
      client_secret: credentials.clientSecret,
    }),
    limits: [LIMITS.token],
  });
  if (reply.status === 200) {
    // From the bytes, as a token that Amazon gives a second time is blanked out of the text.
    const grant = parseReply(grantSchema, { ...reply, text: new TextDecoder().decode(reply.bytes) });
    return { accessToken: grant.access_token, lifetimeMs: grant.expires_in * SECOND_MS };
  }
  const code = clip(tryParseReply(errorSchema, reply)?.error ?? String(reply.status));
  if (LOST_CONSENT.includes(code))
    throw new VendorError("account", code, `Amazon refuses the refresh token or the client secret (${code})`);
  throw new HttpError(reply.status, code, `Amazon's token endpoint: HTTP ${reply.status}`);
}

export function createApi(connection: Connection): Api {
  const credentials = credentialsSchema.safeParse(connection.credentials).data;
  const home = credentials && storeWithId(credentials.marketplaceId);
  if (!credentials || !home) {
    throw new VendorError(
      "account",
      "bad-credentials",
      "Amazon needs a sellerId in capitals, the marketplaceId of a European store, a clientId, a clientSecret and a refreshToken",
    );
  }
  const isTest = isTestEnvironment(connection.credentials);
  const limitsFor: Api["limitsFor"] = (limits) => (isTest ? [SANDBOX_LIMIT] : limits);
  return {
    connection,
    isTest,
    limitsFor,
    sellerId: credentials.sellerId,
    clientId: credentials.clientId,
    home,
    async call(request, schema, send = connection.call) {
      const limits = limitsFor(request.limits);
      const getToken = (): Promise<string> =>
        connection.tokens.get(() => renew(connection, credentials)).catch(asNotSent);
      const attempt = (token: string): Promise<VendorReply> => {
        const headers = { "x-amz-access-token": token, "user-agent": "Shelfsync/0.1 (Language=TypeScript)" };
        return send({ ...request, host: isTest ? SANDBOX_HOST : HOST, headers, limits });
      };
      const token = await getToken();
      let reply = await attempt(token);
      if (isDenied(reply)) {
        await connection.tokens.drop(token);
        reply = await attempt(await getToken());
      }
      const { status } = reply;
      // An error inside a 200 must not pass for an empty list. The look at the text spares most replies a second parse.
      const [error] =
        (reply.text.includes('"errors"') ? tryParseReply(errorSchema, reply)?.errors : []) ?? [];
      if (status >= 200 && status < 300 && !error) return parseReply(schema, reply);

      const [limit] = limits;
      if (limit && (status === 429 || isDenied(reply))) {
        // There is no retry header, so wait until the bucket has a request in it again.
        const forMs = status === 429 ? Math.max(THROTTLED_PAUSE_MS, limit.perMs) : DENIED_PAUSE_MS;
        await connection.pause(limit, Math.ceil(forMs / connection.speed));
      }
      const message = `Amazon ${limit?.name ?? ""}: HTTP ${status} ${clip(error?.message ?? "")}`;
      throw new HttpError(status, clip(error?.code ?? String(status)), message.trim());
    },
  };
}

const isDenied = ({ status }: VendorReply): boolean => status === 401 || status === 403;

/** The value under a key of the account's cache, if it still has the shape that this version expects. */
export async function recall<T>(api: Api, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return schema.safeParse(await api.connection.cache.get(key)).data;
}

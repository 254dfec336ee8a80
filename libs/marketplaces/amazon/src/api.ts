import {
  accountError,
  asNotSent,
  clip,
  type Connection,
  type Grant,
  headerValue,
  HttpError,
  isTestEnvironment,
  kindOfStatus,
  lenient,
  type Limit,
  oauthErrorOf,
  parseCredentials,
  parseReply,
  requestGrant,
  SECOND_MS,
  type Send,
  tryParseReply,
  unredacted,
  VendorError,
  type VendorReply,
  type VendorRequest,
} from "@shelfsync/ports";
import { z } from "zod";

import { LIMITS, SANDBOX_LIMIT } from "./limits";
import { type Store, storeWithId } from "./stores";

const HOST = "sellingpartnerapi-eu.amazon.com";
const SANDBOX_HOST = `sandbox.${HOST}`;
const THROTTLED_PAUSE_MS = 2 * SECOND_MS;
const DENIED_PAUSE_MS = 30 * SECOND_MS;
const LOST_CONSENT = ["invalid_grant", "invalid_client", "unauthorized_client"];

interface ApiRequest extends Omit<VendorRequest, "host" | "headers"> {
  /** It needs a role that the application may lack. So a denial is a refusal, and holds up no other call. */
  readonly restricted?: boolean;
}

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
  call<T>(request: ApiRequest, schema: z.ZodType<T>, send?: Send): Promise<T>;
  get<T>(path: string, limits: Limit[], schema: z.ZodType<T>, query?: VendorRequest["query"]): Promise<T>;
  /** Reads with the application's own token for this scope, and not the seller's. */
  getAsApplication<T>(scope: string, path: string, limits: Limit[], schema: z.ZodType<T>): Promise<T>;
}

export const TOKEN_ENDPOINT = {
  host: "api.amazon.com",
  path: "/auth/o2/token",
  headers: {},
  limits: [LIMITS.token],
};

const isDenied = ({ status }: { status: number }): boolean => status === 401 || status === 403;

// Amazon has denied valid tokens for 25 minutes on end, so only its token endpoint can condemn an account.
const httpError = (status: number, code: string, message: string): HttpError =>
  new HttpError(status, code, message, isDenied({ status }) ? "throttled" : kindOfStatus(status));

/** Whether a failed read of one listing or order may be that item's alone, so that others are still worth asking for. */
export const concernsOneItem = (error: unknown): error is VendorError =>
  error instanceof VendorError && (error.kind === "refused" || error.code === "unreadable-reply");

const credentialsSchema = z.object({
  sellerId: headerValue.regex(/^[A-Z0-9]+$/),
  marketplaceId: headerValue.transform(storeWithId).refine((store) => store !== undefined),
  clientId: headerValue,
  clientSecret: headerValue,
  refreshToken: headerValue,
});
const grantSchema = z.object({ access_token: headerValue, expires_in: z.number().positive() });
const errorSchema = z.object({
  errors: lenient(z.array(z.object({ code: lenient(z.string()), message: lenient(z.string()) }))),
});

async function grantFor(
  connection: Connection,
  credentials: z.infer<typeof credentialsSchema>,
  form: Record<string, string>,
): Promise<Grant> {
  const reply = await requestGrant(connection, TOKEN_ENDPOINT, credentials, form);
  if (reply.status === 200) {
    const grant = parseReply(grantSchema, unredacted(reply));
    return { accessToken: grant.access_token, lifetimeMs: grant.expires_in * SECOND_MS };
  }
  const code = clip(oauthErrorOf(reply) ?? String(reply.status));
  if (LOST_CONSENT.includes(code))
    throw accountError(code, `Amazon refuses the refresh token or the client secret (${code})`);
  throw httpError(reply.status, code, `Amazon's token endpoint: HTTP ${reply.status}`);
}

export function createApi(connection: Connection): Api {
  const help =
    "Amazon needs a sellerId in capitals, the marketplaceId of a European store, a clientId, a clientSecret and a refreshToken";
  const credentials = parseCredentials(connection, credentialsSchema, help);
  const isTest = isTestEnvironment(connection.credentials);
  const limitsFor: Api["limitsFor"] = (limits) => (isTest ? [SANDBOX_LIMIT] : limits);
  const renew = (): Promise<Grant> =>
    grantFor(connection, credentials, {
      grant_type: "refresh_token",
      refresh_token: credentials.refreshToken,
    });
  const envelope = (token: string): Pick<VendorRequest, "host" | "headers"> => ({
    host: isTest ? SANDBOX_HOST : HOST,
    headers: { "x-amz-access-token": token, "user-agent": "Shelfsync/0.1 (Language=TypeScript)" },
  });
  const api: Api = {
    connection,
    isTest,
    limitsFor,
    sellerId: credentials.sellerId,
    clientId: credentials.clientId,
    home: credentials.marketplaceId,
    get: (path, limits, schema, query) => api.call({ method: "GET", path, query, limits }, schema),
    async getAsApplication(scope, path, limits, schema) {
      const { accessToken } = await grantFor(connection, credentials, {
        grant_type: "client_credentials",
        scope,
      });
      const reply = await connection.call({
        ...envelope(accessToken),
        method: "GET",
        path,
        limits: limitsFor(limits),
      });
      if (reply.status === 200) return parseReply(schema, reply);
      // This token is not among the secrets that are blanked out, so the reply is never quoted.
      throw httpError(reply.status, String(reply.status), `Amazon ${path}: HTTP ${reply.status}`);
    },
    async call({ restricted, ...request }, schema, send = connection.call) {
      const limits = limitsFor(request.limits);
      const getToken = (): Promise<string> => connection.tokens.get(renew).catch(asNotSent);
      const attempt = (token: string): Promise<VendorReply> =>
        send({ ...request, ...envelope(token), limits });
      const token = await getToken();
      let reply = await attempt(token);
      if (isDenied(reply)) {
        if (restricted) throw new HttpError(403, "denied", "Amazon denies access", "refused");
        await connection.tokens.drop(token);
        reply = await attempt(await getToken());
      }
      const { status } = reply;
      // An error inside a 200 must not pass for an empty list. The test of the text spares most replies a second parse.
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
      throw httpError(status, clip(error?.code ?? String(status)), message.trim());
    },
  };
  return api;
}

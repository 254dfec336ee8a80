import { createHmac, randomUUID } from "node:crypto";

import { type Call, formOf, ok, type Reply, replyOrRefusal, withHeaders } from "../core/call";
import { APPLICATION, isKnownClient, redeemCode, sellerIdIn } from "../core/consent";
import type { Admission, ConsentPage } from "../core/simulator";
import type { Table } from "../core/store";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../core/time";
import { categoryOperation } from "./categories";
import type { MarktplaatsAccount } from "./settings";
import { BASE_PATH, failure, HOSTS, mediaType, notFound, type Operation, throttled } from "./wire";

const TOKEN_PATH = "/accounts/oauth/token";
const ACCESS_LIFETIME_MS = 5 * MINUTE_MS;
const REFRESH_IDLE_MS = 60 * DAY_MS;

/** The refresh tokens that descend from one issued with the credentials. */
interface Chain {
  readonly valid: readonly string[];
  readonly usedMs: number;
}

export const newRefreshToken = (sellerId: string): string => `${sellerId}.${randomUUID()}`;

const bearerOf = (call: Call): string | undefined =>
  /^Bearer (\S+)$/.exec(call.headers.authorization ?? "")?.[1];

export const consentPage: ConsentPage = {
  addresses: Object.values(HOSTS).map((host) => `${host}/accounts/oauth/authorize`),
  accepts: (query) =>
    query.response_type === "code" && query.client_id === APPLICATION.clientId && query.scope !== undefined,
  answer: (code) => ({ code }),
};

export const sellerIdOf = (call: Call): string | undefined =>
  sellerIdIn(formOf(call).get("code")) ??
  (call.path === TOKEN_PATH ? formOf(call).get("refresh_token") : bearerOf(call))?.split(".")[0];

const badToken = (): Reply => failure(401, 1007, "The access token is not valid");

const noToken = (): Reply => failure(401, 1009, "The Authorization header is missing or malformed");

export class Tokens {
  private readonly chains: Table<Chain>;

  constructor(private readonly account: MarktplaatsAccount) {
    this.chains = account.table("refresh-tokens");
  }

  refuse(call: Call): Reply | undefined {
    if (!this.isAtHome(call)) return badToken();
    const token = bearerOf(call) ?? "";
    const expiresMs = Number(token.split(".")[1]);
    if (token !== this.accessToken(expiresMs) || this.account.now() >= expiresMs) return badToken();
    return this.account.row.revoked ? failure(401, 1008, "The user is not valid") : undefined;
  }

  grant(call: Call): Reply {
    const { row, behaviour, now } = this.account;
    const { refreshToken: first = "" } = row.credentials.values;
    const form = formOf(call);
    const byCode = form.get("grant_type") === "authorization_code";
    if (!byCode && form.get("grant_type") !== "refresh_token")
      return { status: 400, body: { error: "unsupported_grant_type" } };
    if (!this.isAtHome(call) || !isKnownClient(this.account, form))
      return { status: 401, body: { error: "invalid_client" } };

    const used = byCode ? newRefreshToken(row.sellerId) : (form.get("refresh_token") ?? "");
    const chain = this.chains.rows.get(first) ?? { valid: [first], usedMs: now() };
    const isGood = byCode
      ? redeemCode(this.account, form)
      : chain.valid.includes(used) && now() - chain.usedMs <= REFRESH_IDLE_MS / row.speed;
    if (row.revoked || !isGood) return { status: 400, body: { error: "invalid_grant" } };

    const next = behaviour.refreshTokens === "stable" ? used : newRefreshToken(row.sellerId);
    // A rotating token lasts until its successor is used, so a lost reply can be asked for again.
    const valid = behaviour.refreshTokens === "rotating" ? [used, next] : [next];
    this.chains.put(first, { valid, usedMs: now() });
    return ok({
      access_token: this.accessToken(Math.ceil(now() + ACCESS_LIFETIME_MS / row.speed)),
      token_type: "bearer",
      expires_in: ACCESS_LIFETIME_MS / SECOND_MS,
      refresh_token: next,
      scope: behaviour.readOnly ? "api_ro" : "api_ro api_rw",
    });
  }

  /** Each environment knows only its own sellers. */
  private isAtHome({ host }: Call): boolean {
    return host === HOSTS[this.account.behaviour.environment];
  }

  /** Signed rather than stored. New credentials end it. */
  private accessToken(expiresMs: number): string {
    const { sellerId, credentials } = this.account.row;
    const claim = `${sellerId}.${expiresMs}`;
    const signature = createHmac("sha256", credentials.values.clientSecret ?? "").update(claim);
    return `${claim}.${signature.digest("hex")}`;
  }
}

function decode(parameter: string): string {
  try {
    return decodeURIComponent(parameter);
  } catch {
    throw notFound();
  }
}

const pathOf = ({ path }: Call): string => (path.startsWith(BASE_PATH) ? path.slice(BASE_PATH.length) : "");

/** For a call that names no seller. Only categories are open to all. */
export function answerStranger(call: Call): Reply {
  if (call.path === TOKEN_PATH || bearerOf(call) !== undefined) return badToken();
  const match = call.method === "GET" && categoryOperation.path.exec(pathOf(call));
  return match ? replyOrRefusal(() => categoryOperation.run(call, match.slice(1))) : noToken();
}

export function admit(
  account: MarktplaatsAccount,
  tokens: Tokens,
  operations: readonly Operation[],
  call: Call,
): Admission {
  if (call.method === "POST" && call.path === TOKEN_PATH)
    return { answer: (admitted) => tokens.grant(admitted) };
  const refusal = tokens.refuse(call);
  if (refusal) return { refusal };

  const path = pathOf(call);
  const operation = operations.find((each) => each.method === call.method && each.path.test(path));
  if (!operation) return { refusal: notFound().reply };
  const type = mediaType(operation.media);
  const { accept = "", "content-type": sentType = "" } = call.headers;
  if (!accept.includes(type) || (call.body !== undefined && !sentType.startsWith(type)))
    return { refusal: { status: 406, body: `This call speaks ${type}` } };

  const { readOnly, feedAccess, requestsPerSecond: count } = account.behaviour;
  if ((readOnly && call.method !== "GET") || (!feedAccess && path.startsWith("/feed")))
    return { refusal: failure(403, 1003, "This user may not make this call") };
  if (count !== null && account.limits.takeFromWindow("all", { count, perMs: SECOND_MS }).waitMs > 0)
    return { refusal: throttled() };
  return {
    answer: (admitted) => operation.run(admitted, operation.path.exec(path)?.slice(1).map(decode) ?? []),
    finish: (reply) => (reply.status === 200 ? withHeaders(reply, { "content-type": type }) : reply),
  };
}

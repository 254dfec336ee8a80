import { randomBytes, randomUUID } from "node:crypto";

import { z } from "zod";

import type { Credentials } from "../core/account";
import { type Call, type Reply, withHeaders } from "../core/call";
import type { BucketRate } from "../core/limits";
import type { Admission } from "../core/simulator";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../core/time";
import type { Scope, Switches, WbAccount } from "./settings";
import {
  errorFor,
  gatewayError,
  type Group,
  ID_IN_PATH,
  type Operation,
  type Operations,
  throttled,
} from "./wire";

const LIFETIME_MS = 180 * DAY_MS;
const BITS = { content: 1, analytics: 2, prices: 3, marketplace: 4, returns: 11, readOnly: 30 };

const ACC = { base: 1, "base-with-secret": 1, test: 2, personal: 3, service: 4 };

const claims = z.object({ sid: z.string(), acc: z.int(), s: z.int() });
type Claims = z.infer<typeof claims>;

const encode = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

// The signature is random: a token is good if it is the very one that was issued.
const jwt = (payload: object): string =>
  `${encode({ alg: "ES256", typ: "JWT" })}.${encode(payload)}.${randomBytes(64).toString("base64url")}`;

export function issueCredentials(
  sid: string,
  { tokenType, scopes, readOnly }: Switches,
  nowMs: number,
): Credentials {
  const exp = Math.floor((nowMs + LIFETIME_MS) / SECOND_MS);
  const s = scopes.reduce((mask, scope) => mask | (1 << BITS[scope]), readOnly ? 1 << BITS.readOnly : 0);
  const asid = randomUUID();
  const audience = new Map([
    ["personal", "self"],
    ["service", `asid:${asid}`],
  ]).get(tokenType);
  const token = jwt({
    id: randomUUID(),
    sid,
    exp,
    s: tokenType === "test" ? 0 : s,
    acc: ACC[tokenType],
    for: audience,
    t: tokenType === "test",
  });
  const hasSecret = tokenType === "service" || tokenType === "base-with-secret";
  return {
    values: hasSecret ? { token, clientSecret: jwt({ asid, exp }) } : { token },
    expiresMs: exp * SECOND_MS,
  };
}

const tokenOf = (call: Call): string => (call.headers.authorization ?? "").replace(/^Bearer /, "");

const MAX_KNOWN_TOKENS = 10_000;
/** Only spares the decoding. Whether a token is good is checked on every call. */
const knownTokens = new Map<string, Claims | undefined>();

function decode(token: string): Claims | undefined {
  try {
    return claims.parse(JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()));
  } catch {
    return undefined;
  }
}

export function claimsOf(call: Call): Claims | undefined {
  const token = tokenOf(call);
  if (knownTokens.size >= MAX_KNOWN_TOKENS) knownTokens.clear();
  if (!knownTokens.has(token)) knownTokens.set(token, decode(token));
  return knownTokens.get(token);
}

const hasBit = ({ s }: Claims, name: Scope | "readOnly"): boolean => (s & (1 << BITS[name])) !== 0;

const COST_OF_A_4XX = 10;

const SERVICES: Record<string, { groups: Group[]; scope?: Scope; hasTestHost?: true }> = {
  "common-api": { groups: ["seller"] },
  "content-api": { groups: ["cards"], scope: "content", hasTestHost: true },
  "marketplace-api": {
    groups: ["warehouses", "stocks", "orders", "cancel", "dbsStatus", "dbsMarking"],
    scope: "marketplace",
    hasTestHost: true,
  },
  "discounts-prices-api": { groups: ["prices"], scope: "prices", hasTestHost: true },
  "dp-calendar-api": { groups: ["calendar"], scope: "prices" },
  "returns-api": { groups: ["claims"], scope: "returns" },
  "seller-analytics-api": { groups: ["report"], scope: "analytics" },
};

export const hosts = Object.entries(SERVICES)
  .flatMap(([name, { hasTestHost }]) => (hasTestHost ? [name, `${name}-sandbox`] : [name]))
  .map((name) => `${name}.wildberries.ru`);

const rate = (count: number, perMs: number, burst: number): BucketRate => ({ count, perMs, burst });

const TEST_HOST_RATE = rate(1, SECOND_MS, 1);
const MARKETPLACE_RATES = { full: rate(300, MINUTE_MS, 20), base: rate(150, MINUTE_MS, 10) };
const RATES: Record<Group, { full: BucketRate; base?: BucketRate }> = {
  ping: { full: rate(3, 30 * SECOND_MS, 3) },
  seller: { full: rate(1, MINUTE_MS, 10), base: rate(1, DAY_MS, 1) },
  cards: { full: rate(80, MINUTE_MS, 5) },
  warehouses: MARKETPLACE_RATES,
  stocks: MARKETPLACE_RATES,
  orders: MARKETPLACE_RATES,
  cancel: { full: rate(100, MINUTE_MS, 20) },
  dbsStatus: { full: rate(1, SECOND_MS, 10) },
  dbsMarking: { full: rate(500, MINUTE_MS, 20), base: rate(10, HOUR_MS, 1) },
  prices: { full: rate(10, 6 * SECOND_MS, 5), base: rate(4, HOUR_MS, 1) },
  calendar: { full: rate(10, 6 * SECOND_MS, 5), base: rate(1, HOUR_MS, 1) },
  claims: { full: rate(20, MINUTE_MS, 10), base: rate(1, HOUR_MS, 1) },
  report: { full: rate(1, MINUTE_MS, 10), base: rate(2, HOUR_MS, 1) },
};

const isTestHost = (call: Call): boolean => call.host.includes("-sandbox.");

function tokenProblem(account: WbAccount, call: Call, claims: Claims, scope?: Scope): string | undefined {
  const { row } = account;
  const { token, clientSecret } = row.credentials.values;
  const secret = call.headers["x-client-secret"];
  if (tokenOf(call) !== token || row.revoked) return "the token is unknown or withdrawn";
  if (account.hasExpired) return "the token has expired";
  if ((secret !== undefined || claims.acc === ACC.service) && secret !== clientSecret)
    return "the secret is missing or wrong";
  if (isTestHost(call) !== (claims.acc === ACC.test))
    return "test tokens and test hosts go only with each other";
  if (scope && !isTestHost(call) && !hasBit(claims, scope))
    return "the token's scope leaves out this category";
  return undefined;
}

function bucketFor(
  account: WbAccount,
  call: Call,
  claims: Claims,
  group: Group,
): [key: string, rate: BucketRate] {
  const { full, base = full } = RATES[group];
  if (group === "ping") return [`ping/${call.host}`, full];
  if (isTestHost(call)) return [call.host, TEST_HOST_RATE];
  const isShared = RATES[group] === MARKETPLACE_RATES && account.behaviour.marketplaceBuckets === 1;
  const isPlainBase = claims.acc === ACC.base && call.headers["x-client-secret"] === undefined;
  return [isShared ? "marketplace" : group, isPlainBase ? base : full];
}

function meter(account: WbAccount, call: Call, claims: Claims, operation: Operation): Admission {
  const { limits } = account;
  const [key, bucketRate] = bucketFor(account, call, claims, operation.group);
  const { waitMs, remaining } = limits.takeFromBucket(key, bucketRate);
  if (waitMs > 0) {
    const resetMs = waitMs + limits.refillMs(bucketRate, bucketRate.burst - 1);
    return { refusal: throttled(waitMs, resetMs, bucketRate.burst) };
  }
  const finish = (reply: Reply): Reply => {
    if (reply.status === 429) return reply;
    const isPenalised =
      call.host.startsWith("marketplace-api") &&
      operation.group !== "ping" &&
      reply.status >= 400 &&
      reply.status < 500;
    const left = isPenalised ? limits.charge(key, bucketRate, COST_OF_A_4XX - 1) : remaining;
    return withHeaders(reply, { "X-Ratelimit-Remaining": String(Math.max(0, Math.floor(left))) });
  };
  if (operation.writes && hasBit(claims, "readOnly"))
    return { refusal: finish(errorFor(call, 403, "Access denied")) };
  return { answer: (admitted) => operation.run(admitted), finish };
}

export function admit(account: WbAccount, operations: Operations, call: Call): Admission {
  const service = SERVICES[call.host.replace(/(-sandbox)?\.wildberries\.ru$/, "")];
  const claims = claimsOf(call);
  if (!claims) return { refusal: gatewayError(401, "the token is malformed") };
  const problem = tokenProblem(account, call, claims, service?.scope);
  if (problem !== undefined) return { refusal: gatewayError(401, problem) };
  const operation = operations[`${call.method} ${call.path.replace(ID_IN_PATH, "{id}")}`];
  if (!operation || !(operation.group === "ping" || service?.groups.includes(operation.group))) {
    return { refusal: gatewayError(404, "this host has no such method") };
  }
  return meter(account, call, claims, operation);
}

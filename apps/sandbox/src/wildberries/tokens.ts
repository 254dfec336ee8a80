import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";

import type { Call, Credentials } from "../core/simulator";
import { DAY_MS, SECOND_MS } from "../core/time";
import type { Scope, Switches } from "./settings";

const LIFETIME_MS = 180 * DAY_MS;
const BITS = { content: 1, analytics: 2, prices: 3, marketplace: 4, returns: 11, readOnly: 30 };

export const ACC = { base: 1, "base-with-secret": 1, test: 2, personal: 3, service: 4 };

const claims = z.object({ sid: z.string(), acc: z.int(), s: z.int() });
export type Claims = z.infer<typeof claims>;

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

export const tokenOf = (call: Call): string => (call.headers.authorization ?? "").replace(/^Bearer /, "");

export function claimsOf(call: Call): Claims | undefined {
  try {
    return claims.parse(JSON.parse(Buffer.from(tokenOf(call).split(".")[1] ?? "", "base64url").toString()));
  } catch {
    return undefined;
  }
}

export const hasBit = ({ s }: Claims, name: Scope | "readOnly"): boolean => (s & (1 << BITS[name])) !== 0;

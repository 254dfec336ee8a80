import { createHmac } from "node:crypto";

import { type Call, formOf, matchRoute, ok, type Reply, withHeaders } from "../core/call";
import type { Admission } from "../core/simulator";
import { MINUTE_MS, SECOND_MS, wholeSeconds } from "../core/time";
import type { BolAccount } from "./settings";
import { keyIn, mediaType, problem, type Route, throttled } from "./wire";

export const LOGIN_HOST = "login.bol.com";

const TOKEN_LIFE_SECONDS = 299;
/** bol gives no figure, only that a token per call gets an address blocked. */
const TOKEN_RATE = { count: 10, perMs: MINUTE_MS };

export const BAD_CLIENT: Reply = {
  status: 401,
  body: { error: "invalid_client", error_description: "Bad client credentials" },
};

function credentialOf(call: Call, scheme: "Basic" | "Bearer"): string {
  const [given, value = ""] = (call.headers.authorization ?? "").split(" ");
  if (given !== scheme) return "";
  return scheme === "Basic" ? Buffer.from(value, "base64").toString() : value;
}

export function sellerIdOf(call: Call): string | undefined {
  return call.host === LOGIN_HOST
    ? String(keyIn(credentialOf(call, "Basic").split(":")[0] ?? ""))
    : credentialOf(call, "Bearer").split(".")[0];
}

/** Signed with the secret, so that a rotation ends the tokens too. */
const signed = ({ row }: BolAccount, claims: string): string =>
  `${claims}.${createHmac("sha256", row.credentials.values.clientSecret ?? "")
    .update(claims)
    .digest("hex")}`;

function holdsToken(account: BolAccount, call: Call): boolean {
  const token = credentialOf(call, "Bearer");
  const claims = token.split(".").slice(0, 3);
  const isGenuine = token === signed(account, claims.join("."));
  return isGenuine && !account.row.revoked && account.now() < Number(claims[1]);
}

function admitLogin(account: BolAccount, call: Call): Admission {
  const { row, limits, now, nextKey } = account;
  if (call.method !== "POST" || call.path !== "/token") return { refusal: problem(404, "No such path") };
  const { waitMs } = limits.takeFromWindow("token", TOKEN_RATE);
  if (waitMs > 0) return { refusal: throttled(waitMs) };
  const { clientId = "", clientSecret = "" } = row.credentials.values;
  if (row.revoked || credentialOf(call, "Basic") !== `${clientId}:${clientSecret}`)
    return { refusal: BAD_CLIENT };
  if (formOf(call).get("grant_type") !== "client_credentials")
    return { refusal: { status: 400, body: { error: "unsupported_grant_type" } } };
  return {
    answer() {
      const expiresMs = now() + Math.ceil((TOKEN_LIFE_SECONDS * SECOND_MS) / row.speed);
      return ok({
        access_token: signed(account, `${row.sellerId}.${expiresMs}.${nextKey()}`),
        token_type: "Bearer",
        expires_in: TOKEN_LIFE_SECONDS,
        scope: "RETAILER",
      });
    },
  };
}

export function admit(account: BolAccount, routes: readonly Route[], call: Call): Admission {
  if ("client_secret" in call.query || "access_token" in call.query)
    return { refusal: problem(400, "Credentials do not belong in the query") };
  if (call.host === LOGIN_HOST) return admitLogin(account, call);
  if (!holdsToken(account, call)) return { refusal: problem(401, "The token is not valid, or has expired") };
  const route = routes.find((each) => matchRoute(each.route, call));
  if (!route) return { refusal: problem(404, "No such path") };
  const type = mediaType(route);
  if (call.headers.accept !== type) return { refusal: problem(406, `Accept must be ${type}`) };
  if (call.body !== undefined && call.headers["content-type"] !== type)
    return { refusal: problem(415, `Content-Type must be ${type}`) };

  const { rule } = route;
  const { waitMs, remaining } = account.limits.takeFromWindow(rule.name, rule);
  if (waitMs > 0) return { refusal: throttled(waitMs) };
  // With nothing left, asking again counts nothing and tells when there is room.
  const resetMs =
    remaining === 0 ? account.limits.takeFromWindow(rule.name, rule).waitMs : rule.perMs / account.row.speed;
  const headers = {
    "content-type": type,
    "X-RateLimit-Limit": String(rule.count),
    "X-RateLimit-Remaining": String(remaining),
    "X-RateLimit-Reset": wholeSeconds(resetMs),
  };
  return {
    answer: (admitted) => route.run(admitted, matchRoute(route.route, call)?.[0] ?? ""),
    finish: (reply) => (reply.status === 429 ? reply : withHeaders(reply, headers)),
  };
}

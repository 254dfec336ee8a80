// Tokens, routes and limits.
import { createHash } from "node:crypto";

import { type Call, formOf, matchRoute, ok, type Reply, withHeaders } from "../core/call";
import { APPLICATION, isKnownClient, redeemCode, sellerIdIn } from "../core/consent";
import type { Admission, ConsentPage } from "../core/simulator";
import { HOUR_MS, SECOND_MS } from "../core/time";
import type { Files } from "./files";
import type { AmazonAccount } from "./settings";
import { denied, failure, FILE_HOST, type Operation, throttled, TOKEN_HOST } from "./wire";

const tokenOf = (call: Call): string => String(call.headers["x-amz-access-token"]);

/** The same application before Amazon has published it. */
const DRAFT_APPLICATION_ID = "sandbox-application-draft";

export const consentPage: ConsentPage = {
  addresses: ["-europe.amazon.com", ".amazon.nl", ".amazon.com.be", ".amazon.se"].map(
    (rest) => `sellercentral${rest}/apps/authorize/consent`,
  ),
  accepts: (query) =>
    query.application_id === APPLICATION.applicationId ||
    (query.application_id === DRAFT_APPLICATION_ID && query.version === "beta"),
  answer: (code, sellerId) => ({ spapi_oauth_code: code, selling_partner_id: sellerId }),
};

export function sellerIdOf(call: Call): string | undefined {
  if (call.host === FILE_HOST) return call.path.split("/")[1];
  if (call.host === TOKEN_HOST && formOf(call).has("code")) return sellerIdIn(formOf(call).get("code"));
  if (call.host === TOKEN_HOST && formOf(call).get("grant_type") === "client_credentials")
    return /A\d+SELLER/.exec(formOf(call).toString())?.[0];
  return (call.host === TOKEN_HOST ? formOf(call).get("refresh_token") : tokenOf(call))?.split("|")[1];
}

function accessToken({ row }: AmazonAccount, expiresMs: number, grantless = false): string {
  const seal = createHash("sha256").update(JSON.stringify([row.credentials.values, expiresMs]));
  return `${grantless ? "Atc" : "Atza"}|${row.sellerId}|${expiresMs}|${seal.digest("base64url")}`;
}

function grant(account: AmazonAccount, call: Call): Reply {
  const { credentials, revoked } = account.row;
  const { refreshToken } = credentials.values;
  const form = formOf(call);
  const no = (status: number, error: string): Reply => ok({ error, error_description: "Refused" }, status);
  if (call.method !== "POST" || call.path !== "/auth/o2/token") return no(404, "invalid_request");
  const expiresMs = Math.ceil(account.now() + account.scaled(HOUR_MS));
  if (form.get("grant_type") === "client_credentials") {
    if (!isKnownClient(account, form)) return no(401, "invalid_client");
    if (form.get("scope") !== "sellingpartnerapi::notifications") return no(400, "invalid_scope");
    return ok({
      access_token: accessToken(account, expiresMs, true),
      token_type: "bearer",
      expires_in: 3600,
    });
  }
  const byCode = form.get("grant_type") === "authorization_code";
  if (!byCode && form.get("grant_type") !== "refresh_token") return no(400, "unsupported_grant_type");
  if (!isKnownClient(account, form)) return no(401, "invalid_client");
  if (revoked || !(byCode ? redeemCode(account, form) : form.get("refresh_token") === refreshToken))
    return no(400, "invalid_grant");
  const token = accessToken(account, expiresMs);
  return ok({ access_token: token, refresh_token: refreshToken, token_type: "bearer", expires_in: 3600 });
}

function withinLimits(account: AmazonAccount, operation: Operation, call: Call): boolean {
  if (account.limits.takeFromBucket(operation.route, operation.rate).waitMs > 0) return false;
  return Object.entries(operation.ceilings?.(call) ?? {}).every(([name, count]) => {
    const key = `amazon/${account.row.credentials.values.clientId ?? ""}/${name}`;
    const ceiling = { count, burst: count, perMs: account.scaled(SECOND_MS) };
    return account.applicationLimits.takeFromBucket(key, ceiling).waitMs === 0;
  });
}

export function admit(account: AmazonAccount, files: Files, operations: Operation[], call: Call): Admission {
  if (call.host === TOKEN_HOST) return { answer: (admitted) => grant(account, admitted) };
  if (call.host === FILE_HOST) return { answer: (admitted) => files.serve(admitted) };

  const expiresMs = Number(tokenOf(call).split("|")[2]);
  const grantless = tokenOf(call).startsWith("Atc|");
  const isValid = tokenOf(call) === accessToken(account, expiresMs, grantless) && expiresMs > account.now();
  if (account.row.revoked || !isValid) return { refusal: denied() };
  for (const operation of operations) {
    const parameters = matchRoute(operation.route, call)?.map(decodeURIComponent);
    if (!parameters) continue;
    if (grantless !== (operation.grantless ?? false)) return { refusal: denied() };
    if (!withinLimits(account, operation, call)) return { refusal: throttled() };
    return {
      answer: (admitted) => operation.run(admitted, ...parameters),
      finish: (reply) => withHeaders(reply, { "x-amzn-RequestId": String(call.arrivalKey) }),
    };
  }
  return { refusal: failure(404, "There is no such operation") };
}

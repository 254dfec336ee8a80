// Consent links. The state in a link is its whole proof: 256 random bits that work once, for one account, for a day,
// and only while the key that made the link does.

import { randomBytes } from "node:crypto";

import { only, readConnectedAccounts, type ConnectedAccount, type Credentials } from "@shelfsync/catalog";
import { actingAs, hashKey, type Context } from "@shelfsync/context";
import type { Consent } from "@shelfsync/ports";
import { MARKETPLACE_NAMES, marketplaceNamed } from "@shelfsync/registry";
import { Refusal, repeat } from "@shelfsync/runtime";
import { z } from "zod";

import { Download, route } from "../http/route";
import { readApplication, settingOf } from "@shelfsync/onboarding";
import {
  checkFields,
  connect,
  fieldValues,
  linkToUnidentified,
  wantedBody,
  wantedBy,
  type Wanted,
} from "./connect";

const CONNECTED_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Connected</title><body style="font-family: system-ui; max-width: 32rem; margin: 20vh auto">
<h1>Connected</h1><p>Shelfsync now has access to your account. You can close this page.</p></html>`;

function consentFor(
  { settings }: Context,
  { marketplace, sandbox }: Wanted,
): { consent: Consent; application: Credentials; redirectUri: string } {
  const { consent } = marketplaceNamed(marketplace);
  if (!consent)
    throw new Refusal(
      "refused",
      "no-consent-link",
      `${marketplace} has no consent links. Connect it with a key.`,
    );
  const application = readApplication(marketplace, sandbox);
  if (!application || !settings.publicUrl) {
    const names = application
      ? ["SHELFSYNC_PUBLIC_URL"]
      : consent.applicationFields.map((field) => settingOf(marketplace, field));
    throw new Refusal(
      "refused",
      "no-consent-link",
      `For a consent link the operator must set ${names.join(", ")}.`,
    );
  }
  return { consent, application, redirectUri: `${settings.publicUrl}/v1/consent/callback` };
}

function operatorKeyHash({ settings: { operatorKey } }: Context): Buffer | null {
  return operatorKey === undefined ? null : hashKey(operatorKey);
}

export const consentRoutes = [
  route("POST /tenants/:tenant/accounts/:account/consent", {
    summary: "Make a link with which the seller connects an account, or renews its consent",
    body: wantedBody.extend({
      fields: fieldValues.default({}).describe("Those that `consent.fields` of GET /marketplaces names"),
    }),
    reply: z.object({ url: z.string(), expiresAt: z.date() }),
    async handle(call) {
      const { database, vendorSettings, body } = call;
      const wanted = wantedBy(call, body);
      const { consent, application, redirectUri } = consentFor(call, wanted);
      const chosen = marketplaceNamed(body.marketplace).credentialFields.filter(({ name }) =>
        consent.chosenFields.includes(name),
      );
      const fields = checkFields(chosen, body.fields);
      const state = randomBytes(32).toString("base64url");
      const saved = await database.rows<{ expiresAt: Date }>(
        `WITH pruned AS (DELETE FROM api.consents WHERE expires_at < now())
         INSERT INTO api.consents (state_hash, tenant_id, account, marketplace, sandbox, sandbox_speed, fields, key_hash, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce((SELECT hash FROM api.keys WHERE id::text = $8), $9), now() + interval '1 day') RETURNING expires_at AS "expiresAt"`,
        [
          hashKey(state),
          wanted.tenantId,
          wanted.account,
          wanted.marketplace,
          wanted.sandbox,
          wanted.speed,
          fields,
          call.caller.keyId,
          operatorKeyHash(call),
        ],
      );
      const { host, path, query } = consent.page({ ...fields, ...application }, state, redirectUri);
      const origin = wanted.sandbox ? `${vendorSettings.sandboxUrl ?? ""}/${host}` : `https://${host}`;
      return { url: `${origin}${path}?${new URLSearchParams(query).toString()}`, ...only(saved) };
    },
  }),
  route("GET /consent/callback", {
    summary: "Where a marketplace sends the seller's browser after a consent",
    access: "public",
    query: z.object({ state: z.string().max(200) }).catchall(z.string().max(4000)),
    reply: z.instanceof(Download),
    produces: "text/html; charset=utf-8",
    async handle(call) {
      const [wanted] = await call.database.rows<Wanted & { fields: Credentials; requestedBy: string }>(
        `DELETE FROM api.consents WHERE state_hash = $1 AND expires_at > now()
           AND (key_hash IS NULL OR key_hash = $2 OR key_hash IN (SELECT hash FROM api.keys WHERE revoked_at IS NULL))
         RETURNING tenant_id AS "tenantId", account, marketplace, sandbox, sandbox_speed AS speed, fields, requested_by AS "requestedBy"`,
        [hashKey(call.query.state), operatorKeyHash(call)],
      );
      if (!wanted)
        throw new Refusal(
          "gone",
          "link-expired",
          "This link has been used, has expired or was withdrawn. Ask for a new one.",
        );
      const context = { ...call, database: actingAs(call.database, wanted.requestedBy) };
      const { consent, application, redirectUri } = consentFor(context, wanted);
      const link = linkToUnidentified(context, wanted, { ...wanted.fields, ...application });
      const credentials = await consent.redeem(link, call.query, redirectUri);
      await connect(
        context,
        wanted,
        credentials,
        consent.lifetimeMs ? new Date(Date.now() + consent.lifetimeMs) : undefined,
      );
      return new Download(CONNECTED_PAGE);
    },
  }),
];

/** Accounts hold a sealed copy of the application's secret. At start, those with a former one get the present one. */
export function spreadApplicationSecrets(context: Context): Promise<void> {
  const { database, keyring, log } = context;
  const applications = new Map(MARKETPLACE_NAMES.map((name) => [name, readApplication(name, false)]));
  const done = new AbortController();
  const signal = AbortSignal.any([context.signal, done.signal]);
  return repeat({ name: "renewing applications' secrets", log, signal }, async () => {
    for (const account of await readConnectedAccounts(database)) {
      const { clientId, clientSecret } = applications.get(account.marketplace) ?? {};
      if (account.sandbox || clientSecret === undefined || signal.aborted) continue;
      try {
        const stored = keyring.open(account, account.sealedCredentials);
        if (stored.clientId === clientId && stored.clientSecret !== clientSecret)
          await reconnect(context, account, { ...stored, clientSecret });
      } catch (error) {
        log.error(
          { err: error, tenant: account.tenantId, account: account.account },
          "an account keeps the application's former secret",
        );
      }
    }
    done.abort();
    return 0;
  });
}

async function reconnect(
  context: Context,
  account: ConnectedAccount,
  credentials: Credentials,
): Promise<void> {
  const [stored] = await context.database.rows<{ expiresAt: Date | null; tokens: Buffer | null }>(
    `SELECT c.expires_at AS "expiresAt", t.sealed AS tokens FROM catalog.account_credentials c LEFT JOIN delivery.tokens t USING (tenant_id, account)
     WHERE (c.tenant_id, c.account, c.sealed) = ($1, $2, $3) ORDER BY t.renew_at DESC LIMIT 1`,
    [account.tenantId, account.account, account.sealedCredentials],
  );
  // Someone has replaced or erased them meanwhile.
  if (!stored) return;
  // A refresh token that rotates has long left the one in the credentials behind.
  const { refreshToken } = stored.tokens ? context.keyring.open(account, stored.tokens) : credentials;
  await connect(
    context,
    account,
    { ...credentials, ...(refreshToken && { refreshToken }) },
    stored.expiresAt ?? undefined,
  );
}

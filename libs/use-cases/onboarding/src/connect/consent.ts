// A consent link lets a seller connect an account without handing over a key. The `state` in it is its whole proof:
// 256 random bits that work once, for one account, for a day, and only while the key or role that made the link does.

import { randomBytes } from "node:crypto";

import { actingAs, type Credentials } from "@shelfsync/catalog";
import { hashKey, type Context } from "@shelfsync/context";
import { marketplaceNamed } from "@shelfsync/registry";
import { Refusal } from "@shelfsync/runtime";

import { readApplication, settingOf } from "./applications";
import { connect, linkToUnidentified, type SetUp } from "./connect";
import {
  checkFields,
  checkRequest,
  type CallerContext,
  type ConnectRequest,
  type UnidentifiedAccount,
} from "./form";
import { saveConsent, takeConsent } from "./queries";

export async function createConsentLink(
  context: CallerContext,
  request: ConnectRequest & { fields: Credentials },
): Promise<{ url: string; expiresAt: Date }> {
  const { database, caller, vendorSettings } = context;
  const wanted = checkRequest(context, request);
  const { consent, application, redirectUri } = requireConsentSetup(context, wanted);
  const { credentialFields } = marketplaceNamed(wanted.marketplace);
  const chosen = credentialFields.filter(({ name }) => consent.chosenFields.includes(name));
  const fields = checkFields(chosen, request.fields);
  const state = randomBytes(32).toString("base64url");
  const expiresAt = await saveConsent(database, { ...wanted, fields }, caller, hashes(context, state));
  const { host, path, query } = consent.page({ ...fields, ...application }, state, redirectUri);
  const origin = wanted.sandbox ? `${vendorSettings.sandboxUrl ?? ""}/${host}` : `https://${host}`;
  return { url: `${origin}${path}?${new URLSearchParams(query).toString()}`, expiresAt };
}

/** Connects the account with what the seller's browser brought back from the marketplace. */
export async function redeemConsent(
  anonymous: Context,
  callback: Credentials & { state: string },
  setUp: SetUp,
): Promise<void> {
  const [wanted] = await takeConsent(anonymous.database, hashes(anonymous, callback.state));
  if (!wanted)
    throw new Refusal(
      "gone",
      "link-expired",
      "This link has been used, has expired or was withdrawn. Ask for a new one.",
    );
  const context = { ...anonymous, database: actingAs(anonymous.database, wanted.requestedBy) };
  const { consent, application, redirectUri } = requireConsentSetup(context, wanted);
  const link = linkToUnidentified(context, wanted, { ...wanted.fields, ...application });
  const credentials = await consent.redeem(link, callback, redirectUri);
  const endsAt = consent.lifetimeMs ? new Date(Date.now() + consent.lifetimeMs) : undefined;
  await connect(context, wanted, credentials, { setUp, consentEndsAt: endsAt });
}

function requireConsentSetup({ settings }: Context, { marketplace, sandbox }: UnidentifiedAccount) {
  const noLink = (why: string): Refusal => new Refusal("refused", "no-consent-link", why);
  const { consent } = marketplaceNamed(marketplace);
  if (!consent) throw noLink(`${marketplace} has no consent links. Connect it with a key.`);
  const application = readApplication(marketplace, sandbox);
  const names = consent.applicationFields.map((field) => settingOf(marketplace, field));
  if (!application) throw noLink(`For a consent link the operator must set ${names.join(", ")}.`);
  if (!settings.publicUrl) throw noLink("For a consent link the operator must set SHELFSYNC_PUBLIC_URL.");
  return { consent, application, redirectUri: `${settings.publicUrl}/v1/consent/callback` };
}

const hashes = ({ settings: { operatorKey } }: Context, state: string) => ({
  state: hashKey(state),
  operatorKey: operatorKey === undefined ? null : hashKey(operatorKey),
});

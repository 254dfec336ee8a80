// The authorization code flow with PKCE. What a sign-in must remember is sealed and kept by the browser that began
// it, so only that browser can finish it, on any replica. The provider is asked only during a sign-in.

import type { ApiSettings, Context, SignInSettings } from "@shelfsync/context";
import { Refusal } from "@shelfsync/runtime";
import * as openid from "openid-client";
import { z } from "zod";

export const SIGN_IN_SECONDS = 600;
const PROVIDER_TIMEOUT_SECONDS = 10;
const SEALED_FOR = { tenantId: "", account: "sign-in/" };

/** Only ASCII passes, so lowering the case cannot turn one person's address into another's. */
export const emailAddress = z.email().max(254).toLowerCase();
export const subjectId = z.string().regex(/^[ -~]{1,255}$/, "must have 1 to 255 ASCII characters");

export interface Identity {
  readonly issuer: string;
  readonly subject: string;
  readonly email: string | null;
  readonly isEmailVerified: boolean;
}

/** The console has words for each reason. The message is for the log, and holds no code or token. */
export class SignInFailure extends Error {
  constructor(
    readonly reason: "unreachable" | "stale" | "denied" | "failed",
    message: string,
  ) {
    super(message);
  }
}

type Call = Pick<Context, "settings" | "keyring">;

export function requireSignIn({ signIn }: ApiSettings): SignInSettings {
  if (signIn) return signIn;
  throw new Refusal(
    "refused",
    "no-provider",
    "For people to sign in, the operator must set SHELFSYNC_OIDC_ISSUER.",
  );
}

const redirectUriOf = ({ publicUrl }: SignInSettings): string => `${publicUrl}/v1/session/callback`;

/** The library's errors carry the provider's whole reply, which may hold tokens. */
function inWords(error: unknown): string {
  const { message, cause, error: code } = error as Error & { error?: string };
  return [message, code, cause instanceof Error && inWords(cause)].filter(Boolean).join(": ");
}

function discover({ issuer, clientId, clientSecret }: SignInSettings): Promise<openid.Configuration> {
  // oxlint-disable-next-line typescript/no-deprecated -- The settings allow plain http only on loopback.
  const execute = issuer.startsWith("http:") ? [openid.allowInsecureRequests] : [];
  return openid
    .discovery(new URL(issuer), clientId, clientSecret, undefined, {
      execute,
      timeout: PROVIDER_TIMEOUT_SECONDS,
    })
    .catch((error: unknown) => {
      throw new SignInFailure("unreachable", inWords(error));
    });
}

/** Gives the provider's page, and what the browser must bring back from it. */
export async function beginSignIn(
  { settings, keyring }: Call,
  { asksAgain }: { asksAgain: boolean },
  nowMs: number,
): Promise<{ url: string; attempt: string }> {
  const signIn = requireSignIn(settings);
  const [state, nonce, verifier] = [
    openid.randomState(),
    openid.randomNonce(),
    openid.randomPKCECodeVerifier(),
  ];
  const url = openid.buildAuthorizationUrl(await discover(signIn), {
    redirect_uri: redirectUriOf(signIn),
    scope: "openid email",
    state,
    nonce,
    code_challenge: await openid.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    ...(asksAgain && { prompt: "login" }),
  });
  const endsAtMs = String(nowMs + SIGN_IN_SECONDS * 1000);
  const sealed = keyring.seal(SEALED_FOR, { state, nonce, verifier, endsAtMs });
  return { url: url.href, attempt: sealed.toString("base64url") };
}

function openAttempt({ keyring }: Call, attempt: string): Partial<Record<string, string>> {
  try {
    return keyring.open(SEALED_FOR, Buffer.from(attempt, "base64url"));
  } catch {
    throw new SignInFailure("stale", "This browser began no sign-in");
  }
}

/** `answer` is the query with which the provider sent the browser back. */
export async function finishSignIn(
  call: Call,
  attempt: string,
  answer: URLSearchParams,
  nowMs: number,
): Promise<Identity> {
  const signIn = requireSignIn(call.settings);
  const { state, nonce, verifier, endsAtMs } = openAttempt(call, attempt);
  if (Number(endsAtMs) < nowMs) throw new SignInFailure("stale", "The sign-in took too long");
  if (answer.get("state") !== state) throw new SignInFailure("stale", "This browser began another sign-in");
  const provider = await discover(signIn);
  try {
    const tokens = await openid.authorizationCodeGrant(
      provider,
      new URL(`${redirectUriOf(signIn)}?${answer.toString()}`),
      { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier },
    );
    const claims = tokens.claims();
    const subject = subjectId.parse(claims?.sub);
    // The standard lets a provider keep the address out of the ID token.
    const about =
      claims?.email_verified === undefined && provider.serverMetadata().userinfo_endpoint
        ? await openid.fetchUserInfo(provider, tokens.access_token, subject)
        : claims;
    const email = emailAddress.safeParse(about?.email).data ?? null;
    return {
      issuer: signIn.issuer,
      subject,
      email,
      isEmailVerified: email !== null && about?.email_verified === true,
    };
  } catch (error) {
    const isDenied = error instanceof openid.AuthorizationResponseError && error.error === "access_denied";
    throw new SignInFailure(isDenied ? "denied" : "failed", inWords(error));
  }
}

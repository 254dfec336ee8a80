import { InputError, readSettings } from "@shelfsync/runtime";
import { z } from "zod";

export interface SignInSettings {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  /** Where the console is, and where the provider sends people back to. */
  readonly publicUrl: string;
}

function isSafeForSecrets(address: string): boolean {
  const { protocol, hostname = "" } = URL.parse(address) ?? {};
  return (
    protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname))
  );
}

const HTTPS_ONLY = "must be an https address, or an http one on loopback";

/** Undefined if people do not sign in. */
export function readSignInSettings(
  publicUrl: string | undefined,
  env: NodeJS.ProcessEnv = process.env,
): SignInSettings | undefined {
  if (!env.SHELFSYNC_OIDC_ISSUER && !env.SHELFSYNC_OIDC_CLIENT_ID && !env.SHELFSYNC_OIDC_CLIENT_SECRET)
    return undefined;
  const settings = readSettings(
    {
      /** The OpenID Connect provider through which people sign in to the console. Without it, only keys work. */
      SHELFSYNC_OIDC_ISSUER: z.string().refine(isSafeForSecrets, HTTPS_ONLY),
      /** Shelfsync's client at that provider. Its redirect address is SHELFSYNC_PUBLIC_URL/v1/session/callback. */
      SHELFSYNC_OIDC_CLIENT_ID: z.string(),
      /** That client's secret. */
      SHELFSYNC_OIDC_CLIENT_SECRET: z.string(),
    },
    env,
  );
  if (publicUrl === undefined || !isSafeForSecrets(publicUrl))
    throw new InputError(`For people to sign in, SHELFSYNC_PUBLIC_URL ${HTTPS_ONLY}`);
  return {
    issuer: new URL(settings.SHELFSYNC_OIDC_ISSUER).href,
    clientId: settings.SHELFSYNC_OIDC_CLIENT_ID,
    clientSecret: settings.SHELFSYNC_OIDC_CLIENT_SECRET,
    publicUrl,
  };
}

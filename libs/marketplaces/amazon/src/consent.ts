// Amazon's website authorisation workflow.
import {
  clip,
  type Consent,
  isTestEnvironment,
  parseReply,
  tryParseReply,
  VendorError,
} from "@shelfsync/ports";
import { z } from "zod";

import { HOUR_MS, LIMITS } from "./limits";
import { countryOf, storeWithId } from "./stores";

/** The other stores share one Seller Central. */
const OWN_DOMAINS: Readonly<Record<string, string>> = {
  NL: "nl",
  BE: "com.be",
  SE: "se",
  PL: "pl",
  IE: "ie",
};

export const consent: Consent = {
  applicationFields: ["applicationId", "clientId", "clientSecret"],
  applicationFlags: ["draft"],
  chosenFields: ["marketplaceId", "environment"],
  lifetimeMs: 365 * 24 * HOUR_MS,

  page({ applicationId = "", marketplaceId = "", draft }, state, redirectUri) {
    const home = storeWithId(marketplaceId);
    const domain = home && OWN_DOMAINS[countryOf(home)];
    return {
      host: domain ? `sellercentral.amazon.${domain}` : "sellercentral-europe.amazon.com",
      path: "/apps/authorize/consent",
      query: {
        application_id: applicationId,
        state,
        redirect_uri: redirectUri,
        // Without it, an application that is not yet published shows the seller error MD1000.
        ...(draft === "true" && { version: "beta" }),
      },
    };
  },

  async redeem({ call, credentials }, { spapi_oauth_code: code, selling_partner_id: sellerId }, redirectUri) {
    if (!code || !sellerId) throw new VendorError("account", "no-consent", "The seller gave no consent");
    const { clientId = "", clientSecret = "", marketplaceId = "" } = credentials;
    const reply = await call({
      method: "POST",
      host: "api.amazon.com",
      path: "/auth/o2/token",
      headers: {},
      body: new URLSearchParams({
        grant_type: "authorization_code",
        code,
        redirect_uri: redirectUri,
        client_id: clientId,
        client_secret: clientSecret,
      }),
      limits: [LIMITS.token],
    });
    if (reply.status !== 200) {
      const error = tryParseReply(z.object({ error: z.string() }), reply)?.error ?? String(reply.status);
      throw new VendorError("account", clip(error), "Amazon gave no token for the consent");
    }
    // From the bytes, as a token that we hold already is blanked out of the text.
    const text = new TextDecoder().decode(reply.bytes);
    const grant = parseReply(z.object({ refresh_token: z.string() }), { ...reply, text });
    return {
      sellerId,
      marketplaceId,
      clientId,
      clientSecret,
      refreshToken: grant.refresh_token,
      ...(isTestEnvironment(credentials) && { environment: "test" }),
    };
  },
};

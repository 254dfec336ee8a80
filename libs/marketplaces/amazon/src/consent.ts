// Amazon's website authorisation workflow.
import { accountError, type Consent, DAY_MS, isTestEnvironment, redeemCode } from "@shelfsync/ports";

import { TOKEN_ENDPOINT } from "./api";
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
  lifetimeMs: 365 * DAY_MS,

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

  async redeem(connection, { spapi_oauth_code: code, selling_partner_id: sellerId }, redirectUri) {
    if (!code || !sellerId) throw accountError("no-consent", "The seller gave no consent");
    const { clientId = "", clientSecret = "", marketplaceId = "" } = connection.credentials;
    const form = { code, redirect_uri: redirectUri };
    const refreshToken = await redeemCode("Amazon", connection, TOKEN_ENDPOINT, form);
    const environment = isTestEnvironment(connection.credentials) && { environment: "test" };
    return { sellerId, marketplaceId, clientId, clientSecret, refreshToken, ...environment };
  },
};

import { accountError, type Consent, redeemCode } from "@shelfsync/ports";

import { hostOf, tokenEndpoint } from "./api";

export const consent: Consent = {
  applicationFields: ["clientId", "clientSecret"],
  chosenFields: ["via", "environment"],

  page: (fields, state, redirectUri) => ({
    host: hostOf(fields),
    path: "/accounts/oauth/authorize",
    query: {
      response_type: "code",
      client_id: fields.clientId ?? "",
      scope: "api_ro api_rw",
      state,
      redirect_uri: redirectUri,
    },
  }),

  async redeem(connection, { code }, redirectUri) {
    if (!code) throw accountError("no-consent", "The seller gave no consent");
    const form = { code, redirect_uri: redirectUri };
    const refreshToken = await redeemCode("Marktplaats", connection, tokenEndpoint(connection), form);
    return { ...connection.credentials, refreshToken };
  },
};

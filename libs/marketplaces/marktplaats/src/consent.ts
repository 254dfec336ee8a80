import { clip, type Consent, parseReply, tryParseReply, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { hostOf, TOKEN_LIMIT, TOKEN_PATH } from "./api";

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

  async redeem({ call, credentials }, { code }, redirectUri) {
    if (!code) throw new VendorError("account", "no-consent", "The seller gave no consent");
    const { clientId = "", clientSecret = "" } = credentials;
    const reply = await call({
      method: "POST",
      host: hostOf(credentials),
      path: TOKEN_PATH,
      headers: { accept: "application/json" },
      body: new URLSearchParams({
        grant_type: "authorization_code",
        code,
        redirect_uri: redirectUri,
        client_id: clientId,
        client_secret: clientSecret,
      }),
      limits: [TOKEN_LIMIT],
    });
    if (reply.status !== 200) {
      const error = tryParseReply(z.object({ error: z.string() }), reply)?.error ?? String(reply.status);
      throw new VendorError("account", clip(error), "Marktplaats gave no token for the consent");
    }
    const grant = parseReply(z.object({ refresh_token: z.string() }), reply);
    return { ...credentials, refreshToken: grant.refresh_token };
  },
};

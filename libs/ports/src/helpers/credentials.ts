// An account's credentials, its choice of environment, and OAuth's token requests.
import { z } from "zod";

import type { CredentialField } from "../account";
import type { Connection, VendorReply, VendorRequest } from "../connection";
import { accountError } from "./errors";
import { parseReply, tryParseReply, unredacted } from "./replies";
import { clip } from "./wire";

/** Text that can go in a header. */
export const headerValue = z
  .string()
  .trim()
  .regex(/^[!-~]+$/);

/** `help` says what they must be. No value is ever quoted. */
export function parseCredentials<T>({ credentials }: Connection, schema: z.ZodType<T>, help: string): T {
  const parsed = schema.safeParse(credentials);
  if (!parsed.success) throw accountError("bad-credentials", help);
  return parsed.data;
}

/** For a vendor with a test environment, which it calls `testLabel`. List it in `publicCredentialFields` too. */
export function environmentField(testLabel: string): CredentialField {
  const choices = [
    { value: "production", label: "Production" },
    { value: "test", label: testLabel },
  ];
  return { name: "environment", label: "Environment", optional: true, choices };
}

export const isTestEnvironment = (credentials: Connection["credentials"]): boolean =>
  credentials.environment === "test";

export type TokenEndpoint = Pick<VendorRequest, "host" | "path" | "headers" | "limits">;

/** Asks for a grant, with the client's id and secret in the form. */
export function requestGrant(
  { call }: Connection,
  endpoint: TokenEndpoint,
  { clientId = "", clientSecret = "" }: { clientId?: string; clientSecret?: string },
  form: Record<string, string>,
): Promise<VendorReply> {
  const body = new URLSearchParams({ ...form, client_id: clientId, client_secret: clientSecret });
  return call({ ...endpoint, method: "POST", body });
}

export const oauthErrorOf = (reply: VendorReply): string | undefined =>
  tryParseReply(z.object({ error: z.string() }), reply)?.error;

/** Trades the code of a seller's consent for a refresh token. */
export async function redeemCode(
  vendor: string,
  connection: Connection,
  endpoint: TokenEndpoint,
  form: { code: string; redirect_uri: string },
): Promise<string> {
  const reply = await requestGrant(connection, endpoint, connection.credentials, {
    grant_type: "authorization_code",
    ...form,
  });
  if (reply.status !== 200)
    throw accountError(
      clip(oauthErrorOf(reply) ?? String(reply.status)),
      `${vendor} gave no token for the consent`,
    );
  return parseReply(z.object({ refresh_token: z.string() }), unredacted(reply)).refresh_token;
}

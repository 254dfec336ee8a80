import { accountError, isTestEnvironment, VendorError } from "@shelfsync/ports";
import { z } from "zod";

export interface Token {
  readonly sellerId: string;
  readonly expiresAt: Date;
  /** For Wildberries' own sandbox, which has neither returns nor promotions. */
  readonly isTest: boolean;
  /** A base token without a service's secret, which gets far lower limits. */
  readonly isPlainBase: boolean;
  readonly readsReturns: boolean;
  readonly setsPrices: boolean;
  readonly headers: Readonly<Record<string, string>>;
}

const TYPE = { base: 1, test: 2, personal: 3, service: 4 };
const BIT = { content: 1, analytics: 2, prices: 3, marketplace: 4, readOnly: 30 };

const credentialsSchema = z.object({
  token: z
    .string()
    .trim()
    .regex(/^[\w=-]+\.[\w=-]+\.[\w=-]+$/),
  clientSecret: z
    .string()
    .trim()
    .regex(/^[!-~]*$/)
    .optional(),
});

const claimsSchema = z.object({
  sid: z.string().min(1),
  exp: z.number().min(0).max(1e11),
  s: z.int().nonnegative(),
  acc: z.int().default(TYPE.base),
  t: z.boolean().default(false),
});

export const missingScope = (category: string): VendorError =>
  accountError("missing-scope", `The Wildberries token lacks the category ${category}`);

/** Reads the claims and refuses a token that cannot do the job. Only Wildberries can check the signature. */
export function readToken(credentials: Readonly<Record<string, string>>): Token {
  const { token, clientSecret } = credentialsSchema.safeParse(credentials).data ?? {};
  const claims = token === undefined ? undefined : claimsOf(token);
  if (token === undefined || !claims) {
    throw accountError(
      "bad-credentials",
      "Wildberries needs a token (the JWT from the seller portal) and optionally a clientSecret, without spaces",
    );
  }
  const has = (bit: number): boolean => ((BigInt(claims.s) >> BigInt(bit)) & 1n) === 1n;
  const isTest = isTestEnvironment(credentials);
  const isTestToken = claims.acc === TYPE.test || claims.t;
  if (isTestToken && !isTest) {
    throw accountError("test-token", "A Wildberries test token works only with the environment set to test");
  }
  if (isTest && !isTestToken)
    throw accountError("production-token", "Wildberries' sandbox takes only a test token");
  if (has(BIT.readOnly))
    throw accountError("read-only-token", "The Wildberries token is read-only, so it cannot set stock");
  // A test token may name no category at all.
  const missing = (["content", "marketplace"] as const).filter((scope) => !has(BIT[scope]));
  if (missing.length > 0 && !isTest) {
    throw accountError(
      "missing-scope",
      `The Wildberries token lacks these categories: ${missing.join(", ")}`,
    );
  }
  // Only a registered cloud service has a secret, and Wildberries bars those from using personal tokens.
  if (claims.acc === TYPE.personal && clientSecret) {
    throw accountError(
      "personal-token-in-service",
      "A personal Wildberries token is for the seller's own installation and takes no clientSecret",
    );
  }
  const hasFullLimits = claims.acc === TYPE.personal || claims.acc === TYPE.service || Boolean(clientSecret);
  return {
    sellerId: claims.sid,
    expiresAt: new Date(claims.exp * 1000),
    isTest,
    isPlainBase: !hasFullLimits && !isTest,
    readsReturns: has(BIT.analytics) && !isTest,
    setsPrices: has(BIT.prices) || isTest,
    headers: { Authorization: token, ...(clientSecret && { "X-Client-Secret": clientSecret }) },
  };
}

function claimsOf(token: string): z.infer<typeof claimsSchema> | undefined {
  try {
    return claimsSchema.parse(JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()));
  } catch {
    return undefined;
  }
}

import {
  account,
  isTestAccount,
  readAccount,
  readConnectedAccounts,
  saveAccount,
  slug,
  TEST_SELLER_PREFIX,
  type AccountIdentity,
  type Credentials,
  type Sql,
} from "@shelfsync/catalog";
import { linkTo, type Caller, type Context } from "@shelfsync/context";
import { jobAlarm, readApplication, startJob } from "@shelfsync/onboarding";
import { isTestEnvironment, type Connection, type CredentialField, type Limit } from "@shelfsync/ports";
import { marketplaceNamed, MARKETPLACES } from "@shelfsync/registry";
import { inOneLine, Refusal } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import { z } from "zod";

import { route } from "../http/route";
import { keyOf } from "./accounts";
import { location, saveLocations } from "./locations";

/** An account whose seller is not known yet. Without a speed it keeps the one that it has. */
export type Wanted = Omit<AccountIdentity, "sellerId" | "speed"> & { readonly speed?: number | null };

export const wantedBody = z.strictObject({
  marketplace: z.string().max(100).describe("An id from GET /marketplaces"),
  sandbox: z.boolean().default(false),
  sandboxSpeed: z
    .number()
    .min(1)
    .max(1e6)
    .optional()
    .describe("How many times faster than life the sandbox account runs. For operators"),
});

export const fieldValues = z.record(z.string().max(100), z.string().max(10_000));

const marketplace = z.object({
  id: z.string(),
  fields: z.array(
    z.object({
      name: z.string(),
      label: z.string(),
      secret: z.boolean(),
      optional: z.boolean(),
      choices: z.array(z.object({ value: z.string(), label: z.string() })).optional(),
    }),
  ),
  consent: z
    .object({
      real: z.boolean().describe("Whether a link is on offer for a real account"),
      sandbox: z.boolean(),
      fields: z.array(z.string()).describe("The names of the fields that a link needs"),
    })
    .nullable(),
});

export function wantedBy(
  {
    caller,
    params,
    vendorSettings,
  }: Context & { caller: Caller; params: { tenant: string; account: string } },
  body: z.output<typeof wantedBody>,
): Wanted {
  if (!slug.safeParse(params.account).success)
    throw new Refusal(
      "invalid",
      "invalid-account",
      "An account's id has up to 63 lower-case letters, digits, - and _.",
    );
  if (body.sandbox && vendorSettings.sandboxUrl === undefined)
    throw new Refusal("refused", "no-sandbox", "This installation has no sandbox.");
  if (body.sandboxSpeed !== undefined && caller.scope !== "operator")
    throw new Refusal("forbidden", "forbidden", "`sandboxSpeed` needs an operator's key.");
  // It would multiply a real marketplace's limits.
  if (body.sandboxSpeed !== undefined && !body.sandbox)
    throw new Refusal("refused", "refused", "`sandboxSpeed` is for sandbox accounts.");
  return { ...keyOf(params), marketplace: body.marketplace, sandbox: body.sandbox, speed: body.sandboxSpeed };
}

/** Drops blank fields, as a form sends them. A refusal never quotes what was given. */
export function checkFields(known: readonly CredentialField[], given: Credentials): Credentials {
  const filled = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value.trim() === "" ? [] : [[name, value.trim()]])),
  );
  const names = known.map(({ name }) => name);
  const errors = known.flatMap(({ name, optional, choices }) => {
    if (filled[name] === undefined) return optional ? [] : [{ at: name, detail: "is needed" }];
    // Most of them travel in a header.
    if (!/^[ -~]+$/.test(filled[name]))
      return [{ at: name, detail: "has a line break or a character that is not ASCII. Copy it again" }];
    const values = choices?.map(({ value }) => value);
    return values?.includes(filled[name]) === false
      ? [{ at: name, detail: `must be one of ${values.join(", ")}` }]
      : [];
  });
  if (filled.environment !== undefined && !names.includes("environment"))
    errors.push({ at: "environment", detail: "this marketplace has no test environment" });
  else if (Object.keys(filled).some((name) => !names.includes(name)))
    errors.push({ at: "", detail: `the only fields are ${names.join(", ")}` });
  if (errors.length > 0) throw new Refusal("refused", "invalid-credentials", inOneLine(errors), errors);
  return filled;
}

export const linkToUnidentified = (context: Context, wanted: Wanted, credentials: Credentials): VendorLink =>
  linkTo(
    context,
    { ...wanted, speed: wanted.speed ?? 1, sellerId: `unidentified/${wanted.tenantId}/${wanted.account}` },
    credentials,
  );

/** Checks the credentials with the marketplace and stores them encrypted. A new account starts in dry-run, and the doctor looks it over. */
export async function connect(
  context: Context,
  wanted: Wanted,
  credentials: Credentials,
  consentEndsAt?: Date,
): Promise<{ locations: readonly z.infer<typeof location>[]; credentialsExpireAt: Date | null }> {
  const { database, keyring } = context;
  const vendor = marketplaceNamed(wanted.marketplace);
  const [former] = await readConnectedAccounts(database, wanted);
  if (former && (former.marketplace !== wanted.marketplace || former.sandbox !== wanted.sandbox)) {
    const place = `${former.marketplace}${former.sandbox ? " in the sandbox" : ""}`;
    throw new Refusal(
      "conflict",
      "exists",
      `The account ${wanted.account} is on ${place}. Choose another id.`,
    );
  }
  const isTest = isTestEnvironment(credentials);
  await refuseSwitch(database, wanted, isTest);
  const speed = wanted.speed ?? former?.speed ?? 1;
  const unidentified = linkToUnidentified(context, { ...wanted, speed }, credentials);
  const spent: Limit[] = [];
  const counting: Connection = {
    ...unidentified,
    call(request) {
      spent.push(...request.limits.filter(({ sharedBy }) => !sharedBy));
      return unidentified.call(request);
    },
  };
  const { sellerId, credentialsExpireAt = consentEndsAt } = await vendor
    .directory(counting)
    .identify(new Date());
  const identity = { ...wanted, speed, sellerId: isTest ? TEST_SELLER_PREFIX + sellerId : sellerId };
  const link = linkTo(context, identity, credentials);
  // The vendor counted those calls against this seller, and more are about to follow.
  for (const limit of spent) await link.charge(limit, 1);
  // Before saving: it is the proof that the marketplace takes credentials which identify themselves offline.
  const locations = await vendor.directory(link).locations();
  await database.transaction(async (sql) => {
    await admitTenant(sql, wanted.tenantId);
    await saveAccount(
      sql,
      { ...identity, sealedCredentials: keyring.seal(identity, credentials) },
      credentialsExpireAt,
    );
    await saveLocations(sql, wanted, locations);
    await startJob(sql, wanted, "doctor");
  });
  jobAlarm.ring();
  await unidentified.dropFormerTokens();
  return { locations, credentialsExpireAt: credentialsExpireAt ?? null };
}

/** An account's listings and orders belong to one environment, even after its credentials are erased. */
async function refuseSwitch(sql: Sql, { tenantId, account }: Wanted, isTest: boolean): Promise<void> {
  const [known] = await sql.rows<{ sellerId: string }>(
    `SELECT seller_id AS "sellerId" FROM catalog.accounts WHERE (tenant_id, id) = ($1, $2)`,
    [tenantId, account],
  );
  if (!known || isTestAccount(known) === isTest) return;
  const [from, to] = isTest ? ["production", "the test environment"] : ["the test environment", "production"];
  throw new Refusal(
    "conflict",
    "other-environment",
    `The account ${account} is in ${from}, and these credentials are for ${to}. An account cannot switch, so connect them under another id.`,
  );
}

/** A seller who has left may come back. One who is leaving may only renew credentials, which the last zeros can need. */
async function admitTenant(sql: Sql, tenantId: string): Promise<void> {
  const [leaving] = await sql.rows<{ erased: boolean; finished: boolean }>(
    "SELECT erased_at IS NOT NULL AS erased, finished_at IS NOT NULL AS finished FROM api.offboardings WHERE tenant_id = $1 FOR UPDATE",
    [tenantId],
  );
  if (leaving?.finished) await sql.rows("DELETE FROM api.offboardings WHERE tenant_id = $1", [tenantId]);
  else if (leaving?.erased) throw new Refusal("conflict", "offboarding", "The seller is being off-boarded.");
}

export const connectRoutes = [
  route("GET /marketplaces", {
    summary: "List the marketplaces, with what connecting to each needs",
    reply: z.object({ items: z.array(marketplace) }),
    handle: ({ settings, vendorSettings }) =>
      Promise.resolve({
        items: Object.entries(MARKETPLACES).map(
          ([id, { credentialFields, publicCredentialFields, consent }]) => ({
            id,
            fields: credentialFields.map((field) => ({
              ...field,
              secret: !publicCredentialFields.includes(field.name),
              optional: field.optional ?? false,
            })),
            consent:
              consent && settings.publicUrl
                ? {
                    real: readApplication(id, false) !== undefined,
                    sandbox: vendorSettings.sandboxUrl !== undefined,
                    fields: consent.chosenFields,
                  }
                : null,
          }),
        ),
      }),
  }),
  route("PUT /tenants/:tenant/accounts/:account/credentials", {
    summary: "Connect an account, in dry-run, or replace its credentials",
    body: wantedBody.extend({ credentials: fieldValues }),
    reply: z.object({ account, locations: z.array(location), credentialsExpireAt: z.date().nullable() }),
    async handle(call) {
      const { database, params, body } = call;
      const wanted = wantedBy(call, body);
      const credentials = checkFields(marketplaceNamed(body.marketplace).credentialFields, body.credentials);
      return { ...(await connect(call, wanted, credentials)), account: await readAccount(database, params) };
    },
  }),
];

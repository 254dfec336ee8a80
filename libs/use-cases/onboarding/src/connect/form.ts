// What a person fills in to connect an account, and the checks that need no marketplace.

import { slug, type AccountIdentity, type AccountKey, type Credentials } from "@shelfsync/catalog";
import type { Caller, Context } from "@shelfsync/context";
import type { CredentialField } from "@shelfsync/ports";
import { MARKETPLACES } from "@shelfsync/registry";
import { inOneLine, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { readApplication } from "./applications";

export const marketplaceInfo = z.object({
  id: z.string(),
  displayName: z.string(),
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
type MarketplaceInfo = z.infer<typeof marketplaceInfo>;

export const describeMarketplaces = ({ settings, vendorSettings }: Context): MarketplaceInfo[] =>
  Object.entries(MARKETPLACES).map(
    ([id, { displayName, credentialFields, publicCredentialFields, consent }]) => ({
      id,
      displayName,
      fields: credentialFields.map((field) => ({
        ...field,
        secret: !publicCredentialFields.includes(field.name),
        optional: field.optional ?? false,
        choices: field.choices?.slice(),
      })),
      consent:
        consent && settings.publicUrl
          ? {
              real: readApplication(id, false) !== undefined,
              sandbox: vendorSettings.sandboxUrl !== undefined,
              fields: [...consent.chosenFields],
            }
          : null,
    }),
  );

export const connectRequest = z.strictObject({
  marketplace: z.string().max(100).describe("An id from GET /marketplaces"),
  sandbox: z.boolean().default(false),
  sandboxSpeed: z
    .number()
    .min(1)
    .max(1e6)
    .optional()
    .describe("How many times faster than life the sandbox account runs. For operators"),
});
export type ConnectRequest = AccountKey & z.output<typeof connectRequest>;

/** An account whose seller id is not known yet. Without a speed it keeps the one that it has. */
export type UnidentifiedAccount = Omit<AccountIdentity, "sellerId" | "speed"> & { speed?: number | null };

export type CallerContext = Context & { readonly caller: Caller };

export function checkRequest(
  { caller, vendorSettings }: CallerContext,
  request: ConnectRequest,
): UnidentifiedAccount {
  const { tenantId, account, marketplace, sandbox, sandboxSpeed: speed } = request;
  if (!slug.safeParse(account).success)
    throw new Refusal(
      "invalid",
      "invalid-account",
      "An account's id has up to 63 lower-case letters, digits, - and _.",
    );
  if (sandbox && vendorSettings.sandboxUrl === undefined)
    throw new Refusal("refused", "no-sandbox", "This installation has no sandbox.");
  if (speed !== undefined && caller.scope !== "operator")
    throw new Refusal("forbidden", "forbidden", "`sandboxSpeed` needs an operator's key.");
  // It would multiply a real marketplace's limits.
  if (speed !== undefined && !sandbox)
    throw new Refusal("refused", "refused", "`sandboxSpeed` is for sandbox accounts.");
  return { tenantId, account, marketplace, sandbox, speed };
}

/** Drops blank fields, as a form sends them. A refusal never quotes what was given. */
export function checkFields(known: readonly CredentialField[], given: Credentials): Credentials {
  const filled = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value.trim() === "" ? [] : [[name, value.trim()]])),
  );
  const names = known.map(({ name }) => name);
  const errors = known.flatMap(({ name, optional, choices }) => {
    if (filled[name] === undefined) return optional ? [] : [{ at: name, detail: "is needed" }];
    // Most credentials travel in an HTTP header.
    if (!/^[ -~]+$/.test(filled[name]))
      return [{ at: name, detail: "has a line break or a character that is not ASCII. Copy it again" }];
    const values = choices?.map(({ value }) => value);
    if (!values || values.includes(filled[name])) return [];
    return [{ at: name, detail: `must be one of ${values.join(", ")}` }];
  });
  if (filled.environment !== undefined && !names.includes("environment"))
    errors.push({ at: "environment", detail: "this marketplace has no test environment" });
  else if (Object.keys(filled).some((name) => !names.includes(name)))
    errors.push({ at: "", detail: `the only fields are ${names.join(", ")}` });
  if (errors.length > 0) throw new Refusal("refused", "invalid-credentials", inOneLine(errors), errors);
  return filled;
}

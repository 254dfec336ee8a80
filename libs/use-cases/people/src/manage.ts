// What an operator does: invite a person, change a role, remove it.

import { readTenantCurrency, slug, type Sql } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { found, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { emailAddress, requireSignIn, subjectId } from "./provider";
import {
  addOrLockPerson,
  addRole,
  deleteRoles,
  forgetIfRoleless,
  lockPerson,
  readRoles,
  saveBinding,
  type Binding,
  type PersonRole,
} from "./role-queries";
import { checkRoleFits, FLEET, ROLES } from "./roles";

type Call = Pick<Context, "database" | "settings">;

export const invitation = z.strictObject({
  email: emailAddress,
  tenant: slug.optional().describe("Without it, the role is for the whole fleet"),
  role: z.enum(ROLES),
  subject: subjectId.optional().describe("The provider's id of the person, if it does not verify addresses"),
});

export const roleChange = invitation
  .omit({ email: true })
  .partial()
  .refine(({ role, subject }) => role ?? subject, "Give a role or a subject");

export const removal = z.strictObject({
  tenant: z
    .union([slug, z.literal(FLEET)])
    .optional()
    .describe(`Only the role for this seller, or with \`${FLEET}\` that for the whole fleet`),
});

const placeOf = (tenant: string | null): string => tenant ?? "the whole fleet";

async function roleOf(sql: Sql, email: string, tenant: string | null): Promise<PersonRole> {
  const held = (await readRoles(sql, email)).find((each) => each.tenant === tenant);
  return found(held, `role of ${email} for ${placeOf(tenant)}`);
}

export async function invite(
  { database, settings }: Call,
  { email, role, subject, ...place }: z.infer<typeof invitation>,
): Promise<PersonRole> {
  const { issuer } = requireSignIn(settings);
  const tenant = place.tenant ?? null;
  checkRoleFits(role, tenant);
  return database.transaction(async (sql) => {
    if (tenant !== null) found(await readTenantCurrency(sql, tenant), `tenant ${tenant}`);
    const person = await addOrLockPerson(sql, email);
    await bind(sql, email, person, issuer, subject);
    const held = (await readRoles(sql, email)).find((each) => each.tenant === tenant);
    if (held)
      throw new Refusal(
        "conflict",
        "exists",
        `${email} has the role ${held.role} for ${placeOf(tenant)} already. Change it instead.`,
      );
    await addRole(sql, email, tenant, role);
    return roleOf(sql, email, tenant);
  });
}

export async function changeRole(
  { database, settings }: Call,
  address: string,
  { role, subject, ...place }: z.infer<typeof roleChange>,
): Promise<PersonRole & { changed: boolean }> {
  const [email, tenant] = [address.toLowerCase(), place.tenant ?? null];
  if (role) checkRoleFits(role, tenant);
  return database.transaction(async (sql) => {
    const person = found(await lockPerson(sql, email), `person ${email}`);
    const before = await roleOf(sql, email, tenant);
    if (subject !== undefined) await bind(sql, email, person, requireSignIn(settings).issuer, subject);
    if (role && role !== before.role) {
      await deleteRoles(sql, email, [tenant]);
      await addRole(sql, email, tenant, role);
    }
    const after = await roleOf(sql, email, tenant);
    return { ...after, changed: after.role !== before.role || after.subject !== before.subject };
  });
}

export function removeRoles(
  { database }: Call,
  address: string,
  { tenant }: z.infer<typeof removal>,
): Promise<PersonRole[]> {
  const email = address.toLowerCase();
  return database.transaction(async (sql) => {
    found(await lockPerson(sql, email), `person ${email}`);
    const removed =
      tenant === undefined
        ? await readRoles(sql, email)
        : [await roleOf(sql, email, tenant === FLEET ? null : tenant)];
    await deleteRoles(
      sql,
      email,
      removed.map((each) => each.tenant),
    );
    await forgetIfRoleless(sql, [email]);
    return removed;
  });
}

/** A person's roles never pass to another identity. */
async function bind(
  sql: Sql,
  email: string,
  person: Binding,
  issuer: string,
  subject: string | undefined,
): Promise<void> {
  if (person.subject === null) {
    if (subject !== undefined) await saveBinding(sql, email, { issuer, subject });
  } else if (person.issuer !== issuer || (subject ?? person.subject) !== person.subject)
    throw new Refusal(
      "conflict",
      "other-identity",
      `${email} is ${person.subject} at ${person.issuer ?? ""}. Remove that person first, and then invite the address again.`,
    );
}

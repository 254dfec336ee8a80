// `api.people` and `api.person_roles`. Whatever changes a person's roles locks the person first.

import { columnsOf, only, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { FLEET, ROLES, type Role } from "./roles";

export const personRole = z.object({
  email: z.string(),
  tenant: z.string().nullable().describe("Null for the whole fleet"),
  role: z.enum(ROLES),
  subject: z
    .string()
    .nullable()
    .describe("The provider's id of the person. Null while they are only invited"),
  signedInAt: z.date().nullable(),
  grantedAt: z.date(),
  grantedBy: z.string(),
});
export type PersonRole = z.infer<typeof personRole>;

const PERSON_ROLES = `(SELECT *, coalesce(tenant_id, '${FLEET}') AS place FROM api.person_roles JOIN api.people USING (email))`;

export const peopleList = { from: PERSON_ROLES, schema: personRole, order: ["email", "place"] };

export interface Binding {
  readonly issuer: string | null;
  readonly subject: string | null;
}

export const readRoles = (sql: Sql, email: string): Promise<PersonRole[]> =>
  sql.rows(`SELECT ${columnsOf(personRole)} FROM ${PERSON_ROLES} t WHERE email = $1 ORDER BY place`, [email]);

export async function lockPerson(sql: Sql, email: string): Promise<Binding | undefined> {
  const [person] = await sql.rows<Binding>(
    "SELECT issuer, subject FROM api.people WHERE email = $1 FOR UPDATE",
    [email],
  );
  return person;
}

export async function addOrLockPerson(sql: Sql, email: string): Promise<Binding> {
  return only(
    await sql.rows<Binding>(
      "INSERT INTO api.people (email) VALUES ($1) ON CONFLICT (email) DO UPDATE SET email = $1 RETURNING issuer, subject",
      [email],
    ),
  );
}

export async function saveBinding(sql: Sql, email: string, { issuer, subject }: Binding): Promise<void> {
  await sql.rows("UPDATE api.people SET issuer = $2, subject = $3 WHERE email = $1", [
    email,
    issuer,
    subject,
  ]);
}

export async function addRole(sql: Sql, email: string, tenant: string | null, role: Role): Promise<void> {
  await sql.rows("INSERT INTO api.person_roles (email, tenant_id, role) VALUES ($1, $2, $3)", [
    email,
    tenant,
    role,
  ]);
}

export async function deleteRoles(
  sql: Sql,
  email: string,
  tenants: readonly (string | null)[],
): Promise<void> {
  await sql.rows(
    "DELETE FROM api.person_roles WHERE email = $1 AND array_position($2::text[], tenant_id) IS NOT NULL",
    [email, tenants],
  );
}

/** With their sessions. Their address may then be invited for whoever has it next. */
export async function forgetIfRoleless(sql: Sql, emails: readonly string[]): Promise<void> {
  await sql.rows(
    `WITH gone AS (
       DELETE FROM api.people p WHERE email = ANY($1) AND NOT EXISTS (SELECT FROM api.person_roles r WHERE r.email = p.email)
       RETURNING issuer, subject)
     DELETE FROM api.sessions WHERE (issuer, subject) IN (SELECT * FROM gone)`,
    [emails],
  );
}

/** In the caller's transaction. */
export async function removeTenantRoles(sql: Sql, tenantId: string): Promise<void> {
  const people = await sql.rows<{ email: string }>(
    `SELECT email FROM api.people WHERE email IN (SELECT email FROM api.person_roles WHERE tenant_id = $1)
     ORDER BY email FOR UPDATE`,
    [tenantId],
  );
  if (people.length === 0) return;
  await sql.rows("DELETE FROM api.person_roles WHERE tenant_id = $1", [tenantId]);
  await forgetIfRoleless(
    sql,
    people.map(({ email }) => email),
  );
}

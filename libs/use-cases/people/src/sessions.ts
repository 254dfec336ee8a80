// A session says only who signed in. Their roles are read on every request, so a change takes effect at once.

import { randomBytes } from "node:crypto";

import type { Database, Sql } from "@shelfsync/catalog";
import { hashKey, type Caller } from "@shelfsync/context";

import type { Identity } from "./provider";
import { FLEET, RIGHTS, type Role } from "./roles";

export const SESSION_SECONDS = 12 * 3600;

export interface Session extends Identity {
  /** The fleet's first, and then by the seller's name. */
  readonly roles: readonly { id: string; tenant: string | null; tenantName: string | null; role: Role }[];
}

/** Takes up the invitation of a verified address, unless the person is known already. Only the token's hash is stored. */
export async function startSession(
  database: Database,
  { issuer, subject, email, isEmailVerified }: Identity,
): Promise<string> {
  const token = randomBytes(32).toString("base64url");
  await database.rows(
    `UPDATE api.people SET issuer = $1, subject = $2, signed_in_at = now()
     WHERE email = coalesce((SELECT email FROM api.people WHERE (issuer, subject) = ($1, $2)), $3)
       AND (subject IS NULL OR (issuer, subject) = ($1, $2))`,
    [issuer, subject, isEmailVerified ? email : null],
  );
  await database.rows(
    `WITH pruned AS (DELETE FROM api.sessions WHERE expires_at < now())
     INSERT INTO api.sessions (hash, issuer, subject, email, is_email_verified, expires_at)
     VALUES ($1, $2, $3, $4, $5, now() + make_interval(secs => $6))`,
    [hashKey(token), issuer, subject, email, isEmailVerified, SESSION_SECONDS],
  );
  return token;
}

/** A session from another issuer than today's is none. A known person has the address at which they were invited. */
export async function readSession(sql: Sql, issuer: string, token: string): Promise<Session | undefined> {
  const [session] = await sql.rows<Session>(
    `SELECT issuer, subject, coalesce(p.email, s.email) AS email, s.is_email_verified AS "isEmailVerified",
       (SELECT coalesce(json_agg(json_build_object('id', r.id, 'tenant', t.id, 'tenantName', t.name, 'role', r.role)
                                 ORDER BY t.name NULLS FIRST, t.id), '[]')
        FROM api.person_roles r LEFT JOIN catalog.tenants t ON t.id = r.tenant_id WHERE r.email = p.email) AS roles
     FROM api.sessions s LEFT JOIN api.people p USING (issuer, subject)
     WHERE s.hash = $1 AND issuer = $2 AND s.expires_at > now()`,
    [hashKey(token), issuer],
  );
  return session;
}

export async function endSession(sql: Sql, token: string): Promise<void> {
  await sql.rows("DELETE FROM api.sessions WHERE hash = $1", [hashKey(token)]);
}

/** No other role stands in for a missing one, or a stop that was meant for one seller could hit another, or all. */
export function callerFor({ email, roles }: Session, actingFor: string): Caller | undefined {
  const held = roles.find(({ tenant }) => (tenant ?? FLEET) === actingFor);
  return (
    held && { keyId: held.id, isPerson: true, name: email ?? "", tenantId: held.tenant, ...RIGHTS[held.role] }
  );
}

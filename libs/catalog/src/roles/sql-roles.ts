// Sellers' logins. catalog.sql_roles binds each to its seller, and deleting the row ends the login.

import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";

import { InputError } from "@shelfsync/runtime";
import { escapeIdentifier, escapeLiteral } from "pg";

import { only, type Database, type Sql } from "../database";
import { changingRoles, enableSellerRoles } from "./confine";
import { roleExists } from "./grants";
import { readGrantsBehindViews, readPublicGrants } from "./side-effects";

/** catalog.own_tenant() looks up only logins that start like this. */
const PREFIX = "seller_";
const NAME = /^[a-z0-9][a-z0-9_-]{0,55}$/;
const CONNECTION_LIMIT = 5;
const SESSION_DEFAULTS = {
  statement_timeout: "30s",
  lock_timeout: "5s",
  idle_in_transaction_session_timeout: "15s",
  max_parallel_workers_per_gather: "0",
};

export interface SqlRole {
  readonly name: string;
  readonly login: string;
  readonly tenant: string;
  readonly readOnly: boolean;
  readonly createdAt: Date;
  readonly createdBy: string;
}

export type NewSqlRole = Pick<SqlRole, "name" | "tenant" | "readOnly">;

const COLUMNS = `substr(login, ${PREFIX.length + 1}) AS name, login, tenant_id AS tenant, read_only AS "readOnly",
  created_at AS "createdAt", created_by AS "createdBy"`;

export function listSqlRoles(sql: Sql, tenantId?: string): Promise<SqlRole[]> {
  return sql.rows(
    `SELECT ${COLUMNS} FROM catalog.sql_roles WHERE tenant_id = coalesce($1, tenant_id) ORDER BY tenant_id, login`,
    [tenantId],
  );
}

export async function addSqlRole(
  database: Database,
  role: NewSqlRole,
): Promise<SqlRole & { password: string }> {
  const login = PREFIX + role.name;
  await checkNewRole(database, role, login);
  const groups = await enableSellerRoles(database);
  const password = randomBytes(24).toString("base64url");
  const memberOf = role.readOnly ? [groups.readers] : [groups.readers, groups.writers];
  return changingRoles(database, async (sql) => {
    await sql.rows(
      `CREATE ROLE ${escapeIdentifier(login)} LOGIN CONNECTION LIMIT ${CONNECTION_LIMIT}
         PASSWORD ${escapeLiteral(scramVerifier(password))} IN ROLE ${memberOf.map(escapeIdentifier).join(", ")}`,
    );
    for (const [setting, value] of Object.entries(SESSION_DEFAULTS))
      await sql.rows(`ALTER ROLE ${escapeIdentifier(login)} SET ${setting} = '${value}'`);
    // A row is there already if the database was restored without its roles.
    const saved = await sql.rows<SqlRole>(
      `INSERT INTO catalog.sql_roles (login, tenant_id, read_only) VALUES ($1, $2, $3) ON CONFLICT (login) DO UPDATE
       SET (tenant_id, read_only, created_at, created_by) = ($2, $3, DEFAULT, DEFAULT) RETURNING ${COLUMNS}`,
      [login, role.tenant, role.readOnly],
    );
    return { ...only(saved), password };
  });
}

/** Gives the login if Postgres still has it, as when it owns something in another database. It then has no access. */
export async function removeSqlRole(database: Database, name: string): Promise<{ loginLeft?: string }> {
  const login = PREFIX + name;
  const removed = await database.rows("DELETE FROM catalog.sql_roles WHERE login = $1 RETURNING 1", [login]);
  if (removed.length === 0) throw new InputError(`There is no SQL role ${name}.`);
  return (await roleExists(database, login)) ? { loginLeft: login } : {};
}

export async function removeTenantSqlRoles(sql: Sql, tenantId: string): Promise<void> {
  await sql.rows("DELETE FROM catalog.sql_roles WHERE tenant_id = $1", [tenantId]);
}

async function checkNewRole(sql: Sql, { name, tenant }: NewSqlRole, login: string): Promise<void> {
  if (!NAME.test(name))
    throw new InputError("A role's name has up to 56 lowercase letters, digits, dashes and underscores.");
  const facts = only(
    await sql.rows<{ isTenant: boolean; mayCreate: boolean; user: string }>(
      `SELECT EXISTS (SELECT FROM catalog.tenants WHERE id = $1) AS "isTenant", rolsuper OR rolcreaterole AS "mayCreate",
         quote_ident(rolname) AS user
       FROM pg_roles WHERE rolname = current_user`,
      [tenant],
    ),
  );
  if (!facts.isTenant) throw new InputError(`There is no seller ${tenant}.`);
  if (!facts.mayCreate)
    refuse("This database user may not create roles", [`ALTER ROLE ${facts.user} CREATEROLE`]);
  if (await roleExists(sql, login))
    throw new InputError(`Postgres has a role ${login} already. Remove it, or choose another name.`);
  refuse("A seller's role would have all that is granted to PUBLIC", await readPublicGrants(sql));
  refuse(
    "With sellers' roles, a view needs rights on its tables too, and some roles have only the view",
    await readGrantsBehindViews(sql),
  );
}

function refuse(cause: string, remedies: readonly string[]): void {
  if (remedies.length > 0) throw new InputError(`${cause}. First run:\n${remedies.join(";\n")};`);
}

/** What Postgres stores (RFC 5803). The password itself could end up in its log. */
function scramVerifier(password: string): string {
  const [iterations, salt] = [4096, randomBytes(16)];
  const salted = pbkdf2Sync(password, salt, iterations, 32, "sha256");
  const key = (name: string): Buffer => createHmac("sha256", salted).update(name).digest();
  const stored = createHash("sha256").update(key("Client Key")).digest("base64");
  return `SCRAM-SHA-256$${iterations}:${salt.toString("base64")}$${stored}:${key("Server Key").toString("base64")}`;
}

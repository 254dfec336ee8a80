import { escapeIdentifier } from "pg";

import type { Sql } from "../database";
import { SERVICE_ACCESS, type Access, type DatabaseUser } from "./service-access";

export interface ServiceRole {
  readonly service: DatabaseUser;
  readonly role: string;
}

/** Roles belong to the whole cluster, so a service's is named after its database: `shelfsync_stock_sync`. */
export const serviceRoleName = (databaseName: string, service: DatabaseUser): string =>
  `${databaseName}_${service.replaceAll("-", "_")}`;

export async function roleExists(sql: Sql, role: string): Promise<boolean> {
  return (await sql.rows("SELECT FROM pg_roles WHERE rolname = $1", [role])).length > 0;
}

/** Those that exist. */
export async function readServiceRoles(sql: Sql): Promise<ServiceRole[]> {
  const services = Object.keys(SERVICE_ACCESS) as DatabaseUser[];
  return sql.rows(
    `SELECT service, rolname AS role FROM unnest($1::text[], $2::text[]) WITH ORDINALITY s(service, suffix, place)
     JOIN pg_roles ON rolname::text = current_database() || suffix ORDER BY place`,
    [services, services.map((service) => serviceRoleName("", service))],
  );
}

/** The GRANT statements that `role`, which must exist, still needs in order to run that service. Any user may ask. */
export const readMissingGrants = (sql: Sql, { service, role }: ServiceRole): Promise<string[]> =>
  grantsFor(sql, role, SERVICE_ACCESS[service]);

/** Takes nothing away, as the replicas of the last release may still need it. */
export async function grantToServices(sql: Sql): Promise<void> {
  for (const { service, role } of await readServiceRoles(sql))
    await grant(sql, role, SERVICE_ACCESS[service]);
}

export async function grant(sql: Sql, role: string, access: Access): Promise<void> {
  for (const statement of await grantsFor(sql, role, access)) await sql.rows(statement);
}

async function grantsFor(sql: Sql, role: string, access: Access): Promise<string[]> {
  const missing = await sql.rows<{ what: string }>(
    String.raw`WITH needed AS (
       SELECT c.oid, n.oid AS schema_id, n.nspname, c.relname, privilege, split_part(privilege, ' ', 1) AS verb,
         substring(privilege FROM '\((\w+)\)') AS column_name
       FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, jsonb_array_elements_text(
         coalesce($2::jsonb -> (n.nspname || '.' || c.relname), $2::jsonb -> (n.nspname || '.*'))) privilege
       WHERE c.relkind IN ('r', 'p', 'v', 'm'))
     SELECT format('CONNECT ON DATABASE %I', current_database()) AS what
     WHERE NOT has_database_privilege($1, current_database(), 'CONNECT')
     UNION ALL
     SELECT DISTINCT format('USAGE ON SCHEMA %I', nspname) FROM needed WHERE NOT has_schema_privilege($1, schema_id, 'USAGE')
     UNION ALL
     (SELECT format('%s ON %I.%I', string_agg(privilege, ', ' ORDER BY privilege), nspname, relname) FROM needed
      WHERE NOT coalesce(has_column_privilege($1, oid, column_name, verb), has_table_privilege($1, oid, verb))
      GROUP BY nspname, relname ORDER BY nspname, relname)`,
    [role, JSON.stringify(access)],
  );
  return missing.map(({ what }) => `GRANT ${what} TO ${escapeIdentifier(role)}`);
}

// What the operator's own grants would make of a seller's role, and it of them.

import type { Sql } from "../database";
import { SELLER_READS } from "./seller-access";

/** Every role has what PUBLIC has. Gives the statements that take back whatever would reach past a seller's rows. */
export async function readPublicGrants(sql: Sql): Promise<string[]> {
  const found = await sql.rows<{ what: string }>(
    `SELECT format('ALL ON %s', oid::regclass) AS what FROM pg_class
     WHERE relnamespace::regnamespace::text IN ('catalog', 'delivery', 'api') AND relkind IN ('r', 'p', 'v', 'm')
       AND (has_any_column_privilege('public', oid, 'SELECT, INSERT, UPDATE, REFERENCES')
         OR has_table_privilege('public', oid, 'DELETE, TRUNCATE, TRIGGER'))
     UNION ALL
     SELECT format('EXECUTE ON ROUTINE %s', oid::regprocedure) FROM pg_proc
     WHERE pronamespace::regnamespace::text IN ('catalog', 'delivery', 'api') AND prosecdef
       AND oid <> 'catalog.bound_tenant'::regproc AND has_function_privilege('public', oid, 'EXECUTE')
     UNION ALL
     SELECT format('CREATE ON SCHEMA %I', nspname) FROM pg_namespace
     WHERE nspname !~ '^pg_' AND has_schema_privilege('public', oid, 'CREATE')
     UNION ALL
     SELECT format('CREATE ON DATABASE %I', current_database())
     WHERE has_database_privilege('public', current_database(), 'CREATE')`,
  );
  return found.map(({ what }) => `REVOKE ${what} FROM PUBLIC`);
}

/**
 * A confined view reads its tables with the rights of whoever asks, even through another view. Gives the statements
 * without which a role would lose a view that it can read now.
 */
export async function readGrantsBehindViews(sql: Sql): Promise<string[]> {
  const found = await sql.rows<{ statement: string }>(
    `WITH RECURSIVE uses AS (
       SELECT DISTINCT r.ev_class AS view, d.refobjid AS used FROM pg_rewrite r JOIN pg_class v ON v.oid = r.ev_class
       JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
       WHERE v.relkind = 'v' AND d.refobjid <> r.ev_class),
     needs AS (
       SELECT view, used FROM uses JOIN pg_class v ON v.oid = view
       WHERE view = ANY($1::regclass[]) AND ('security_invoker=true' = ANY(v.reloptions)) IS NOT TRUE
       UNION
       SELECT uses.view, needs.used FROM uses JOIN needs ON needs.view = uses.used)
     SELECT format('GRANT SELECT ON %s TO %I', string_agg(DISTINCT used::regclass::text, ', '), rolname) AS statement
     FROM needs, pg_roles r
     WHERE has_any_column_privilege(r.oid, view, 'SELECT') AND NOT has_table_privilege(r.oid, used, 'SELECT')
     GROUP BY rolname ORDER BY rolname`,
    [Object.keys(SELLER_READS)],
  );
  return found.map(({ statement }) => statement);
}

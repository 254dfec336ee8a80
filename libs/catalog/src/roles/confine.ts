// Row-level security for sellers' roles. It starts with the first of them, since it also costs other roles something:
// Postgres then refuses their COPY FROM, and their pg_dump unless it has --enable-row-security.

import { sleep } from "@shelfsync/runtime";
import { escapeIdentifier, escapeLiteral } from "pg";

import { only, type Database, type Sql } from "../database";
import { LOCK_TIMEOUT, outwaitingLocks } from "../sql/retry";
import { grant, grantToServices, roleExists } from "./grants";
import { SELLER_READS, SELLER_WRITES } from "./seller-access";

const LOCK_TRIES = 30;

/** The roles that hold the grants. Every seller's login is a reader. */
export interface SellerGroups {
  readonly readers: string;
  readonly writers: string;
  readonly exist: boolean;
}

async function readSellerGroups(sql: Sql): Promise<SellerGroups> {
  return only(
    await sql.rows<SellerGroups>(
      `SELECT readers, writers, (SELECT count(*) = 2 FROM pg_roles WHERE rolname IN (readers, writers)) AS exist
       FROM catalog.random_names`,
    ),
  );
}

/** Two transactions that change one object's privileges do not wait for each other: the second fails. */
export function changingRoles<T>(database: Database, work: (sql: Sql) => Promise<T>): Promise<T> {
  return outwaitingLocks(() =>
    database.transaction(async (sql) => {
      await sql.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.roles', 0))");
      return work(sql);
    }),
  );
}

/** Before migrations, which may replace a view or a function with one that is not confined yet. */
export async function shutOutSellers(database: Database): Promise<void> {
  if ((await database.rows("SELECT WHERE to_regclass('catalog.random_names') IS NOT NULL")).length === 0)
    return;
  await changingRoles(database, async (sql) => {
    const groups = await readSellerGroups(sql);
    if (!groups.exist) return;
    const owned = await sql.rows<{ name: string }>(
      `SELECT oid::regclass::text AS name FROM pg_class WHERE relnamespace::regnamespace::text IN ('catalog', 'delivery')
         AND relkind IN ('r', 'p', 'v') AND pg_has_role(relowner, 'USAGE')`,
    );
    const from = [groups.readers, groups.writers].map(escapeIdentifier).join(", ");
    await sql.rows(`REVOKE ALL ON ${owned.map(({ name }) => name).join(", ")} FROM ${from}`);
  });
}

/** After migrations. */
export async function applyRoles(database: Database): Promise<void> {
  await changingRoles(database, async (sql) => {
    await guardFunctions(sql);
    await grantToServices(sql);
  });
  const groups = await readSellerGroups(database);
  if (groups.exist) await admitSellers(database, groups);
}

/**
 * An empty search path still begins with the caller's temporary types, whose checks would run with the owner's rights.
 * And whoever may execute a trigger's function can put it on a temporary table, with rows of any tenant.
 */
async function guardFunctions(sql: Sql): Promise<void> {
  const changes = await sql.rows<{ statement: string }>(
    `WITH ours AS (
       SELECT * FROM pg_proc WHERE pronamespace::regnamespace::text IN ('catalog', 'delivery', 'api')
         AND pg_has_role(proowner, 'USAGE') AND prokind = 'f')
     SELECT format('ALTER FUNCTION %s SET search_path = pg_catalog, pg_temp', oid::regprocedure) AS statement
     FROM ours WHERE 'search_path=""' = ANY(proconfig)
     UNION ALL
     SELECT format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', oid::regprocedure)
     FROM ours WHERE prosecdef AND prorettype = 'trigger'::regtype AND has_function_privilege('public', oid, 'EXECUTE')`,
  );
  for (const { statement } of changes) await sql.rows(statement);
}

export async function enableSellerRoles(database: Database): Promise<SellerGroups> {
  const groups = await changingRoles(database, async (sql) => {
    const named = await readSellerGroups(sql);
    for (const group of [named.readers, named.writers])
      if (!(await roleExists(sql, group))) await sql.rows(`CREATE ROLE ${escapeIdentifier(group)}`);
    return { ...named, exist: true };
  });
  await admitSellers(database, groups);
  return groups;
}

/** Confines first, and grants last. */
async function admitSellers(database: Database, groups: SellerGroups): Promise<void> {
  for (const relation of await readUnconfined(database))
    await alterBriefly(database, confining(relation, groups));
  await changingRoles(database, async (sql) => {
    await grant(sql, groups.readers, SELLER_READS);
    await grant(sql, groups.writers, SELLER_WRITES);
  });
}

interface Relation {
  readonly name: string;
  readonly isView: boolean;
  readonly hasRowSecurity: boolean;
  readonly hasAllRows: boolean;
}

/** Of those that sellers may read. */
function readUnconfined(sql: Sql): Promise<Relation[]> {
  return sql.rows(
    `SELECT name, relkind = 'v' AS "isView", relrowsecurity AS "hasRowSecurity",
       EXISTS (SELECT FROM pg_policy WHERE (polrelid, polname) = (c.oid, 'all_rows')) AS "hasAllRows"
     FROM unnest($1::text[]) name JOIN pg_class c ON c.oid = name::regclass
     WHERE CASE relkind WHEN 'v' THEN 'security_invoker=true' = ANY(reloptions)
       ELSE relrowsecurity AND EXISTS (SELECT FROM pg_policy WHERE (polrelid, polname) = (c.oid, 'own_seller')) END IS NOT TRUE`,
    [Object.keys(SELLER_READS)],
  );
}

/**
 * No policy is `TO` a group, since any member could take the group out of it with DROP OWNED. A table that has
 * row-level security already may have the operator's own policies, which stay in force.
 */
function confining(
  { name, isView, hasRowSecurity, hasAllRows }: Relation,
  { readers, writers }: SellerGroups,
): string {
  if (isView) return `ALTER VIEW ${name} SET (security_invoker = true)`;
  const tenant = name === "catalog.tenants" ? "id" : "tenant_id";
  // A login can SET ROLE to either group.
  const isSeller = `catalog.is_in_either(${escapeLiteral(readers)}, ${escapeLiteral(writers)})`;
  return `ALTER TABLE ${name} ENABLE ROW LEVEL SECURITY;
    ${hasAllRows ? "" : `CREATE POLICY all_rows ON ${name} USING (${hasRowSecurity ? isSeller : "true"});`}
    DROP POLICY IF EXISTS own_seller ON ${name};
    CREATE POLICY own_seller ON ${name} AS RESTRICTIVE
      USING (NOT ${isSeller} OR ${tenant} = (SELECT catalog.own_tenant()))`;
}

/** While it waits for its lock, the services queue behind it. So it waits briefly, and for one table at a time. */
async function alterBriefly(database: Database, statements: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await database.transaction((sql) => sql.rows(`SET LOCAL lock_timeout = '200ms'; ${statements}`));
      return;
    } catch (error) {
      if ((error as { code?: string }).code !== LOCK_TIMEOUT) throw error;
      if (tries === LOCK_TRIES)
        throw new Error(
          "A long transaction or a backup holds a table that must be altered. Try again after it.",
          {
            cause: error,
          },
        );
    }
    await sleep(800);
  }
}

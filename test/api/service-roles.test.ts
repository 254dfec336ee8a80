// Each service's grants, held against the SQL that it can reach. The stacks' services run under these roles too.
import { readdirSync } from "node:fs";
import { join } from "node:path";

import { readMissingGrants, readServiceRoles, REPLICATING_USERS, SERVICE_ACCESS } from "@shelfsync/catalog";

import { SELLER_READS } from "../../libs/catalog/src/roles/seller-access";
import { reachableStrings } from "../support/reachable-strings";
import { database } from "../support/shop";

const services = readdirSync(join(__dirname, "../../services"));
const roleOf = (service: string): string => `shelfsync_${service.replace("-", "_")}`;

const USE = /(?:\b(INSERT|UPDATE|DELETE) (?:INTO |FROM )?)?\b((?:catalog|delivery|api)\.\w+)/g;

/** As `PRIVILEGE name`, where the name may be a function's. */
function usesIn(text: string): string[] {
  const uses = [...text.matchAll(USE)].flatMap(({ 1: verb = "SELECT", 2: name, index }) => {
    const rest = text.slice(index + 1).split("INSERT INTO")[0];
    return verb === "INSERT" && rest.includes("DO UPDATE")
      ? [`INSERT ${name}`, `UPDATE ${name}`]
      : [`${verb} ${name}`];
  });
  return [...new Set(uses)];
}

/** What runs with the caller's rights, by the use that sets it off: functions, triggers and confined views. */
async function readIndirectSql(): Promise<Map<string, { text: string }[]>> {
  const found = await database.rows(
    `WITH ours AS (SELECT oid, prosecdef, pronamespace::regnamespace || '.' || proname AS name FROM pg_proc
       WHERE pronamespace::regnamespace::text IN ('catalog', 'delivery', 'api'))
     SELECT 'SELECT ' || name AS use, pg_get_functiondef(oid) AS text FROM ours WHERE NOT prosecdef
     UNION ALL
     SELECT verb || ' ' || tgrelid::regclass, substring(pg_get_triggerdef(oid) FROM ' FOR EACH .*')
     FROM pg_trigger JOIN (VALUES (4, 'INSERT'), (8, 'DELETE'), (16, 'UPDATE')) events (bit, verb) ON tgtype & bit > 0
     WHERE NOT tgisinternal
     UNION ALL
     SELECT 'SELECT ' || oid::regclass, CASE WHEN oid = ANY($1::regclass[]) THEN pg_get_viewdef(oid)
       ELSE (SELECT string_agg(called[1], ' ') FROM regexp_matches(pg_get_viewdef(oid), '(\\w+\\.\\w+)\\(', 'g') called) END
     FROM pg_class WHERE relkind = 'v' AND relnamespace::regnamespace::text IN ('catalog', 'delivery', 'api')`,
    [Object.keys(SELLER_READS)],
  );
  return Map.groupBy(found, ({ use }) => use);
}

async function refused(role: string, uses: Iterable<string>): Promise<string[]> {
  const found = await database.rows(
    `SELECT use FROM unnest($2::text[]) use, split_part(use, ' ', 1) verb, to_regclass(split_part(use, ' ', 2)) relation
     WHERE NOT CASE verb WHEN 'DELETE' THEN has_table_privilege($1, relation, verb)
       ELSE has_any_column_privilege($1, relation, verb) END ORDER BY use`,
    [role, [...uses]],
  );
  return found.map(({ use }) => use);
}

test.each(services)("%s may run all the SQL that it can reach", async (service) => {
  const indirect = await readIndirectSql();
  const uses = new Set(reachableStrings(service).flatMap(usesIn));
  for (const use of uses)
    for (const { text } of indirect.get(use) ?? [])
      for (const further of usesIn(text ?? "")) uses.add(further);
  expect(uses.size).toBeGreaterThan(20);
  expect(await refused(roleOf(service), uses)).toEqual([]);
});

test("Connect may read every published table", async () => {
  const published = await database.rows(
    "SELECT 'SELECT ' || schemaname || '.' || tablename AS use FROM pg_publication_tables WHERE pubname LIKE 'shelfsync%'",
  );
  expect(published.length).toBeGreaterThan(9);
  expect(
    await refused(
      roleOf("connect"),
      published.map(({ use }) => use),
    ),
  ).toEqual([]);
});

test("every service has a role, none is a superuser, and only two replicate", async () => {
  const roles = await readServiceRoles(database);
  expect(roles.map(({ service }) => service).sort()).toEqual([...services, "connect"].sort());
  expect(Object.keys(SERVICE_ACCESS)).toHaveLength(roles.length);
  const powerful = await database.rows(
    `SELECT rolname AS role, rolsuper OR rolcreaterole OR rolcreatedb OR rolbypassrls AS "hasMore" FROM pg_roles
     WHERE rolname = ANY($1) AND (rolsuper OR rolcreaterole OR rolcreatedb OR rolbypassrls OR rolreplication) ORDER BY 1`,
    [roles.map(({ role }) => role)],
  );
  expect(powerful).toEqual(
    REPLICATING_USERS.map(roleOf)
      .sort()
      .map((role) => ({ role, hasMore: false })),
  );
  for (const role of roles) expect(await readMissingGrants(database, role)).toEqual([]);
});

test("G12: only those that call marketplaces read credentials, and only the API its own secrets", async () => {
  const secrets = await database.rows(
    `SELECT attrelid::regclass::text AS name, ARRAY(
       SELECT service FROM unnest($1::text[], $2::text[]) s(service, role)
       WHERE has_column_privilege(role, attrelid, attnum, 'SELECT') ORDER BY service) AS readers
     FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
     WHERE relnamespace::regnamespace::text IN ('catalog', 'delivery', 'api') AND relkind IN ('r', 'v') AND attname ~ 'sealed|hash'`,
    [Object.keys(SERVICE_ACCESS), Object.keys(SERVICE_ACCESS).map(roleOf)],
  );
  const callers = ["api", "listing-sync", "order-ingest", "price-sync", "reconciler", "stock-sync"];
  expect(secrets).toContainEqual({ name: "api.keys", readers: ["api"] });
  expect(secrets).toContainEqual({ name: "catalog.account_credentials", readers: callers });
  for (const { name, readers } of secrets)
    expect({ name, readers }).toEqual({ name, readers: name.startsWith("api.") ? ["api"] : callers });
});

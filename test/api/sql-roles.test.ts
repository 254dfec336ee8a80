// A seller's SQL role, against every table, view and function that the database has. The tests run in order.
import { addSqlRole, listSqlRoles, readMissingGrants, removeSqlRole } from "@shelfsync/catalog";

import { migrateDatabase } from "../../apps/cli/src/migrate";
import { SELLER_READS } from "../../libs/catalog/src/roles/seller-access";
import { install } from "./sql-roles/installation";

const FORBIDDEN = "42501";
const cleanup = new AsyncDisposableStack();
let site, owner, seller, reader, analyst, groups;

beforeAll(async () => {
  site = await install(cleanup);
  owner = site.owner;
  await site.server.rows(`CREATE ROLE ${site.name}_analyst LOGIN PASSWORD 'secret'`);
  await owner.rows(
    `GRANT USAGE ON SCHEMA catalog, api TO ${site.name}_analyst;
     GRANT SELECT, UPDATE ON catalog.products, catalog.picks, api.inbox TO ${site.name}_analyst`,
  );
  analyst = await site.connect(site.urlOf(`${site.name}_analyst`));
  [groups] = await owner.rows("SELECT readers, writers FROM catalog.random_names");
});
afterAll(() => cleanup.disposeAsync());

const add = (name, readOnly = false, tenant = "ours") =>
  addSqlRole(owner, { name: `${site.name}_${name}`, tenant, readOnly });
const logIn = ({ login, password }) => site.connect(site.urlOf(login, password));
const tenantsIn = async (session, name) =>
  (await session.rows(`SELECT DISTINCT tenant_id FROM ${name} ORDER BY 1`)).map(Object.values).flat();

const isOfTenant = (name): string =>
  ({
    "catalog.tenants": "id = $1",
    // A control over all sellers is no row of any.
    "catalog.account_controls":
      "tenant_id = $1 AND NOT EXISTS (SELECT FROM catalog.controls c WHERE c.id = control_id AND c.tenant_id IS NULL)",
  })[name] ?? "tenant_id = $1";

/** Runs the statements that a refusal asks for. */
async function follow(refusal: RegExp, runner = owner) {
  const { message } = await add("erp").catch((error) => error);
  expect(message).toMatch(refusal);
  await runner.rows(message.split("First run:")[1]);
}

test("until there is a seller's role, no table has row-level security, so dumps and COPY work as they did", async () => {
  await analyst.rows("SET row_security = off");
  expect(await tenantsIn(analyst, "catalog.products")).toEqual(["ours", "theirs"]);
  expect(await tenantsIn(analyst, "catalog.picks")).toEqual(["ours", "theirs"]);
  await analyst.rows("RESET row_security");
});

test("adding a role says what must be granted or revoked first, and other roles then keep all rows", async () => {
  await expect(add("erp", false, "nobody")).rejects.toThrow("There is no seller nobody.");
  await expect(add('"; --')).rejects.toThrow(/name has up to/);
  await owner.rows(
    `ALTER TABLE catalog.holidays ENABLE ROW LEVEL SECURITY; GRANT SELECT ON catalog.holidays TO ${site.name}_analyst;
     CREATE POLICY by_the_operator ON catalog.holidays USING (tenant_id = 'theirs')`,
  );
  await follow(/may not create roles/, site.server);
  await owner.rows("GRANT SELECT ON api.keys TO PUBLIC; GRANT CREATE ON SCHEMA public TO PUBLIC");
  await follow(/REVOKE ALL ON api.keys FROM PUBLIC;\nREVOKE CREATE ON SCHEMA public/);
  await follow(/GRANT SELECT ON .*catalog.order_lines.* TO \w+_analyst/);

  seller = await logIn(await add("erp"));
  reader = await logIn(await add("bi", true));
  await expect(add("erp")).rejects.toThrow(/already/);
  expect(await tenantsIn(analyst, "catalog.holidays")).toEqual(["theirs"]);
  for (const name of ["catalog.products", "catalog.picks"])
    expect(await tenantsIn(analyst, name)).toEqual(["ours", "theirs"]);
  expect(
    await analyst.rows("UPDATE catalog.products SET brand = 'B' WHERE sku = 'JUG' RETURNING 1"),
  ).toHaveLength(2);
});

test("G8: in every table and view, a seller's role sees all of its own rows and no other, or is refused", async () => {
  // What a later release's migration might do.
  await owner.rows(
    `CREATE TABLE catalog.later AS TABLE catalog.products; CREATE VIEW delivery.later AS TABLE catalog.products;
     ALTER VIEW catalog.picks RESET (security_invoker)`,
  );
  await migrateDatabase(owner);
  await seller.rows(
    "SELECT set_config(name, 'theirs', false) FROM unnest('{shelfsync.tenant,shelfsync.tenant_id}'::text[]) name",
  );
  // This would take the groups out of any policy that is addressed to them.
  await seller.attempt(`DROP OWNED BY ${groups.readers}, ${groups.writers}`);
  const open = [];
  for (const { name } of await site.relations()) {
    const all = `SELECT to_jsonb(t) AS row FROM ${name} t`;
    const seen = await seller.attempt(`${all} ORDER BY 1`);
    expect([name, await reader.attempt(`${all} ORDER BY 1`)]).toEqual([name, seen]);
    // Every role may see which migrations have run.
    if (seen === FORBIDDEN || name.startsWith("shelfsync_migrations.")) continue;
    open.push(name);
    const of = (tenant) => owner.rows(`${all} WHERE ${isOfTenant(name)} ORDER BY 1`, [tenant]);
    expect([name, (await of("theirs")).length > 0]).toEqual([name, true]);
    expect([name, seen]).toEqual([name, await of("ours")]);
    // A condition that would put a row into its error, if it were ever shown one of theirs.
    const prying = `SELECT FROM ${name} t WHERE (CASE WHEN t::text ~ 'theirs' THEN t::text END)::int = 1`;
    expect([name, await seller.attempt(prying)]).toEqual([name, []]);
  }
  expect(open.sort()).toEqual(Object.keys(SELLER_READS).sort());
  expect(
    await seller.rows("SELECT FROM pg_stats WHERE schemaname IN ('catalog', 'delivery', 'api')"),
  ).toEqual([]);
});

test("row-level security leaves no trace in another role's plans", async () => {
  const plan = async (session) =>
    JSON.stringify(
      await session.rows("EXPLAIN (COSTS OFF) SELECT * FROM catalog.picks WHERE lower(sku) = 'mug'"),
    );
  expect(await plan(seller)).toContain("InitPlan");
  expect(await plan(analyst)).not.toMatch(/InitPlan|is_in_either|own_tenant/);
});

test("G8: no function that a seller's role may call tells of another seller, or changes its rows", async () => {
  const before = await site.rowsOf("theirs");
  const functions = await seller.rows(
    `SELECT pronamespace::regnamespace || '.' || proname AS name, prosecdef AS "isDefiner", proargnames AS "argumentNames",
       proargtypes::regtype[]::text[] AS types
     FROM pg_proc WHERE pronamespace::regnamespace::text !~ '^(pg_|information_schema)' AND has_function_privilege(oid, 'EXECUTE')`,
  );
  expect(functions.filter(({ isDefiner }) => isDefiner).map(({ name }) => name)).toEqual([
    "catalog.bound_tenant",
  ]);
  const values = {
    of_account: "shop",
    by_account: "shop",
    in_warehouse: "main",
    of_warehouse: "spare",
    of_kind: "return",
  };
  const valuesByType = { text: "MUG", integer: 1, bigint: 1, "timestamp with time zone": "now" };
  const ofTenant = functions.filter(({ argumentNames }) => argumentNames?.[0] === "tenant");
  expect(ofTenant.length).toBeGreaterThan(12);
  for (const { name, argumentNames, types } of ofTenant) {
    const rest = types.slice(1).map((type, index) => values[argumentNames[index + 1]] ?? valuesByType[type]);
    const call = `SELECT * FROM ${name}(${types.map((type, index) => `$${index + 1}::${type}`).join()})`;
    const answer = (tenant) => seller.attempt(call, [tenant, ...rest]);
    expect([name, await answer("theirs")]).toEqual([name, await answer("nobody")]);
  }
  expect(await site.rowsOf("theirs")).toEqual(before);
});

test("a seller's temporary objects never run with the owner's rights", async () => {
  const session = await logIn(await add("temp"));
  await session.rows(
    `CREATE FUNCTION pg_temp.tell() RETURNS boolean LANGUAGE plpgsql AS
       $$ BEGIN IF current_user <> session_user THEN RAISE 'ran as %', current_user; END IF; RETURN true; END $$;
     CREATE TEMP TABLE products AS TABLE catalog.products;
     ${["text", "jsonb", "timestamptz"].map((type) => `CREATE DOMAIN pg_temp.${type} AS pg_catalog.${type} CHECK (pg_temp.tell())`).join(";")}`,
  );
  expect(
    await session.attempt(
      "CREATE TRIGGER t AFTER UPDATE ON pg_temp.products FOR EACH ROW EXECUTE FUNCTION catalog.carry_rename()",
    ),
  ).toBe(FORBIDDEN);
  await session.rows("INSERT INTO catalog.products (tenant_id, sku) VALUES ('ours', 'CUP')");
  await session.rows("INSERT INTO catalog.stock_levels VALUES ('ours', 'CUP', 'main', 2)");
  await session.rows("UPDATE catalog.products SET sku = 'CAP' WHERE sku = 'CUP'");
  // The same for every function that runs as the owner: by its definition, or in a foreign key's cascade.
  const unpinned = await owner.rows(
    `SELECT DISTINCT p.oid::regproc::text AS name FROM pg_proc p LEFT JOIN pg_depend d ON (d.classid, d.refobjid) = ('pg_trigger'::regclass, p.oid)
     LEFT JOIN pg_trigger t ON t.oid = d.objid
     WHERE pronamespace::regnamespace::text !~ '^pg_' AND ('search_path=pg_catalog, pg_temp' = ANY(proconfig)) IS NOT TRUE
       AND (prosecdef OR prosqlbody IS NULL AND EXISTS (
         SELECT FROM pg_constraint WHERE conrelid = t.tgrelid AND 'c' IN (confupdtype, confdeltype)))`,
  );
  expect(unpinned).toEqual([]);
});

test("a seller's writes set off the triggers, under a name that it cannot choose", async () => {
  await owner.rows("DELETE FROM catalog.wakeups");
  await seller.rows(
    `BEGIN; SET LOCAL shelfsync.actor = 'order-ingest'; SET LOCAL shelfsync.change_id = 'mine';
     INSERT INTO catalog.products (tenant_id, sku) VALUES ('ours', 'PAN');
     INSERT INTO catalog.stock_levels VALUES ('ours', 'PAN', 'main', 4)
       ON CONFLICT (tenant_id, sku, warehouse) DO UPDATE SET on_hand = excluded.on_hand;
     UPDATE catalog.stock_levels SET on_hand = on_hand + 24 WHERE sku = 'PAN';
     INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, stock_mode) VALUES ('ours', 'shop', 'PAN', 'PAN', 'live');
     INSERT INTO catalog.promotions (tenant_id, id, sku, starts_at, ends_at, percent_off) VALUES ('ours', 'p', 'PAN', now(), '2099-01-01', 5);
     INSERT INTO catalog.publications (tenant_id, account, sku) VALUES ('ours', 'shop', 'SET');
     INSERT INTO catalog.assumed_zeros (tenant_id, sku, warehouse) VALUES ('ours', 'JUG', 'main');
     UPDATE catalog.products SET sku = 'WOK' WHERE sku = 'PAN';
     DELETE FROM catalog.former_skus WHERE former_sku = 'PAN';
     UPDATE catalog.returns SET sellable = true;
     UPDATE catalog.orders SET booked_at = now();
     UPDATE catalog.accounts SET stock_buffer = 1;
     UPDATE catalog.tenants SET stock_policy = 'mirror', time_zone = 'Europe/Amsterdam';
     INSERT INTO catalog.controls (action, tenant_id) VALUES ('off-sale', 'ours');
     DELETE FROM catalog.controls WHERE action = 'off-sale';
     COMMIT`,
  );
  expect(
    await seller.rows(
      "SELECT sku, on_hand FROM catalog.inventory WHERE warehouse = 'main' AND sku IN ('MUG', 'WOK') ORDER BY 1",
    ),
  ).toEqual([
    { sku: "MUG", on_hand: 11 },
    { sku: "WOK", on_hand: 28 },
  ]);
  expect(
    await owner.rows("SELECT DISTINCT tenant_id, actor FROM catalog.history WHERE change_id = 'mine'"),
  ).toEqual([{ tenant_id: "ours", actor: `sql:ours/${site.name}_erp/order-ingest` }]);
  expect(
    (await owner.rows("SELECT DISTINCT reason FROM catalog.wakeups ORDER BY 1")).map(({ reason }) => reason),
  ).toEqual([...["accounts", "assumed_zeros", "controls", "promotions", "tenants"]]);
});

test.each([
  "INSERT INTO catalog.controls (action) VALUES ('stop')",
  "INSERT INTO catalog.controls (action, marketplace) VALUES ('stop', 'ozon')",
  "INSERT INTO catalog.controls (action, tenant_id, set_by) VALUES ('stop', 'ours', 'anna')",
  "DELETE FROM catalog.controls",
  "UPDATE catalog.controls SET action = 'zeros-only'",
  "UPDATE catalog.accounts SET price_mode = 'live'",
  "UPDATE catalog.accounts SET detached = 'leave'; UPDATE catalog.accounts SET detached = NULL",
  "UPDATE catalog.listings SET content_mode = 'live'",
  "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_mode) VALUES ('ours', 'shop', 'X', 'NEW', 'live')",
  "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id) VALUES ('ours', 'probe', 'ozon', 'theirs')",
  "UPDATE catalog.promotions SET checked = true",
  "UPDATE catalog.sql_roles SET tenant_id = 'theirs'",
  "ALTER TABLE catalog.products DISABLE ROW LEVEL SECURITY",
  "DO $$ BEGIN LOCK delivery.ledger; END $$",
  "SET session_replication_role = replica",
  "CREATE TABLE public.mine ()",
])("a seller's role may not: %s", async (statement) => {
  expect(await seller.attempt(statement)).toBe(FORBIDDEN);
});

test("a seller's role keeps to the bounds, and does not hear which SKUs of others sell out", async () => {
  await expect(
    seller.rows("SET LOCAL shelfsync.restoring = on; UPDATE catalog.products SET title = repeat('x', 40000)"),
  ).rejects.toThrow(/at most 32767/);
  const heard = [];
  seller.client.on("notification", ({ payload }) => heard.push(payload));
  await seller.rows("LISTEN shelfsync_hints");
  await owner.rows(
    "UPDATE catalog.stock_levels SET on_hand = 0 WHERE (tenant_id, warehouse) = ('theirs', 'main')",
  );
  await seller.rows("NOTIFY shelfsync_hints, 'last'");
  expect(heard).toEqual(["last"]);
});

test("G8: no write to any table or view reaches another seller, or tells of its rows", async () => {
  const [theirs, ours] = [await site.rowsOf("theirs"), await site.rowsOf("ours")];
  const relations = await site.relations();
  /** Gives the relations in which a statement without a condition changed something. */
  async function writeEverywhere(session) {
    const changed = new Set();
    for (const { name, columns, isView } of relations) {
      const writable = async (verb) =>
        (
          await session.rows(
            `SELECT quote_ident(attname) AS name FROM pg_attribute, pg_class c WHERE attrelid = c.oid AND attnum > 0
               AND relnamespace::regnamespace || '.' || relname = $1 AND has_column_privilege(c.oid, attnum, $2)`,
            [name, verb],
          )
        ).map((column) => column.name);
      const refuses = async (statement, values?) =>
        expect([statement, await session.attempt(statement, values)]).toEqual([statement, FORBIDDEN]);
      const [insertable, updatable] = [await writable("INSERT"), await writable("UPDATE")];
      if (isView) expect([name, insertable, updatable]).toEqual([name, [], []]);
      else {
        await refuses(`TRUNCATE ${name} CASCADE`);
        if (columns.includes("tenant_id")) await refuses(`UPDATE ${name} SET tenant_id = 'theirs'`);
        if (insertable.length === 0) await refuses(`INSERT INTO ${name} DEFAULT VALUES`);
      }
      // Their own rows again: a key or a trigger that answered first would show that those exist.
      if (insertable.length > 0)
        for (const { row } of await owner.rows(
          `SELECT to_jsonb(t) - 'counted_at' AS row FROM ${name} t WHERE tenant_id = 'theirs'`,
        ))
          await refuses(
            `INSERT INTO ${name} (${insertable}) SELECT ${insertable} FROM jsonb_populate_record(NULL::${name}, $1)`,
            [row],
          );
      for (const statement of [
        ...updatable.map((column) => `UPDATE ${name} SET ${column} = DEFAULT`),
        `DELETE FROM ${name}`,
      ]) {
        const { rowCount } = await session.client.query(`BEGIN; ${statement}`).then(
          ([, result]) => result,
          () => ({}),
        );
        await session.rows("ROLLBACK");
        if (!rowCount) continue;
        changed.add(name);
        const [{ count }] = await owner.rows(`SELECT count(*) FROM ${name} WHERE ${isOfTenant(name)}`, [
          "ours",
        ]);
        expect([statement, rowCount]).toEqual([statement, count]);
      }
    }
    return changed;
  }
  expect(await writeEverywhere(reader)).toEqual(new Set());
  seller.notices.length = 0;
  expect((await writeEverywhere(seller)).size).toBeGreaterThan(15);
  expect(seller.notices.join()).not.toContain("theirs");
  expect([await site.rowsOf("theirs"), await site.rowsOf("ours")]).toEqual([theirs, ours]);

  // Triggers and cascades run with the owner's rights, so these are committed.
  for (const group of [groups.writers, "NONE"]) {
    await seller.rows(`SET ROLE ${group}`);
    for (const { name } of relations.toReversed()) await seller.attempt(`DELETE FROM ${name}`);
  }
  expect(await tenantsIn(owner, "catalog.stock_levels")).toEqual(["theirs"]);
  expect(await site.rowsOf("theirs")).toEqual(theirs);
  expect(await reader.attempt(`SET ROLE ${groups.writers}`)).toBe(FORBIDDEN);
});

test("removing a role ends its sessions and its login", async () => {
  const role = await add("gone");
  const session = await logIn(role);
  await session.rows("SELECT lo_create(0)");
  await session.rows("BEGIN; CREATE TEMP TABLE mine (); LOCK catalog.products");
  expect(await removeSqlRole(owner, role.name)).toEqual({});
  await expect(session.rows("SELECT")).rejects.toThrow();
  await expect(logIn(role)).rejects.toThrow(/authentication failed/);
  await expect(removeSqlRole(owner, role.name)).rejects.toThrow(/There is no SQL role/);
  expect((await listSqlRoles(owner)).map(({ name }) => name)).not.toContain(role.name);
});

test("a role that the owner may no longer drop sees nothing once it is removed", async () => {
  await site.server.rows(`ALTER ROLE ${site.name} NOCREATEROLE`);
  expect(await removeSqlRole(owner, `${site.name}_erp`)).toEqual({ loginLeft: `seller_${site.name}_erp` });
  expect(await seller.rows("TABLE catalog.tenants")).toEqual([]);
  expect(await seller.attempt("INSERT INTO catalog.stock_levels VALUES ('theirs', 'MUG', 'erp', 1)")).toBe(
    FORBIDDEN,
  );
});

test("`migrate` gives a service's role its grants, in its own database only", async () => {
  const role = { service: "stock-sync", role: `${site.name}_stock_sync` };
  await site.server.rows(`CREATE ROLE ${role.role} LOGIN PASSWORD 'secret'`);
  expect(await readMissingGrants(owner, role)).toContain(
    `GRANT INSERT, SELECT ON delivery.audit TO "${role.role}"`,
  );
  await migrateDatabase(owner);
  expect(await readMissingGrants(owner, role)).toEqual([]);
  expect(await tenantsIn(await site.connect(site.urlOf(role.role)), "delivery.ledger")).toEqual([
    "ours",
    "theirs",
  ]);
  const ofAnotherDatabase = await readMissingGrants(owner, { ...role, role: "shelfsync_stock_sync" });
  expect(ofAnotherDatabase).toContainEqual(expect.stringContaining("ON delivery.ledger"));
});

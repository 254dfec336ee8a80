// The only two things that the API does in a seller's own Postgres: check a declaration, and drop our slot.

import { databaseNow, only, openDatabase, type ErpClock, type Sql } from "@shelfsync/catalog";
import { ERP_PUBLICATION } from "@shelfsync/events";
import { Refusal, sleep } from "@shelfsync/runtime";

import type { Connection, Declaration } from "./declaration";

type Login = Pick<Connection, "url" | "password">;

const SLOT_RELEASE_TRIES = 100;

async function inSellerDatabase<T>({ url, password }: Login, work: (sql: Sql) => Promise<T>): Promise<T> {
  const address = new URL(url);
  address.password = encodeURIComponent(password);
  // So that sslmode means what it means to the connector.
  address.searchParams.set("uselibpqcompat", "true");
  const database = openDatabase("shelfsync", { SHELFSYNC_DATABASE_URL: address.href });
  try {
    return await work(database);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Refusal("refused", "erp-unreachable", `The seller's database answered: ${message || code}`);
  } finally {
    await database.close();
  }
}

interface Table {
  /** Quoted for SQL. */
  readonly name: string;
  /** Postgres's category of each column's type. */
  readonly columns: Readonly<Record<string, string>>;
  readonly key: string[];
  readonly published: boolean;
  readonly filtered: boolean;
  readonly readable: boolean;
}

/** Refuses, saying how to fix it, whatever would leave the connector silent or wrong. Gives the table's key and the database's clock. */
export function checkSellerTable(
  login: Login,
  declared: Declaration,
): Promise<{ key: string[]; clock: ErpClock }> {
  const refusal = (detail: string): Refusal => new Refusal("refused", "erp-not-ready", detail);
  return inSellerDatabase(login, async (sql) => {
    const { ready } = only(
      await sql.rows<{ ready: boolean }>(
        "SELECT current_setting('server_version_num')::int >= 140000 AND current_setting('wal_level') = 'logical' AS ready",
      ),
    );
    if (!ready) throw refusal("The database must be Postgres 14 or later, with wal_level = logical.");
    const table = await readTable(sql, declared.table);
    if (!table) throw refusal(`The database has no table ${declared.table}.`);
    for (const column of [declared.skuColumn, declared.quantityColumn, declared.warehouseColumn])
      if (column !== undefined && !Object.hasOwn(table.columns, column))
        throw refusal(
          `${table.name} has no column ${column}. It has ${Object.keys(table.columns).join(", ")}.`,
        );
    if (!["N", "S"].includes(table.columns[declared.quantityColumn] ?? ""))
      throw refusal(`${declared.quantityColumn} is not a column of numbers.`);
    // Checked before the publication: once a table with no key is published, Postgres refuses the ERP's own updates to it.
    if (table.key.length === 0)
      throw refusal(
        `${table.name} needs a primary key, or a unique index as its REPLICA IDENTITY, that is not deferrable.`,
      );
    if (!table.readable)
      throw refusal(`The user needs SELECT on all of ${table.name}, and no row security policy in its way.`);
    if (!table.published)
      throw refusal(
        `All changes to the table must be published. Have its owner run: CREATE PUBLICATION ${ERP_PUBLICATION} FOR TABLE ${table.name} WITH (publish_via_partition_root)`,
      );
    if (table.filtered)
      throw refusal(`The publication ${ERP_PUBLICATION} must have no row filter (WHERE) on ${table.name}.`);
    // Ours is read first, so that the round trip errs towards an earlier count.
    const readMs = Date.now();
    const committedMs = (await databaseNow(sql)).getTime();
    return { key: table.key, clock: { aheadMs: committedMs - readMs, committedMs, readMs } };
  });
}

async function readTable(sql: Sql, name: string): Promise<Table | undefined> {
  const [table] = await sql.rows<Table>(
    `SELECT format('%I.%I', n.nspname, c.relname) AS name,
       (SELECT json_object_agg(a.attname, t.typcategory ORDER BY a.attnum) FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        WHERE a.attrelid = c.oid AND a.attnum > 0) AS columns,
       ARRAY(SELECT a.attname::text FROM pg_index i JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY(i.indkey[:i.indnkeyatts - 1])
             WHERE i.indrelid = c.oid AND i.indimmediate
               AND CASE c.relreplident WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END
             ORDER BY a.attnum) AS key,
       EXISTS (SELECT FROM pg_publication p JOIN pg_publication_tables t USING (pubname)
               WHERE (pubname, t.schemaname, t.tablename) = ($3, n.nspname, c.relname)
                 AND pubinsert AND pubupdate AND pubdelete AND pubtruncate) AS published,
       -- By way of JSON, since Postgres 14 has no such column.
       EXISTS (SELECT FROM pg_publication_tables t WHERE (pubname, t.schemaname, t.tablename) = ($3, n.nspname, c.relname)
                 AND to_jsonb(t) ->> 'rowfilter' IS NOT NULL) AS filtered,
       has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid) AS readable
     FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE (n.nspname, c.relname) = ($1, $2) AND c.relkind IN ('r', 'p')`,
    [...name.split("."), ERP_PUBLICATION],
  );
  return table;
}

/** A slot that nobody reads makes Postgres keep its log until the disk is full. */
export function dropSellerSlot(login: Login, slot: string): Promise<void> {
  return inSellerDatabase(login, async (sql) => {
    // A deleted connector takes a moment to release the slot.
    const active = "SELECT FROM pg_replication_slots WHERE slot_name = $1 AND active";
    for (let tries = 0; tries < SLOT_RELEASE_TRIES && (await sql.rows(active, [slot])).length > 0; tries++)
      await sleep(200);
    await sql.rows(
      "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1",
      [slot],
    );
  });
}

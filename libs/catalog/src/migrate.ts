import { join } from "node:path";

import { Client } from "pg";

import type { Sql } from "./database";
import { despiteDeadlock } from "./migration-locks";

/** By schema, in the order that their references need. */
export const MIGRATION_FOLDERS = {
  catalog: join(__dirname, "../migrations"),
  delivery: join(__dirname, "../../delivery/migrations"),
  api: join(__dirname, "../../../services/api/migrations"),
};

/** Applies a folder's migrations that the schema has not had yet. Concurrent runs wait for each other, on a session's lock. */
export async function migrateSchema(databaseUrl: string, schema: string, folder: string): Promise<string[]> {
  const { runner } = await import("node-pg-migrate");
  const applied = await despiteDeadlock(databaseUrl, (dbClient) =>
    runner({
      dbClient,
      dir: folder,
      direction: "up",
      migrationsSchema: "shelfsync_migrations",
      createMigrationsSchema: true,
      migrationsTable: schema,
      singleTransaction: true,
      advisoryLockMode: "wait",
      log: () => undefined,
    }),
  );
  await showMigrations(databaseUrl, schema);
  return applied.map(({ name }) => name);
}

/** A service starts once it finds its migrations here, whatever its role. */
async function showMigrations(connectionString: string, schema: string): Promise<void> {
  const client = new Client({ connectionString });
  await client.connect();
  await client
    // Concurrent grants would fail.
    .query(
      `SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.migrations', 0));
       GRANT USAGE ON SCHEMA shelfsync_migrations TO PUBLIC; GRANT SELECT ON shelfsync_migrations.${schema} TO PUBLIC`,
    )
    .finally(() => client.end());
}

export async function registerMarketplaces(sql: Sql, names: readonly string[]): Promise<void> {
  await sql.rows("INSERT INTO catalog.marketplaces SELECT unnest($1::text[]) ON CONFLICT DO NOTHING", [
    names,
  ]);
}

export async function countStreamingSlots(sql: Sql, slots: readonly string[]): Promise<number> {
  return (await sql.rows("SELECT FROM pg_replication_slots WHERE active AND slot_name = ANY($1)", [slots]))
    .length;
}

/** Drops slots whose WAL Postgres has discarded. They can never stream again, and block their own replacement. */
export async function dropLostSlots(sql: Sql, slots: readonly string[]): Promise<string[]> {
  const dropped = await sql.rows<{ name: string }>(
    `SELECT slot_name AS name, pg_drop_replication_slot(slot_name) FROM pg_replication_slots
     WHERE wal_status = 'lost' AND NOT active AND slot_name = ANY($1)`,
    [slots],
  );
  return dropped.map(({ name }) => name);
}

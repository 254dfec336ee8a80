import { join } from "node:path";

import { checkDirectUrl } from "./connection";
import type { Sql } from "./database";

export const CATALOG_MIGRATIONS = join(__dirname, "../migrations");

/** Applies a folder's migrations that the schema has not had yet. Concurrent runs wait for each other. */
export async function migrateSchema(databaseUrl: string, schema: string, folder: string): Promise<string[]> {
  // The lock for which they wait belongs to a session.
  await checkDirectUrl(databaseUrl);
  const { runner } = await import("node-pg-migrate");
  const applied = await runner({
    databaseUrl,
    dir: folder,
    direction: "up",
    migrationsSchema: "shelfsync_migrations",
    createMigrationsSchema: true,
    migrationsTable: schema,
    singleTransaction: true,
    advisoryLockMode: "wait",
    log: () => undefined,
  });
  return applied.map(({ name }) => name);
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

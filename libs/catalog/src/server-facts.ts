// What `shelfsync doctor` asks Postgres. Any role may, and nothing is changed.

import { randomUUID } from "node:crypto";
import { once } from "node:events";

import { sleep } from "@shelfsync/runtime";
import { Client, escapeIdentifier } from "pg";

import { directConfig } from "./connection";
import { only, type Database, type Sql } from "./database";
import { readMissingGrants, readServiceRoles, serviceRoleName } from "./roles/grants";
import { REPLICATING_USERS, SERVICE_ACCESS, type DatabaseUser } from "./roles/service-access";

export interface ServerSettings {
  readonly major: number;
  readonly isStandby: boolean;
  readonly walLevel: string;
  readonly maxPreparedTransactions: number;
  /** -1 for no limit. */
  readonly maxSlotWalKeepMb: number;
}

export async function readServerSettings(sql: Sql): Promise<ServerSettings> {
  return only(
    await sql.rows<ServerSettings>(
      `SELECT current_setting('server_version_num')::int / 10000 AS major, pg_is_in_recovery() AS "isStandby",
         current_setting('wal_level') AS "walLevel",
         current_setting('max_prepared_transactions')::int AS "maxPreparedTransactions",
         (SELECT setting::int FROM pg_settings WHERE name = 'max_slot_wal_keep_size') AS "maxSlotWalKeepMb"`,
    ),
  );
}

export interface Slot {
  readonly name: string;
  readonly isInThisDatabase: boolean;
  readonly isActive: boolean;
  readonly walStatus: string | null;
  readonly lagBytes: number;
  readonly retainedBytes: number;
}

export interface Replication {
  readonly maxSlots: number;
  readonly maxSenders: number;
  readonly senders: number;
  /** The whole server's. */
  readonly slots: readonly Slot[];
}

export async function readReplication(sql: Sql): Promise<Replication> {
  return only(
    await sql.rows<Replication>(
      `SELECT current_setting('max_replication_slots')::int AS "maxSlots",
         current_setting('max_wal_senders')::int AS "maxSenders", (SELECT count(*) FROM pg_stat_replication) AS senders,
         (SELECT coalesce(json_agg(slot ORDER BY name), '[]') FROM (
            SELECT slot_name AS name, database IS NOT DISTINCT FROM current_database() AS "isInThisDatabase",
              active AS "isActive", wal_status AS "walStatus",
              coalesce(written - confirmed_flush_lsn, 0) AS "lagBytes", coalesce(written - restart_lsn, 0) AS "retainedBytes"
            FROM pg_replication_slots) slot) AS slots
       FROM (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END) wal(written)`,
    ),
  );
}

export interface Connections {
  readonly inUse: number;
  /** For ordinary roles. */
  readonly allowed: number;
  /** Those that are connected to this database. */
  readonly superusers: readonly string[];
}

export async function readConnections(sql: Sql): Promise<Connections> {
  return only(
    await sql.rows<Connections>(
      `SELECT count(*) FILTER (WHERE pid NOT IN (SELECT pid FROM pg_stat_replication)) AS "inUse",
         current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
           - coalesce(current_setting('reserved_connections', true)::int, 0) AS allowed,
         coalesce(array_agg(DISTINCT rolname::text) FILTER (WHERE rolsuper AND datname = current_database()), '{}') AS superusers
       FROM pg_stat_activity JOIN pg_roles ON pg_roles.oid = usesysid WHERE datid IS NOT NULL`,
    ),
  );
}

export function readPublishedTables(sql: Sql): Promise<{ publication: string; table: string }[]> {
  return sql.rows(
    `SELECT pubname AS publication, schemaname || '.' || tablename AS table FROM pg_publication_tables`,
  );
}

/** None before the first migration. */
export async function readAppliedMigrations(sql: Sql, schema: string): Promise<string[]> {
  const table = `shelfsync_migrations.${escapeIdentifier(schema)}`;
  if ((await sql.rows("SELECT WHERE to_regclass($1) IS NOT NULL", [table])).length === 0) return [];
  return (await sql.rows<{ name: string }>(`SELECT name FROM ${table}`)).map(({ name }) => name);
}

/** Whether a notification that is sent as the services send theirs reaches a listener on the direct address. */
export async function hearsNotifications(database: Database, waitMs: number): Promise<boolean> {
  const channel = `doctor ${randomUUID()}`;
  const listener = new Client(directConfig(database.url, "doctor")).on("error", () => undefined);
  const finished = new AbortController();
  try {
    await listener.connect();
    await listener.query(`LISTEN ${escapeIdentifier(channel)}`);
    const heard = once(listener, "notification").then(
      () => true,
      () => false,
    );
    await database.rows("SELECT pg_notify($1, '')", [channel]);
    return await Promise.race([heard, sleep(waitMs, finished.signal).then(() => false)]);
  } finally {
    finished.abort();
    await listener.end();
  }
}

export interface RoleFacts {
  readonly name: string;
  readonly exists: boolean;
  readonly missingGrants: readonly string[];
  readonly lacksReplication: boolean;
}

/** Of each service's role, and Connect's. */
export async function readRoleFacts(sql: Sql): Promise<RoleFacts[]> {
  const { database, replicating } = only(
    await sql.rows<{ database: string; replicating: string[] }>(
      "SELECT current_database() AS database, ARRAY(SELECT rolname::text FROM pg_roles WHERE rolreplication) AS replicating",
    ),
  );
  const existing = await readServiceRoles(sql);
  const facts = [];
  for (const service of Object.keys(SERVICE_ACCESS) as DatabaseUser[]) {
    const name = serviceRoleName(database, service);
    const role = existing.find((each) => each.service === service);
    facts.push({
      name,
      exists: role !== undefined,
      missingGrants: role ? await readMissingGrants(sql, role) : [],
      lacksReplication:
        role !== undefined && REPLICATING_USERS.includes(service) && !replicating.includes(name),
    });
  }
  return facts;
}

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { migrateSchema } from "@shelfsync/catalog";
import { Client } from "pg";

import { waitFor } from "../stack/wait-for";
import { database as server } from "../support/shop";

const MIGRATION = `
  CREATE TABLE catalog.locked_at_first AS
    SELECT relation::regclass::text AS name FROM pg_locks
    WHERE pid = pg_backend_pid() AND relation IN ('catalog.a'::regclass, 'catalog.b'::regclass);
  ALTER TABLE catalog.a ADD n int;
  SELECT pg_advisory_xact_lock(1);
  ALTER TABLE catalog.b ADD n int;`;

test("a migration that loses a deadlock to a service runs again, with its tables locked beforehand", async () => {
  await using cleanup = new AsyncDisposableStack();
  const url = new URL(server.url);
  url.pathname = `deadlock_${Date.now()}`;
  await server.rows(`CREATE DATABASE ${url.pathname.slice(1)}`);
  const folder = mkdtempSync(join(tmpdir(), "shelfsync-migrations-"));
  cleanup.defer(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "0001_both.sql"), MIGRATION);
  const [gate, service] = [new Client(url.href), new Client(url.href)];
  for (const client of [gate, service]) {
    await client.connect();
    cleanup.defer(() => client.end());
  }
  const untilWaiting = (sessions) =>
    waitFor(async () => {
      const { rowCount } = await gate.query(
        "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
      );
      expect(rowCount).toBe(sessions);
    });
  await gate.query("CREATE SCHEMA catalog CREATE TABLE a () CREATE TABLE b (); SELECT pg_advisory_lock(1)");

  // Postgres cancels whichever looks for the deadlock first.
  await service.query("BEGIN; SET LOCAL deadlock_timeout = '1h'; SELECT FROM catalog.b");
  const migrated = migrateSchema(url.href, "catalog", folder);
  await untilWaiting(1);
  const served = service.query("SELECT FROM catalog.a; COMMIT");
  await untilWaiting(2);
  await gate.query("SELECT pg_advisory_unlock(1)");

  await served;
  expect(await migrated).toEqual(["0001_both"]);
  const { rows } = await gate.query("SELECT name FROM catalog.locked_at_first ORDER BY name");
  expect(rows).toEqual([{ name: "catalog.a" }, { name: "catalog.b" }]);
});

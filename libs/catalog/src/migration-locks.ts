// Migrations lock table after table until they commit, while running services take the same tables in other orders.

import { Client, DatabaseError } from "pg";

const DEADLOCK = "40P01";

/**
 * It waits long only for the first table, while it holds none. If another stays busy, it lets go of all and begins with that one.
 * The long wait outlasts `deadlock_timeout`, after which autovacuum gives way.
 */
const LOCK_EVERYTHING = `DO $$
DECLARE
  usual_timeout constant text := current_setting('lock_timeout');
  deadline constant timestamptz := clock_timestamp() + interval '2 minutes';
  relations regclass[] := ARRAY(
    SELECT oid FROM pg_class WHERE relnamespace::regnamespace::text IN ('catalog', 'delivery', 'api')
      AND relkind IN ('r', 'p', 'v') AND pg_has_role(relowner, 'USAGE') ORDER BY relkind, oid);
  wanted regclass;
BEGIN
  LOOP
    BEGIN
      FOREACH wanted IN ARRAY relations LOOP
        PERFORM set_config('lock_timeout', CASE wanted WHEN relations[1] THEN '2s' ELSE '200ms' END, true);
        EXECUTE format('LOCK %s', wanted);
      END LOOP;
      EXIT;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      IF clock_timestamp() > deadline THEN
        RAISE lock_not_available USING MESSAGE = format('%s stays in use. Stop the services, and migrate again.', wanted);
      END IF;
      relations := wanted || array_remove(relations, wanted);
      PERFORM pg_sleep(0.2);
    END;
  END LOOP;
  PERFORM set_config('lock_timeout', usual_timeout, true);
END $$`;

/**
 * Runs one transaction's migrations. If they lose a deadlock, they run again with every table locked beforehand.
 * The first try goes without, as most migrations need not hold up all readers.
 */
export async function despiteDeadlock<T>(
  connectionString: string,
  migrate: (client: Client) => Promise<T>,
): Promise<T> {
  async function attempt(locksFirst: boolean): Promise<T> {
    const client = new Client({ connectionString }).on("error", () => undefined);
    await client.connect();
    try {
      if (locksFirst) {
        const { PG_MIGRATE_LOCK_ID } = await import("node-pg-migrate");
        // Before the tables, as a concurrent run takes them in that order.
        await client.query(`SELECT pg_advisory_lock(${PG_MIGRATE_LOCK_ID})`);
        await client.query(`BEGIN; ${LOCK_EVERYTHING}`);
      }
      return await migrate(client);
    } finally {
      await client.end();
    }
  }
  return attempt(false).catch((error: unknown) => {
    if (error instanceof DatabaseError && error.code === DEADLOCK) return attempt(true);
    throw error;
  });
}

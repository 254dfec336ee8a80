import {
  actingAs,
  checkDirectUrl,
  listen,
  openDatabase,
  openPreparedDatabase,
  type Database,
  type Sql,
} from "@shelfsync/catalog";
import { createLog } from "@shelfsync/runtime";

import { migrate, migrateDatabase } from "../../apps/cli/src/migrate";
import { findOnPath } from "../../deploy/local/src/tools/setup";
import { canFetchFromDebian } from "./debian";
import { startLonePostgres } from "./lone-postgres";
import { startPgBouncer } from "./pgbouncer";
import { waitFor } from "./wait-for";

const hasPgBouncer = canFetchFromDebian || findOnPath("pgbouncer", process.env).length > 0;

const SESSION = `SELECT current_setting('idle_in_transaction_session_timeout') AS idle, current_setting('lock_timeout') AS lock,
  current_setting('enable_seqscan') AS seqscan, current_setting('max_parallel_workers_per_gather') AS workers,
  current_setting('jit') AS jit, current_setting('application_name') AS name, catalog.actor() AS actor, $1::int8 AS number`;

(hasPgBouncer ? describe : describe.skip)("behind PgBouncer in transaction mode", () => {
  const cleanup = new AsyncDisposableStack();
  let [directUrl, poolerUrl, connectUrl] = ["", "", ""];

  function open(opener: typeof openDatabase, actor: string, url = poolerUrl, direct = directUrl): Database {
    const database = opener(actor, { SHELFSYNC_DATABASE_URL: url, SHELFSYNC_DIRECT_DATABASE_URL: direct });
    cleanup.defer(() => database.close());
    return database;
  }

  beforeAll(async () => {
    ({ databaseUrl: directUrl, connectUrl } = await startLonePostgres(cleanup));
    // All clients take turns at one connection, so whatever one leaves there the next would find.
    poolerUrl = await startPgBouncer(cleanup, directUrl, ["default_pool_size = 1"]);
  }, 600_000);
  afterAll(() => cleanup.disposeAsync());

  test("statements and transactions have the settings and author that they have directly, and no other client's", async () => {
    const look = (url: string) =>
      Promise.all(
        [open(openPreparedDatabase, "stock-sync", url), open(openDatabase, "cli:O'Neil \\ x", url)].map(
          async (database) => {
            const read = (sql: Sql) => sql.rows(SESSION, [7]);
            const person = actingAs(database, "person");
            return Promise.all([read(database), database.transaction(read), read(person), read(database)]);
          },
        ),
      );
    const pooled = await look(poolerUrl);
    expect(pooled).toEqual(await look(directUrl));
    expect(pooled[0]?.[1]).toMatchObject([{ idle: "15s", lock: "10s", seqscan: "off", actor: "stock-sync" }]);
    expect(pooled[1]?.[0]).toMatchObject([{ idle: "15s", seqscan: "on", actor: "cli:O'Neil \\ x" }]);
  });

  test("a statement that fails, even at its commit, is reported and leaves nothing", async () => {
    const database = open(openPreparedDatabase, "test");
    await database.rows(
      "CREATE TABLE public.once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED CHECK (n > 0))",
    );
    const insert = (...numbers: number[]) =>
      database.rows("INSERT INTO public.once SELECT unnest($1::int[])", [numbers]);
    await expect(insert(1, 0)).rejects.toMatchObject({ code: "23514" });
    await expect(insert(2, 2)).rejects.toMatchObject({ code: "23505" });
    await insert(3);
    expect(await open(openDatabase, "test", directUrl).rows("TABLE public.once")).toEqual([{ n: 3 }]);
  });

  test("a transaction that idles too long loses its locks, and cannot commit", async () => {
    const lock = "SELECT pg_advisory_xact_lock(1)";
    const frozen = open(openPreparedDatabase, "frozen").transaction(async (sql) => {
      await sql.rows(lock);
      await sql.rows("SET LOCAL idle_in_transaction_session_timeout = 50");
      await open(openDatabase, "successor").rows(lock);
    });
    await expect(frozen).rejects.toThrow();
  });

  test("notifications and migrations go by the direct address", async () => {
    const database = open(openPreparedDatabase, "test");
    const [heard, stop] = [new Set<string>(), new AbortController()];
    const listening = listen(database, ["a", "b"], (_, channel) => heard.add(channel), {
      log: createLog("test"),
      signal: stop.signal,
    });
    await waitFor(async () => {
      await database.rows("SELECT pg_notify('a', ''), pg_notify('b', '')");
      expect(heard.size).toBe(2);
    }).finally(() => stop.abort());
    await listening;
    expect(await migrateDatabase(database)).toEqual([]);
  });

  test("a pooler that is given as Postgres is refused, also one that drops settings silently", async () => {
    const silentUrl = await startPgBouncer(cleanup, directUrl, [
      "ignore_startup_parameters = options, idle_in_transaction_session_timeout",
    ]);
    await checkDirectUrl(directUrl);
    for (const url of [poolerUrl, silentUrl])
      await expect(
        migrate(open(openDatabase, "test", url, ""), { SHELFSYNC_CONNECT_URL: connectUrl }),
      ).rejects.toThrow("Postgres's own in SHELFSYNC_DIRECT_DATABASE_URL");
  });
});

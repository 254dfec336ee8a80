import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";

import { awaitDatabase, openDatabase } from "@shelfsync/catalog";
import { Ports } from "@shelfsync/local-stack";

import { migrateDatabase } from "../../apps/cli/src/migrate";
import { main } from "../../apps/cli/src/stack/programs";
import { startLonePostgres } from "./lone-postgres";
import { waitFor } from "./wait-for";

const cleanup = new AsyncDisposableStack();
const ports = new Ports();
let postgres;
// On a fresh machine it is downloaded first.
beforeAll(async () => (postgres = await startLonePostgres(cleanup, { isMigrated: false })), 600_000);
afterAll(() => cleanup.disposeAsync());

/** Nothing answers at any of its addresses, but for those in `settings`. */
async function serve(name: string, settings: Record<string, string> = {}) {
  const [nothing, healthPort] = [await ports.take("nothing"), await ports.take(`${name}-health`)];
  const child = spawn(process.execPath, [main(`services/${name}`)], {
    env: {
      SHELFSYNC_DATABASE_URL: `postgres://user:hunter2@127.0.0.1:${nothing}/shop`,
      SHELFSYNC_KAFKA_BROKERS: `127.0.0.1:${nothing}`,
      SHELFSYNC_REGISTRY_URL: `http://user:hunter2@127.0.0.1:${nothing}`,
      SHELFSYNC_CONNECT_URL: `http://127.0.0.1:${nothing}`,
      SHELFSYNC_ENCRYPTION_KEYS: Buffer.alloc(32).toString("base64"),
      SHELFSYNC_HEALTH_HOST: "127.0.0.1",
      SHELFSYNC_HEALTH_PORT: String(healthPort),
      SHELFSYNC_HTTP_HOST: "127.0.0.1",
      SHELFSYNC_HTTP_PORT: String(await ports.take(`${name}-http`)),
      ...settings,
    },
  });
  const exitCode = once(child, "close").then(([code]) => code);
  const stop = () => (child.kill(), exitCode);
  cleanup.defer(stop);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const status = async (path: string) => (await fetch(`http://127.0.0.1:${healthPort}/${path}`)).status;
  return {
    exitCode,
    stop,
    output: () => output,
    says: (pattern: RegExp) => waitFor(() => expect(output).toMatch(pattern)),
    probes: async () => ({ live: await status("healthz"), ready: await status("readyz") }),
  };
}

test.concurrent(
  "a service with nothing to reach says so, stays live and not ready, and stops when told",
  async () => {
    const service = await serve("stock-sync");
    for (const name of ["Postgres", "the registry", "Kafka"])
      await service.says(new RegExp(`ECONNREFUSED.*"waiting for ${name}`));
    expect(await service.probes()).toEqual({ live: 200, ready: 503 });
    expect(await service.stop()).toBe(0);
    expect(service.output()).not.toContain("hunter2");
  },
);

test.concurrent("a bad setting does not wait for the dependencies", async () => {
  const service = await serve("cdc-bridge", { SHELFSYNC_EVENT_RETENTION_DAYS: "forever" });
  expect(await service.exitCode).toBe(2);
  expect(service.output()).toMatch(/^SHELFSYNC_EVENT_RETENTION_DAYS: /);
});

test.concurrent("a service that starts before Postgres and `migrate` becomes ready after them", async () => {
  const url = new URL(postgres.databaseUrl);
  const database = openDatabase("test", { SHELFSYNC_DATABASE_URL: url.href });
  cleanup.defer(() => database.close());
  const [postgresPort, latePort] = [Number(url.port), await ports.take("late")];
  url.port = String(latePort);
  const api = await serve("api", { SHELFSYNC_DATABASE_URL: url.href });
  await api.says(/ECONNREFUSED.*"waiting for Postgres"/);

  const relay = createServer((client) => {
    const server = connect(postgresPort, "127.0.0.1").on("error", () => client.destroy());
    client
      .on("error", () => server.destroy())
      .pipe(server)
      .pipe(client);
  }).listen(latePort, "127.0.0.1");
  cleanup.defer(() => void relay.close());
  await api.says(/"waiting for `shelfsync migrate`"/);
  expect(await api.probes()).toEqual({ live: 200, ready: 503 });

  await migrateDatabase(database);
  await waitFor(async () => expect(await api.probes()).toEqual({ live: 200, ready: 200 }));

  // As when a new release starts before its `migrate`.
  await database.rows("DELETE FROM shelfsync_migrations.delivery WHERE name = '0017_bounds'");
  const log = { warn: jest.fn(() => stop.abort()) };
  const stop = new AbortController();
  await expect(awaitDatabase(database, { log, signal: stop.signal })).rejects.toThrow();
  expect(log.warn.mock.calls[0][0]).toEqual({
    reason: "The database lacks the migration delivery/0017_bounds",
  });
});

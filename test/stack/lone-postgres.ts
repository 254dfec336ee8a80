import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { openDatabase } from "@shelfsync/catalog";
import type { Infrastructure } from "@shelfsync/local-stack";

import { migrateDatabase } from "../../apps/cli/src/migrate";
import { newSettings } from "../../deploy/local/src/home";
import { createLogins } from "../../deploy/local/src/infrastructure/logins";
import { databaseUrlFor, preparePostgres } from "../../deploy/local/src/infrastructure/postgres";
import { Ports } from "../../deploy/local/src/ports";
import { prepareLoneServers } from "./lone-servers";

/** A migrated Postgres, with nothing behind the addresses of Kafka, Connect and the registry. */
export async function startLonePostgres(
  cleanup: AsyncDisposableStack,
  { isMigrated = true } = {},
): Promise<Infrastructure> {
  const home = mkdtempSync(join(tmpdir(), "shelfsync-postgres-"));
  cleanup.defer(() => rmSync(home, { recursive: true, force: true }));
  const { tools, supervisor } = await prepareLoneServers(home, cleanup);
  const ports = new Ports();
  const [port, password] = [await ports.take("postgres"), newSettings().databasePassword];
  await supervisor.start([
    await preparePostgres(supervisor, { home, bin: tools.postgresBin, port, password }),
  ]);

  const databaseUrl = databaseUrlFor(password, port);
  await createLogins(databaseUrl);
  if (isMigrated) {
    const database = openDatabase("test", { SHELFSYNC_DATABASE_URL: databaseUrl });
    await migrateDatabase(database).finally(() => database.close());
  }
  const unused = `127.0.0.1:${await ports.take("unused")}`;
  return {
    databaseUrl,
    kafkaBrokers: [unused],
    registryUrl: `http://${unused}`,
    connectUrl: `http://${unused}`,
  };
}

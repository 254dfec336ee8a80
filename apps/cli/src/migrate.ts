import {
  applyRoles,
  checkDirectUrl,
  countStreamingSlots,
  migrateSchema,
  MIGRATION_FOLDERS,
  readServiceRoles,
  registerMarketplaces,
  shutOutSellers,
  type Database,
} from "@shelfsync/catalog";
import { provisionTopics, REPLICATION_SLOTS, restartFailedConnectors } from "@shelfsync/events";
import { MARKETPLACE_NAMES } from "@shelfsync/registry";
import { createLog, httpUrl, readSettings, sleep } from "@shelfsync/runtime";

import { planConnectors } from "./connectors";

const STREAMING_DEADLINE_MS = 120_000;

export { MIGRATION_FOLDERS };

/** Gives the migrations that it applied. */
export async function migrateDatabase(database: Database): Promise<string[]> {
  const applied: string[] = [];
  await shutOutSellers(database);
  for (const [schema, folder] of Object.entries(MIGRATION_FOLDERS))
    for (const name of await migrateSchema(database.url, schema, folder)) applied.push(`${schema}/${name}`);
  await registerMarketplaces(database, MARKETPLACE_NAMES);
  await applyRoles(database);
  return applied;
}

export async function migrate(database: Database, env: NodeJS.ProcessEnv): Promise<void> {
  const { SHELFSYNC_CONNECT_URL: connectUrl } = readSettings(
    {
      /** Kafka Connect. A login goes in the address, percent-encoded. The API needs it only for sellers' connectors. */
      SHELFSYNC_CONNECT_URL: httpUrl,
    },
    env,
  );
  await checkDirectUrl(database.url);
  const connectors = await planConnectors(database, connectUrl, env);
  for (const name of await migrateDatabase(database)) console.log(`Applied ${name}.`);
  const roles = (await readServiceRoles(database)).map(({ role }) => role);
  if (roles.length > 0) console.log(`These roles have their grants: ${roles.join(", ")}.`);
  await provisionTopics(createLog("migrate"), env);
  await connectors.put();
  await awaitStreaming(database, connectUrl);
  await connectors.finish();
  console.log("The database, topics and schemas are up to date, and both connectors are streaming.");
}

async function awaitStreaming(database: Database, connectUrl: string): Promise<void> {
  const startedAt = performance.now();
  let cause = "no failure was reported";
  while ((await countStreamingSlots(database, REPLICATION_SLOTS)) < REPLICATION_SLOTS.length) {
    if (performance.now() - startedAt > STREAMING_DEADLINE_MS)
      throw new Error(`The connectors did not start streaming: ${cause}`);
    await sleep(500);
    // A connector that was only just created has no status yet.
    const failures = await restartFailedConnectors(connectUrl).catch(() => []);
    cause = failures[0]?.cause ?? cause;
  }
}

import { pruneIdempotentRequests } from "@shelfsync/access";
import { awaitDatabase, openDatabase, openKeyring, scaledToPool } from "@shelfsync/catalog";
import { readApiSettings, type Context } from "@shelfsync/context";
import { watchErpConnectors } from "@shelfsync/erp";
import { watchImports } from "@shelfsync/importing";
import { readNotificationQueues, readQueueSettings } from "@shelfsync/notifications";
import { advanceOffboardings } from "@shelfsync/offboarding";
import { runOnboardingJobs } from "@shelfsync/onboarding";
import type { Service } from "@shelfsync/runtime";
import { runSources } from "@shelfsync/sources";
import { readVendorSettings } from "@shelfsync/transport";
import { runWebhooks } from "@shelfsync/webhooks";

import { buildServer } from "./http/server";
import { routes } from "./routes";

/** Every replica runs each of these until the context's signal aborts. */
const JOBS: readonly ((context: Context) => Promise<unknown>)[] = [
  watchErpConnectors,
  runOnboardingJobs,
  runWebhooks,
  readNotificationQueues,
  pruneIdempotentRequests,
  watchImports,
  runSources,
  advanceOffboardings,
];

const RESERVED_CONNECTIONS = 3;

export async function start(service: Service): Promise<void> {
  const { log, signal } = service;
  const [settings, keyring, vendorSettings] = [readApiSettings(), openKeyring(), readVendorSettings()];
  // Its job reads it again, but only once Postgres is there.
  readQueueSettings();
  const database = openDatabase("api");
  const reserveSize = String(scaledToPool(RESERVED_CONNECTIONS, database));
  const reserve = openDatabase("api", { ...process.env, SHELFSYNC_DATABASE_POOL_SIZE: reserveSize });
  service.onStop(() => Promise.all([database.close(), reserve.close()]));
  await awaitDatabase(database, service);
  const context = { database, keyring, settings, vendorSettings, log, signal };
  const jobs = JOBS.map((job) => job(context));
  service.onStop(() => Promise.all(jobs));

  const server = await buildServer(context, reserve, routes);
  await server.listen({ host: settings.host, port: settings.port });
  service.onStop(() => server.close());
}

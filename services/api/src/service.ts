import { pruneIdempotentRequests } from "@shelfsync/access";
import { openDatabase, openKeyring } from "@shelfsync/catalog";
import { readApiSettings, type Context } from "@shelfsync/context";
import { watchErpConnectors } from "@shelfsync/erp";
import { watchImports } from "@shelfsync/importing";
import { readNotificationQueues } from "@shelfsync/notifications";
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

export async function start(service: Service): Promise<void> {
  const { log, signal } = service;
  const [settings, keyring, vendorSettings] = [readApiSettings(), openKeyring(), readVendorSettings()];
  const database = openDatabase("api");
  const reserve = openDatabase("api", { ...process.env, SHELFSYNC_DATABASE_POOL_SIZE: "3" });
  service.onStop(() => Promise.all([database.close(), reserve.close()]));
  const context = { database, keyring, settings, vendorSettings, log, signal };
  const jobs = JOBS.map((job) => job(context));
  service.onStop(() => Promise.all(jobs));

  const server = await buildServer(context, reserve, routes);
  await server.listen({ host: settings.host, port: settings.port });
  service.onStop(() => server.close());
}

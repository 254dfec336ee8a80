// The connectors that Shelfsync runs for sellers. Their passwords are kept only in the folder that Kafka Connect reads.

import { storableText } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import {
  callConnect,
  ConnectError,
  databaseSettings,
  erpConnectorName,
  forgetPasswords,
  hidePasswords,
  readablePasswords,
  readDatabasePassword,
} from "@shelfsync/events";
import { Refusal, repeat } from "@shelfsync/runtime";
import { z } from "zod";

import type { Connection } from "./declaration";
import { dropSellerSlot } from "./seller-database";

const CHECK_INTERVAL_MS = 15_000;

const statuses = z.record(
  z.string(),
  z.object({
    status: z.object({
      connector: z.object({ state: z.string(), trace: z.string().optional() }),
      tasks: z.array(z.object({ state: z.string(), trace: z.string().optional() })),
    }),
  }),
);

/** Undefined for a connector that is not there. */
async function askConnect(
  { settings }: Context,
  method: string,
  path: string,
  body?: object,
): Promise<unknown> {
  if (!settings.connectUrl)
    throw new Refusal("refused", "no-connect", "The API needs SHELFSYNC_CONNECT_URL to run a connector.");
  try {
    const reply = await callConnect(settings.connectUrl, method, path, body);
    return method === "GET" ? await reply.json() : await reply.text();
  } catch (error) {
    const status = error instanceof ConnectError ? error.status : undefined;
    if (status === 404 && !body) return undefined;
    throw new Refusal(status === 400 ? "refused" : "upstream", "connect", (error as Error).message);
  }
}

export async function createConnector(
  context: Context,
  stream: string,
  config: Readonly<Record<string, string>>,
  { url, password, settings }: Connection,
): Promise<void> {
  const { connectSecrets } = context.settings;
  const name = erpConnectorName(stream);
  const whole = { ...config, ...databaseSettings(new URL(url)), "database.password": password, ...settings };
  if (!connectSecrets && readablePasswords(whole).length > 0)
    throw new Refusal(
      "refused",
      "no-connect-secrets",
      "Kafka Connect would show this password to whoever asks it. Give the API SHELFSYNC_CONNECT_SECRETS_DIR, " +
        "or set database.password to a reference that the workers fill in, such as ${env:ERP_PASSWORD}.",
    );
  await context.database.rows("INSERT INTO api.erp_connectors (stream, database_url) VALUES ($1, $2)", [
    stream,
    url,
  ]);
  const sent = connectSecrets ? await hidePasswords(connectSecrets, name, whole) : whole;
  await askConnect(context, "PUT", `/connectors/${name}/config`, sent).catch((error: unknown) => {
    if (error instanceof Refusal) error.message = error.message.replaceAll(password, "***");
    throw error;
  });
}

/** Removes the stream's connector, if it is ours, and its slot. Gives the name of a slot that it could not drop. */
export async function removeConnector(
  context: Context,
  stream: string,
  newer?: Connection,
): Promise<string | null> {
  const { database, log } = context;
  const [ours] = await database.rows<{ url: string }>(
    "SELECT database_url AS url FROM api.erp_connectors WHERE stream = $1",
    [stream],
  );
  if (!ours) return null;
  const slot = erpConnectorName(stream);
  const { connectSecrets } = context.settings;
  const stored = connectSecrets && (await readDatabasePassword(connectSecrets, slot));
  await askConnect(context, "DELETE", `/connectors/${slot}`);
  // The password may have changed since, but it is never shown to another database.
  const password = newer?.url === ours.url ? newer.password : stored;
  let slotLeft = null;
  try {
    if (password === undefined) throw new Error("Shelfsync does not have its password");
    await dropSellerSlot({ url: ours.url, password }, slot);
  } catch (error) {
    log.error(
      { err: error, slot, database: ours.url },
      "a replication slot may be left in a seller's database",
    );
    slotLeft = slot;
  }
  if (connectSecrets) await forgetPasswords(connectSecrets, slot);
  await database.rows("DELETE FROM api.erp_connectors WHERE stream = $1", [stream]);
  return slotLeft;
}

/** Restarts failed connectors and says why they failed, and removes those that no source uses. */
export function watchErpConnectors(context: Context): Promise<void> {
  const { database, log, signal } = context;
  return repeat({ name: "checking ERP connectors", log, signal }, async () => {
    await database.rows(
      "DELETE FROM catalog.erp_sources WHERE tenant_id IN (SELECT tenant_id FROM api.offboardings WHERE erased_at IS NOT NULL)",
    );
    // A request may still be busy with a younger one.
    const connectors = await database.rows<{ stream: string; used: boolean }>(
      `SELECT stream, s.id IS NOT NULL AS used FROM api.erp_connectors c LEFT JOIN catalog.erp_sources s USING (stream)
       WHERE c.created_at < now() - CASE WHEN s.id IS NULL THEN interval '3 minutes' ELSE interval '10 seconds' END`,
    );
    if (connectors.length === 0) return CHECK_INTERVAL_MS;
    const all = statuses.parse(await askConnect(context, "GET", "/connectors?expand=status"));
    for (const { stream, used } of connectors) {
      if (used) await checkConnector(context, stream, all[erpConnectorName(stream)]?.status);
      else await removeConnector(context, stream);
    }
    return CHECK_INTERVAL_MS;
  });
}

async function checkConnector(
  context: Context,
  stream: string,
  status: z.infer<typeof statuses>[string]["status"] | undefined,
): Promise<void> {
  const failed = status && [status.connector, ...status.tasks].find(({ state }) => state === "FAILED");
  const cause =
    failed &&
    ((failed.trace ?? "").split("\n").findLast((line) => /^(Caused by: )?[\w.$]+(: |$)/.test(line)) ?? "");
  const error = status ? cause : "Kafka Connect does not have it. Declare the source again";
  await context.database.rows(
    "UPDATE catalog.erp_sources SET connector_error = $2 WHERE stream = $1 AND connector_error IS DISTINCT FROM $2",
    [stream, error && storableText(error)],
  );
  if (failed)
    await askConnect(
      context,
      "POST",
      `/connectors/${erpConnectorName(stream)}/restart?includeTasks=true&onlyFailed=true`,
    );
}

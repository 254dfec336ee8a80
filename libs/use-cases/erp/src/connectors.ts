// The connectors that Shelfsync runs for sellers. Their passwords are kept only in the folder that Kafka Connect reads.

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
import { Refusal } from "@shelfsync/runtime";

import type { Connection } from "./declaration";
import { addConnector, deleteConnector, readConnectorUrl } from "./queries";
import { dropSellerSlot } from "./seller-database";

export type ErpContext = Pick<Context, "database" | "settings" | "log" | "signal">;

/** Undefined for a connector that is not there. */
export async function askConnect(
  { settings }: ErpContext,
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
  context: ErpContext,
  stream: string,
  config: Readonly<Record<string, string>>,
  { url, password, settings }: Connection,
): Promise<void> {
  const { connectSecrets } = context.settings;
  const name = erpConnectorName(stream);
  const whole = {
    ...config,
    ...databaseSettings(new URL(url), { "database.password": password, ...settings }),
  };
  if (!connectSecrets && readablePasswords(whole).length > 0)
    throw new Refusal(
      "refused",
      "no-connect-secrets",
      "Kafka Connect would show this password to whoever asks it. Give the API SHELFSYNC_CONNECT_SECRETS_DIR, " +
        "or set database.password to a reference that the workers fill in, such as ${env:ERP_PASSWORD}.",
    );
  await addConnector(context.database, stream, url);
  const sent = connectSecrets ? await hidePasswords(connectSecrets, name, whole) : whole;
  await askConnect(context, "PUT", `/connectors/${name}/config`, sent).catch((error: unknown) => {
    if (error instanceof Refusal) error.message = error.message.replaceAll(password, "***");
    throw error;
  });
}

/** Removes the stream's connector, if it is ours, and its slot. Gives the name of a slot that it could not drop. */
export async function removeConnector(
  context: ErpContext,
  stream: string,
  newer?: Connection,
): Promise<string | null> {
  const { database, log } = context;
  const url = await readConnectorUrl(database, stream);
  if (url === undefined) return null;
  const slot = erpConnectorName(stream);
  const { connectSecrets } = context.settings;
  const stored = connectSecrets && (await readDatabasePassword(connectSecrets, slot));
  await askConnect(context, "DELETE", `/connectors/${slot}`);
  // The password may have changed since, but it is never shown to another database.
  const password = newer?.url === url ? newer.password : stored;
  let slotLeft = null;
  try {
    if (password === undefined) throw new Error("Shelfsync does not have its password");
    await dropSellerSlot({ url, password }, slot);
  } catch (error) {
    log.error({ err: error, slot, database: url }, "a replication slot may be left in a seller's database");
    slotLeft = slot;
  }
  if (connectSecrets) await forgetPasswords(connectSecrets, slot);
  await deleteConnector(database, stream);
  return slotLeft;
}

// What `migrate` does in Kafka Connect.

import { databaseUrlSetting, type Database } from "@shelfsync/catalog";
import { listConnectorStreams } from "@shelfsync/erp";
import {
  compactConfigTopic,
  ConnectError,
  erpConnectorName,
  findExposedConnectors,
  putConnector,
  putConnectors,
  readSecretsFolder,
  REPLICATION_SLOTS,
  withBoundedColumns,
} from "@shelfsync/events";
import { createLog, InputError, readSettings } from "@shelfsync/runtime";
import { z } from "zod";

export interface ConnectorPlan {
  put(): Promise<void>;
  /** Once the connectors stream with their new settings. */
  finish(): Promise<void>;
}

/** Changes nothing, and refuses an upgrade that would leave a seller's password readable in Connect (G12). */
export async function planConnectors(
  database: Database,
  connectUrl: string,
  env: NodeJS.ProcessEnv,
): Promise<ConnectorPlan> {
  const {
    SHELFSYNC_CONNECT_DATABASE_URL: databaseUrl = database.url,
    SHELFSYNC_CONNECT_CONFIG_TOPIC: topic,
  } = readSettings(
    {
      /** The database as Kafka Connect reaches it, if that differs from how Shelfsync does. Never a pooler. For `migrate`. */
      SHELFSYNC_CONNECT_DATABASE_URL: databaseUrlSetting.optional(),
      /** Kafka Connect's config topic, which `migrate` compacts after it has moved passwords out of it. */
      SHELFSYNC_CONNECT_CONFIG_TOPIC: z.string().optional(),
    },
    env,
  );
  const secrets = readSecretsFolder(env);
  const exposed = await findExposedConnectors(connectUrl, [
    ...REPLICATION_SLOTS,
    ...(await listConnectorStreams(database)).map(erpConnectorName),
  ]);
  const ofSellers = exposed.filter(({ name }) => !REPLICATION_SLOTS.includes(name));
  if (ofSellers.length > 0 && !secrets)
    throw new InputError(
      `Kafka Connect shows the passwords of ${ofSellers.map(({ name }) => name).join(", ")}. ` +
        "Set SHELFSYNC_CONNECT_SECRETS_DIR to a folder that its workers can read, and migrate again. Nothing was changed.",
    );
  const refused = new Set<string>();
  return {
    async put() {
      await putConnectors(connectUrl, databaseUrl, secrets);
      for (const { name, config } of ofSellers)
        await putConnector(connectUrl, name, withBoundedColumns(config), secrets).catch((error: unknown) => {
          // Connect tries the seller's database first, and one that is down must not hold up the upgrade (G8).
          if (!(error instanceof ConnectError && error.status === 400)) throw error;
          refused.add(name);
        });
    },
    async finish() {
      if (!secrets) {
        if ((await findExposedConnectors(connectUrl, REPLICATION_SLOTS)).length > 0)
          console.log(
            "Kafka Connect shows the database's password. Set SHELFSYNC_CONNECT_SECRETS_DIR to hide it.",
          );
        return;
      }
      if (exposed.length === 0) return;
      for (const { name, config } of exposed) {
        const whose = `the password of ${config["database.user"]}@${config["database.hostname"]}`;
        console.log(
          refused.has(name)
            ? `The connector ${name} still shows ${whose}, as it cannot log in there. Cure that and migrate again, or declare its source again.`
            : `Moved ${whose} out of the connector ${name}. It could be read until now, so change it.`,
        );
      }
      const moved = exposed.map(({ name }) => name).filter((name) => !refused.has(name));
      if (topic) await compactConfigTopic({ connectUrl, topic, moved }, createLog("migrate"), env);
    },
  };
}

import { mkdirSync, rmSync } from "node:fs";

import { type HomeSettings, runFile } from "../home";
import type { Infrastructure } from "../plan";
import type { Ports } from "../ports";
import type { Supervisor } from "../processes/supervisor";
import type { Tools } from "../tools/tools";
import { connectSecretsIn, connectWorker, prepareKafka } from "./kafka";
import { createLogins, databaseUrlOf } from "./logins";
import { databaseUrlFor, preparePostgres } from "./postgres";
import { registryUrlFor, schemaRegistry } from "./registry";

export interface InfrastructurePlan {
  readonly addresses: Infrastructure;
  /** Resolves once Postgres, Kafka, Connect and the registry all answer. */
  start(supervisor: Supervisor): Promise<void>;
}

export async function planInfrastructure(
  home: string,
  settings: HomeSettings,
  tools: Tools,
  ports: Ports,
): Promise<InfrastructurePlan> {
  const { databasePassword: password, kafkaClusterId: clusterId } = settings;
  const postgresPort = await ports.take("postgres");
  const kafkaPort = await ports.take("kafka");
  const controllerPort = await ports.take("kafka-controller");
  const registryPort = await ports.take("registry");
  const connectUrl = `http://127.0.0.1:${await ports.take("connect")}`;
  const databaseUrl = databaseUrlFor(password, postgresPort);
  const broker = `127.0.0.1:${kafkaPort}`;

  async function start(supervisor: Supervisor): Promise<void> {
    rmSync(runFile(home, "tmp"), { recursive: true, force: true });
    mkdirSync(runFile(home, "tmp"));
    await Promise.all([
      supervisor.start([schemaRegistry({ home, tools, port: registryPort })]),
      startStoresAndConnect(supervisor),
    ]);
  }

  async function startStoresAndConnect(supervisor: Supervisor): Promise<void> {
    const stores = await Promise.all([
      preparePostgres(supervisor, { home, bin: tools.postgresBin, port: postgresPort, password }),
      prepareKafka(supervisor, { home, tools, port: kafkaPort, controllerPort, clusterId }),
    ]);
    // Connect waits for the broker by itself, so it starts alongside. Its own tier makes it stop first.
    await Promise.all([
      supervisor.start(stores).then(() => createLogins(databaseUrl)),
      supervisor.start([connectWorker({ home, tools, url: connectUrl, broker })]),
    ]);
  }

  return {
    addresses: {
      databaseUrl,
      connectDatabaseUrl: databaseUrlOf("connect", databaseUrl),
      kafkaBrokers: [broker],
      registryUrl: registryUrlFor(registryPort),
      connectUrl,
      connectSecrets: connectSecretsIn(home),
    },
    start,
  };
}

// The infrastructure as containers, with the versions and settings of the plain processes.
import { randomBytes } from "node:crypto";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import {
  brokerSettings,
  createLogins,
  databaseUrlOf,
  type Infrastructure,
  Ports,
  postgresSettings,
  REGISTRY_PATH,
  versions,
  workerSettings,
} from "@shelfsync/local-stack";
import {
  GenericContainer,
  getContainerRuntimeClient,
  Network,
  type StartedTestContainer,
  Wait,
} from "testcontainers";

const START_TIMEOUT_MS = 180_000;
const SECRETS_ON_WORKER = "/connect-secrets";

export async function useContainers(): Promise<boolean> {
  const choice = process.env.SHELFSYNC_TEST_INFRA;
  if (choice === "containers" || choice === "processes") return choice === "containers";
  if (choice) throw new Error(`SHELFSYNC_TEST_INFRA must be containers or processes, not ${choice}.`);
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

/** Both images read `a.b` from the variable PREFIX_A_B. */
function asVariables(
  prefix: string,
  settings: Record<string, string | number | boolean>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      prefix + key.toUpperCase().replaceAll(".", "_"),
      String(value),
    ]),
  );
}

function postgres(password: string): GenericContainer {
  return (
    new GenericContainer("postgres:18")
      .withEnvironment({ POSTGRES_USER: "shelfsync", POSTGRES_PASSWORD: password })
      .withCommand(postgresSettings.flatMap((setting) => ["-c", setting]))
      .withExposedPorts(5432)
      // The first time is a temporary server that the image uses for set-up.
      .withWaitStrategy(Wait.forLogMessage("database system is ready to accept connections", 2))
  );
}

/** A broker tells clients its address, so the host's port has to be known before it starts. */
function kafka(hostPort: number): GenericContainer {
  const settings = {
    ...brokerSettings,
    "controller.quorum.voters": "1@localhost:9093",
    listeners: "HOST://:9092,CONTROLLER://:9093,NETWORK://:9094",
    "advertised.listeners": `HOST://127.0.0.1:${hostPort},NETWORK://kafka:9094`,
    "inter.broker.listener.name": "NETWORK",
    "listener.security.protocol.map": "HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,NETWORK:PLAINTEXT",
  };
  return new GenericContainer(`apache/kafka:${versions.kafka}`)
    .withEnvironment(asVariables("KAFKA_", settings))
    .withExposedPorts({ container: 9092, host: hostPort })
    .withWaitStrategy(Wait.forLogMessage("Kafka Server started"));
}

function connect(secrets: string): GenericContainer {
  const settings = { ...workerSettings, "bootstrap.servers": "kafka:9094" };
  return (
    new GenericContainer(`quay.io/debezium/connect:${versions.debezium}`)
      // The image takes a few settings without the prefix, and the rest with it.
      .withEnvironment({ ...asVariables("", settings), ...asVariables("CONNECT_", settings) })
      .withBindMounts([{ source: secrets, target: SECRETS_ON_WORKER, mode: "ro" }])
      // The image's own user, in the group that may read the passwords.
      .withUser(`kafka:${process.getgid?.() ?? 0}`)
      .withExposedPorts(8083)
      .withWaitStrategy(Wait.forHttp("/health", 8083))
  );
}

function registry(): GenericContainer {
  return new GenericContainer(`apicurio/apicurio-registry-mem:${versions.apicurio}`)
    .withExposedPorts(8080)
    .withWaitStrategy(Wait.forHttp(`${REGISTRY_PATH}/subjects`, 8080));
}

export async function startContainers(cleanup: AsyncDisposableStack): Promise<Infrastructure> {
  const network = cleanup.use(await new Network().start());
  const start = async (alias: string, container: GenericContainer): Promise<StartedTestContainer> =>
    cleanup.use(
      await container
        .withNetwork(network)
        .withNetworkAliases(alias)
        .withStartupTimeout(START_TIMEOUT_MS)
        .start(),
    );
  const address = (container: StartedTestContainer, port: number): string =>
    `${container.getHost()}:${container.getMappedPort(port)}`;

  const password = randomBytes(16).toString("hex");
  const kafkaPort = await new Ports().take("kafka");
  const database = await start("postgres", postgres(password));
  await start("kafka", kafka(kafkaPort));
  const secrets = mkdtempSync(join(tmpdir(), "shelfsync-secrets-"));
  cleanup.defer(() => rmSync(secrets, { recursive: true }));
  chmodSync(secrets, 0o750);
  const worker = await start("connect", connect(secrets));
  const schemas = await start("registry", registry());
  const databaseUrl = `postgres://shelfsync:${password}@${address(database, 5432)}/shelfsync`;
  await createLogins(databaseUrl);
  return {
    databaseUrl,
    connectDatabaseUrl: databaseUrlOf("connect", `postgres://shelfsync:${password}@postgres:5432/shelfsync`),
    kafkaBrokers: [`127.0.0.1:${kafkaPort}`],
    registryUrl: `http://${address(schemas, 8080)}${REGISTRY_PATH}`,
    connectUrl: `http://${address(worker, 8083)}`,
    connectSecrets: { path: secrets, pathOnWorkers: SECRETS_ON_WORKER },
  };
}

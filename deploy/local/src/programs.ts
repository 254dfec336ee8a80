import { dataFolder, type HomeSettings } from "./home";
import { workerSettings } from "./infrastructure/kafka";
import { databaseUrlOf } from "./infrastructure/logins";
import type { Program } from "./plan";
import type { Ports } from "./ports";
import type { Command } from "./processes/launch";
import { answersOk } from "./processes/probes";
import type { Daemon } from "./processes/supervisor";
import type { Addresses } from "./run-state";

/** The settings with which a program finds the stack. */
export function environmentFor(
  addresses: Addresses,
  { encryptionKey, operatorKey }: HomeSettings,
): Record<string, string> {
  return {
    SHELFSYNC_DATABASE_URL: addresses.databaseUrl,
    SHELFSYNC_KAFKA_BROKERS: addresses.kafkaBrokers.join(","),
    SHELFSYNC_REGISTRY_URL: addresses.registryUrl,
    SHELFSYNC_CONNECT_URL: addresses.connectUrl,
    SHELFSYNC_SANDBOX_URL: addresses.sandboxUrl,
    SHELFSYNC_ENCRYPTION_KEYS: encryptionKey,
    SHELFSYNC_OPERATOR_KEY: operatorKey,
    SHELFSYNC_API_URL: addresses.apiUrl,
    SHELFSYNC_API_KEY: operatorKey,
    ...(addresses.connectDatabaseUrl && { SHELFSYNC_CONNECT_DATABASE_URL: addresses.connectDatabaseUrl }),
    ...(addresses.connectSecrets && {
      SHELFSYNC_CONNECT_SECRETS_DIR: addresses.connectSecrets.path,
      SHELFSYNC_CONNECT_WORKER_SECRETS_DIR: addresses.connectSecrets.pathOnWorkers,
      SHELFSYNC_CONNECT_CONFIG_TOPIC: workerSettings["config.storage.topic"],
    }),
  };
}

export interface ProgramContext {
  readonly home: string;
  readonly ports: Ports;
  readonly addresses: Addresses;
  readonly settings: HomeSettings;
  readonly onOutput: (line: string) => void;
}

export async function describeProgram(program: Program, context: ProgramContext): Promise<Command | Daemon> {
  const { home, ports, addresses, onOutput } = context;
  // PGSSLMODE, a Kafka login and their kin are meant for the caller's other servers.
  const inherited = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(PG|SHELFSYNC_(KAFKA_(TLS|SASL|REPLICATION)|(DIRECT|CONNECT)_DATABASE_URL))/.test(name),
    ),
  );
  const command = (settings: Record<string, string>): Command => ({
    name: program.name,
    file: process.execPath,
    args: ["--enable-source-maps", "--max-semi-space-size=16", ...program.args],
    env: { ...inherited, ...settings },
    onStdoutLine: program.relayOutput ? onOutput : undefined,
  });
  const daemon = (settings: Record<string, string>, healthUrl: string): Daemon => ({
    ...command(settings),
    healthUrl,
    isReady: () => answersOk(healthUrl),
  });

  if (program.kind === "sandbox") {
    const settings = {
      SHELFSYNC_SANDBOX_PORT: new URL(addresses.sandboxUrl).port,
      SHELFSYNC_SANDBOX_DATA_DIR: dataFolder(home, "sandbox"),
    };
    return daemon(settings, `${addresses.sandboxUrl}/_sandbox/health`);
  }
  const healthPort = await ports.take(`${program.name}-health`);
  const httpPort = program.http && (await ports.take(`${program.name}-http`));
  const settings = {
    ...environmentFor(addresses, context.settings),
    SHELFSYNC_DATABASE_URL: databaseUrlOf(program.name, addresses.databaseUrl),
    ...(httpPort && {
      SHELFSYNC_HTTP_HOST: "127.0.0.1",
      SHELFSYNC_HTTP_PORT: String(httpPort),
      SHELFSYNC_PUBLIC_URL: `http://127.0.0.1:${httpPort}`,
    }),
    SHELFSYNC_HEALTH_HOST: "127.0.0.1",
    SHELFSYNC_HEALTH_PORT: String(healthPort),
  };
  return program.kind === "task"
    ? command(settings)
    : daemon(settings, `http://127.0.0.1:${healthPort}/readyz`);
}

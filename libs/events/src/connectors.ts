import { sleep } from "@shelfsync/runtime";
import { z } from "zod";

import { hidePasswords, type ConnectorConfig, type SecretsFolder } from "./connect-secrets";
import { authorizationFor, splitLogin } from "./login";
import { CDC_CATALOG_TOPIC, CDC_EVENTS_TOPIC } from "./topics";

interface Connector {
  /** Also the name of its replication slot and its publication. */
  readonly name: string;
  readonly topic: string;
  readonly tables: readonly string[];
  readonly settings: Readonly<Record<string, string>>;
}

/** By table. They hold whole rows and orders, so the stream may carry only their beginning. */
export const LONG_EVENT_COLUMNS: Readonly<Record<string, readonly string[]>> = {
  history: ["old_row", "new_row"],
  order_events: ["body"],
};
/** JSON takes at most six bytes for each, so two such columns stay under the 1 MiB at which a connector stops. */
export const STREAMED_CHARACTERS = 60_000;

// Two, so that a flood of events never delays stock.
const CONNECTORS: readonly Connector[] = [
  {
    name: "shelfsync_catalog",
    topic: CDC_CATALOG_TOPIC,
    tables: ["products", "stock_levels", "bundle_parts", "listings", "known_offers", "reservations"].map(
      (table) => `catalog.${table}`,
    ),
    // A change only says which SKU to look at, and whether a stock figure has changed at all.
    settings: {
      "column.include.list":
        "catalog\\.\\w+\\.(tenant_id|sku|bundle_sku|renamed_in),catalog\\.stock_levels\\.(warehouse|on_hand)",
      // A poll costs a millisecond of CPU even when it finds nothing. Sell-outs and orders are hinted, and do not wait for it.
      "poll.interval.ms": "100",
    },
  },
  {
    name: "shelfsync_events",
    topic: CDC_EVENTS_TOPIC,
    tables: ["catalog.history", "catalog.order_events", "delivery.audit"],
    settings: {
      "poll.interval.ms": "500",
      [`column.truncate.to.${STREAMED_CHARACTERS}.chars`]: Object.entries(LONG_EVENT_COLUMNS)
        .map(([table, columns]) => `catalog\\.${table}\\.(${columns.join("|")})`)
        .join(),
      // Only a row from before these columns were bounded can be longer.
      "column.truncate.to.4000.chars":
        "\\w+\\.\\w+\\.(sku|actor|change_id|order_id|target|cause|vendor_code|message)",
      "producer.override.compression.type": "gzip",
      "producer.override.compression.gzip.level": "1",
      "producer.override.batch.size": "49152",
    },
  },
];

export const REPLICATION_SLOTS = CONNECTORS.map(({ name }) => name);

/** The tables that each publication must have. */
export const PUBLISHED_TABLES: Readonly<Record<string, readonly string[]>> = Object.fromEntries(
  CONNECTORS.map(({ name, tables }) => [name, [...tables, "catalog.heartbeats"]]),
);

export const POSTGRES_CONNECTOR = "io.debezium.connector.postgresql.PostgresConnector";

/** The innermost cause in a Java stack trace. */
export const causeIn = (trace = ""): string => trace.split("\n").findLast((line) => /^\S/.test(line)) ?? "";

/** Creates both Debezium connectors, or brings their settings up to date. */
export async function putConnectors(
  connectUrl: string,
  databaseUrl: string,
  secrets?: SecretsFolder,
): Promise<void> {
  for (const connector of CONNECTORS)
    await putConnector(connectUrl, connector.name, configOf(connector, new URL(databaseUrl)), secrets);
}

/** Without a folder for them, passwords go as they are. */
export async function putConnector(
  connectUrl: string,
  name: string,
  config: ConnectorConfig,
  secrets: SecretsFolder | undefined,
): Promise<void> {
  const sent = secrets ? await hidePasswords(secrets, name, config) : config;
  await callConnect(connectUrl, "PUT", `/connectors/${name}/config`, sent);
}

const statusReply = z.object({
  tasks: z.array(z.object({ state: z.string(), trace: z.string().optional() })),
});

/** False too when Connect itself does not answer. */
export async function isConnectorRunning(connectUrl: string, name: string): Promise<boolean> {
  try {
    const reply = await callConnect(connectUrl, "GET", `/connectors/${name}/status`);
    const { tasks } = statusReply.parse(await reply.json());
    return tasks.length > 0 && tasks.every((task) => task.state === "RUNNING");
  } catch {
    return false;
  }
}

/** Connect leaves a failed task failed. Restarts those, and returns why each had stopped. */
export async function restartFailedConnectors(
  connectUrl: string,
): Promise<{ connector: string; cause: string }[]> {
  const restarted = [];
  for (const { name } of CONNECTORS) {
    const reply = await callConnect(connectUrl, "GET", `/connectors/${name}/status`);
    const failed = statusReply.parse(await reply.json()).tasks.find((task) => task.state === "FAILED");
    if (!failed) continue;
    await callConnect(connectUrl, "POST", `/connectors/${name}/restart?includeTasks=true&onlyFailed=true`);
    restarted.push({
      connector: name,
      cause: causeIn(failed.trace),
    });
  }
  return restarted;
}

function configOf({ name, topic, tables, settings }: Connector, database: URL): Record<string, string> {
  const patterns = tables.map((table) => table.replace(".", "\\."));
  const rowTopics = `${name}\\.(${patterns.join("|")})`;
  return {
    "connector.class": POSTGRES_CONNECTOR,
    ...databaseSettings(database),
    "plugin.name": "pgoutput",
    "slot.name": name,
    "publication.name": name,
    "publication.autocreate.mode": "disabled",
    "topic.prefix": name,
    "table.include.list": patterns.join(","),
    // After a lost slot too, so that what changed in the gap is looked at.
    "snapshot.mode": "when_needed",
    "retriable.restart.connector.wait.ms": "2000",
    "extended.headers.enabled": "false",
    "statistics.metrics.enabled": "false",
    "tombstones.on.delete": "false",
    "heartbeat.interval.ms": "10000",
    "heartbeat.action.query": `INSERT INTO catalog.heartbeats VALUES ('${name}', now()) ON CONFLICT (slot) DO UPDATE SET at = now()`,
    "topic.creation.default.partitions": "1",
    "topic.creation.default.replication.factor": "-1",
    "key.converter": "org.apache.kafka.connect.storage.StringConverter",
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    "value.converter.schemas.enable": "false",
    // The bare tenant id as the key puts a tenant's changes on the partition that the bridge computes for it.
    "message.key.columns": patterns.map((table) => `${table}:tenant_id`).join(";"),
    predicates: "isRow",
    "predicates.isRow.type": "org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
    "predicates.isRow.pattern": rowTopics,
    transforms: "key,route",
    "transforms.key.type": "org.apache.kafka.connect.transforms.ExtractField$Key",
    "transforms.key.field": "tenant_id",
    "transforms.key.predicate": "isRow",
    "transforms.route.type": "org.apache.kafka.connect.transforms.RegexRouter",
    "transforms.route.regex": rowTopics,
    "transforms.route.replacement": topic,
    ...settings,
  };
}

/** How Debezium reaches Postgres. The files that the address or the `own` settings name are read on Connect's machine. */
export function databaseSettings(database: URL, own: ConnectorConfig = {}): Record<string, string> {
  const tls = ["sslmode", "sslrootcert", "sslcert", "sslkey"].flatMap((name) =>
    database.searchParams.getAll(name).map((value) => [`database.${name}`, value] as const),
  );
  const settings: Record<string, string> = {
    "database.hostname": database.hostname,
    "database.port": database.port || "5432",
    "database.user": decodeURIComponent(database.username),
    "database.password": decodeURIComponent(database.password),
    "database.dbname": decodeURIComponent(database.pathname.slice(1)),
    ...Object.fromEntries(tls),
    ...own,
  };
  // Otherwise the driver trusts only ~/.postgresql/root.crt, where the services trust the public authorities.
  // With it, the driver ignores any file that is named.
  const usesJavaTrust =
    settings["database.sslmode"] === "verify-full" &&
    !["sslrootcert", "sslcert", "sslkey"].some((name) => `database.${name}` in settings);
  return {
    ...(usesJavaTrust && { "database.sslfactory": "org.postgresql.ssl.DefaultJavaSSLFactory" }),
    ...settings,
  };
}

/** Connect answered, and refused. */
export class ConnectError extends Error {
  override readonly name = "ConnectError";

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const REBALANCE_TRIES = 40;
const REBALANCE_PAUSE_MS = 500;

/** Waits out a rebalance, which every change to any connector starts. Connect refuses with 409 or 500 meanwhile. */
export async function callConnect(
  connectUrl: string,
  method: string,
  path: string,
  body?: object,
): Promise<Response> {
  for (let tries = 1; ; tries++) {
    try {
      return await callOnce(connectUrl, method, path, body);
    } catch (error) {
      const isRebalancing =
        error instanceof ConnectError && (error.status === 409 || /rebalance/i.test(error.message));
      if (!isRebalancing || tries === REBALANCE_TRIES) throw error;
    }
    await sleep(REBALANCE_PAUSE_MS);
  }
}

async function callOnce(connectUrl: string, method: string, path: string, body?: object): Promise<Response> {
  const { address, login } = splitLogin(connectUrl);
  const reply = await fetch(address + path, {
    method,
    headers: { "content-type": "application/json", ...authorizationFor(login) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  }).catch((error: unknown) => {
    const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    throw new Error(`Cannot reach Kafka Connect at ${address}: ${message || code}`, { cause: error });
  });
  if (!reply.ok)
    throw new ConnectError(
      reply.status,
      `Kafka Connect answered ${method} ${path} with ${reply.status}: ${await reply.text()}`,
    );
  return reply;
}

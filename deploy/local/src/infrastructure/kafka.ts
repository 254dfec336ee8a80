import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

import { dataFolder } from "../home";
import type { Command } from "../processes/launch";
import { acceptsConnections, answersOk } from "../processes/probes";
import type { Daemon, Supervisor } from "../processes/supervisor";
import type { Tools } from "../tools/tools";
import { javaCommand, writeProperties } from "./jvm";

/** What any single broker needs, wherever it listens. */
export const brokerSettings = {
  "process.roles": "broker,controller",
  "node.id": 1,
  "controller.listener.names": "CONTROLLER",
  "auto.create.topics.enable": false,
  "offsets.topic.replication.factor": 1,
  "offsets.topic.num.partitions": 3,
  "transaction.state.log.replication.factor": 1,
  "transaction.state.log.min.isr": 1,
  "share.coordinator.state.topic.replication.factor": 1,
  "share.coordinator.state.topic.min.isr": 1,
  "group.initial.rebalance.delay.ms": 0,
  "group.min.session.timeout.ms": 1_000,
  // Otherwise the controller writes an empty record twice a second.
  "metadata.max.idle.interval.ms": 0,
  "log.cleaner.backoff.ms": 1_000,
  "log.cleaner.dedupe.buffer.size": 16 * 1024 * 1024,
};

/** What any single Connect worker needs. */
export const workerSettings = {
  "group.id": "connect",
  "key.converter": "org.apache.kafka.connect.json.JsonConverter",
  "value.converter": "org.apache.kafka.connect.json.JsonConverter",
  "offset.storage.topic": "connect-offsets",
  "config.storage.topic": "connect-configs",
  "status.storage.topic": "connect-status",
  "offset.storage.replication.factor": 1,
  "config.storage.replication.factor": 1,
  "status.storage.replication.factor": 1,
  "offset.storage.partitions": 1,
  "status.storage.partitions": 1,
  "offset.flush.interval.ms": 5_000,
  // For its own three topics, which seldom change.
  "fetch.max.wait.ms": 5_000,
  // By default a restarted worker leaves its former tasks idle for five minutes.
  "scheduled.rebalance.max.delay.ms": 0,
  "config.providers": "dir",
  "config.providers.dir.class": "org.apache.kafka.common.config.provider.DirectoryConfigProvider",
};

export const connectSecretsIn = (home: string): { path: string; pathOnWorkers: string } => ({
  path: dataFolder(home, "connect-secrets"),
  // Relative to the run folder, so that stored connectors outlive a move of the home.
  pathOnWorkers: join("..", "data", "connect-secrets"),
});

function kafkaCommand(home: string, tools: Tools, name: string, args: string[]): Command {
  writeProperties(home, "log4j2", {
    "rootLogger.level": "INFO",
    "rootLogger.appenderRef.out.ref": "out",
    "appender.out.type": "Console",
    "appender.out.name": "out",
    "appender.out.layout.type": "PatternLayout",
    "appender.out.layout.pattern": "%d{ISO8601} %p %c{1} %m%n",
  });
  return javaCommand(home, tools.java, name, ["-Dlog4j2.configurationFile=log4j2.properties", ...args]);
}

/** Formats the storage if there is none, and describes the broker. */
export async function prepareKafka(
  supervisor: Supervisor,
  options: { home: string; tools: Tools; port: number; controllerPort: number; clusterId: string },
): Promise<Daemon> {
  const { home, tools, port, controllerPort, clusterId } = options;
  const folder = dataFolder(home, "kafka");
  const listeners = `PLAINTEXT://127.0.0.1:${port},CONTROLLER://127.0.0.1:${controllerPort}`;
  const config = writeProperties(home, "kafka", {
    ...brokerSettings,
    // Relative to the run folder, because a comma in the path would be read as a list.
    "log.dirs": join("..", "data", "kafka"),
    // A static quorum keeps the controller's port out of the data, so that it may change.
    "controller.quorum.voters": `1@127.0.0.1:${controllerPort}`,
    listeners,
    "advertised.listeners": listeners,
    "inter.broker.listener.name": "PLAINTEXT",
    "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
  });
  const broker = (name: string, args: string[]): Command =>
    kafkaCommand(home, tools, name, ["-cp", tools.brokerClassPath, ...args]);

  if (!existsSync(join(folder, "meta.properties"))) {
    await supervisor.run(
      broker("kafka-setup", [
        "kafka.tools.StorageTool",
        "format",
        `--cluster-id=${clusterId}`,
        "--config",
        config,
      ]),
    );
  }
  return { ...broker("kafka", ["kafka.Kafka", config]), isReady: () => acceptsConnections(port) };
}

export function connectWorker(options: { home: string; tools: Tools; url: string; broker: string }): Daemon {
  const { home, tools, url, broker } = options;
  const secrets = connectSecretsIn(home).path;
  mkdirSync(secrets, { recursive: true, mode: 0o700 });
  const config = writeProperties(home, "connect", {
    ...workerSettings,
    // It is read as a list, so a path with a comma cannot be named.
    ...(!secrets.includes(",") && { "config.providers.dir.param.allowed.paths": secrets }),
    "bootstrap.servers": broker,
    listeners: url,
    "plugin.path": tools.pluginFolder,
    // Scanning every class for plugins takes many seconds.
    "plugin.discovery": "service_load",
  });
  const main = "org.apache.kafka.connect.cli.ConnectDistributed";
  return {
    ...kafkaCommand(home, tools, "connect", ["-cp", tools.connectClassPath, main, config]),
    isReady: () => answersOk(`${url}/health`),
  };
}

// The platform team's Kafka, Connect and schema registry, which take only TLS.
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { newSettings, runFile } from "../../deploy/local/src/home";
import { javaCommand, writeProperties } from "../../deploy/local/src/infrastructure/jvm";
import { brokerSettings } from "../../deploy/local/src/infrastructure/kafka";
import { REGISTRY_PATH, schemaRegistry } from "../../deploy/local/src/infrastructure/registry";
import { acceptsConnections } from "../../deploy/local/src/processes/probes";
import { contained, makeVolume } from "./container";
import { ADMIN_PASSWORD, type Site } from "./site";

const ADMIN_LOGIN = `org.apache.kafka.common.security.scram.ScramLoginModule required username="admin" password="${ADMIN_PASSWORD}";`;

const logSettings = {
  "rootLogger.level": "INFO",
  "rootLogger.appenderRef.out.ref": "out",
  "appender.out.type": "Console",
  "appender.out.name": "out",
  "appender.out.layout.type": "PatternLayout",
  "appender.out.layout.pattern": "%d{ISO8601} %p %c{1} %m%n",
  // At this level it logs what it allows too.
  "logger.acls.name": "kafka.authorizer.logger",
  "logger.acls.level": "DEBUG",
};

const keyStore = (prefix: string, location: string) => ({
  [`${prefix}ssl.keystore.type`]: "PKCS12",
  [`${prefix}ssl.keystore.location`]: location,
  [`${prefix}ssl.keystore.password`]: ADMIN_PASSWORD,
});

/** It refuses whatever no ACL allows. The reader gets the administrator's `admin.properties`. */
export async function startKafka(site: Site): Promise<void> {
  const { home, tls, desk, programs, supervisor, ports, addressOf } = site;
  const trust = { "ssl.truststore.type": "PEM", "ssl.truststore.location": join(tls, "ca.pem") };
  const listeners = `SASL_SSL://${addressOf("kafka")},CONTROLLER://${addressOf("controller")}`;
  const config = writeProperties(home, "kafka", {
    ...{ ...brokerSettings, ...trust, ...keyStore("", join(tls, "server.p12")) },
    "log.dirs": "../data/kafka",
    "controller.quorum.voters": `1@${addressOf("controller")}`,
    listeners,
    "advertised.listeners": listeners,
    "listener.security.protocol.map": "SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
    "inter.broker.listener.name": "SASL_SSL",
    "sasl.enabled.mechanisms": "SCRAM-SHA-512",
    "sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-512",
    "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": ADMIN_LOGIN,
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    // The second is the broker at its own controller.
    "super.users": "User:admin;User:ANONYMOUS",
    // A common default, which the services cannot read.
    "compression.type": "lz4",
  });
  const admin = {
    "security.protocol": "SASL_SSL",
    "sasl.mechanism": "SCRAM-SHA-512",
    "sasl.jaas.config": ADMIN_LOGIN,
  };
  copyFileSync(writeProperties(home, "admin", { ...admin, ...trust }), join(desk, "admin.properties"));
  const logging = `-Dlog4j2.configurationFile=${writeProperties(home, "log4j2", logSettings)}`;
  const java = (...args: string[]) =>
    javaCommand(home, programs.java, "kafka", [logging, "-cp", programs.brokerClassPath, ...args]);
  await supervisor.run(
    java(
      ...[
        "kafka.tools.StorageTool",
        "format",
        `--cluster-id=${newSettings().kafkaClusterId}`,
        "--config",
        config,
      ],
      `--add-scram=SCRAM-SHA-512=[name=admin,password=${ADMIN_PASSWORD}]`,
    ),
  );
  await supervisor.start([
    { ...java("kafka.Kafka", config), isReady: () => acceptsConnections(ports.byName.kafka) },
  ]);
}

export const registryUrlOf = (site: Site): string => `https://${site.addressOf("registry")}${REGISTRY_PATH}`;

export async function startRegistry(site: Site): Promise<void> {
  const { home, tls, programs, ports } = site;
  const registry = schemaRegistry({ home, tools: programs, port: ports.byName.registry });
  const settings = [
    ...["insecure-requests=disabled", `ssl-port=${ports.byName.registry}`],
    ...[
      `ssl.certificate.key-store-file=${tls}/server.p12`,
      `ssl.certificate.key-store-password=${ADMIN_PASSWORD}`,
    ],
  ];
  await site.supervisor.start([
    {
      ...registry,
      args: [...settings.map((setting) => `-Dquarkus.http.${setting}`), ...registry.args],
      isReady: () => site.answersOverTls(`${registryUrlOf(site)}/subjects`),
    },
  ]);
}

/** From the guide's `worker.properties`, and with the mounts that it asks for. */
export async function startConnect(site: Site): Promise<void> {
  const { home, tls, desk, programs, addressOf } = site;
  const own = makeVolume(join(home, "connect"));
  makeVolume(runFile(own, "tmp"));
  for (const folder of [own, runFile(own, "")]) makeVolume(folder);
  const url = `https://${addressOf("connect")}`;
  const config = writeProperties(own, "connect", {
    ...keyStore("listeners.https.", "/etc/shelfsync/tls/server.p12"),
    ...Object.fromEntries(
      ["offset", "config", "status"].map((name) => [`${name}.storage.replication.factor`, 1]),
    ),
    listeners: url,
    "plugin.path": programs.pluginFolder,
    "plugin.discovery": "service_load",
  });
  appendFileSync(config, readFileSync(join(desk, "worker.properties")));
  const worker = javaCommand(own, programs.java, "connect", [
    `-Dlog4j2.configurationFile=${writeProperties(own, "log4j2", logSettings)}`,
    ...["-cp", programs.connectClassPath, "org.apache.kafka.connect.cli.ConnectDistributed", config],
  ]);
  const mounts = [
    { from: own, to: own, isWritable: true },
    { from: tls, to: "/etc/shelfsync/tls" },
    { from: makeVolume(join(home, "claim")), to: "/var/lib/shelfsync/connect-secrets" },
  ];
  await site.supervisor.start([
    { ...contained(site, worker, mounts), isReady: () => site.answersOverTls(`${url}/health`) },
  ]);
}

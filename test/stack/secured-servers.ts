// A lone broker that demands SASL and a lone Postgres with TLS, from the local stack's tools.
import { execFileSync } from "node:child_process";
import { chownSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { dataFolder, newSettings, runFile } from "../../deploy/local/src/home";
import { javaCommand, writeProperties } from "../../deploy/local/src/infrastructure/jvm";
import { brokerSettings } from "../../deploy/local/src/infrastructure/kafka";
import { databaseUrlFor, preparePostgres } from "../../deploy/local/src/infrastructure/postgres";
import { Ports } from "../../deploy/local/src/ports";
import { acceptsConnections } from "../../deploy/local/src/processes/probes";
import { prepareLoneServers } from "./lone-servers";

export const kafkaLogin = { username: "shelfsync", password: "s3cret+/pass:word" };

/** One self-signed certificate for 127.0.0.1 stands for the authority, the servers and the client. */
function makeCertificate(home: string) {
  const [certFile, keyFile] = [runFile(home, "cert.pem"), runFile(home, "key.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", certFile, "-keyout", keyFile], { stdio: "pipe" });
  return { certFile, keyFile };
}

export async function startSecuredServers(home: string, cleanup: AsyncDisposableStack) {
  const { tools, supervisor } = await prepareLoneServers(home, cleanup);
  mkdirSync(runFile(home, "tmp"));
  const { certFile, keyFile } = makeCertificate(home);
  const ports = new Ports();
  const { databasePassword, kafkaClusterId } = newSettings();

  async function startKafka() {
    const address = async (name: string) => `127.0.0.1:${await ports.take(name)}`;
    const brokers = {
      sasl: await address("sasl"),
      saslTls: await address("sasl-tls"),
      mutualTls: await address("tls"),
    };
    const controller = await address("controller");
    const listeners = `SASL_PLAINTEXT://${brokers.sasl},SASL_SSL://${brokers.saslTls},SSL://${brokers.mutualTls},CONTROLLER://${controller}`;
    const { username, password } = kafkaLogin;
    const scram = ["SCRAM-SHA-256", "SCRAM-SHA-512"];
    const modules = ["sasl_plaintext", "sasl_ssl"].flatMap((listener) => [
      [
        `listener.name.${listener}.plain.sasl.jaas.config`,
        `org.apache.kafka.common.security.plain.PlainLoginModule required user_${username}="${password}";`,
      ],
      ...scram.map((mechanism) => [
        `listener.name.${listener}.${mechanism.toLowerCase()}.sasl.jaas.config`,
        "org.apache.kafka.common.security.scram.ScramLoginModule required;",
      ]),
    ]);
    writeFileSync(
      runFile(home, "keystore.pem"),
      readFileSync(keyFile, "utf8") + readFileSync(certFile, "utf8"),
    );
    const config = writeProperties(home, "kafka", {
      ...brokerSettings,
      ...Object.fromEntries(modules),
      "log.dirs": "../data/kafka",
      "controller.quorum.voters": `1@${controller}`,
      listeners,
      "advertised.listeners": listeners,
      "listener.security.protocol.map":
        "SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,CONTROLLER:PLAINTEXT",
      "inter.broker.listener.name": "SSL",
      "sasl.enabled.mechanisms": ["PLAIN", ...scram].join(),
      "ssl.client.auth": "required",
      "ssl.keystore.type": "PEM",
      "ssl.keystore.location": "keystore.pem",
      "ssl.truststore.type": "PEM",
      "ssl.truststore.location": "cert.pem",
    });
    const java = (...args: string[]) =>
      javaCommand(home, tools.java, "kafka", ["-cp", tools.brokerClassPath, ...args]);
    const users = scram.map(
      (mechanism) => `--add-scram=${mechanism}=[name=${username},password=${password}]`,
    );
    await supervisor.run(
      java(
        "kafka.tools.StorageTool",
        "format",
        `--cluster-id=${kafkaClusterId}`,
        "--config",
        config,
        ...users,
      ),
    );
    const isReady = async () =>
      (
        await Promise.all(["sasl", "sasl-tls", "tls"].map((name) => acceptsConnections(ports.byName[name])))
      ).every(Boolean);
    await supervisor.start([{ ...java("kafka.Kafka", config), isReady }]);
    return brokers;
  }

  async function startPostgres() {
    const port = await ports.take("postgres");
    const server = await preparePostgres(supervisor, {
      home,
      bin: tools.postgresBin,
      port,
      password: databasePassword,
    });
    for (const [from, name] of [
      [certFile, "server.crt"],
      [keyFile, "server.key"],
    ]) {
      const file = join(dataFolder(home, "postgres"), "cluster", name);
      copyFileSync(from, file);
      if (server.user) chownSync(file, server.user.uid, server.user.gid);
    }
    await supervisor.start([{ ...server, args: [...server.args, "-c", "ssl=on"] }]);
    return databaseUrlFor(databasePassword, port);
  }

  const [brokers, databaseUrl] = await Promise.all([startKafka(), startPostgres()]);
  return { brokers, databaseUrl, certFile, keyFile };
}

// The programs that the guide's reader has, and those of the servers.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { postgresNeeds } from "../../deploy/local/src/infrastructure/postgres";
import { cached } from "../../deploy/local/src/tools/cache";
import { versions } from "../../deploy/local/src/tools/jars";
import { runWithProgress } from "../../deploy/local/src/tools/setup";
import { prepareTools } from "../../deploy/local/src/tools/tools";
import { debianProgram } from "../stack/debian";
import { toolPath } from "../stack/tools";

const setup = { env: process.env, output: process.stderr };

/** Kafka's command-line tools, which run on the broker's and Connect's libraries. */
async function fetchKafkaTools(): Promise<string> {
  const maven = await toolPath("mvn", ["maven=3", "openjdk=17"]);
  const folder = await cached(setup, `test-kafka-tools-${versions.kafka}`, (target) =>
    runWithProgress({ ...setup, cwd: target }, "Fetching Kafka's tools", maven, [
      ...["--strict-checksums", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"],
      ...[`-Dartifact=org.apache.kafka:kafka-tools:${versions.kafka}`, `-DoutputDirectory=${target}`],
    ]),
  );
  return join(folder, "*");
}

export async function fetchPrograms(home: string) {
  const needs = await postgresNeeds(home);
  return {
    ...(await prepareTools(setup, needs)),
    /** Postgres and PgBouncer refuse root. */
    serverUser: needs.user,
    kafkaTools: await fetchKafkaTools(),
    pgbouncer: await debianProgram("pgbouncer"),
    helm: await toolPath("helm", ["kubernetes-helm"]),
    kubectl: await toolPath("kubectl", ["kubernetes-client"]),
    bwrap: await toolPath("bwrap", ["bubblewrap"]),
  };
}
export type Programs = Awaited<ReturnType<typeof fetchPrograms>>;

/** Writes the guide's commands into `bin`, and gives the PATH that has them. */
export function installCommands(programs: Programs, bin: string, cluster: string): string {
  const classPath = [programs.kafkaTools, programs.brokerClassPath].join(":");
  const kafkaTool = (main: string) =>
    `exec '${programs.java}' -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -cp '${classPath}' ${main} "$@"`;
  const scripts = {
    "kafka-acls.sh": kafkaTool("org.apache.kafka.tools.AclCommand"),
    "kafka-configs.sh": kafkaTool("kafka.admin.ConfigCommand"),
    // There is no cluster, so these two only write down what they would send to one.
    kubectl: `exec '${programs.kubectl}' "$@" --dry-run=client --output=yaml --kubeconfig=/dev/null > '${cluster}'/"secret-$4.yaml"`,
    helm: [
      `[ "$1 $2" = "upgrade --install" ] || exit 0`,
      `shift 2; exec '${programs.helm}' template "$@" --values '${cluster}/overrides.json' > '${cluster}/release.yaml'`,
    ].join("\n"),
  };
  for (const [name, script] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return [bin, programs.postgresBin, dirname(process.execPath), process.env.PATH].join(":");
}

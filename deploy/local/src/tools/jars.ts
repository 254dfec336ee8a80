import { createHash } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { cached, findCached, isInCache } from "./cache";
import { runWithProgress, type Setup } from "./setup";
import { writeTrustStore } from "./trust-store";

export const versions = { kafka: "4.3.2", debezium: "3.7.1.Final", apicurio: "2.3.1.Final" } as const;

const TRUST_STORE = "authorities.jks";
const PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const APICURIO = `apicurio-registry-app-${versions.apicurio}`;

// Kafka's POMs bring no logging backend.
const logging = [
  "org.slf4j:slf4j-api:2.0.17",
  "org.apache.logging.log4j:log4j-slf4j2-impl:2.26.1",
  "org.apache.logging.log4j:log4j-core:2.26.1",
];

/** Each is resolved separately, so that their versions of Jackson cannot mix. */
const classPaths = [
  {
    title: "Kafka",
    folder: "broker",
    artifacts: [`org.apache.kafka:kafka_2.13:${versions.kafka}`, ...logging],
  },
  {
    title: "Kafka Connect",
    folder: "connect",
    artifacts: [`org.apache.kafka:connect-runtime:${versions.kafka}`, ...logging],
  },
  {
    title: "Debezium",
    folder: "plugins/debezium",
    artifacts: [`io.debezium:debezium-connector-postgres:${versions.debezium}`],
    // The worker supplies these.
    excludedGroups: ["org.apache.kafka", "org.slf4j"],
  },
];

const recipe = JSON.stringify([classPaths, APICURIO]);
const ENTRY = `jars-${createHash("sha256").update(recipe).digest("hex").slice(0, 12)}`;

export interface Jars {
  readonly brokerClassPath: string;
  readonly connectClassPath: string;
  readonly pluginFolder: string;
  readonly registryJar: string;
}

const jarsIn = (folder: string): Jars => ({
  brokerClassPath: join(folder, "broker", "*"),
  connectClassPath: join(folder, "connect", "*"),
  pluginFolder: join(folder, "plugins"),
  registryJar: join(folder, `${APICURIO}-runner.jar`),
});

function pom(artifacts: readonly string[], excludedGroups: readonly string[] = []): string {
  const coordinates = (artifact: string): string => {
    const [group = "", name = "", version] = artifact.split(":");
    return `<groupId>${group}</groupId><artifactId>${name}</artifactId>${version ? `<version>${version}</version>` : ""}`;
  };
  const exclusions = excludedGroups
    .map((group) => `<exclusion>${coordinates(`${group}:*`)}</exclusion>`)
    .join("");
  const dependencies = artifacts.map(
    (artifact) => `<dependency>${coordinates(artifact)}<exclusions>${exclusions}</exclusions></dependency>`,
  );
  return `<project><modelVersion>4.0.0</modelVersion>${coordinates("shelfsync:jars:1")}
<dependencies>${dependencies.join("\n")}</dependencies></project>`;
}

export function findJars(setup: Setup): Jars | undefined {
  const folder = findCached(setup, ENTRY);
  return folder === undefined ? undefined : jarsIn(folder);
}

export async function fetchJars(setup: Setup, maven: string, javaHome: string): Promise<Jars> {
  const javaWasFetched = isInCache(setup, javaHome);
  const MAVEN_OPTS = [
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    // Relative, because Maven splits these options at spaces.
    ...(javaWasFetched ? [`-Djavax.net.ssl.trustStore=${TRUST_STORE}`] : []),
    setup.env.MAVEN_OPTS ?? "",
  ].join(" ");
  const env = { ...setup.env, JAVA_HOME: javaHome, MAVEN_OPTS };
  const folder = await cached(setup, ENTRY, async (target) => {
    if (javaWasFetched) writeTrustStore(join(target, TRUST_STORE));
    const pomFile = join(target, "pom.xml");
    const runMaven = (title: string, into: string, args: string[]): Promise<void> =>
      runWithProgress({ ...setup, env, cwd: target }, `Fetching ${title}`, maven, [
        ...["--strict-checksums", "--file", pomFile, `-DoutputDirectory=${join(target, into)}`],
        ...args,
      ]);

    for (const { title, folder: into, artifacts, excludedGroups } of classPaths) {
      await writeFile(pomFile, pom(artifacts, excludedGroups));
      await runMaven(title, into, [`${PLUGIN}:copy-dependencies`, "-DincludeScope=runtime"]);
    }
    const artifact = `io.apicurio:apicurio-registry-app:${versions.apicurio}:tar.gz:all`;
    await runMaven("Apicurio Registry", ".", [`${PLUGIN}:copy`, `-Dartifact=${artifact}`]);
    const archive = join(target, `${APICURIO}-all.tar.gz`);
    await runWithProgress(setup, "Unpacking Apicurio Registry", "tar", ["-xozf", archive, "-C", target]);
    await Promise.all([rm(archive), rm(pomFile)]);
  });
  return jarsIn(folder);
}

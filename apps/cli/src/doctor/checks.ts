// What the doctor asks of each part of a deployment, and who judges the answer.

import { readdirSync } from "node:fs";
import { basename } from "node:path";

import {
  databaseNow,
  hearsNotifications,
  MIGRATION_FOLDERS,
  openDatabase,
  readAppliedMigrations,
  readConnections,
  readPublishedTables,
  readReplication,
  readRoleFacts,
  readServerSettings,
  type Database,
} from "@shelfsync/catalog";
import {
  inspectConnect,
  inspectKafka,
  inspectRegistry,
  readConnectDate,
  readRegistryDate,
} from "@shelfsync/events";
import { createLog, httpUrl, readSettings } from "@shelfsync/runtime";
import { once } from "es-toolkit";

import type { Finding } from "./finding";
import { judgeClock } from "./judge-clock";
import { judgeConnect } from "./judge-connect";
import { judgeKafka, KAFKA_QUESTIONS } from "./judge-kafka";
import {
  judgeConnections,
  judgeGrants,
  judgeListening,
  judgeMigrations,
  judgePublications,
  judgeReplication,
  judgeServer,
  LISTEN_REMEDY,
} from "./judge-postgres";
import { judgeRegistry } from "./judge-registry";
import type { Check } from "./run-checks";

const NOTIFICATION_WAIT_MS = 5000;

const reach = (settings: string): string =>
  `Check that it runs, and the address, login and certificates in ${settings}.`;

/** Each reads its own settings, so that a bad one hides no other part. */
export function checksOf(env: NodeJS.ProcessEnv): Check[] {
  const connectUrl = (): string =>
    readSettings({ SHELFSYNC_CONNECT_URL: httpUrl }, env).SHELFSYNC_CONNECT_URL;
  // Kafka's client would log its errors among the findings.
  const silent = createLog("doctor").child({}, { level: "silent" });
  return [
    postgresCheck(env),
    {
      name: "kafka",
      remedy: reach("SHELFSYNC_KAFKA_*"),
      run: async () => judgeKafka(await inspectKafka(KAFKA_QUESTIONS, silent, env)),
    },
    {
      name: "connect",
      remedy: reach("SHELFSYNC_CONNECT_URL and NODE_EXTRA_CA_CERTS"),
      run: async () => judgeConnect(await inspectConnect(connectUrl())),
      next: [clockCheck("connect.clock", 1000, () => readConnectDate(connectUrl()))],
    },
    {
      name: "registry",
      remedy: reach("SHELFSYNC_REGISTRY_URL and NODE_EXTRA_CA_CERTS"),
      run: async () => judgeRegistry(await inspectRegistry(env)),
      next: [clockCheck("registry.clock", 1000, () => readRegistryDate(env))],
    },
  ];
}

function postgresCheck(env: NodeJS.ProcessEnv): Check {
  // Few connections, since the server may have few left.
  const database = once(() => openDatabase("doctor", { ...env, SHELFSYNC_DATABASE_POOL_SIZE: "2" }));
  const asOwner = "Run the doctor with the settings of `shelfsync migrate`.";
  const check = (name: string, run: (sql: Database) => Promise<Finding[]>, remedy = asOwner): Check => ({
    name: `postgres.${name}`,
    remedy,
    run: async () => run(database()),
  });
  return {
    name: "postgres",
    remedy: reach("SHELFSYNC_DATABASE_URL"),
    run: async () => judgeServer(await readServerSettings(database())),
    next: [
      check("migrations", checkMigrations),
      check("publications", async (sql) => judgePublications(await readPublishedTables(sql))),
      check("slots", async (sql) => judgeReplication(await readReplication(sql))),
      check("grants", async (sql) => judgeGrants(await readRoleFacts(sql))),
      check("connections", async (sql) => judgeConnections(await readConnections(sql))),
      check(
        "listen",
        async (sql) => judgeListening(await hearsNotifications(sql, NOTIFICATION_WAIT_MS)),
        LISTEN_REMEDY,
      ),
      clockCheck("postgres.clock", 1, () => databaseNow(database())),
    ],
  };
}

async function checkMigrations(database: Database): Promise<Finding[]> {
  const known: string[] = [];
  const applied: string[] = [];
  for (const [schema, folder] of Object.entries(MIGRATION_FOLDERS)) {
    known.push(...readdirSync(folder).map((file) => `${schema}/${basename(file, ".sql")}`));
    applied.push(...(await readAppliedMigrations(database, schema)).map((name) => `${schema}/${name}`));
  }
  return judgeMigrations(known, applied);
}

function clockCheck(name: string, stepMs: number, read: () => Promise<Date | string | null>): Check {
  return {
    name,
    remedy: "Try again.",
    async run() {
      const askedAtMs = Date.now();
      const theirMs = new Date((await read()) ?? NaN).getTime() || undefined;
      return judgeClock(name, { askedAtMs, answeredAtMs: Date.now(), theirMs, stepMs });
    },
  };
}

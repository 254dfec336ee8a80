import { InputError, positiveInteger, readSettings, type Log } from "@shelfsync/runtime";
import type { Admin, ITopicConfig } from "kafkajs";
import { z } from "zod";

import { registerSchema } from "./avro";
import { REPLICATION_SLOTS } from "./connectors";
import { openKafka, withAdmin } from "./kafka";
import { openRegistry } from "./registry";
import { CDC_CATALOG_TOPIC, CDC_EVENTS_TOPIC, topics, type Topic } from "./topics";

const DAY_MS = 86_400_000;
const DEFAULT_REPLICAS = 3;

/** Creates the topics that are missing and registers their schemas. Safe to repeat. */
export async function provisionTopics(log: Log, env: NodeJS.ProcessEnv): Promise<void> {
  const settings = readSettings(
    {
      /** Partitions per topic, on the first `migrate` only. All topics must keep the same number. */
      SHELFSYNC_KAFKA_PARTITIONS: positiveInteger(6),
      /** Copies of each new topic: by default 3, or every broker if fewer. From 3 on, a write needs two. */
      SHELFSYNC_KAFKA_REPLICATION_FACTOR: z.coerce.number().int().positive().optional(),
    },
    env,
  );
  const registry = openRegistry(env);
  const publicTopics: Topic<never>[] = Object.values(topics);
  const wanted = [
    ...publicTopics.map(({ name, compacted }) => (compacted ? compactedTopic(name) : timedTopic(name, 30))),
    timedTopic(CDC_CATALOG_TOPIC, 7),
    timedTopic(CDC_EVENTS_TOPIC, 7),
  ];
  await withAdmin(openKafka("migrate", log, env), async (admin) => {
    const missing = await findMissing(admin, wanted, settings.SHELFSYNC_KAFKA_PARTITIONS);
    if (missing.length > 0) await createTopics(admin, missing, settings.SHELFSYNC_KAFKA_REPLICATION_FACTOR);
  });
  for (const topic of publicTopics) await registerSchema(registry, topic);
}

function compactedTopic(topic: string): ITopicConfig {
  return { topic, configEntries: [{ name: "cleanup.policy", value: "compact" }] };
}

export function timedTopic(topic: string, days: number): ITopicConfig {
  return { topic, configEntries: [{ name: "retention.ms", value: String(days * DAY_MS) }] };
}

async function findMissing(
  admin: Admin,
  wanted: readonly ITopicConfig[],
  firstPartitionCount: number,
): Promise<ITopicConfig[]> {
  const names = new Set(await admin.listTopics());
  const present = wanted.map(({ topic }) => topic).filter((topic) => names.has(topic));
  const existing = present.length > 0 ? (await admin.fetchTopicMetadata({ topics: present })).topics : [];
  const counts = new Set(existing.map(({ partitions }) => partitions.length));
  if (counts.size > 1) {
    const listed = existing.map(({ name, partitions }) => `${name} has ${partitions.length}`);
    throw new Error(`Shelfsync's topics must all have the same number of partitions: ${listed.join(", ")}`);
  }
  const [numPartitions = firstPartitionCount] = counts;
  // Connect would make these with the broker's default, often one copy, and a connector stalls without its own.
  const heartbeats = REPLICATION_SLOTS.map((name) => timedTopic(`__debezium-heartbeat.${name}`, 1));
  return [
    ...wanted.map((topic) => ({ ...topic, numPartitions })),
    ...heartbeats.map((topic) => ({ ...topic, numPartitions: 1 })),
  ].filter(({ topic }) => !names.has(topic));
}

/** From three copies on, a write needs two of them, so that losing one broker loses nothing and stops nothing. */
export function replicationFor(
  brokerCount: number,
  asked: number | undefined,
): { replicas: number; inSync: number } {
  const replicas = asked ?? Math.min(DEFAULT_REPLICAS, brokerCount);
  if (replicas > brokerCount)
    throw new InputError(
      `SHELFSYNC_KAFKA_REPLICATION_FACTOR: more than the number of brokers that are up, ${brokerCount}`,
    );
  return { replicas, inSync: replicas >= 3 ? 2 : 1 };
}

export async function createTopics(
  admin: Admin,
  missing: readonly ITopicConfig[],
  askedReplicas: number | undefined,
): Promise<void> {
  const { replicas, inSync } = replicationFor((await admin.describeCluster()).brokers.length, askedReplicas);
  // On KRaft a new topic is briefly unknown, which kafkajs's wait for leaders takes for a failure.
  await admin.createTopics({
    waitForLeaders: false,
    topics: missing.map((topic) => ({
      ...topic,
      replicationFactor: replicas,
      configEntries: [...(topic.configEntries ?? []), { name: "min.insync.replicas", value: String(inSync) }],
    })),
  });
}

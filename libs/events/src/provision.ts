import { InputError, positiveInteger, readSettings, type Log } from "@shelfsync/runtime";
import type { Admin, ITopicConfig } from "kafkajs";
import { z } from "zod";

import { registerSchema } from "./avro";
import { REPLICATION_SLOTS } from "./connectors";
import { openKafka, withAdmin } from "./kafka";
import { openRegistry } from "./registry";
import { CDC_CATALOG_TOPIC, CDC_EVENTS_TOPIC, PUBLIC_TOPICS } from "./topics";

const DAY_MS = 86_400_000;
const DEFAULT_REPLICAS = 3;

export interface WantedTopic {
  readonly name: string;
  /** Null for a compacted one. */
  readonly retentionDays: number | null;
}

/** They all have the same number of partitions. */
export const WANTED_TOPICS: readonly WantedTopic[] = [
  ...PUBLIC_TOPICS.map(({ name, compacted }) => ({ name, retentionDays: compacted ? null : 30 })),
  ...[CDC_CATALOG_TOPIC, CDC_EVENTS_TOPIC].map((name) => ({ name, retentionDays: 7 })),
];

/** Connect would make these with the broker's default, often one copy, and a connector stalls without its own. */
export const HEARTBEAT_TOPICS = REPLICATION_SLOTS.map((name) => `__debezium-heartbeat.${name}`);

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
  await withAdmin(openKafka("migrate", log, env), async (admin) => {
    const missing = await findMissing(admin, settings.SHELFSYNC_KAFKA_PARTITIONS);
    if (missing.length > 0) await createTopics(admin, missing, settings.SHELFSYNC_KAFKA_REPLICATION_FACTOR);
  });
  for (const topic of PUBLIC_TOPICS) await registerSchema(registry, topic);
}

/** What a broker's defaults could spoil is set on the topic. */
export function topicConfig({ name, retentionDays }: WantedTopic, numPartitions: number): ITopicConfig {
  const settings = {
    "cleanup.policy": retentionDays === null ? "compact" : "delete",
    ...(retentionDays !== null && { "retention.ms": String(retentionDays * DAY_MS) }),
    // kafkajs reads no compression but gzip.
    "compression.type": "producer",
  };
  const configEntries = Object.entries(settings).map(([setting, value]) => ({ name: setting, value }));
  return { topic: name, numPartitions, configEntries };
}

async function findMissing(admin: Admin, firstPartitionCount: number): Promise<ITopicConfig[]> {
  const names = new Set(await admin.listTopics());
  const present = WANTED_TOPICS.map(({ name }) => name).filter((name) => names.has(name));
  const existing = present.length > 0 ? (await admin.fetchTopicMetadata({ topics: present })).topics : [];
  const counts = new Set(existing.map(({ partitions }) => partitions.length));
  if (counts.size > 1) {
    const listed = existing.map(({ name, partitions }) => `${name} has ${partitions.length}`);
    throw new Error(`Shelfsync's topics must all have the same number of partitions: ${listed.join(", ")}`);
  }
  const [numPartitions = firstPartitionCount] = counts;
  return [
    ...WANTED_TOPICS.map((topic) => topicConfig(topic, numPartitions)),
    ...HEARTBEAT_TOPICS.map((name) => topicConfig({ name, retentionDays: 1 }, 1)),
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

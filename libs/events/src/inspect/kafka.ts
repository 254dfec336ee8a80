import type { Log } from "@shelfsync/runtime";
import { ConfigResourceTypes, type Broker, type Cluster, type Kafka } from "kafkajs";

import { openKafka, withAdmin } from "../kafka";
import { readMetadata, type TopicMetadata } from "./metadata";

export interface TopicFacts extends TopicMetadata {
  /** Undefined if it is missing, or for want of DescribeConfigs. */
  readonly settings: Readonly<Record<string, string>> | undefined;
}

export interface KafkaFacts {
  readonly brokers: number;
  readonly topics: readonly TopicFacts[];
  readonly refusedGroups: readonly string[];
}

/** Changes nothing. The topics and groups need not exist. */
export async function inspectKafka(
  asked: { topics: readonly string[]; groups: readonly string[] },
  log: Log,
  env: NodeJS.ProcessEnv,
): Promise<KafkaFacts> {
  const kafka = openKafka("doctor", log, env);
  const cluster = clusterOf(kafka);
  try {
    await cluster.connect();
    await cluster.refreshMetadata();
    const broker = await cluster.findControllerBroker();
    const { brokers, topics } = await readMetadata(broker, asked.topics);
    const readable = topics.filter(
      ({ partitions, allowed }) => partitions.length > 0 && allowed.includes("DescribeConfigs"),
    );
    const settings = await readSettings(kafka, readable);
    const refusedGroups = [];
    for (const group of asked.groups) if (!(await mayJoin(broker, group))) refusedGroups.push(group);
    return {
      brokers,
      topics: topics.map((topic) => ({ ...topic, settings: settings.get(topic.name) })),
      refusedGroups,
    };
  } finally {
    await cluster.disconnect();
  }
}

/** kafkajs hands its connections only to a consumer's assigner. This consumer never runs. */
function clusterOf(kafka: Kafka): Cluster {
  let given: Cluster | undefined;
  kafka.consumer({
    groupId: "unused",
    retry: { retries: 1 },
    partitionAssigners: [({ cluster }) => void (given = cluster) as never],
  });
  if (!given) throw new Error("kafkajs gave its assigner no cluster");
  return given;
}

async function readSettings(
  kafka: Kafka,
  topics: readonly TopicMetadata[],
): Promise<Map<string, Record<string, string>>> {
  if (topics.length === 0) return new Map();
  const { resources } = await withAdmin(kafka, (admin) =>
    admin.describeConfigs({
      resources: topics.map(({ name }) => ({ type: ConfigResourceTypes.TOPIC, name })),
      includeSynonyms: false,
    }),
  );
  return new Map(
    resources.map(({ resourceName, configEntries }) => [
      resourceName,
      Object.fromEntries(configEntries.map(({ configName, configValue }) => [configName, configValue])),
    ]),
  );
}

/** A broker checks the right to a group before it finds that a heartbeat comes from no member. */
function mayJoin(broker: Broker, groupId: string): Promise<boolean> {
  // kafkajs's types leave this call out.
  const member = broker as unknown as { heartbeat(request: object): Promise<unknown> };
  return member.heartbeat({ groupId, groupGenerationId: -1, memberId: "doctor" }).then(
    () => true,
    (error: unknown) => {
      const { name, type } = error as { name: string; type?: string };
      if (name !== "KafkaJSProtocolError") throw error;
      return type !== "GROUP_AUTHORIZATION_FAILED";
    },
  );
}

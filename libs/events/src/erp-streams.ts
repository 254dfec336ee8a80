// Each ERP source has a topic of one partition and a consumer group of its own. So it waits for no other
// seller's records (G8), and a connector that someone else runs needs the right to write to that topic alone.

import { readSettings, type Log } from "@shelfsync/runtime";
import type { Kafka } from "kafkajs";
import { z } from "zod";

import { openKafka, withAdmin } from "./kafka";
import { createTopics, topicConfig } from "./provision";

export interface StreamRecord {
  readonly offset: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

/** The reader keeps its own offset. The group's is committed only to show the lag. */
export interface StreamReader {
  nextOffset(): Promise<number>;
  /** Can be given records that it has had. `lost` says that those from its offset on are not in Kafka. */
  handle(records: readonly StreamRecord[], lost: boolean): Promise<void>;
  /** The topic has several partitions, so its records have no one order and no one offset. */
  refuse(partitions: number): Promise<void>;
}

interface Following {
  /** It has stopped by itself, after an error, and is to be followed afresh. */
  readonly crashed: () => boolean;
  stop(): Promise<void>;
}

export interface ErpStreams {
  /** Fails while no broker answers. */
  reach(): Promise<unknown>;
  follow(stream: string, reader: StreamReader): Promise<Following>;
  remove(stream: string): Promise<void>;
}

export const erpTopic = (stream: string): string => `shelfsync.erp.${stream}`;
export const erpGroup = (stream: string): string => `shelfsync.erp-ingest.${stream}`;

export const ERP_RETENTION_DAYS = 7;
const HEARTBEAT_MS = 1000;

export function openErpStreams(log: Log, env: NodeJS.ProcessEnv = process.env): ErpStreams {
  const kafka = openKafka("erp-ingest", log, env);
  const { SHELFSYNC_KAFKA_REPLICATION_FACTOR: askedReplicas } = readSettings(
    {
      /** Copies of each new topic: by default 3, or every broker if fewer. From 3 on, a write needs two. */
      SHELFSYNC_KAFKA_REPLICATION_FACTOR: z.coerce.number().int().positive().optional(),
    },
    env,
  );
  return {
    reach: () => withAdmin(kafka, (admin) => admin.listTopics()),
    async follow(stream, reader) {
      const wanted = topicConfig({ name: erpTopic(stream), retentionDays: ERP_RETENTION_DAYS }, 1);
      await withAdmin(kafka, async (admin) => {
        if (!(await admin.listTopics()).includes(wanted.topic))
          return createTopics(admin, [wanted], askedReplicas);
        const { topics } = await admin.fetchTopicMetadata({ topics: [wanted.topic] });
        const { length } = topics.flatMap(({ partitions }) => partitions);
        if (length <= 1) return;
        await reader.refuse(length);
        throw new Error(`${wanted.topic} has ${length} partitions, and must have one`);
      });
      return follow(kafka, stream, reader);
    },
    remove: (stream) =>
      withAdmin(kafka, async (admin) => {
        const topic = erpTopic(stream);
        if ((await admin.listTopics()).includes(topic)) await admin.deleteTopics({ topics: [topic] });
      }),
  };
}

async function follow(kafka: Kafka, stream: string, reader: StreamReader): Promise<Following> {
  const topic = erpTopic(stream);
  const consumer = kafka.consumer({
    groupId: erpGroup(stream),
    sessionTimeout: 10_000,
    heartbeatInterval: HEARTBEAT_MS,
    maxWaitTimeInMs: 2000,
    allowAutoTopicCreation: false,
    retry: { restartOnFailure: () => Promise.resolve(false) },
  });
  let crashed = false;
  consumer.on(consumer.events.CRASH, () => (crashed = true));
  // The offset to which it has already gone back. Offsets can have gaps, so once is enough.
  let soughtOffset: number | undefined;

  try {
    await consumer.connect();
    await consumer.subscribe({ topics: [topic], fromBeginning: true });
    await consumer.run({
      eachBatchAutoResolve: false,
      async eachBatch(payload) {
        const { messages, highWatermark, partition } = payload.batch;
        // It is then followed afresh, and refused.
        if (partition !== 0) throw new Error(`${topic} has gained partitions`);
        const wanted = await reader.nextOffset();
        const isAhead = Number(messages[0]?.offset) > wanted;
        let lost = false;
        // The database was restored, or Kafka has lost records, or a former owner holds an old batch.
        if (isAhead || Number(highWatermark) < wanted) {
          const [range] = await withAdmin(kafka, (admin) => admin.fetchTopicOffsets(topic));
          lost = Number(range?.low) > wanted || Number(range?.high) < wanted;
          if (isAhead && !lost && soughtOffset !== wanted) {
            soughtOffset = wanted;
            consumer.seek({ topic, partition: 0, offset: String(wanted) });
            return;
          }
        }
        soughtOffset = undefined;
        // kafkajs sends none of its own while a handler runs, and meets a failed one again with its next.
        const heartbeats = setInterval(() => void payload.heartbeat().catch(() => undefined), HEARTBEAT_MS);
        try {
          await reader.handle(
            messages.map(({ offset, key, value }) => ({ offset: Number(offset), key, value })),
            lost,
          );
        } finally {
          clearInterval(heartbeats);
        }
        payload.resolveOffset(payload.batch.lastOffset());
      },
    });
  } catch (error) {
    await consumer.disconnect();
    throw error;
  }
  return { crashed: () => crashed, stop: () => consumer.disconnect() };
}

import { awaitDependency, type Service } from "@shelfsync/runtime";
import type { Message, Producer, TopicMessages } from "kafkajs";

import { createDecoder, createEncoder } from "./avro";
import { consume, type Membership, type Subscription, type Traced } from "./consumer";
import { openKafka, partitioner, withAdmin } from "./kafka";
import { UnpublishableError } from "./record-fault";
import { openRegistry } from "./registry";
import { CDC_CATALOG_TOPIC, topics, type Topic } from "./topics";

/** A record that is ready to be sent. */
export type Encoded = Message & { readonly topic: string; key: string; value: Buffer };

/** Throws an UnpublishableError if any of the values is unfit. */
type Encode<Value> = (values: readonly Traced<Value>[]) => Encoded[];

export interface Bus {
  /** The same for every topic, since they all have the same number of partitions. */
  partitionOf(key: string): number;
  encoder<Value>(topic: Topic<Value>): Promise<Encode<Value>>;
  /** In one request for all topics, where they fit. Resolves once every replica has them. Records with one key keep their order. */
  send(records: readonly Encoded[]): Promise<void>;
  decoder<Value>(topic: Topic<Value>): (bytes: Buffer) => Promise<Value>;
  consume<Value>(subscription: Subscription<Value>): Promise<Membership>;
}

/** Under the broker's default limit of 1 MiB for a batch. */
const MAX_SEND_BYTES = 800_000;
export const MAX_RECORD_BYTES = 1_000_000;
const RECORD_OVERHEAD_BYTES = 200;

/** Waits for Kafka and the registry. */
export async function openBus(
  name: string,
  service: Service,
  env: NodeJS.ProcessEnv = process.env,
): Promise<Bus> {
  const kafka = openKafka(name, service.log, env);
  const registry = openRegistry(env);
  // `migrate` makes the topics and registers their schemas.
  const [metadata] = await Promise.all([
    awaitDependency(service, "Kafka and its topics", () =>
      withAdmin(kafka, (admin) => admin.fetchTopicMetadata({ topics: [CDC_CATALOG_TOPIC] })),
    ),
    awaitDependency(service, "the registry and its schemas", async () => {
      for (const topic of Object.values<Topic<never>>(topics)) await createEncoder(registry, topic);
    }),
  ]);
  const partitionOf = partitioner(metadata.topics.flatMap((topic) => topic.partitions).length);
  // Not idempotent: after a failed send kafkajs reuses a sequence number, and the broker would drop the
  // next, different record as a duplicate. Versions and event ids make repeats harmless instead.
  const producer: Producer = kafka.producer({
    idempotent: false,
    allowAutoTopicCreation: false,
    createPartitioner:
      () =>
      ({ message }) =>
        message.partition ?? 0,
  });
  service.onStop(() => producer.disconnect());

  return {
    partitionOf,
    decoder: (topic) => createDecoder(registry, topic),
    consume: (subscription) => consume(kafka, service, subscription),
    async encoder(topic) {
      const encode = await createEncoder(registry, topic);
      await producer.connect();
      return (values) =>
        values.map((value) => {
          const key = topic.key(value);
          const { traceparent } = value;
          const bytes = encode(value);
          if (bytes.length > MAX_RECORD_BYTES)
            throw new UnpublishableError(
              `The record ${key} of ${topic.name} has ${bytes.length} bytes, and may have ${MAX_RECORD_BYTES}`,
            );
          return {
            topic: topic.name,
            key,
            value: bytes,
            partition: partitionOf(topic.partitionKey?.(value) ?? key),
            headers: traceparent === undefined ? undefined : { traceparent },
          };
        });
    },
    async send(records) {
      for (const chunk of inChunks(records))
        await producer.sendBatch({ acks: -1, topicMessages: byTopic(chunk) });
    },
  };
}

const byTopic = (records: readonly Encoded[]): TopicMessages[] =>
  [...Map.groupBy(records, ({ topic }) => topic)].map(([topic, messages]) => ({ topic, messages }));

function* inChunks(records: readonly Encoded[]): Generator<Encoded[]> {
  let chunk: Encoded[] = [];
  let bytes = 0;
  for (const record of records) {
    const size = Buffer.byteLength(record.key) + record.value.length + RECORD_OVERHEAD_BYTES;
    if (bytes + size > MAX_SEND_BYTES && chunk.length > 0) {
      yield chunk;
      [chunk, bytes] = [[], 0];
    }
    chunk.push(record);
    bytes += size;
  }
  if (chunk.length > 0) yield chunk;
}

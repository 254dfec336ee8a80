import type { Service } from "@shelfsync/runtime";
import type { Message, Producer } from "kafkajs";

import { createDecoder, createEncoder } from "./avro";
import { consume, type Membership, type Subscription, type Traced } from "./consumer";
import { openKafka, partitioner, withAdmin } from "./kafka";
import { UnpublishableError } from "./record-fault";
import { openRegistry } from "./registry";
import { CDC_CATALOG_TOPIC, type Topic } from "./topics";

/**
 * Resolves once every replica has the records. Records with one key keep their order.
 * If any of them is unfit, it sends none and throws an UnpublishableError.
 */
type Publish<Value> = (values: readonly Traced<Value>[]) => Promise<void>;

export interface Bus {
  /** The same for every topic, since they all have the same number of partitions. */
  partitionOf(key: string): number;
  publisher<Value>(topic: Topic<Value>): Promise<Publish<Value>>;
  decoder<Value>(topic: Topic<Value>): (bytes: Buffer) => Promise<Value>;
  consume<Value>(subscription: Subscription<Value>): Promise<Membership>;
}

/** Under the broker's default limit of 1 MiB for a batch. */
const MAX_SEND_BYTES = 800_000;
export const MAX_RECORD_BYTES = 1_000_000;
const RECORD_OVERHEAD_BYTES = 200;

export async function openBus(
  name: string,
  service: Service,
  env: NodeJS.ProcessEnv = process.env,
): Promise<Bus> {
  const kafka = openKafka(name, service.log, env);
  const registry = openRegistry(env);
  const metadata = await withAdmin(kafka, (admin) =>
    admin.fetchTopicMetadata({ topics: [CDC_CATALOG_TOPIC] }),
  );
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
    async publisher(topic) {
      const encode = await createEncoder(registry, topic);
      await producer.connect();
      return async (values) => {
        const messages = values.map((value) => {
          const key = topic.key(value);
          const { traceparent } = value;
          const bytes = encode(value);
          if (bytes.length > MAX_RECORD_BYTES)
            throw new UnpublishableError(
              `The record ${key} of ${topic.name} has ${bytes.length} bytes, and may have ${MAX_RECORD_BYTES}`,
            );
          return {
            key,
            value: bytes,
            partition: partitionOf(topic.partitionKey?.(value) ?? key),
            headers: traceparent === undefined ? undefined : { traceparent },
          };
        });
        for (const chunk of inChunks(messages))
          await producer.send({ topic: topic.name, acks: -1, messages: chunk });
      };
    },
  };
}

function* inChunks(messages: readonly (Message & { key: string; value: Buffer })[]): Generator<Message[]> {
  let chunk: Message[] = [];
  let bytes = 0;
  for (const message of messages) {
    const size = Buffer.byteLength(message.key) + message.value.length + RECORD_OVERHEAD_BYTES;
    if (bytes + size > MAX_SEND_BYTES && chunk.length > 0) {
      yield chunk;
      [chunk, bytes] = [[], 0];
    }
    chunk.push(message);
    bytes += size;
  }
  if (chunk.length > 0) yield chunk;
}

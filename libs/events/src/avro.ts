import { COMPATIBILITY, SchemaType } from "@kafkajs/confluent-schema-registry";
import { Type, type Resolver, type Schema } from "avsc";

import { orUndecodable, UndecodableError, UnpublishableError } from "./record-fault";
import type { Registry } from "./registry";
import { subjectOf, type Topic } from "./topics";

// Confluent's wire format: a zero byte, the schema's id in four bytes, then Avro.
const HEADER_BYTES = 5;

export async function registerSchema(registry: Registry, topic: Topic<never>): Promise<void> {
  await registry.client.register(
    { type: SchemaType.AVRO, schema: topic.schema },
    { subject: subjectOf(topic), compatibility: COMPATIBILITY.FULL },
  );
}

export async function createEncoder<Value>(
  registry: Registry,
  topic: Topic<Value>,
): Promise<(value: Value) => Buffer> {
  const type = typeOf(topic.schema);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeInt32BE(
    await registry.client.getRegistryIdBySchema(subjectOf(topic), {
      type: SchemaType.AVRO,
      schema: topic.schema,
    }),
    1,
  );
  return (value) => {
    try {
      return Buffer.concat([header, type.toBuffer(value)]);
    } catch (error) {
      throw new UnpublishableError(`A record does not fit ${topic.name}: ${(error as Error).message}`);
    }
  };
}

// Not the registry client's decode, which compiles the reader's schema again for every message.
export function createDecoder<Value>(
  registry: Registry,
  topic: Topic<Value>,
): (bytes: Buffer) => Promise<Value> {
  const reader = typeOf(topic.schema);
  const resolvers = new Map<number, Resolver>();

  async function fetchResolver(schemaId: number): Promise<Resolver> {
    const writer = await registry.schemaWithId(schemaId);
    if (writer === undefined) throw new UndecodableError(`Schema ${schemaId} is not registered`);
    const resolver = orUndecodable(() => reader.createResolver(typeOf(writer)));
    resolvers.set(schemaId, resolver);
    return resolver;
  }

  return async (bytes) => {
    const schemaId = bytes.length >= HEADER_BYTES && bytes[0] === 0 ? bytes.readInt32BE(1) : 0;
    if (schemaId <= 0) throw new UndecodableError("Not in Confluent's wire format");
    const resolver = resolvers.get(schemaId) ?? (await fetchResolver(schemaId));
    return orUndecodable(() => reader.fromBuffer(bytes.subarray(HEADER_BYTES), resolver) as Value);
  };
}

function typeOf(schema: string): Type {
  return Type.forSchema(JSON.parse(schema) as Schema);
}

// Version 8 of Kafka's Metadata request, the first to say what the caller may do with each topic. kafkajs stops at 6,
// so this goes through its private modules, which have no types.
/* eslint-disable @typescript-eslint/no-require-imports */

import type { Broker } from "kafkajs";

/** Kafka's codes for them, which are also their bits in the reply. */
const OPERATIONS = { Read: 3, Write: 4, Create: 5, Delete: 6, Describe: 8, DescribeConfigs: 10 };
export type Operation = keyof typeof OPERATIONS;

export interface Partition {
  readonly hasLeader: boolean;
  readonly replicas: number;
  readonly inSync: number;
}

export interface TopicMetadata {
  readonly name: string;
  /** None if it is missing, or hidden for want of Describe. */
  readonly partitions: readonly Partition[];
  readonly allowed: readonly Operation[];
}

interface Encoder {
  writeArray(values: readonly string[]): Encoder;
  writeBoolean(value: boolean): Encoder;
}
interface Decoder {
  readInt16(): number;
  readInt32(): number;
  readBoolean(): boolean;
  readString(): string;
  readArray<Item>(read: (decoder: Decoder) => Item): Item[];
}
const Encoder = require("kafkajs/src/protocol/encoder") as new () => Encoder;
const Decoder = require("kafkajs/src/protocol/decoder") as new (bytes: Buffer) => Decoder;

export interface Metadata {
  readonly brokers: number;
  readonly topics: readonly TopicMetadata[];
}

export function readMetadata(broker: Broker, topics: readonly string[]): Promise<Metadata> {
  const { connectionPool } = broker as unknown as {
    connectionPool: { send(call: object): Promise<Metadata> };
  };
  // Create no topic, and report the rights on topics but not on the cluster.
  const body = new Encoder().writeArray(topics).writeBoolean(false).writeBoolean(false).writeBoolean(true);
  return connectionPool.send({
    request: { apiKey: 3, apiVersion: 8, apiName: "Metadata", encode: () => body },
    response: { decode: (bytes: Buffer) => decode(new Decoder(bytes)), parse: (reply: Metadata) => reply },
  });
}

function decode(reply: Decoder): Metadata {
  reply.readInt32(); // throttle time
  const brokers = reply.readArray(() => ({
    id: reply.readInt32(),
    host: reply.readString(),
    port: reply.readInt32(),
    rack: reply.readString(),
  }));
  reply.readString(); // cluster id
  reply.readInt32(); // controller
  return { brokers: brokers.length, topics: reply.readArray(decodeTopic) };
}

function decodeTopic(reply: Decoder): TopicMetadata {
  reply.readInt16(); // error
  const name = reply.readString();
  reply.readBoolean(); // whether it is internal
  const partitions = reply.readArray(decodePartition);
  const bits = reply.readInt32();
  const allowed = (Object.keys(OPERATIONS) as Operation[]).filter((key) => bits & (1 << OPERATIONS[key]));
  return { name, partitions, allowed };
}

function decodePartition(reply: Decoder): Partition {
  const countBrokers = (): number => reply.readArray(() => reply.readInt32()).length;
  reply.readInt16(); // error
  reply.readInt32(); // index
  const hasLeader = reply.readInt32() >= 0;
  reply.readInt32(); // leader's epoch
  const [replicas, inSync] = [countBrokers(), countBrokers()];
  countBrokers(); // those that are offline
  return { hasLeader, replicas, inSync };
}

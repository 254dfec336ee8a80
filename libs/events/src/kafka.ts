import type { Log } from "@shelfsync/runtime";
import { Kafka, logLevel, Partitioners, type Admin, type PartitionMetadata } from "kafkajs";

import { readKafkaConnection } from "./kafka-settings";
import "./kafkajs-fixes";

export function openKafka(clientId: string, log: Log, env: NodeJS.ProcessEnv): Kafka {
  return new Kafka({
    clientId,
    ...readKafkaConnection(env),
    connectionTimeout: 10_000,
    retry: { initialRetryTime: 200, maxRetryTime: 3000, retries: 5 },
    logLevel: logLevel.WARN,
    logCreator:
      () =>
      ({ namespace, log: entry }) =>
        log.warn({ kafka: namespace, error: entry.error as unknown }, entry.message),
  });
}

export async function withAdmin<T>(kafka: Kafka, work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = kafka.admin();
  await admin.connect();
  try {
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

/** The Java client's choice of partition, and so Debezium's. */
export function partitioner(partitionCount: number): (key: string) => number {
  const choose = Partitioners.DefaultPartitioner();
  const partitionMetadata = Array.from(
    { length: partitionCount },
    (_, partitionId) => ({ partitionId }) as PartitionMetadata,
  );
  return (key) => choose({ topic: "", partitionMetadata, message: { key, value: null } });
}

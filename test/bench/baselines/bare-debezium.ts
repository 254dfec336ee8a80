// Baseline (a): Debezium with the catalog connector's settings, Kafka, and a consumer that does nothing with a record.
import { CDC_CATALOG_TOPIC } from "@shelfsync/events";

import { kafkaOf } from "../support/kafka.ts";

/** Hands each batch of records to `onRecords` while `work` runs. The services must not be running. */
export async function withBareDebezium(stack, onRecords, work) {
  await stack.removeConnector("events");
  const consumer = kafkaOf(stack).consumer({ groupId: "bench", maxWaitTimeInMs: 250 });
  await consumer.connect();
  try {
    await consumer.subscribe({ topics: [CDC_CATALOG_TOPIC] });
    const fetching = new Promise((resolve) => consumer.on(consumer.events.FETCH, resolve));
    await consumer.run({ autoCommit: false, eachBatch: async ({ batch }) => onRecords(batch.messages) });
    await fetching;
    return await work();
  } finally {
    await consumer.disconnect();
  }
}

// The topics as an analyst reads them: with the public clients, and none of our own code.
import { randomUUID } from "node:crypto";

import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { Kafka, logLevel, Partitioners } from "kafkajs";

import { stackStatus } from "../stack";

const kafka = () =>
  new Kafka({ brokers: stackStatus().kafkaBrokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 });

/** Collects every record that arrives from now on and whose key holds `keyPart`. */
export async function watchTopics(topics, keyPart = "") {
  const registry = new SchemaRegistry({ host: stackStatus().registryUrl });
  const consumer = kafka().consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
  const records = [];
  await consumer.connect();
  await consumer.subscribe({ topics });
  const fetching = new Promise((resolve) => consumer.on(consumer.events.FETCH, resolve));
  await consumer.run({
    async eachMessage({ topic, partition, message }) {
      const key = message.key?.toString() ?? "";
      if (!key.includes(keyPart)) return;
      const value = /\.(cdc|erp)\./.test(topic)
        ? JSON.parse(message.value)
        : await registry.decode(message.value);
      records.push({ topic, partition, key, bytes: message.value, value: JSON.parse(JSON.stringify(value)) });
    },
  });
  await fetching;
  return {
    records,
    of: (topic) => records.filter((record) => record.topic === topic).map((record) => record.value),
    stop: () => consumer.disconnect(),
  };
}

/** All that a topic of one partition holds now, as text. */
export async function dumpTopic(topic) {
  const [{ high }] = await withAdmin((admin) => admin.fetchTopicOffsets(topic));
  const consumer = kafka().consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
  const { promise, resolve } = Promise.withResolvers();
  const values = [];
  await consumer.connect();
  await consumer.subscribe({ topics: [topic], fromBeginning: true });
  await consumer.run({
    async eachMessage({ message }) {
      values.push(String(message.value));
      if (Number(message.offset) + 1 >= Number(high)) resolve();
    },
  });
  await promise;
  await consumer.disconnect();
  return values.join("\n");
}

export async function produce(topic, messages) {
  const producer = kafka().producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic, messages });
  await producer.disconnect();
}

export async function withAdmin(work) {
  const admin = kafka().admin();
  await admin.connect();
  try {
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

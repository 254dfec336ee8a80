import { randomUUID } from "node:crypto";

import kafkajs, { type Admin, type Message } from "kafkajs";

import type { RecordAddress } from "../checker/evidence.ts";
import { persist, until } from "./waiting.ts";

/** By topic, each partition's next offset. */
export type Offsets = Map<string, { partition: number; offset: string }[]>;

export const offsetIn = (offsets: Offsets, topic: string, partition: number): number =>
  Number(offsets.get(topic)?.find((each) => each.partition === partition)?.offset ?? 0);

export interface ReadRecord extends RecordAddress {
  readonly key: string;
  readonly value: Buffer | null;
  /** Its key, value and headers. */
  readonly text: string;
}

/** Connects afresh for every job, since the broker comes and goes. */
export class Broker {
  readonly #kafka: kafkajs.Kafka;

  constructor(brokers: readonly string[]) {
    this.#kafka = new kafkajs.Kafka({
      clientId: "chaos",
      brokers: [...brokers],
      logLevel: kafkajs.logLevel.NOTHING,
      connectionTimeout: 30_000,
      requestTimeout: 60_000,
      retry: { retries: 0 },
    });
  }

  admin<T>(what: string, work: (admin: Admin) => Promise<T>): Promise<T> {
    return persist(what, () =>
      connected(this.#kafka.admin(), async (admin) => {
        // Until it has the cluster's metadata, kafkajs finds no broker for a group.
        await admin.describeCluster();
        return work(admin);
      }),
    );
  }

  ends(): Promise<Offsets> {
    return this.admin("reading the topics' ends", async (admin) => {
      const ends: Offsets = new Map();
      for (const topic of await admin.listTopics())
        if (topic.startsWith("shelfsync.")) ends.set(topic, await admin.fetchTopicOffsets(topic));
      return ends;
    });
  }

  async hasMembers(groups: readonly string[], count: number): Promise<boolean> {
    const described = await this.admin("describing groups", (admin) => admin.describeGroups([...groups]));
    return described.groups.every(
      ({ state, members }) => members.length === count && (count === 0 || state === "Stable"),
    );
  }

  /** Undefined unless the group is stable with just one. */
  async soleMember(group: string): Promise<string | undefined> {
    const [described] = (await this.admin("describing a group", (admin) => admin.describeGroups([group])))
      .groups;
    return described?.state === "Stable" && described.members.length === 1
      ? described.members[0]?.memberId
      : undefined;
  }

  /** Waits until the group has handled all that the topic holds now. */
  async drained(groupId: string, topic: string): Promise<void> {
    const ends = await this.admin(`reading the end of ${topic}`, (admin) => admin.fetchTopicOffsets(topic));
    await until(`${groupId} has caught up`, async () => {
      const [done] = await this.admin("reading offsets", (admin) =>
        admin.fetchOffsets({ groupId, topics: [topic] }),
      );
      return ends.every(
        (end) =>
          Number(end.offset) <=
          Math.max(0, Number(done?.partitions.find(({ partition }) => partition === end.partition)?.offset)),
      );
    });
  }

  produce(topic: string, messages: Message[]): Promise<unknown> {
    return persist(`producing to ${topic}`, () =>
      connected(
        this.#kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner }),
        (producer) => producer.send({ topic, messages }),
      ),
    );
  }

  /** Every record from these offsets to the present ends. */
  async readFrom(starts: Offsets): Promise<ReadRecord[]> {
    const spans = [...(await this.ends())].flatMap(([topic, ends]) =>
      ends.map(({ partition, offset }) => ({
        topic,
        partition,
        from: offsetIn(starts, topic, partition),
        end: Number(offset),
      })),
    );
    const unread = new Set(spans.filter(({ from, end }) => from < end));
    const records: ReadRecord[] = [];
    const reader = this.#kafka.consumer({
      groupId: `chaos-${randomUUID()}`,
      maxWaitTimeInMs: 50,
      retry: { retries: 5 },
    });
    await connected(reader, async () => {
      await reader.subscribe({ topics: [...new Set(spans.map(({ topic }) => topic))] });
      await reader.run({
        autoCommit: false,
        eachBatch({ batch: { topic, partition, messages } }) {
          const span = [...unread].find((each) => each.topic === topic && each.partition === partition);
          // It may fetch from the end before it has been told where to begin.
          if (!span || Number(messages[0]?.offset) > span.from) return Promise.resolve();
          for (const { offset, key, value, headers = {} } of messages) {
            const text = [key, value, ...Object.values(headers)].join(" ");
            records.push({ topic, partition, offset: Number(offset), key: String(key), value, text });
            span.from = Number(offset) + 1;
          }
          if (span.from >= span.end) unread.delete(span);
          return Promise.resolve();
        },
      });
      for (const { topic, partition, from } of unread)
        reader.seek({ topic, partition, offset: String(from) });
      await until("the topics are read", () => Promise.resolve(unread.size === 0));
    });
    return records;
  }
}

async function connected<Client extends Pick<Admin, "connect" | "disconnect">, T>(
  client: Client,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  try {
    await client.connect();
    return await work(client);
  } finally {
    await client.disconnect();
  }
}

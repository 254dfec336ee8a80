import { backoffMs, coalesce, meter, sleep, startStep, type Service, type Step } from "@shelfsync/runtime";
import type { EachBatchPayload, Kafka, KafkaMessage } from "kafkajs";

import { openCommits, type Commits } from "./commits";
import { observeLag } from "./lag";
import { pacer } from "./linger";
import { isolateFaults, isRecordFault, UndecodableError } from "./record-fault";

/** A value with its change's place in a trace, which travels in the record's header of the same name. */
export type Traced<Value> = Value & { readonly traceparent?: string };

export interface UndecodableRecord {
  readonly group: string;
  readonly topic: string;
  readonly partition: number;
  readonly offset: string;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly error: string;
}

export interface Subscription<Value> {
  readonly group: string;
  readonly topic: string;
  /** The most to fetch of one partition at a time, as stored. */
  readonly fetchBytes?: number;
  /** Under steady load, how long records gather between fetches. A backlog is fetched with no wait. */
  readonly lingerMs?: number;
  /** Throws an UndecodableError if the record is at fault. */
  decode(bytes: Buffer): Value | Promise<Value>;
  /**
   * The offset is committed soon after this resolves. It is retried until then, and must be safe to repeat.
   * A record for which it can never succeed is set aside.
   */
  handle(values: readonly Value[], partition: number): Promise<void>;
  setAside(record: UndecodableRecord): Promise<void>;
  /** Called after each rebalance with this member's partitions, and with none when it drops out. */
  onAssigned?(partitions: readonly number[]): void;
}

export interface Membership {
  /** Leaves the group and joins it again, which makes Kafka say afresh who owns what. */
  rejoin(): Promise<void>;
}

const HEARTBEAT_MS = 1000;
/** How long the work of a dead or frozen member lies idle. */
const SESSION_TIMEOUT_MS = 10_000;

const consumed = meter().createCounter("shelfsync_consumed_records", {
  description: "Kafka records handled.",
});
const failedBatches = meter().createCounter("shelfsync_consumer_failures", {
  description: "Attempts at a batch that failed, and will be repeated.",
});

export async function consume<Value>(
  kafka: Kafka,
  service: Service,
  subscription: Subscription<Value>,
): Promise<Membership> {
  const consumer = kafka.consumer({
    groupId: subscription.group,
    sessionTimeout: SESSION_TIMEOUT_MS,
    heartbeatInterval: HEARTBEAT_MS,
    rebalanceTimeout: 30_000,
    // A record ends the wait at once. A heartbeat, or a stop, has to sit it out.
    maxWaitTimeInMs: HEARTBEAT_MS,
    maxBytesPerPartition: subscription.fetchBytes ?? 512 * 1024,
    allowAutoTopicCreation: false,
  });
  const { group, topic } = subscription;
  for (const counter of [consumed, failedBatches]) counter.add(0, { group, topic });
  observeLag(kafka, service, group, topic);
  const commits = openCommits();
  const nextWaitMs = pacer(subscription.lingerMs ?? 0);
  const linger = coalesce<EachBatchPayload>(async (fetched) => {
    const waitMs = fetched.every(({ batch }) => batch.offsetLag() === "0")
      ? nextWaitMs(performance.now())
      : 0;
    if (waitMs > 0) await sleep(waitMs, service.signal);
  });
  let member = false;
  service.readyWhen(() => member);
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    member = true;
    subscription.onAssigned?.(payload.memberAssignment[subscription.topic] ?? []);
  });
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    member = false;
    subscription.onAssigned?.([]);
    // kafkajs would leave the process alive with its consumer dead.
    if (!payload.restart) service.fail(payload.error);
  });

  const join = async (): Promise<void> => {
    await consumer.connect();
    await consumer.subscribe({ topics: [subscription.topic], fromBeginning: true });
    await consumer.run({
      eachBatchAutoResolve: false,
      autoCommit: false,
      // So that a handler can take the partitions of one fetch together.
      partitionsConsumedConcurrently: 12,
      async eachBatch(payload) {
        await Promise.all([handleBatch(payload, subscription, commits, service), linger(payload)]);
      },
    });
  };
  service.onStop(async () => {
    await commits.flush();
    await consumer.disconnect();
  });
  await join();
  return {
    async rejoin() {
      await consumer.stop();
      await join();
    },
  };
}

async function handleBatch<Value>(
  payload: EachBatchPayload,
  subscription: Subscription<Value>,
  commits: Commits,
  { log, signal }: Service,
): Promise<void> {
  const { batch } = payload;
  const labels = { group: subscription.group, topic: batch.topic };
  let lostGroup: Error | undefined;
  // kafkajs sends none of its own while a handler runs.
  const heartbeats = setInterval(() => {
    payload.heartbeat().catch((error: unknown) => (lostGroup = error as Error));
  }, HEARTBEAT_MS);
  try {
    for (let failures = 1; payload.isRunning() && !payload.isStale() && !signal.aborted; failures++) {
      if (lostGroup) throw lostGroup;
      const steps: Step[] = [];
      try {
        await handleRecords(batch, subscription, steps);
        payload.resolveOffset(batch.lastOffset());
        commits.handled(payload);
        for (const step of steps) step.end();
        consumed.add(batch.messages.length, labels);
        return;
      } catch (error) {
        for (const step of steps) step.end(true);
        failedBatches.add(1, labels);
        log.error(
          { err: error, topic: batch.topic, partition: batch.partition },
          "a batch failed and will be retried",
        );
        await sleep(backoffMs(failures, 100, 3000), signal);
      }
    }
    // Unresolved, the batch is fetched again at once; a stopping process need not spin on it.
    await sleep(100);
  } finally {
    clearInterval(heartbeats);
  }
}

/** Adds a step to `steps` for each record that is traced. */
export async function handleRecords<Value>(
  { topic, partition, messages }: EachBatchPayload["batch"],
  subscription: Subscription<Value>,
  steps: Step[],
): Promise<void> {
  const { group } = subscription;
  const setAside = ({ offset, key, value }: KafkaMessage, error: Error): Promise<void> =>
    subscription.setAside({ group, topic, partition, offset, key, value, error: error.message });
  const records: { message: KafkaMessage; value: Value }[] = [];
  for (const message of messages) {
    // A tombstone is for compaction alone; removal is a `retired` record.
    if (message.value === null) continue;
    try {
      const decoded = await subscription.decode(message.value);
      const traceparent = message.headers?.traceparent?.toString();
      const step =
        traceparent &&
        startStep(`process ${topic}`, {
          kind: "CONSUMER",
          traceparent,
          attributes: {
            "messaging.destination.partition.id": String(partition),
            "messaging.kafka.offset": Number(message.offset),
          },
        });
      if (step) steps.push(step);
      records.push({ message, value: step ? { ...decoded, traceparent: step.traceparent } : decoded });
    } catch (error) {
      if (!(error instanceof UndecodableError)) throw error;
      await setAside(message, error);
    }
  }
  await isolateFaults(
    records,
    (some) =>
      subscription.handle(
        some.map(({ value }) => value),
        partition,
      ),
    isRecordFault,
    ({ message }, error) => setAside(message, error),
  );
}

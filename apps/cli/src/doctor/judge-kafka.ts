import {
  erpGroup,
  erpTopic,
  HEARTBEAT_TOPICS,
  PUBLIC_TOPICS,
  replicationFor,
  WANTED_TOPICS,
  type KafkaFacts,
  type Operation,
  type Partition,
  type TopicFacts,
} from "@shelfsync/events";
import { difference } from "es-toolkit";

import { services } from "../stack/programs";
import { among, failed, judged, MIGRATE, warning, type Finding, type Problem } from "./finding";

const DAY_MS = 86_400_000;
/** The most that Connect's producer sends. */
const LARGEST_BATCH_BYTES = 1_048_576;
const READABLE_COMPRESSIONS = ["producer", "uncompressed", "gzip"];
const ACLS = "Add the ACLs in docs/deploy.md.";

/** No ERP source has this name, so it stands for those to come. */
const ANY_STREAM = "any";

const NEEDED_RIGHTS = new Map<string, readonly Operation[]>([
  ...WANTED_TOPICS.map(({ name }) => [name, ["Create", "Read"]] as const),
  ...PUBLIC_TOPICS.map(({ name }) => [name, ["Create", "Read", "Write"]] as const),
  ...HEARTBEAT_TOPICS.map((name) => [name, ["Create", "Describe"]] as const),
]);
const ERP_RIGHTS: readonly Operation[] = ["Create", "Read", "Delete"];

const GROUPS = [...difference(services, ["api", "erp-ingest"]), "cdc-bridge.events"].map(
  (name) => `shelfsync.${name}`,
);

export const KAFKA_QUESTIONS = {
  topics: [...NEEDED_RIGHTS.keys(), erpTopic(ANY_STREAM)],
  groups: [...GROUPS, erpGroup(ANY_STREAM)],
};

export function judgeKafka(facts: KafkaFacts): Finding[] {
  const own = facts.topics.filter(({ name }) => NEEDED_RIGHTS.has(name));
  const present = own.filter(({ partitions }) => partitions.length > 0);
  const carrying = present.filter(({ name }) => !HEARTBEAT_TOPICS.includes(name));
  const absent = difference(own, present);
  return [
    ...judgeRights(facts),
    ...judged("kafka.topics", `All ${own.length} exist.`, [
      among(
        absent,
        ({ allowed }) => allowed.includes("Describe"),
        (names) => failed(`Missing: ${names}.`, MIGRATE),
      ),
      among(
        absent,
        ({ allowed }) => !allowed.includes("Describe"),
        (names) => failed(`Hidden or missing: ${names}.`, ACLS),
      ),
    ]),
    ...(carrying.length > 0
      ? [...judgePartitions(carrying), ...judgeSettings(carrying), ...judgeReplicas(present, facts.brokers)]
      : []),
  ];
}

function judgeRights({ topics, refusedGroups }: KafkaFacts): Finding[] {
  const lacking = ({ name, allowed }: TopicFacts): string =>
    difference(NEEDED_RIGHTS.get(name) ?? ERP_RIGHTS, allowed).join(" or ");
  const own = topics.filter(({ name }) => NEEDED_RIGHTS.has(name));
  const [forErp = ""] = difference(topics, own).map(lacking);
  const refused = refusedGroups.filter((group) => GROUPS.includes(group));
  const erpRemedy = `Only sources that follow an ERP's database need it. ${ACLS}`;
  return judged("kafka.rights", "This login may do all that the services do.", [
    ...[...Map.groupBy(own, lacking)].map(([rights, alike]) =>
      among(
        alike,
        () => rights !== "",
        (names) => failed(`No ${rights} on ${names}.`, ACLS),
      ),
    ),
    refused.length > 0 && failed(`No Read on the groups ${refused.join(", ")}.`, ACLS),
    forErp !== "" && warning(`No ${forErp} on ${erpTopic("*")}.`, erpRemedy),
    refusedGroups.length > refused.length && warning(`No Read on the groups ${erpGroup("*")}.`, erpRemedy),
  ]);
}

function judgePartitions(topics: readonly TopicFacts[]): Finding[] {
  const byCount = Map.groupBy(topics, ({ partitions }) => partitions.length);
  const listed = [...byCount].map(
    ([count, alike]) => `${count} in ${alike.map(({ name }) => name).join(", ")}`,
  );
  return judged("kafka.partitions", `Each topic has ${[...byCount.keys()].join()}.`, [
    byCount.size > 1 &&
      failed(
        `They differ, so an account's records go to several owners: ${listed.join("; ")}.`,
        "Partitions cannot be removed. Make the topics again, as in docs/production/recovery.md#a-lost-kafka.",
      ),
  ]);
}

function judgeSettings(topics: readonly TopicFacts[]): Finding[] {
  const known = topics.flatMap(({ name, settings }) => (settings ? [{ name, settings }] : []));
  const alter = (setting: string): string => `On each, run kafka-configs.sh --alter --add-config ${setting}`;
  const byRetention = Map.groupBy(
    known,
    ({ name }) => WANTED_TOPICS.find((topic) => topic.name === name)?.retentionDays,
  );
  const keeping = [...byRetention].flatMap(([days, alike]): (Problem | false)[] => {
    const policy = days ? "delete" : "compact";
    return [
      among(
        alike,
        ({ settings }) => settings["cleanup.policy"] !== policy,
        (names) =>
          failed(
            `Records can be lost, as cleanup.policy is not ${policy} on ${names}.`,
            alter(`cleanup.policy=${policy}`),
          ),
      ),
      !!days &&
        among(
          alike,
          ({ settings }) =>
            isUnder(settings["retention.ms"], days * DAY_MS) ||
            isUnder(settings["retention.bytes"], Infinity),
          (names) =>
            warning(
              `Records may be kept for under ${days} days on ${names}.`,
              alter(`retention.ms=${days * DAY_MS},retention.bytes=-1`),
            ),
        ),
    ];
  });
  return judged("kafka.settings", "Compaction, retention, message size and compression are right.", [
    among(
      topics,
      ({ settings }) => !settings,
      (names) => warning(`Not checked, for want of DescribeConfigs on ${names}.`, ACLS),
    ),
    ...keeping,
    among(
      known,
      ({ settings }) => isUnder(settings["max.message.bytes"], LARGEST_BATCH_BYTES),
      (names) => failed(`max.message.bytes is under 1 MiB on ${names}.`, alter("max.message.bytes=1048588")),
    ),
    among(
      known,
      ({ settings }) => !READABLE_COMPRESSIONS.includes(settings["compression.type"] ?? "producer"),
      (names) =>
        failed(`The services cannot read the compression of ${names}.`, alter("compression.type=producer")),
    ),
  ]);
}

/** Kafka writes no limit as -1. */
const isUnder = (limit: string | undefined, least: number): boolean =>
  Number(limit) >= 0 && Number(limit) < least;

function judgeReplicas(topics: readonly TopicFacts[], brokers: number): Finding[] {
  const any =
    (test: (partition: Partition, leastInSync: number | undefined) => boolean) => (topic: TopicFacts) => {
      const leastInSync = topic.settings && Number(topic.settings["min.insync.replicas"]);
      return topic.partitions.some((partition) => test(partition, leastInSync));
    };
  const isStuck = any(
    ({ hasLeader, inSync, replicas }, least = 1) => !hasLeader || inSync < Math.min(least, replicas),
  );
  const isBehind = any(({ inSync, replicas }) => inSync < replicas);
  const wanted = replicationFor(brokers, undefined).replicas;
  const fewest = Math.min(...topics.flatMap(({ partitions }) => partitions.map(({ replicas }) => replicas)));
  const bringBack = "Bring back the brokers that are down or behind.";
  return judged("kafka.replication", `Each partition has at least ${fewest} copies, all in sync.`, [
    among(topics, isStuck, (names) => failed(`Too few copies are in sync to write to ${names}.`, bringBack)),
    among(
      topics,
      (topic) => isBehind(topic) && !isStuck(topic),
      (names) => warning(`Copies are out of sync on ${names}.`, bringBack),
    ),
    brokers === 1 && fewest === 1 && warning("One broker keeps the only copy.", "For production, use three."),
    among(
      topics,
      any(({ replicas }) => replicas < wanted),
      (names) =>
        warning(
          `There are fewer than ${wanted} copies of ${names}.`,
          "Add copies with kafka-reassign-partitions.sh.",
        ),
    ),
    among(
      topics,
      any(({ replicas }, least = 2) => replicas >= 3 && least < 2),
      (names) => warning(`One copy is enough for a write to ${names}.`, "Set min.insync.replicas=2 on each."),
    ),
  ]);
}

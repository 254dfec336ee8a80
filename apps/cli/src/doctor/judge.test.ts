import { HEARTBEAT_TOPICS, PUBLISHED_TABLES, REPLICATION_SLOTS, WANTED_TOPICS } from "@shelfsync/events";
import fc from "fast-check";

import { judgeClock } from "./judge-clock";
import { judgeConnect } from "./judge-connect";
import { judgeKafka, KAFKA_QUESTIONS } from "./judge-kafka";
import {
  judgeConnections,
  judgeGrants,
  judgeListening,
  judgeMigrations,
  judgePublications,
  judgeReplication,
  judgeServer,
} from "./judge-postgres";
import { judgeRegistry } from "./judge-registry";

/** Each as one line. Every one has a remedy. */
function problems(findings) {
  const real = findings.filter(({ verdict }) => verdict !== "ok");
  for (const { remedy } of real) expect(remedy).toMatch(/\w/);
  return real.map(({ verdict, check, found, remedy }) => `${verdict} ${check}: ${found} ${remedy}`);
}
const only = (pattern) => [expect.stringMatching(pattern)];

describe("Postgres", () => {
  const server = {
    major: 15,
    isStandby: false,
    walLevel: "logical",
    maxPreparedTransactions: 0,
    maxSlotWalKeepMb: 1024,
  };
  test.each([
    [{}, []],
    [{ major: 14 }, only(/^failed postgres.version/)],
    [{ isStandby: true }, only(/^failed .*standby/)],
    [{ walLevel: "replica" }, only(/^failed .*wal_level = logical/)],
    [{ maxPreparedTransactions: 5 }, only(/^warning .*max_prepared/)],
    [{ maxSlotWalKeepMb: -1 }, only(/^warning .*max_slot_wal_keep_size/)],
  ])("a server with %j", (change, expected) => {
    expect(problems(judgeServer({ ...server, ...change }))).toEqual(expected);
  });

  const slot = {
    isInThisDatabase: true,
    isActive: true,
    walStatus: "reserved",
    lagBytes: 0,
    retainedBytes: 0,
  };
  const [first, second] = REPLICATION_SLOTS.map((name) => ({ ...slot, name }));
  const full = { maxSlots: 2, maxSenders: 2, senders: 2 };
  test.each([
    [{}, []],
    [{ isInThisDatabase: false }, only(/^failed .*another database/)],
    [{ isActive: false, walStatus: "lost" }, only(/^failed .*lost its WAL/)],
    [{ isActive: false }, only(/^failed .*Nothing reads/)],
    [{ walStatus: "unreserved" }, only(/^warning .*about to lose/)],
    [{ lagBytes: 3e8 }, only(/^warning .*300 MB behind/)],
    [{ retainedBytes: 3e9 }, only(/^warning .*xact_start/)],
  ])("a slot with %j", (change, expected) => {
    const senders = change.isActive === false ? 1 : 2;
    expect(
      problems(judgeReplication({ ...full, senders, slots: [first, { ...second, ...change }] })),
    ).toEqual(expected);
  });

  test("others' slots and senders leave no room", () => {
    expect(problems(judgeReplication({ ...full, slots: [first, { ...slot, name: "standby" }] }))).toEqual([
      expect.stringContaining("max_wal_senders is 2, and 3 are needed"),
      expect.stringContaining("max_replication_slots is 2, and 3 are needed"),
      expect.stringContaining("no slot shelfsync_events"),
    ]);
  });

  test("a pending migration fails, and a later release's warns", () => {
    expect(problems(judgeMigrations(["a", "b"], ["b", "a"]))).toEqual([]);
    expect(problems(judgeMigrations(["a", "b"], ["a"]))).toEqual(only(/^failed .*from b on/));
    expect(problems(judgeMigrations(["a"], ["a", "b"]))).toEqual(only(/^warning .*applied b/));
  });

  test("a table that a publication lacks comes with the statement that adds it", () => {
    const all = Object.entries(PUBLISHED_TABLES).flatMap(([publication, tables]) =>
      tables.map((table) => ({ publication, table })),
    );
    expect(problems(judgePublications(all))).toEqual([]);
    expect(problems(judgePublications(all.filter(({ table }) => table !== "catalog.stock_levels")))).toEqual(
      only(/^failed .*ALTER PUBLICATION shelfsync_catalog ADD TABLE catalog.stock_levels$/),
    );
  });

  test.each([
    [{ inUse: 80 }, []],
    [{ inUse: 81 }, only(/^warning .*81 of 100/)],
    [{ inUse: 100 }, only(/^failed .*max_connections/)],
    [{ superusers: ["postgres"] }, only(/^warning .*superuser: postgres/)],
  ])("connections with %j", (change, expected) => {
    expect(problems(judgeConnections({ inUse: 1, allowed: 100, superusers: [], ...change }))).toEqual(
      expected,
    );
  });

  test.each([
    [{}, []],
    [{ missingGrants: ["GRANT SELECT ON a TO r"] }, only(/^failed .*GRANT SELECT ON a TO r/)],
    [{ lacksReplication: true }, only(/^warning .*ALTER ROLE r REPLICATION/)],
    [{ exists: false }, only(/^warning .*no such roles: r/)],
  ])("a role with %j", (change, expected) => {
    const role = { name: "r", exists: true, missingGrants: [], lacksReplication: false, ...change };
    expect(problems(judgeGrants([role]))).toEqual(expected);
  });

  test("a lost notification points to the direct address", () => {
    expect(problems(judgeListening(false))).toEqual(only(/^failed .*SHELFSYNC_DIRECT_DATABASE_URL/));
  });
});

describe("Kafka", () => {
  const partition = { hasLeader: true, replicas: 3, inSync: 3 };
  const [STOCK, CDC] = ["shelfsync.stock.desired.v1", "shelfsync.cdc.catalog"];
  function judge(changed, change, rest = {}) {
    const topics = KAFKA_QUESTIONS.topics.map((name) => {
      const wanted = WANTED_TOPICS.find((topic) => topic.name === name);
      const own = name === changed ? change : {};
      const settings = {
        "cleanup.policy": wanted?.retentionDays ? "delete" : "compact",
        ...{ "retention.ms": "-1", "retention.bytes": "-1", "max.message.bytes": "1048588" },
        ...{ "compression.type": "producer", "min.insync.replicas": "2", ...own.set },
      };
      const count = wanted ? 2 : Number(HEARTBEAT_TOPICS.includes(name));
      const partitions = Array.from({ length: count }, () => ({ ...partition, ...own.partition }));
      const allowed = ["Create", "Read", "Write", "Delete", "Describe", "DescribeConfigs"];
      return { name, partitions, allowed, settings, ...own };
    });
    return problems(judgeKafka({ brokers: 3, topics, refusedGroups: [], ...rest }));
  }

  test.each([
    [STOCK, {}, []],
    [STOCK, { partitions: [] }, only(/^failed kafka.topics: Missing: \S+stock.* migrate/)],
    [STOCK, { partitions: [partition] }, only(/^failed kafka.partitions.*1 in shelfsync.stock/)],
    [STOCK, { set: { "cleanup.policy": "compact,delete" } }, only(/^failed .*cleanup.policy=compact$/)],
    [STOCK, { set: { "retention.ms": "1000" } }, []],
    [CDC, { set: { "cleanup.policy": "compact" } }, only(/^failed .*cleanup.policy=delete$/)],
    [CDC, { set: { "retention.ms": "1000" } }, only(/^warning .*under 7 days/)],
    [CDC, { set: { "retention.bytes": "1000" } }, only(/^warning .*retention.bytes=-1/)],
    [CDC, { set: { "max.message.bytes": "1000000" } }, only(/^failed .*max.message.bytes/)],
    [CDC, { set: { "compression.type": "lz4" } }, only(/^failed .*compression.type=producer/)],
    [CDC, { settings: undefined }, only(/^warning .*DescribeConfigs/)],
    [CDC, { set: { "min.insync.replicas": "1" } }, only(/^warning .*min.insync.replicas=2/)],
    [CDC, { partition: { hasLeader: false } }, only(/^failed kafka.replication/)],
    [CDC, { partition: { inSync: 1 } }, only(/^failed kafka.replication/)],
    [CDC, { partition: { inSync: 2 } }, only(/^warning .*out of sync/)],
    [CDC, { partition: { replicas: 1, inSync: 1 } }, only(/^warning .*fewer than 3/)],
    [CDC, { allowed: ["Create", "Read"] }, []],
    [STOCK, { allowed: ["Create", "Read"] }, only(/^failed kafka.rights: No Write on \S+stock/)],
    ["shelfsync.erp.any", { allowed: ["Create", "Read"] }, only(/^warning kafka.rights: No Delete/)],
  ])("%s with %j", (name, change, expected) => {
    expect(judge(name, change)).toEqual(expected);
  });

  test("a hidden topic is blamed on the ACLs, as is a refused group", () => {
    expect(
      judge(STOCK, { allowed: [], partitions: [] }, { refusedGroups: ["shelfsync.stock-sync"] }),
    ).toEqual([
      expect.stringContaining("No Create or Read or Write on"),
      expect.stringContaining("No Read on the groups shelfsync.stock-sync"),
      expect.stringMatching(/Hidden or missing.*ACLs/),
    ]);
  });
});

describe("Connect", () => {
  const running = { state: "RUNNING", taskStates: ["RUNNING"], cause: "", showsPassword: false };
  const [first, second] = REPLICATION_SLOTS.map((name) => ({ ...running, name }));
  const judge = (...rest) => problems(judgeConnect({ hasDebezium: true, connectors: [first, ...rest] }));

  test.each([
    [{}, []],
    [{ name: "another-team's" }, only(/^failed .*no connector shelfsync_events/)],
    [{ taskStates: ["FAILED"], cause: "no right" }, only(/^failed .*has failed: no right/)],
    [{ state: "PAUSED" }, only(/^failed .*resume/)],
    [{ taskStates: [] }, only(/^failed .*task is missing/)],
    [{ showsPassword: true }, only(/^warning connect.passwords/)],
  ])("a connector with %j", (change, expected) => {
    expect(judge({ ...second, ...change })).toEqual(expected);
  });

  test("a seller's broken connector only warns, and another team's is left out", () => {
    const broken = (name) => ({ ...running, name, taskStates: ["FAILED"] });
    expect(judge(second, broken("shelfsync_erp_1"), broken("billing"))).toEqual(
      only(/^warning .*: shelfsync_erp_1\./),
    );
  });
});

test.each([
  [{}, []],
  [{ isRegistered: false, compatibility: undefined }, only(/^failed registry.subjects/)],
  [{ compatibility: "NONE" }, only(/^failed registry.compatibility/)],
])("a subject with %j", (change, expected) => {
  expect(
    problems(judgeRegistry([{ name: "a", isRegistered: true, compatibility: "FULL", ...change }])),
  ).toEqual(expected);
});

describe("a clock", () => {
  test("that is right passes, however slow and coarse the reply", async () => {
    const exchanges = fc.tuple(fc.nat(), fc.nat(20_000), fc.nat(20_000), fc.constantFrom(1, 1000));
    await fc.assert(
      fc.asyncProperty(exchanges, async ([askedAtMs, outMs, backMs, stepMs]) => {
        const theirMs = Math.floor((askedAtMs + outMs) / stepMs) * stepMs;
        const reading = { askedAtMs, answeredAtMs: askedAtMs + outMs + backMs, theirMs, stepMs };
        expect(problems(judgeClock("clock", reading))).toEqual([]);
      }),
      { seed: 1 },
    );
  });

  test.each([
    [12_000, /^warning .*2.0 s ahead/],
    [3000, /^failed .*7.0 s behind/],
  ])("that says %d at 10000", (theirMs, pattern) => {
    const reading = { askedAtMs: 10_000, answeredAtMs: 10_000, theirMs, stepMs: 1 };
    expect(problems(judgeClock("clock", reading))).toEqual(only(pattern));
  });
});

import { ACCOUNT_CHANGED_CHANNEL } from "@shelfsync/catalog";
import { VendorError } from "@shelfsync/ports";

import { FakeClock } from "../../../../test/support/fake-clock";
import { RECORD, URGENT_RECORD } from "./activity";
import { openScheduler, REFILL_INTERVAL_MS, REVIEW_INTERVAL_MS } from "./scheduler";

const KEY = "acme/shop";
const [routine, urgent] = [async () => [], async () => []];
const SOON_MS = 50;
const HOUR_MS = 3_600_000;

/** What Postgres would hold: one account, and how many values it is owed. */
function openWorld() {
  const clock = new FakeClock();
  const account = {
    tenantId: "acme",
    account: "shop",
    speed: 1,
    revision: "1",
    sealedCredentials: Buffer.from("old"),
  };
  return { clock, account, owed: 0, sent: [], epoch: 1, failure: undefined };
}

/** Its one activity sends what is owed, if its fence is the present one. */
async function startReplica(world, epoch) {
  const log = { child: () => log, warn: jest.fn(), error: jest.fn() };
  const replica = { epoch, steps: 0, log, statements: [] };
  const database = { rows: async (_text, values) => (replica.statements.push(values), []) };
  replica.scheduler = openScheduler({
    name: "sync",
    databases: {
      routine: { ...database, batch: routine },
      urgent: { ...database, batch: urgent },
      apart: database,
    },
    clock: world.clock,
    log,
    fenceOf: () => replica.epoch && { epoch: replica.epoch },
    listAccounts: async () => (world.account ? [world.account] : []),
    readAccount: async () => world.account,
    findDue: async () => (world.owed > 0 ? [{ ...world.account, activity: "stock" }] : []),
    open(context) {
      replica.context = context;
      if (String(context.account.sealedCredentials) === "torn") throw new Error("They do not open");
      const step = async () => {
        replica.steps++;
        if (world.failure) throw world.failure;
        if (context.fence.epoch === world.epoch)
          for (; world.owed > 0; world.owed--)
            world.sent.push(`${context.fence.epoch}/${context.account.sealedCredentials}`);
        return Infinity;
      };
      return [{ name: "stock", step, hears: () => 0 }];
    },
  });
  await world.clock.advance(SOON_MS);
  return replica;
}

const changeAccount = (world, credentials) =>
  (world.account = {
    ...world.account,
    revision: `${world.account.revision}+`,
    sealedCredentials: Buffer.from(credentials),
  });

test("an idle account takes no step, and a record brings one at once", async () => {
  const world = openWorld();
  const replica = await startReplica(world, 1);
  await world.clock.advance(HOUR_MS / 6);
  expect(replica.steps).toBe(1);
  world.owed++;
  replica.scheduler.tell(KEY, RECORD);
  await world.clock.advance(SOON_MS);
  expect([replica.steps, world.sent]).toEqual([2, ["1/old"]]);
});

test("G1: work whose notification was lost is found within seconds", async () => {
  const world = openWorld();
  await startReplica(world, 1);
  world.owed++;
  await world.clock.advance(REFILL_INTERVAL_MS * 1.1);
  expect(world.sent).toEqual(["1/old"]);
});

test.each([
  ["announced", SOON_MS, (replica) => replica.scheduler.tell(KEY, ACCOUNT_CHANGED_CHANNEL)],
  ["not announced", REVIEW_INTERVAL_MS * 1.1, () => undefined],
])("new credentials that are %s replace the account's worker", async (_how, withinMs, announce) => {
  const world = openWorld();
  const replica = await startReplica(world, 1);
  const former = replica.context;
  changeAccount(world, "new");
  announce(replica);
  await world.clock.advance(withinMs);
  expect([former.signal.aborted, String(replica.context.account.sealedCredentials)]).toEqual([true, "new"]);

  world.account = undefined;
  announce(replica);
  await world.clock.advance(withinMs);
  expect(replica.context.signal.aborted).toBe(true);
});

test("after a takeover the new owner does what was owed with no event, and the former one stops", async () => {
  const world = openWorld();
  const [former, next] = [await startReplica(world, 1), await startReplica(world, undefined)];
  expect(next.steps).toBe(0);
  [world.owed, world.epoch, former.epoch, next.epoch] = [1, 2, undefined, 2];
  for (const replica of [former, next]) replica.scheduler.reviewAccounts();
  await world.clock.advance(SOON_MS);
  expect([world.sent, former.context.signal.aborted]).toEqual([["2/old"], true]);

  former.scheduler.tell(KEY, URGENT_RECORD);
  await world.clock.advance(60_000);
  expect(former.steps).toBe(1);
});

test.each([
  ["a revoked key", new VendorError("account", "revoked", "No"), 22_000],
  ["a failure of our own", new Error("Postgres is down"), 100],
])(
  "after %s no event cuts the backoff short, and the work is not dropped",
  async (_what, failure, leastMs) => {
    const world = { ...openWorld(), owed: 1, failure };
    const replica = await startReplica(world, 1);
    world.failure = undefined;
    replica.scheduler.tell(KEY, URGENT_RECORD);
    await world.clock.advance(leastMs);
    expect([replica.steps, world.sent]).toEqual([1, []]);
    await world.clock.advance(leastMs);
    expect(world.sent).toEqual(["1/old"]);
  },
);

test("G10: an account whose work cannot start shows why, and starts once it is cured", async () => {
  const world = { ...openWorld(), owed: 1 };
  changeAccount(world, "torn");
  const replica = await startReplica(world, 1);
  expect(replica.statements).toEqual([
    ["acme", "shop", "sync", "account", "cannot-start", "They do not open"],
  ]);
  changeAccount(world, "new");
  replica.scheduler.tell(KEY, ACCOUNT_CHANGED_CHANNEL);
  await world.clock.advance(SOON_MS);
  expect(world.sent).toEqual(["1/new"]);
});

test("G7: after an urgent record the account waits for no routine batch, until its activity says so", async () => {
  const world = openWorld();
  const replica = await startReplica(world, 1);
  replica.scheduler.tell(KEY, URGENT_RECORD);
  await world.clock.advance(60_000);
  expect(replica.context.database.batch).toBe(urgent);
  replica.context.setUrgent(false);
  expect(replica.context.database.batch).toBe(routine);
});

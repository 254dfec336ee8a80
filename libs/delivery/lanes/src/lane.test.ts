import { ORDERS_POLLED_CHANNEL } from "@shelfsync/catalog";
import { openingOf } from "@shelfsync/domain";
import { claimRows, readLaneStatus, settleLease } from "@shelfsync/ledger";
import { WorkQueue } from "@shelfsync/workers";

import { FakeClock } from "../../../../test/support/fake-clock";
import { laneActivities } from "./lane";

jest.mock("@shelfsync/ledger");

const READY_AT_MS = 1000;

/** A lane with one raise behind the polled gate. Its statements are stand-ins: test/api/batches.test.ts has the real ones. */
async function startLane() {
  const clock = new FakeClock();
  await clock.advance(READY_AT_MS);
  const row = { target: "MUG", value: 9, changedAt: new Date() };
  const world = {
    clock,
    dirty: [row],
    sentAtMs: [],
    asks: 0,
    poll: { polledAtMs: null, coveredUntilMs: null },
  };
  readLaneStatus.mockImplementation(async () => ({
    rows: world.dirty.length,
    anyReady: world.dirty.length > 0,
    nextMs: null,
  }));
  claimRows.mockImplementation(async () => ({
    id: "lease",
    targets: new Set(world.dirty.splice(0).map(({ target }) => target)),
  }));
  settleLease.mockResolvedValue([]);

  const queue = new WorkQueue(clock, () => lane.step({ clear: async () => undefined }));
  const [lane] = laneActivities(
    { clock, account: { speed: 1 }, wake: (key) => queue.add(key), runOn: jest.fn(), setUrgent: jest.fn() },
    { budget: { take: async () => undefined }, timeoutMs: 1000 },
    {
      kind: "stock",
      isWokenWhenDue: true,
      toWrite: (due) => due,
      async due() {
        const { openUntilMs, asksAfterMs } = openingOf({ ...world.poll, nowMs: clock.nowMs() }, 5000);
        if (READY_AT_MS > asksAfterMs) world.asks++;
        return READY_AT_MS <= openUntilMs ? [...world.dirty] : [];
      },
      writer: {
        limits: [],
        pick: (writes) => writes,
        write: async () => (world.sentAtMs.push(clock.nowMs()), new Map()),
      },
    },
  );
  world.announcePoll = () => queue.addAfter("stock", lane.hears(ORDERS_POLLED_CHANNEL));
  queue.add("stock");
  await clock.advance(100);
  return world;
}

test("G4: a raise waits for a poll that began after it, and goes as soon as that is announced", async () => {
  const world = await startLane();
  for (const coveredUntilMs of [READY_AT_MS - 1, READY_AT_MS + 1]) {
    world.poll = { coveredUntilMs, polledAtMs: world.clock.nowMs() };
    world.announcePoll();
    await world.clock.advance(100);
  }
  expect(world.sentAtMs).toEqual([READY_AT_MS + 200]);
});

test("G1: if the news of the poll is lost, the lane looks for itself before the poll goes stale", async () => {
  const world = await startLane();
  world.poll = { coveredUntilMs: READY_AT_MS + 1, polledAtMs: world.clock.nowMs() };
  await world.clock.advance(4500);
  expect(world.sentAtMs).toHaveLength(1);
});

test("G4: if its request for a poll is lost, it keeps asking, and sends nothing", async () => {
  const world = await startLane();
  await world.clock.advance(60_000);
  expect(world.asks).toBeGreaterThanOrEqual(14);
  expect(world.sentAtMs).toEqual([]);
});

test("a lane with nothing owed reads nothing more, whatever is polled", async () => {
  const world = await startLane();
  world.dirty = [];
  await world.clock.advance(5000);
  readLaneStatus.mockClear();
  world.announcePoll();
  await world.clock.advance(3_600_000);
  expect(readLaneStatus).not.toHaveBeenCalled();
});

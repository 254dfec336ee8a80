import { POLL_WANTED_CHANNEL } from "@shelfsync/catalog";
import { WorkQueue } from "@shelfsync/workers";

import { FakeClock } from "../../../test/support/fake-clock";
import { pacePolls } from "./pace-polls";

/** A poll takes 100 ms, and the vendor permits one every two seconds. */
function startPolling() {
  const [clock, polls] = [new FakeClock(), []];
  const activity = pacePolls(
    { account: { speed: 1 }, clock },
    { minIntervalMs: 2000 },
    { intervalMs: 10_000, leastIntervalMs: 1 },
    async (laneIsWaiting) => {
      const atMs = clock.nowMs();
      await clock.sleep(100);
      polls.push({ atMs, tellsLanes: laneIsWaiting() });
    },
  );
  const queue = new WorkQueue(clock, () => activity.step({ clear: async () => undefined }));
  queue.add("orders");
  return { clock, polls, ask: () => queue.addAfter("orders", activity.hears(POLL_WANTED_CHANNEL)) };
}

const gapsOf = (polls) => polls.slice(1).map(({ atMs }, index) => atMs - polls[index].atMs);

test("an idle account is polled at its interval, and tells no lane", async () => {
  const { clock, polls } = startPolling();
  await clock.advance(300_000);
  expect(Math.min(...gapsOf(polls))).toBeGreaterThanOrEqual(7500);
  expect(Math.max(...gapsOf(polls))).toBeLessThanOrEqual(10_256);
  expect(polls.filter(({ tellsLanes }) => tellsLanes)).toEqual([]);
});

test("G4: a waiting lane gets a poll at once, and is told of it", async () => {
  const { clock, polls, ask } = startPolling();
  await clock.advance(3000);
  ask();
  await clock.advance(5000);
  expect(polls.slice(1)).toEqual([{ atMs: 3000, tellsLanes: true }]);
});

test("G4: a lane that asks during a poll gets another, as that one may have begun before its row was ready", async () => {
  const { clock, polls, ask } = startPolling();
  await clock.advance(50);
  ask();
  await clock.advance(5000);
  expect(polls).toEqual([
    { atMs: 0, tellsLanes: true },
    { atMs: 2048, tellsLanes: true },
  ]);
});

test("G6: however often lanes ask, polls keep the vendor's distance", async () => {
  const { clock, polls, ask } = startPolling();
  for (let asks = 0; asks < 200; asks++) {
    ask();
    await clock.advance(70);
  }
  expect(polls).toHaveLength(7);
  expect(Math.min(...gapsOf(polls))).toBeGreaterThanOrEqual(2000);
});

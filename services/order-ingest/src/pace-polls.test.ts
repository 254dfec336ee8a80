import { ORDERS_CUED_CHANNEL, POLL_WANTED_CHANNEL } from "@shelfsync/catalog";
import { WorkQueue } from "@shelfsync/workers";

import { FakeClock } from "../../../test/support/fake-clock";
import { pacePolls } from "./pace-polls";

/** A poll takes 100 ms, and the vendor permits one every two seconds. */
function startPolling(speed = 1) {
  const [clock, polls] = [new FakeClock(), []];
  const activity = pacePolls(
    { account: { speed }, clock },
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
  const tell = (event) => () => queue.addAfter("orders", activity.hears(event));
  return { clock, polls, ask: tell(POLL_WANTED_CHANNEL), cue: tell(ORDERS_CUED_CHANNEL) };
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

test("a cue brings one poll at once, which tells no lane", async () => {
  const { clock, polls, cue } = startPolling();
  await clock.advance(3000);
  cue();
  await clock.advance(7000);
  expect(polls.slice(1)).toEqual([{ atMs: 3000, tellsLanes: false }]);
});

test.each([
  [1, 2000],
  [50, 250],
])(
  "G6: at speed %i a flood of cues brings polls %i ms apart, and one after its last",
  async (speed, leastMs) => {
    const { clock, polls, cue } = startPolling(speed);
    for (let cues = 0; cues < 200; cues++) {
      await clock.advance(31);
      cue();
    }
    const lastCueAtMs = clock.nowMs();
    await clock.advance(1.1 * leastMs + 100);
    expect(Math.min(...gapsOf(polls))).toBeGreaterThanOrEqual(leastMs);
    expect(polls.at(-1).atMs).toBeGreaterThanOrEqual(lastCueAtMs);
  },
);

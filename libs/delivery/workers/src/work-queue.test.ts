import { FakeClock } from "../../../../test/support/fake-clock";
import { STARTS_PER_TURN, WorkQueue } from "./work-queue";

/** Each step takes 10 ms, and that of the key `hangs` for ever. */
function openQueue(nextInMs = Infinity) {
  const [clock, started] = [new FakeClock(), []];
  const queue = new WorkQueue(clock, async (key) => {
    started.push(`${key}@${clock.nowMs()}`);
    await clock.sleep(key === "hangs" ? Infinity : 10);
    return nextInMs;
  });
  return { clock, queue, started };
}

test("repeats collapse, and a key that is added during its step runs once more afterwards", async () => {
  const { clock, queue, started } = openQueue();
  for (const key of ["a", "b", "a"]) queue.add(key);
  await clock.advance(5);
  queue.add("a");
  queue.add("a", true);
  await clock.advance(1000);
  expect(started).toEqual(["a@0", "b@0", "a@10"]);
});

test("a step says when the next is due, and an event brings that forward", async () => {
  const { clock, queue, started } = openQueue(20);
  queue.add("a");
  await clock.advance(45);
  queue.add("a");
  await clock.advance(35);
  expect(started).toEqual(["a@0", "a@30", "a@45", "a@75"]);
});

test("a delayed event is not lost to the step that runs meanwhile", async () => {
  const { clock, queue, started } = openQueue();
  queue.add("a");
  await clock.advance(5);
  queue.addAfter("a", 15);
  await clock.advance(1000);
  expect(started).toEqual(["a@0", "a@20"]);
});

test("G8: a step that hangs delays no other key", async () => {
  const { clock, queue, started } = openQueue();
  for (const key of ["hangs", "hangs", "a"]) {
    queue.add(key);
    await clock.advance(1);
  }
  expect(started).toEqual(["hangs@0", "a@2"]);
});

test("G7: an urgent key goes ahead of a long queue", async () => {
  const { clock, queue, started } = openQueue();
  for (let key = 0; key < 3 * STARTS_PER_TURN; key++) queue.add(key);
  queue.add("sell-out");
  clock.after(0, () => queue.add("sell-out", true));
  await clock.advance(1000);
  expect(started.indexOf("sell-out@0")).toBe(STARTS_PER_TURN);
  expect(started).toHaveLength(3 * STARTS_PER_TURN + 1);
});

test("stopping waits for the step under way, and starts no other", async () => {
  const { clock, queue, started } = openQueue(0);
  queue.add("a");
  await clock.advance(5);
  queue.add("b");
  const stoppedAtMs = queue.stop().then(clock.nowMs);
  await clock.advance(1000);
  expect([await stoppedAtMs, started]).toEqual([10, ["a@0"]]);
});

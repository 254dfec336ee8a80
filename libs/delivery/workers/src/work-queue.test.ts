import { FakeClock } from "../../../../test/support/fake-clock";
import { WorkQueue } from "./work-queue";

/** Each step takes 10 ms, and that of the key `hangs` for ever. */
function openQueue(nextInMs = Infinity) {
  const [clock, started, urgent] = [new FakeClock(), [], new Set()];
  const queue = new WorkQueue(
    clock,
    async (key) => {
      started.push(`${key}@${clock.nowMs()}`);
      await clock.sleep(key === "hangs" ? Infinity : 10);
      return nextInMs;
    },
    { isUrgent: (key) => urgent.has(key) },
  );
  return { clock, queue, started, urgent };
}

test("repeats collapse, and a key that is added during its step runs once more afterwards", async () => {
  const { clock, queue, started } = openQueue();
  for (const key of ["a", "b", "a"]) queue.add(key);
  await clock.advance(5);
  queue.add("a");
  queue.add("a");
  await clock.advance(1000);
  expect(started).toEqual(["a@0", "b@0", "a@20"]);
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
    await clock.advance(20);
  }
  expect(started).toEqual(["hangs@0", "a@40"]);
});

test("G7: on a busy replica keys wait for a wave, but an urgent one does not", async () => {
  const { clock, queue, started, urgent } = openQueue();
  for (let key = 0; key < 100; key++) queue.add(key);
  await clock.advance(20);
  for (const key of ["a", "sell-out"]) queue.add(key);
  await clock.advance(20);
  queue.add("b");
  urgent.add("sell-out");
  queue.add("sell-out");
  queue.addAfter("sell-out", 20);
  await clock.advance(1000);
  expect(started.slice(100)).toEqual(["sell-out@40", "sell-out@60", "a@150", "b@150"]);
});

test("a replica that is full takes on only what it has room for, oldest first, and never stands still", async () => {
  const [clock, started] = [new FakeClock(), []];
  const rooms = [2, 0, 5];
  const handle = async (key) => (started.push(`${key}@${clock.nowMs()}`), Infinity);
  const queue = new WorkQueue(clock, handle, { room: () => rooms.shift() });
  for (const key of ["a", "b", "c", "d"]) queue.add(key);
  await clock.advance(1000);
  expect(started).toEqual(["a@0", "b@0", "c@30", "d@60"]);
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

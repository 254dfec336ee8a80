import { ORDERS_CUED_CHANNEL, POLL_WANTED_CHANNEL } from "@shelfsync/catalog";
import { VendorError } from "@shelfsync/ports";
import { WorkQueue } from "@shelfsync/workers";

import { FakeClock } from "../../../test/support/fake-clock";
import { paceLookUps } from "./pace-look-ups";

/** A look-up takes 100 ms. */
function startLookingUp() {
  const [clock, lookUps] = [new FakeClock(), []];
  const activity = paceLookUps({ account: { speed: 1 }, clock, log: { warn: jest.fn() } }, async (ids) => {
    lookUps.push({ atMs: clock.nowMs(), ids });
    await clock.sleep(100);
    if (ids.includes("broken")) throw new VendorError("unknown", "500", "It failed");
  });
  const queue = new WorkQueue(clock, () => activity.step());
  const tell = (event, detail) => queue.addAfter("look-ups", activity.hears(event, detail));
  return { clock, lookUps, activity, cue: (...ids) => tell(ORDERS_CUED_CHANNEL, JSON.stringify(ids)) };
}

test("a cued order is read at once, and again if it is cued while it is being read", async () => {
  const { clock, lookUps, cue } = startLookingUp();
  cue("A", "A", "B");
  await clock.advance(50);
  cue("A");
  cue("A");
  await clock.advance(60_000);
  expect(lookUps).toEqual([
    { atMs: 0, ids: ["A", "B"] },
    { atMs: 100, ids: ["A"] },
  ]);
});

test("a cue that names no order, or cannot be read, costs no look-up", () => {
  const { activity } = startLookingUp();
  for (const detail of ["[]", "", "{", "[1]", '["a b"]'])
    expect(activity.hears(ORDERS_CUED_CHANNEL, detail)).toBe(Infinity);
  expect(activity.hears(POLL_WANTED_CHANNEL, '["A"]')).toBe(Infinity);
});

test("G6: a flood of invented ids is read at a bounded rate, and its last id next", async () => {
  const { clock, lookUps, cue } = startLookingUp();
  for (let second = 0; second < 58; second++) {
    cue(...Array.from({ length: 50 }, (_, index) => `${second}-${index}`));
    await clock.advance(1000);
  }
  cue("last");
  await clock.advance(3000);
  expect(Math.max(...lookUps.map(({ ids }) => ids.length))).toBe(10);
  expect(lookUps.flatMap(({ ids }) => ids)).toHaveLength(20 + 15);
  expect(lookUps.at(-1).ids).toEqual(["last"]);
});

test("a look-up that fails is left to the poll, and the next waits", async () => {
  const { clock, lookUps, cue } = startLookingUp();
  cue("broken");
  await clock.advance(200);
  cue("A");
  await clock.advance(60_000);
  expect(lookUps.map(({ ids }) => ids)).toEqual([["broken"], ["A"]]);
  expect(lookUps[1].atMs).toBeGreaterThanOrEqual(4100);
});

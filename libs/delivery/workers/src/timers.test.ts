import fc from "fast-check";

import { FakeClock } from "../../../../test/support/fake-clock";
import { Timers } from "./timers";

test("each key fires once, for the earliest of its timers: never early, and at most a sixteenth late", async () => {
  const settings = fc.array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.option(fc.nat(100_000))));
  await fc.assert(
    fc.asyncProperty(settings, async (calls) => {
      const [clock, fired, wanted] = [new FakeClock(), [], new Map()];
      const timers = new Timers(clock, (key) => fired.push([key, clock.nowMs()]));
      for (const [key, inMs] of calls) {
        if (inMs === null) {
          timers.cancel(key);
          wanted.delete(key);
        } else {
          timers.set(key, inMs);
          wanted.set(key, Math.min(inMs, wanted.get(key) ?? Infinity));
        }
      }
      await clock.advance(200_000);
      expect(fired.map(([key]) => key).sort()).toEqual([...wanted.keys()].sort());
      for (const [key, atMs] of fired) {
        expect(atMs).toBeGreaterThanOrEqual(wanted.get(key));
        expect(atMs - wanted.get(key)).toBeLessThanOrEqual(Math.min(256, wanted.get(key) / 16));
      }
    }),
    { seed: 20261231 },
  );
});

test("the polls of a thousand accounts fire in a few groups", async () => {
  const [clock, times] = [new FakeClock(), new Set()];
  const timers = new Timers(clock, () => times.add(clock.nowMs()));
  for (let account = 0; account < 1000; account++) timers.set(account, 9000 + account);
  await clock.advance(11_000);
  expect(times.size).toBe(5);
});

import fc from "fast-check";

import { charge, FRESH_BUDGET, intervalMs, pause, take } from "./rule";
import { spareInMs } from "./spare";

const NOW_MS = 1_800_000_000_000;
const every = (perMs, burst = 1) => ({ name: "calls", requests: 1, perMs, burst });

test("one call in 15 minutes is never to spare, however fast the sandbox runs", () => {
  expect(spareInMs(FRESH_BUDGET, every(900_000), 1, NOW_MS)).toBe(Infinity);
  expect(spareInMs(FRESH_BUDGET, every(900), 1000, NOW_MS)).toBe(Infinity);
});

test("a limit of one call a second has one to spare at once, and the next a little over a second later", () => {
  const limit = every(1000);
  expect(spareInMs(FRESH_BUDGET, limit, 1, NOW_MS)).toBe(0);
  expect(spareInMs(charge(FRESH_BUDGET, limit, 1, NOW_MS), limit, 1, NOW_MS)).toBeCloseTo(1531, 0);
});

test("nothing is to spare while real work waits, or while the vendor has paused the limit", () => {
  const limit = every(200, 10);
  const waiting = { orders: { sinceMs: NOW_MS, untilMs: NOW_MS + 500 } };
  expect(spareInMs({ paidAtMs: 0, waiting }, limit, 1, NOW_MS)).toBeGreaterThan(0);
  expect(spareInMs({ paidAtMs: 0, waiting }, limit, 1, NOW_MS + 500)).toBe(0);
  expect(spareInMs(pause(FRESH_BUDGET, limit, 60_000, NOW_MS), limit, 1, NOW_MS)).toBeCloseTo(60_000, 0);
});

test("G6: after all that a slow limit can spare is taken, as many real requests again go at once", async () => {
  const limits = fc.tuple(fc.integer({ min: 5000, max: 3_600_000 }), fc.integer({ min: 3, max: 40 }));
  await fc.assert(
    fc.property(limits, ([perMs, burst]) => {
      const limit = every(perMs, burst);
      let [state, taken] = [FRESH_BUDGET, 0];
      for (; spareInMs(state, limit, 1, NOW_MS) === 0; taken++) state = charge(state, limit, 1, NOW_MS);
      expect(taken).toBeGreaterThan(0);
      for (let sent = 0; sent < taken; sent++) {
        const decision = take(state, limit, "orders", NOW_MS);
        expect(decision.granted).toBe(true);
        state = decision.state;
      }
      expect(spareInMs(state, limit, 1, NOW_MS)).toBeGreaterThan(intervalMs(limit) / 2);
    }),
    { seed: 12 },
  );
});

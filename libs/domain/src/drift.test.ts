import fc from "fast-check";

import { judgeStock, planRepair } from "./drift";

const SEEDED = { seed: 20261225, numRuns: 500 };
const HOUR_MS = 3_600_000;

test.each([
  ["the same number", { shown: 10, firstSeenAtMs: null }, "agrees"],
  ["a first read", { shown: 4, firstSeenAtMs: null, ordersKnownUntilMs: Infinity }, "unconfirmed"],
  ["too few, while an order may be listed late", { shown: 4, ordersKnownUntilMs: 1499 }, "unconfirmed"],
  ["too few, once none can", { shown: 4, ordersKnownUntilMs: 1500 }, "drift"],
  [
    "too few, until a sweep has looked for it",
    { shown: 4, sweepMs: 200, ordersKnownUntilMs: 1699 },
    "unconfirmed",
  ],
  ["too few, after the sweep", { shown: 4, sweepMs: 200, ordersKnownUntilMs: 1700 }, "drift"],
  [
    "too few, where no order is late",
    { shown: 4, settleMs: 0, sweepMs: 200, ordersKnownUntilMs: 1000 },
    "drift",
  ],
  ["too many, before the next poll", { shown: 11, ordersKnownUntilMs: 999 }, "unconfirmed"],
  ["too many, after it", { shown: 11, ordersKnownUntilMs: 1000 }, "drift"],
  ["stock over our zero, with orders unknown", { wanted: 0, shown: 1, firstSeenAtMs: null }, "drift"],
])("%s", (_, observation, judgement) => {
  const usual = { wanted: 10, firstSeenAtMs: 1000, ordersKnownUntilMs: -Infinity, settleMs: 500, sweepMs: 0 };
  expect(judgeStock({ ...usual, ...observation })).toBe(judgement);
});

test("a sale that has not been ingested is never drift", async () => {
  const ms = fc.nat(100);
  const units = fc.integer({ min: 1, max: 9 });
  await fc.assert(
    fc.property(units, fc.nat(9), ms, ms, ms, ms, (sold, left, soldAtMs, seenAfterMs, settleMs, earlyMs) => {
      // The marketplace lists the order as late as it may, and the last poll was before that.
      const listedAtMs = soldAtMs + settleMs;
      const observation = {
        wanted: left + sold,
        shown: left,
        firstSeenAtMs: soldAtMs + seenAfterMs,
        settleMs,
      };
      expect(judgeStock({ ...observation, sweepMs: 0, ordersKnownUntilMs: listedAtMs - 1 - earlyMs })).toBe(
        "unconfirmed",
      );
    }),
    SEEDED,
  );
});

/** The hourly passes in which a target is repaired, if it has drifted in each of these. */
function repairedIn(hours, isZero) {
  let repairs = { count: 0, lastAtMs: null };
  return hours.filter((hour) => {
    const { repair, count } = planRepair(repairs, isZero, HOUR_MS, hour * HOUR_MS);
    repairs = { count, lastAtMs: repair ? hour * HOUR_MS : repairs.lastAtMs };
    return repair;
  });
}
const everyHour = Array.from({ length: 70 }, (_, hour) => hour);

test("another writer gets three repairs, then backoffs of 4, 8 and 16 passes, and is never given up on", () => {
  expect(repairedIn(everyHour, false)).toEqual([0, 1, 2, 6, 14, 30, 46, 62]);
});

test("a zero is repaired every time, and its other writer is still reported", () => {
  expect(repairedIn(everyHour, true)).toEqual(everyHour);
  expect(planRepair({ count: 3, lastAtMs: 0 }, true, HOUR_MS, 1).contested).toBe(true);
});

test("more than 24 passes of peace clear the record", () => {
  expect(repairedIn([0, 1, 2, 26, 27], false)).toEqual([0, 1, 2, 26]);
  expect(repairedIn([0, 1, 2, 27, 28, 29, 30], false)).toEqual([0, 1, 2, 27, 28, 29]);
});

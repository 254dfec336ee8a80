import { DAY_MS, MINUTE_MS } from "@shelfsync/ports";
import fc from "fast-check";

import { catchUpSearches, intervalMinutes } from "./order-windows";

const seeded = { seed: 48, numRuns: 300 };
const now = fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2028, 0) });

test("an interval exceeds the gap by a minute, and ends where bol's does", () => {
  const gapsMs = [1, MINUTE_MS, 59 * MINUTE_MS, 59 * MINUTE_MS + 1];
  expect(gapsMs.map((gapMs) => intervalMinutes(0, gapMs))).toEqual([2, 2, 60, undefined]);
});

test.each(["UTC", "Europe/Amsterdam"])(
  "a catch-up asks for every date of the gap in %s",
  async (timeZone) => {
    const calendar = new Intl.DateTimeFormat("sv-SE", { timeZone });
    await fc.assert(
      fc.property(now, fc.integer({ min: 0, max: 88 * DAY_MS }), (nowMs, gapMs) => {
        const dates = [0, gapMs / 2, gapMs].map((agoMs) => calendar.format(nowMs - agoMs));
        expect(catchUpSearches(nowMs - gapMs, nowMs)).toEqual(expect.arrayContaining(dates));
      }),
      seeded,
    );
  },
);
